package simulator

import (
	"os"
	"testing"
	"time"

	"github.com/hooksim/hooksim/internal/check"
	"github.com/hooksim/hooksim/internal/engine"
	"github.com/hooksim/hooksim/internal/explore"
	"github.com/hooksim/hooksim/internal/report"
	"github.com/hooksim/hooksim/internal/scenario"
)

// conclude ends a test as a case ended: a warning is logged, and what was not verified is skipped.
func conclude(t testing.TB, c report.Case) {
	t.Helper()
	switch c.Outcome {
	case engine.Passed:
	case engine.Warning:
		t.Log("warning: " + c.Text())
	case engine.Unverified:
		t.Skip("not verified: " + c.Summary)
	default:
		t.Errorf("%s\n%s", c.Text(), c.Timeline())
	}
}

// CheckOptions narrows the contract suite.
type CheckOptions struct {
	Event      string   // the type under test; default: the sample's, or the provider's usual one
	Only, Skip []string // ids, groups such as "forgery", or patterns with *
	Strict     bool     // warnings fail too
}

// Check runs the contract suite against the provider's receiver, with one subtest for each
// check. Without a Probe, those about idempotency are skipped.
func (p *Provider) Check(t *testing.T, options CheckOptions) {
	t.Helper()
	config := p.sim.apart()
	if config.Target(p.name).URL == "" {
		t.Fatalf("hooksim: there is no %s receiver to check; give it a URL or a Handler in Options", p.name)
	}
	suite, err := check.New(config, check.Options{Provider: p.name, Event: options.Event, Only: options.Only, Skip: options.Skip, Strict: options.Strict})
	if err != nil {
		t.Fatalf("hooksim: %v", err)
	}
	var run report.Run
	suite.Run(t.Context(), &run)
	for _, c := range run.Cases {
		t.Run(c.ID, func(t *testing.T) {
			t.Helper()
			conclude(t, c)
		})
	}
	for _, note := range run.Notes {
		t.Log(note)
	}
}

func (s *Simulator) load(t testing.TB, config engine.Config, paths []string) []*scenario.Scenario {
	t.Helper()
	scenarios, err := (&scenario.Loader{Config: config, Env: os.LookupEnv}).Load(paths...)
	if err != nil || len(scenarios) == 0 {
		t.Fatalf("hooksim: no scenario can be run from %q:\n%v", paths, err)
	}
	return scenarios
}

// RunScenarios runs files, folders and bundled scenarios (such as "iorq/replay", or "iorq" for
// all of IORQ's), each as a subtest with a clock of its own.
func (s *Simulator) RunScenarios(t *testing.T, paths ...string) {
	t.Helper()
	config := s.apart()
	for _, sc := range s.load(t, config, paths) {
		t.Run(sc.Name, func(t *testing.T) {
			t.Helper()
			conclude(t, report.FromResult(sc.Run(t.Context(), config), ""))
		})
	}
}

// ExploreOptions says how far Explore looks.
type ExploreOptions struct {
	Runs        int           // default: 200, unless Duration is set
	Duration    time.Duration // stop starting runs after this long
	Concurrency int           // default: 4
}

// Explore reruns a happy-path scenario under random faults that the provider may cause. If the
// Probe or State then differs from a clean run's, the test fails with a shrunk scenario to save.
func (s *Simulator) Explore(t testing.TB, path string, options ExploreOptions) {
	t.Helper()
	if min(options.Runs, options.Concurrency) < 0 {
		t.Fatalf("hooksim: Runs and Concurrency cannot be negative")
	}
	for _, sc := range s.load(t, s.config, []string{path}) {
		outcome, err := explore.Run(t.Context(), s.apart(), sc, explore.Options{Runs: options.Runs, Duration: options.Duration, Concurrency: options.Concurrency})
		if err != nil {
			t.Fatalf("hooksim: %v", err)
		}
		if found := outcome.Found; found != nil {
			t.Errorf("hooksim: %v\nThis scenario, of %s, repeats it:\n\n%s", found.Result.Err, found.Size, found.Text)
		}
	}
}
