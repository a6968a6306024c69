package scenario

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/hooksim/hooksim/internal/engine"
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

// Run runs a scenario that has been validated, on an engine of its own.
func (s *Scenario) Run(ctx context.Context, config engine.Config) *Result {
	began := time.Now()
	if s.Start != "" {
		config.Start = s.Start.From(began.Truncate(time.Second))
	}
	config.Setup, config.Scope = s.Setup, config.Scope+s.Scope
	config = config.WithDefaults()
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
