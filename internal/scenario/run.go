package scenario

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/hooksim/hooksim/internal/engine"
	"github.com/hooksim/hooksim/internal/journal"
)

// Result is what one run of a scenario came to.
type Result struct {
	Scenario *Scenario
	engine.Report
	Err      error
	Start    time.Time // simulated
	Took     time.Duration
	Timeline []engine.Entry
	// Engine is closed, and can still be inspected. It is nil if it could not be made.
	Engine *engine.Engine
}

// Status classifies the result.
func (r *Result) Status() engine.Status { return engine.StatusOf(r.Err) }

// Failure returns the expectation that failed, or nil.
func (r *Result) Failure() *engine.Verdict {
	verdict, _ := errors.AsType[*engine.Verdict](r.Err)
	return verdict
}

// Count returns how many expectations had an outcome.
func (r *Result) Count(outcome engine.Outcome) int {
	return len(slices.DeleteFunc(slices.Clone(r.Verdicts), func(v engine.Verdict) bool { return v.Outcome != outcome }))
}

// Add adds a verdict that was reached after the run.
func (r *Result) Add(v engine.Verdict) {
	r.Verdicts, r.Timeline = append(r.Verdicts, v), append(r.Timeline, engine.Entry{At: r.Engine.Now(), Verdict: &v})
}

// Attempts returns the requests that were sent, in the order in which they ended.
func (r *Result) Attempts() (attempts []*journal.Attempt) {
	for _, entry := range r.Timeline {
		if entry.Attempt != nil {
			attempts = append(attempts, entry.Attempt)
		}
	}
	return attempts
}

// Started returns the configuration with the simulated time at which the scenario begins.
func (s *Scenario) Started(config engine.Config) engine.Config {
	if s.Start != "" || config.Start.IsZero() {
		config.Start = s.Start.From(time.Now().Truncate(time.Second))
	}
	return config
}

// Run runs a scenario that has been validated, on an engine of its own.
func (s *Scenario) Run(ctx context.Context, config engine.Config) *Result {
	result := s.once(ctx, config)
	for n := 2; n <= s.Repeat && result.Err == nil; n++ {
		took := result.Took
		config.Scope += "+"
		result = s.once(ctx, config)
		result.Took += took
	}
	return result
}

func (s *Scenario) once(ctx context.Context, config engine.Config) *Result {
	began := time.Now()
	config = s.Started(config)
	config.Setup, config.Scope = s.Setup, config.Scope+s.Scope
	result := &Result{Scenario: s, Start: config.Start}
	observe := config.Observe
	config.Observe = func(entry engine.Entry) {
		if result.Timeline = append(result.Timeline, entry); observe != nil {
			observe(entry)
		}
	}
	if result.Engine, result.Err = engine.New(config); result.Err != nil {
		return result
	}
	if result.Report, result.Err = result.Engine.Run(ctx, s.Provider, s.Steps); result.Err == nil {
		result.Err = result.Engine.Finish(ctx, s.Provider)
	}
	result.Err = cmp.Or(result.Err, result.Engine.Close())
	result.Took = time.Since(began)
	return result
}
