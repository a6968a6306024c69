package check

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/hooksim/hooksim/internal/engine"
	"github.com/hooksim/hooksim/internal/iorq"
	"github.com/hooksim/hooksim/internal/journal"
	"github.com/hooksim/hooksim/internal/payload"
	"github.com/hooksim/hooksim/internal/report"
	"github.com/hooksim/hooksim/internal/scenario"
	"github.com/hooksim/hooksim/internal/words"
)

// Options says what to check.
type Options struct {
	Provider   string
	Event      string // the type under test; "" is the sample's, or the provider's usual one
	Only, Skip []string
	Strict     bool // warnings fail
	// Reproduce returns the command that runs one check again. It may be nil.
	Reproduce func(id string) string
	// Progress is told how many checks have been sent. It may be nil.
	Progress func(done int)
}

// Suite is the checks for one receiver, ready to run once.
type Suite struct {
	options   Options
	config    engine.Config
	provider  string
	audience  Audience
	checks    []Check
	eventType string
	edits     payload.Edits // the user's, for the event under test alone
	example   payload.Value
	trials    []*trial
	seconds   time.Duration // of simulated time that the checks so far have taken up
	runs      int
}

// trial is one check, and what has come of it so far.
type trial struct {
	Check
	script  *script
	results []*scenario.Result
	skipped string          // why it was not verified
	miss    *engine.Verdict // its worst
	err     error           // what kept it from being judged
	finding *diagnosis      // in place of the usual words
}

// New selects the checks, and finds what is wrong with the options before anything is sent.
func New(config engine.Config, options Options) (_ *Suite, err error) {
	environment := config.IORQ.Environment
	config.Setup = engine.Setup{}
	s := &Suite{options: options, config: config.WithDefaults(), provider: options.Provider}
	s.audience, s.eventType = AudienceOf(s.provider, s.config.IORQ.Contract), s.config.EventType(s.provider, options.Event)
	if s.checks, err = Select(s.audience, options.Only, options.Skip); err != nil {
		return nil, err
	}
	s.checks = slices.DeleteFunc(s.checks, func(c Check) bool { return environment == iorq.Sandbox && c.Only == iorq.Production })
	if s.config.Target(s.provider).Probe != nil && !slices.Contains(ids(s.checks), probeID) {
		s.checks = slices.Insert(s.checks, 1, genuineChecks()[1]) // or a dead probe would pass the others
	}
	press, err := engine.NewPress(s.config, s.provider, engine.Recipe{Type: s.eventType})
	if err != nil {
		return nil, err
	}
	one, err := press.Print(1, s.config.Start)
	if err = cmp.Or(err, press.Distinct()); err != nil {
		return nil, err
	}
	target := s.config.Target(s.provider)
	s.example, s.edits, target.Edits = payload.Typed(cmp.Or(one.Fact.Content.Legacy, one.Fact.Content.Body)), target.Edits, nil
	s.config.DeferEffects = true
	return s, nil
}

// Len returns the number of checks.
func (s *Suite) Len() int { return len(s.checks) }

// Export writes one check as a scenario.
func (s *Suite) Export(id string) ([]byte, error) {
	at := slices.IndexFunc(s.checks, func(c Check) bool { return c.ID == id })
	if at < 0 {
		return nil, fmt.Errorf("no check for %s is called %.60q; %s", s.audience, id, words.Suggest(id, ids(s.checks)))
	}
	c := s.checks[at]
	return s.script(c, c.Probe || s.config.Target(s.provider).Probe != nil).Write(scenario.Notes{
		Comment: fmt.Sprintf("The check %s. It sends %s.\n%s\nRun it with hooksim run, and the flags that check was given.", c.ID, s.word(c.Sent), s.word(c.Rule)),
	})
}

// Run runs the checks, and fills in a report.
func (s *Suite) Run(ctx context.Context, run *report.Run) {
	probing, stop := s.config.Target(s.provider).Probe != nil, ""
	for i, c := range s.checks {
		t := &trial{Check: c}
		if s.trials = append(s.trials, t); ctx.Err() != nil {
			stop = "the run was interrupted"
		}
		if t.skipped = stop; stop == "" {
			s.try(ctx, t, probing)
			probing, stop = s.review(ctx, t, probing)
		}
		if s.options.Progress != nil {
			s.options.Progress(i + 1)
		}
	}
	s.judgeEffects(ctx, probing, stop)
	s.report(run)
	run.Worsen(engine.StatusOf(ctx.Err()))
}

// try sends one check. Its effects are left for the end.
func (s *Suite) try(ctx context.Context, t *trial, probing bool) {
	t.script = s.script(t.Check, probing)
	switch {
	case t.Probe && s.config.Target(s.provider).Probe == nil:
		t.skipped = noProbe
	case t.Probe && !probing:
		t.skipped = "the probe does not work"
	case t.script.cannot != "":
		t.skipped = t.script.cannot
	default:
		result := s.play(ctx, t.script)
		if t.results = append(t.results, result); result.Failure() == nil {
			t.err = result.Err
		}
		t.consider(result.Verdicts...)
	}
}

const noProbe = "there is no probe"

// play runs a script. Each gets seconds of its own, shortly before the start, or a receiver
// that dedupes on the date would fail every check and not only the one that is about that.
func (s *Suite) play(ctx context.Context, sc *script) *scenario.Result {
	config := s.config
	for _, step := range sc.Steps {
		s.seconds += time.Duration(len(step.Emits())) * time.Second
	}
	s.seconds += time.Second
	s.runs++
	config.Start, config.Scope, config.KeepGoing = config.Start.Add(-s.seconds), fmt.Sprint(config.Scope, s.runs), s.runs > 1
	if !slices.ContainsFunc(sc.Steps, func(step engine.Step) bool { return step.Expect != nil && step.Expect.Effects != nil }) {
		config.Target(s.provider).Probe = nil // or each event would cost a reading
	}
	return sc.Scenario.Run(ctx, config)
}

// consider keeps the first of the worst verdicts.
func (t *trial) consider(verdicts ...engine.Verdict) {
	for _, v := range verdicts {
		if v.Outcome == engine.Failed && (t.miss == nil || t.miss.Outcome != engine.Failed) || v.Outcome == engine.Warning && t.miss == nil {
			t.miss = &v
		}
	}
}

// review looks at a trial for what decides the rest: whether the probe works, and why to stop, if at all.
func (s *Suite) review(ctx context.Context, t *trial, probing bool) (_ bool, stop string) {
	switch {
	case t.skipped != "":
		return probing, ""
	case t.err != nil && (t.ID == genuineID || engine.StatusOf(t.err) != engine.BadInput):
		return probing, "the run stopped at " + t.ID
	case t.ID == genuineID && t.miss != nil:
		t.finding = s.diagnose(ctx, t)
		return probing, "a genuine event was refused"
	case s.wentDown(t):
		return false, "the receiver went down"
	case t.ID == probeID:
		return s.probeWorks(ctx, t), ""
	}
	return probing, ""
}

// wentDown blames the last request that got through, if the receiver no longer takes connections.
func (s *Suite) wentDown(t *trial) bool {
	if len(t.results) == 0 || !slices.ContainsFunc(t.results[0].Attempts(), func(a *journal.Attempt) bool { return !a.Reached && !a.Simulated }) {
		return false
	}
	for _, earlier := range slices.Backward(s.trials) {
		for i := 0; i < len(earlier.results); i++ {
			attempts := earlier.results[i].Attempts()
			at := slices.IndexFunc(attempts, func(a *journal.Attempt) bool { return a.Reached && !a.Simulated && a.Answer == 0 && a.Fault == "" })
			if at < 0 {
				at = len(slices.DeleteFunc(slices.Clone(attempts), func(a *journal.Attempt) bool { return !a.Reached })) - 1
			}
			if at < 0 {
				continue
			}
			t.miss, t.skipped = nil, "the receiver went down"
			earlier.skipped, earlier.miss = "", &engine.Verdict{Outcome: engine.Failed, Attempt: attempts[at]}
			earlier.finding = &diagnosis{
				summary: "the receiver stopped taking connections after this request",
				rule:    "A receiver has to outlive any request.", cost: "One request would take the receiver down.",
				fix: "Look in its log for an uncaught error, and answer 4xx or 5xx in its place.",
			}
			return true
		}
	}
	return true
}
