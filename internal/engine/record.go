package engine

import (
	"time"

	"github.com/hooksim/hooksim/internal/clock"
	"github.com/hooksim/hooksim/internal/iorq"
	"github.com/hooksim/hooksim/internal/journal"
	"github.com/hooksim/hooksim/internal/words"
)

// Recorded is one thing that was done to the engine, as a step.
type Recorded struct {
	Provider     string
	Step         Step
	Facts        []string  // the ids of the facts that it made
	Began, Ended time.Time // simulated
	Pending      bool      // a retry was pending when it began
}

// moment starts the record of something that is done now. It is called with the lock held.
func (e *Engine) moment(provider string) Recorded {
	_, pending := e.courier.NextDue()
	now := e.courier.Clock.Now()
	return Recorded{Provider: provider, Began: now, Ended: now, Pending: pending}
}

// recording runs a step and, if it was done, records it.
func (r *run) recording(step *Step, action action) error {
	if r.config.Record == nil {
		return action.run(r)
	}
	r.courier.Lock()
	record, emitted := r.moment(r.side.name), len(r.report.Emitted)
	r.courier.Unlock()
	if err := action.run(r); err != nil || step.API != nil { // what an API call does records itself
		return err
	}
	for _, fact := range r.report.Emitted[emitted:] {
		record.Facts = append(record.Facts, fact.ID)
	}
	return r.locked(func() error {
		record.Step, record.Ended = *step, r.courier.Clock.Now()
		r.config.Record(record)
		return nil
	})
}

// recordOperation records a call to the management API as the step that does the same.
func (e *Engine) recordOperation(op iorq.Operation) {
	if e.acting != nil {
		return
	}
	if op.Test != nil {
		e.sides[iorq.Name].remember("", &handle{label: op.Test.Type, facts: []*journal.Fact{op.Test}})
	}
	if e.config.Record == nil {
		return
	}
	w, record := op.Webhook, e.moment(iorq.Name)
	on, step := Operation{To: w.Name}, &record.Step
	switch p := op.Patch; {
	case op.Registered:
		step.Register = &Register{Declaration(w)}
	case p != nil:
		step.Update = &Update{Operation: on, Status: p.Status, URL: URL(p.URL), Headers: p.Headers}
		step.Update.Settings = Settings{Contract: p.Contract, EventTypes: words.Convert[Pattern](p.EventTypes), FailureStatus: p.FailureStatus}
		if p.MaxAttempts != nil {
			step.Update.MaxAttempts = w.Attempts()
		}
	case op.Test != nil:
		step.TestEvent, record.Facts = &TestEvent{Operation: on}, []string{op.Test.ID}
	case op.Replayed != nil:
		step.Replay = &Replay{Event: op.Replayed.Fact.ID, Operation: on}
	case op.Range != nil:
		step.Replay = &Replay{Operation: on, Period: Period{clock.Relative(op.Range[0], record.Began), clock.Relative(op.Range[1], record.Began)}}
	default:
		step.Rotate = &Rotate{To: w.Name, Hours: int(op.Rotation.Hours())}
	}
	e.config.Record(record)
}

// Declaration returns what would declare a webhook as it now is.
func Declaration(w *iorq.Webhook) Webhook {
	return Webhook{
		Endpoint: Endpoint{Name: w.Name, URL: URL(w.Address()), Secret: w.Secret, Headers: w.Headers, Responds: w.Script},
		Settings: Settings{w.Contract, words.Convert[Pattern](w.EventTypes), w.MaxAttempts, w.FailureStatus},
		FundID:   Fund(w.Fund),
	}
}
