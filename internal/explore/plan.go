package explore

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/hooksim/hooksim/internal/courier"
	"github.com/hooksim/hooksim/internal/engine"
	"github.com/hooksim/hooksim/internal/ident"
	"github.com/hooksim/hooksim/internal/iorq"
	"github.com/hooksim/hooksim/internal/journal"
	"github.com/hooksim/hooksim/internal/scenario"
)

// kind is something that a provider may really do.
type kind int

// The first four hit one event's first attempt, so that no event runs out of attempts.
const (
	lostResponse kind = iota
	hangUp
	outage
	overlap
	otherAgent // QI
	rotation   // IORQ
	remounting // IORQ, for the whole run
	replaying  // IORQ, for the whole run: every failure is made good by a replay, not a retry
	// catchUp is no fault: it lets the retries arrive before the next event, not after the last.
	catchUp
)

const (
	otherAgentName = "other_agent"
	overlapCopies  = 4
	wholeRun       = -1
)

type fault struct {
	kind kind
	part int // or wholeRun
	to   string
}

// plan is one run: which parts of the story it has, and what goes wrong.
type plan struct {
	parts  []int
	faults []fault
}

func (p plan) has(k kind) bool {
	return slices.ContainsFunc(p.faults, func(f fault) bool { return f.kind == k })
}

// randomPlan returns the nth plan of a seed. Some plans have few faults and some many.
func (s *story) randomPlan(seed int64, n int) plan {
	random := rand.New(rand.NewChaCha8(ident.New("explore").Nth(seed).Nth(int64(n))))
	p, odds := plan{parts: s.everything()}, 0.15+0.55*random.Float64()
	maybe := func(odds float64, f fault) {
		if random.Float64() < odds {
			p.faults = append(p.faults, f)
		}
	}
	for len(p.faults) == 0 {
		for i, part := range s.parts {
			for _, to := range part.to {
				maybe(odds, fault{[]kind{lostResponse, lostResponse, outage, outage, overlap, hangUp}[random.IntN(6)], i, to})
				if s.source.Provider == iorq.Name {
					maybe(odds/8, fault{rotation, i, to})
				}
			}
			if len(part.to) > 0 && s.source.Provider != iorq.Name {
				maybe(odds/3, fault{otherAgent, i, otherAgentName})
			}
			if len(p.faults) > 0 && part.isEvent() {
				maybe(0.2, fault{kind: catchUp, part: i})
			}
		}
	}
	if s.remountable {
		maybe(0.5, fault{kind: remounting, part: wholeRun})
	}
	if s.source.Provider == iorq.Name {
		maybe(0.25, fault{kind: replaying, part: wholeRun})
	}
	return p
}

// steps returns what injects the fault, and a comment on it.
func (f fault) steps() ([]engine.Step, string) {
	inject := func(fault engine.Fault) []engine.Step {
		fault.To = f.to
		return []engine.Step{{Fault: &fault}}
	}
	switch f.kind {
	case lostResponse:
		return inject(engine.Fault{LoseResponse: 1}), "The receiver gets the next event, but its answer is lost, so the event comes again later."
	case hangUp:
		return inject(engine.Fault{HangUp: 1}), "The provider hangs up on the next event, and sends it again later."
	case outage:
		return inject(engine.Fault{Outage: &engine.Outage{Attempts: 1}}), "The next event's first attempt does not get through, so later events overtake it."
	case overlap:
		return inject(engine.Fault{Burst: overlapCopies}), "Copies of the next event overlap."
	case otherAgent:
		return inject(engine.Fault{Outage: &engine.Outage{Attempts: 1}, With: 500}), "Another agent fails, so the next event comes again later."
	case rotation:
		return []engine.Step{{Rotate: &engine.Rotate{To: f.to}}, {Rotate: &engine.Rotate{To: f.to, Secret: engine.ReceiversSecret}}},
			"The secret is rotated to the one that the receiver holds, so deliveries carry two signatures."
	}
	return nil, ""
}

// script is a plan as a scenario, with its comments.
type script struct {
	*scenario.Scenario
	comments map[int]string
}

func (s *script) add(comment string, steps ...engine.Step) {
	if comment != "" {
		s.comments[len(s.Steps)] = comment
	}
	s.Steps = append(s.Steps, steps...)
}

func idle() engine.Step { return engine.Step{Advance: new(engine.Idle)} }

// scenario writes a plan as steps for the engine. Its probes are expected to give the answers
// of the oracle; a clean run, which makes the oracle, has none yet.
func (s *story) scenario(p plan, oracle []answer) script {
	out := script{&scenario.Scenario{ID: s.source.ID, Name: s.source.Name, Provider: s.source.Provider, Start: s.source.Start, Setup: s.setupFor(p)}, map[int]string{}}
	var passed time.Duration
	for _, i := range p.parts {
		for _, f := range p.faults {
			if steps, comment := f.steps(); f.part == i {
				out.add(comment, steps...)
			}
		}
		if out.add("", s.parts[i].step); s.parts[i].step.Advance != nil {
			passed += time.Duration(*s.parts[i].step.Advance)
		}
		if slices.Contains(p.faults, fault{kind: catchUp, part: i}) {
			out.add("The retries arrive now.", idle())
		}
	}
	out.add("", idle())
	for _, w := range out.Webhooks {
		if w.MaxAttempts == 0 || w.MaxAttempts > 3 {
			continue
		}
		if passed > 23*time.Hour { // long enough for a suspension
			out.add("The failures may have suspended the webhook.", engine.Step{Fault: &engine.Fault{To: w.Name, Clear: true}}, engine.Step{Reactivate: &engine.Reactivate{Operation: engine.Operation{To: w.Name}}})
		}
		out.add("What ran out of attempts is replayed.", engine.Step{Replay: &engine.Replay{Operation: engine.Operation{To: w.Name}}})
	}
	s.expect(&out, p, oracle)
	return out
}

func (s *story) setupFor(p plan) engine.Setup {
	setup := s.setup
	setup.Agents, setup.Webhooks = slices.Clone(setup.Agents), slices.Clone(setup.Webhooks)
	if p.has(otherAgent) {
		setup.Agents = append(setup.Agents, engine.Agent{Endpoint: engine.Endpoint{Name: otherAgentName, Responds: []courier.Answer{200}}, Role: "manager"})
	}
	if p.has(remounting) {
		setup.Environment = iorq.Production
	}
	for i := 0; i < len(setup.Webhooks) && p.has(replaying); i++ {
		setup.Webhooks[i].MaxAttempts = 1
	}
	return setup
}

// expect adds the two conditions: every genuine delivery is accepted, and the probe answers as it did without faults.
func (s *story) expect(out *script, p plan, oracle []answer) {
	single := len(s.setup.Endpoints(s.source.Provider)) == 1
	expectation := func(part part, to string) *engine.Expect {
		if single {
			return &engine.Expect{Event: part.step.Emit.As}
		}
		return &engine.Expect{Event: part.step.Emit.As, To: to}
	}
	comment, asked := "Every genuine delivery must be accepted.", map[string]bool{}
	var probes []engine.Step
	for _, i := range p.parts {
		for _, to := range s.parts[i].to {
			accepted := expectation(s.parts[i], to)
			accepted.Status, accepted.Outcome = []engine.StatusPattern{engine.Success}, journal.Delivered
			out.add(comment, engine.Step{Expect: accepted})
			key := fmt.Sprint(s.parts[i].group, " ", to)
			if comment = ""; !asked[key] {
				probed := expectation(s.parts[i], to)
				if probed.State = new(""); oracle != nil {
					probed.Effects, probed.State = oracle[len(probes)].expected()
				}
				asked[key], probes = true, append(probes, engine.Step{Expect: probed})
			}
		}
	}
	out.add("The probe must answer as it does when nothing goes wrong.", probes...)
}
