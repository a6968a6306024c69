package control

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/hooksim/hooksim/internal/engine"
	"github.com/hooksim/hooksim/internal/iorq"
	"github.com/hooksim/hooksim/internal/journal"
	"github.com/hooksim/hooksim/internal/qidtvm"
	"github.com/hooksim/hooksim/internal/scenario"
)

const (
	// maxRecorded is how many steps a session may have and still be saved as a scenario.
	maxRecorded = 5000
	// idleGap is the longest time between two steps that is left out when nothing depends on it.
	idleGap = 10 * time.Minute
)

// recorder keeps what was done since the last reset. The engine's lock guards it.
type recorder struct {
	setup    engine.Setup
	start    time.Time
	earlier  int64 // facts that were already stored
	steps    []engine.Recorded
	overflow bool
}

func (r *recorder) begin(config engine.Config, state engine.State) {
	r.setup, r.start, r.earlier = config.WithMe(), state.Now, state.Journal.Facts
	r.setup.Webhooks, r.setup.NativeTypes = slices.Clone(r.setup.Webhooks), config.IORQ.NativeTypes
	r.setup.StopAtFirstFailure = config.Catalog.QIDTVM.Assume.StopAtFirstFailure
	if r.setup.Environment = config.IORQ.Environment; r.setup.Environment == iorq.Sandbox {
		r.setup.Environment = ""
	}
	for _, w := range state.Webhooks {
		at := slices.IndexFunc(r.setup.Webhooks, func(declared engine.Webhook) bool { return declared.Name == w.Name })
		if at < 0 {
			r.setup.Webhooks = append(r.setup.Webhooks, engine.Declaration(w))
		} else if w.Contract == iorq.V1 {
			r.setup.Webhooks[at].Contract = iorq.V1
		}
	}
}

func (r *recorder) add(step engine.Recorded) {
	if r.overflow = r.overflow || len(r.steps) == maxRecorded; r.overflow {
		r.steps = nil
		return
	}
	r.steps = append(r.steps, step)
}

// scenario answers with what was done for one provider, as a file that hooksim run repeats.
func (s *Server) scenario(r *http.Request) (any, error) {
	provider, err := providerOf(r)
	if err != nil {
		return nil, err
	}
	session := s.session.Load()
	var saving *saving
	if err := session.Inspect(func(state engine.State) { saving = session.recorder.save(provider, session.Config(), state) }); err != nil {
		return nil, err
	}
	switch {
	case saving == nil:
		return nil, refuse(http.StatusConflict, "too_long", "more than %d steps were run, too many for a scenario; reset, and do again the part to keep", maxRecorded)
	case len(saving.events) == 0:
		return nil, refuse(http.StatusConflict, "nothing_to_save", "no %s event has been emitted since the start or the last reset", provider)
	}
	text, err := saving.Write(saving.notes)
	return yamlText(text), err
}

// saving is a scenario in the making.
type saving struct {
	scenario.Scenario
	notes  scenario.Notes
	now    time.Time // where the scenario's clock stands after its steps so far
	timed  bool      // a step has started something that ends with time
	events []savedEvents
	names  map[string]bool
}

type savedEvents struct {
	name  string
	facts []string
}

func (r *recorder) save(provider string, config engine.Config, state engine.State) *saving {
	if r.overflow {
		return nil
	}
	s := &saving{now: r.start, names: map[string]bool{}}
	s.Name, s.Provider, s.notes.Rename = "Saved from the inspector", provider, map[string]string{}
	s.notes.Comment = fmt.Sprintf("To repeat it: hooksim run FILE --to URL --secret SECRET --seed %d\nIt ends by expecting what happened when it was saved. Change that to what should happen.", config.Seed)
	if provider == qidtvm.Name {
		s.Agents, s.StopAtFirstFailure = slices.Clone(r.setup.Agents), r.setup.StopAtFirstFailure
	} else {
		s.Webhooks, s.Environment, s.NativeTypes = append(engine.Webhooks{}, r.setup.Webhooks...), r.setup.Environment, r.setup.NativeTypes
		s.nameWebhooks(state.Webhooks)
	}
	for _, endpoint := range s.Endpoints(provider) {
		endpoint.ProbeCmd = ""
		s.route(endpoint, config)
	}
	for _, record := range r.steps {
		if fact := state.Journal.Fact(record.Step.Subject()); record.Provider == provider && (fact == nil || fact.Seq > r.earlier) {
			s.add(record, config)
		}
	}
	s.wait(state.Now, !state.NextDue.IsZero() || slices.ContainsFunc(state.Journal.AllAttempts(), func(a *journal.Attempt) bool { return a.At.After(s.now) }))
	for _, events := range s.events {
		s.expect(events, state)
	}
	for i := 0; i < len(state.Webhooks) && provider == iorq.Name; i++ {
		if w := state.Webhooks[i]; w.Status != iorq.Active {
			s.Steps = append(s.Steps, engine.Step{Expect: &engine.Expect{To: w.Name, Webhook: &engine.WebhookState{Status: w.Status}}})
		}
	}
	return s
}

// nameWebhooks gives readable names to those that were registered through the API.
func (s *saving) nameWebhooks(webhooks []*iorq.Webhook) {
	for _, w := range webhooks {
		if s.notes.Rename[w.ID] = w.Name; w.Name == w.ID {
			s.notes.Rename[w.ID] = "webhook_" + strconv.FormatInt(w.Seq, 10)
		}
	}
}

// route writes the URL that a --forward led to, since the scenario may run without it.
func (s *saving) route(endpoint *engine.Endpoint, config engine.Config) {
	to, err := config.Client.Guard.Route(string(endpoint.URL))
	switch {
	case len(endpoint.Responds) > 0:
		endpoint.URL = ""
	case endpoint.URL == "":
	case err != nil: // hooksim never connected there, and will not
		endpoint.URL, endpoint.Responds = "", engine.NeverReached()
	case to.String() != string(endpoint.URL):
		endpoint.URL, endpoint.PublicURL = engine.URL(to.String()), cmp.Or(endpoint.PublicURL, endpoint.URL)
	}
}

// wait adds the time that passed by itself, unless nothing can depend on it.
func (s *saving) wait(until time.Time, matters bool) {
	gap := until.Sub(s.now).Truncate(time.Millisecond)
	if gap > 0 && (matters || s.timed || gap > idleGap) {
		s.Steps = append(s.Steps, engine.Step{Advance: new(engine.Advance(gap))})
	}
	if gap > 0 {
		s.now = s.now.Add(gap)
	}
}

func (s *saving) add(record engine.Recorded, config engine.Config) {
	step := record.Step
	var nudge time.Duration // a scenario's clock is still, so its emits move it
	if step.Emit != nil || step.EmitTogether != nil {
		nudge = time.Second
	}
	began := record.Began
	if config.Speed > 0 {
		began = began.Add(-nudge)
	}
	s.wait(began, record.Pending || len(s.events) > 0 && config.Speed > 0 && began.Sub(s.now) > 9*time.Second)
	s.now = s.now.Add(nudge)
	switch {
	case step.Advance != nil && *step.Advance == engine.Idle:
		s.now = record.Ended
	case step.Advance != nil:
		s.now = s.now.Add(time.Duration(*step.Advance))
	case step.Fault != nil:
		s.timed = s.timed || step.Fault.Outage != nil && step.Fault.Outage.For > 0
	case step.Register != nil:
		step.Register = new(*step.Register)
		s.route(&step.Register.Endpoint, config)
	}
	facts := record.Facts
	step = step.Renamed(func(as string, count int) string {
		name := as
		for n := len(s.events) + 1; name == "" || s.names[name]; n++ {
			name = cmp.Or(as, "event") + "_" + strconv.Itoa(n)
		}
		count = min(count, len(facts))
		for _, id := range facts[:count] {
			s.notes.Rename[id] = name
		}
		s.names[name], s.events, facts = true, append(s.events, savedEvents{name, facts[:count]}), facts[count:]
		return name
	})
	s.Steps = append(s.Steps, step)
}

// expect adds what each destination answered, where all the events of a name agree.
func (s *saving) expect(events savedEvents, state engine.State) {
	var order []string
	agreed := map[string][]engine.StatusPattern{}
	for i, id := range events.facts {
		fact := state.Journal.Fact(id)
		if fact == nil {
			return
		}
		seen := map[string][]engine.StatusPattern{}
		for _, a := range fact.Attempts {
			if a.Kind == journal.Scheduled || fact.Held && a.Kind == journal.Forgery {
				if seen[a.ToName] = append(seen[a.ToName], engine.Exactly(a.Status)); i == 0 && len(seen[a.ToName]) == 1 {
					order = append(order, a.ToName)
				}
			}
		}
		if i == 0 {
			agreed = seen
		}
		order = slices.DeleteFunc(order, func(to string) bool { return !slices.Equal(agreed[to], seen[to]) })
	}
	for _, to := range order {
		s.Steps = append(s.Steps, engine.Step{Expect: &engine.Expect{Event: events.name, To: to, Traffic: engine.Traffic{Statuses: agreed[to]}}})
	}
}
