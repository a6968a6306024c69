package engine

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/hooksim/hooksim/internal/courier"
	"github.com/hooksim/hooksim/internal/delivery"
	"github.com/hooksim/hooksim/internal/journal"
	"github.com/hooksim/hooksim/internal/strict"
)

// Entry is one line of a timeline. One of the fields after At is set.
type Entry struct {
	At      time.Time
	Emitted *Emitted
	Attempt *journal.Attempt
	Note    string
	Verdict *Verdict
}

// Emitted is a fact that a step made.
type Emitted struct {
	ID   string `json:"id"`
	Type string `json:"type"`
	Name string `json:"name,omitempty"`
	Ref  string `json:"ref"`
}

// Outcome is how a check of the receiver ended.
type Outcome string

// The outcomes.
const (
	Passed     Outcome = "pass"
	Failed     Outcome = "fail"
	Warning    Outcome = "warning"
	Unverified Outcome = "not_verified"
)

// Verdict is one expectation, judged. As an error, it is one that failed.
type Verdict struct {
	Outcome          Outcome
	Place            strict.Place
	Key              string // the key of the expectation, such as "status"
	Subject          string
	Expected, Actual string
	Because          string
	Attempt          *journal.Attempt // the request that shows it, if there is one

	about string // tells apart verdicts with one Key
}

func (v *Verdict) Error() string {
	return strict.Problem{Place: v.Place, Message: fmt.Sprintf("%s: expected %s, got %s", v.Subject, v.Expected, v.Actual)}.Error()
}

// UnreachableError is a receiver to which no connection could ever be made.
type UnreachableError struct{ Name, URL, Cause string }

func (e *UnreachableError) Error() string {
	return fmt.Sprintf("the receiver at %s could not be reached: %s", delivery.Redact(e.URL), e.Cause)
}

// Report is what a list of steps came to.
type Report struct {
	Done     int // steps that were completed
	Emitted  []Emitted
	Verdicts []Verdict
	Notes    []string // the first remarks that the steps themselves caused
	Effects  []Effect // see Config.DeferEffects
}

// run is one call of Run.
type run struct {
	*Engine
	side   *side
	ctx    context.Context
	report Report
	place  strict.Place
	hooked bool // a hook has run, which may have stopped the receiver on purpose

}

// Run runs steps that have passed Check or Validate, and stops at the first that fails. Its
// error is a *Verdict, an *UnreachableError, a *probe.Error, a strict.Problem or the context's.
func (e *Engine) Run(ctx context.Context, provider string, steps []Step) (Report, error) {
	r := &run{Engine: e, side: e.sides[provider], ctx: ctx}
	var err error
	for i := 0; i < len(steps) && err == nil; i++ {
		if err = r.step(&steps[i]); err == nil {
			r.report.Done++
		}
	}
	if _, failed := errors.AsType[*Verdict](err); failed && !e.config.KeepGoing {
		if unreachable := r.unreachable(false); unreachable != nil {
			err = unreachable
		}
	}
	if syncErr := e.courier.Sync(); syncErr != nil {
		return r.report, syncErr
	}
	return r.report, err
}

func (r *run) step(step *Step) error {
	action, _ := step.action()
	r.place = step.Place
	err := r.recording(step, action)
	switch {
	case r.ctx.Err() != nil:
		return r.ctx.Err()
	case err == nil && !r.config.KeepGoing && !r.hooked:
		return r.unreachable(true)
	case err == nil || isOutcome(err):
		return err
	}
	return strict.Problem{Place: step.Place, Message: err.Error()}
}

// unreachable returns an error for a real endpoint that was tried and never reached.
func (r *run) unreachable(onlyUnderTest bool) error {
	return r.locked(func() error {
		for _, e := range r.side.Endpoints() {
			if e.Unreachable != "" && (!onlyUnderTest || r.side.declared[e.Name].underTest) {
				return &UnreachableError{e.Name, e.Address(), e.Unreachable}
			}
		}
		return nil
	})
}

// act does something with the lock held, starts the attempts that it readied, and waits for them.
func (r *run) act(do func() error) error {
	batch, err := r.start(do, r.courier.Launch)
	return errors.Join(err, batch.Wait(r.ctx), r.courier.Err())
}

func (r *run) start(do func() error, launch func() *courier.Batch) (*courier.Batch, error) {
	r.courier.Lock()
	defer r.courier.Unlock()
	r.acting = r
	err := do()
	r.acting = nil
	return launch(), err
}

// judge records a verdict, and returns it as an error if it is a failure.
func (r *run) judge(v Verdict) error {
	if v.Place.File == "" {
		v.Place = r.place
	}
	r.report.Verdicts = append(r.report.Verdicts, v)
	return r.locked(func() error {
		if r.observe(Entry{At: r.courier.Clock.Now(), Verdict: &v}); v.Outcome == Failed {
			return &v
		}
		return nil
	})
}

// Finish sends what a reorder fault still holds back, and waits for the requests on their way.
func (e *Engine) Finish(ctx context.Context, provider string) error {
	e.unpark()
	if err := e.courier.Settle(ctx); err != nil || e.config.KeepGoing {
		return err
	}
	return (&run{Engine: e, side: e.sides[provider]}).unreachable(true)
}

func (e *Engine) unpark() {
	e.courier.Lock()
	defer e.courier.Unlock()
	for _, name := range Providers() {
		for _, endpoint := range e.sides[name].Endpoints() {
			e.courier.Unpark(endpoint)
		}
	}
	e.courier.Launch()
}
