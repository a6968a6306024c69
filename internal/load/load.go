// Package load sends sustained traffic, made and sent by the code that makes and sends
// every other event. It keeps counts and samples only, so its memory does not grow.
package load

import (
	"cmp"
	"context"
	"math"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/hooksim/hooksim/internal/delivery"
	"github.com/hooksim/hooksim/internal/engine"
	"github.com/hooksim/hooksim/internal/ident"
	"github.com/hooksim/hooksim/internal/probe"
)

const (
	defaultCount       = 1000
	defaultConcurrency = 16
	// recent is how many of its last events a worker picks its duplicates from.
	recent = 16
	// downPause keeps a receiver that is restarting from using up the whole count in refusals.
	downPause = 10 * time.Millisecond
)

// Options says what to send.
type Options struct {
	Provider, Event string
	Count           int64 // requests; 1000 unless Duration is given
	Duration        time.Duration
	Concurrency     int     // 16 by default
	Rate            float64 // requests a second; 0 is as fast as they are answered
	Duplicates      float64 // the share of requests that repeat an event
}

// Limit returns the most requests that the options allow, or -1 if only time limits them.
func (o Options) Limit() int64 {
	if o.Count == 0 && o.Duration > 0 {
		return -1
	}
	return cmp.Or(o.Count, defaultCount)
}

// Load is one run.
type Load struct {
	Options
	config  engine.Config
	target  engine.Target
	press   *engine.Press
	choices ident.Source
	began   time.Time
	next    atomic.Int64
	tally   *tally
}

// New finds what is wrong with the options before anything is sent.
func New(config engine.Config, options Options) (*Load, error) {
	config = config.WithDefaults()
	options.Concurrency = cmp.Or(options.Concurrency, defaultConcurrency)
	press, err := engine.NewPress(config, options.Provider, engine.Recipe{Type: options.Event})
	if err != nil {
		return nil, err
	}
	if err := press.Distinct(); err != nil {
		return nil, err
	}
	deadline := engine.Deadline(options.Provider)
	return &Load{
		Options: options, config: config, target: *config.Target(options.Provider), press: press,
		choices: ident.New("load").Nth(config.Seed), tally: newTally(min(deadline, cmp.Or(config.Timeout, deadline)), config.Seed),
	}, nil
}

// Sent returns how many requests are over. It may be called during Run.
func (l *Load) Sent() int64 { return l.tally.sent.Load() }

// Run sends the traffic, and then asks the probe, if there is one, about a sample of it.
// When it is interrupted, the result holds what had been done.
func (l *Load) Run(ctx context.Context) (Result, error) {
	if l.target.Probe != nil {
		if _, err := l.effects(ctx, "hooksim-probe-test"); err != nil {
			return Result{}, err
		}
	}
	l.began = time.Now()
	group, sending := errgroup.WithContext(ctx)
	for range l.Concurrency {
		group.Go(func() error { return l.work(sending) })
	}
	err := cmp.Or(group.Wait(), ctx.Err())
	result := l.tally.result(time.Since(l.began))
	if err == nil && l.target.Probe != nil {
		result.Effects, err = l.sample(ctx)
	}
	return result, err
}

// work sends requests, one after another, on a connection of its own.
func (l *Load) work(ctx context.Context) error {
	session, err := l.config.Client.Open(l.target.URL)
	if err != nil {
		return err
	}
	defer func() {
		l.tally.resent.Add(int64(session.Resent))
		session.Close()
	}()
	w := worker{Load: l, session: session}
	for ctx.Err() == nil && err == nil {
		n := l.next.Add(1)
		due, more := l.schedule(n)
		if !more {
			break
		}
		err = w.send(ctx, n, due)
	}
	return err
}

// schedule returns when the nth request is meant to go, which is zero without a rate, and whether it goes at all.
func (l *Load) schedule(n int64) (due time.Time, more bool) {
	offset := time.Since(l.began)
	if l.Rate > 0 {
		due = l.began.Add(time.Duration(min(float64(n-1)/l.Rate*float64(time.Second), math.MaxInt64/2)))
		offset = max(offset, due.Sub(l.began))
	}
	return due, (l.Limit() < 0 || n <= l.Limit()) && (l.Duration == 0 || offset < l.Duration)
}

type worker struct {
	*Load
	session *delivery.Session
	events  [recent]engine.Printed
	made    int
}

func (w *worker) send(ctx context.Context, n int64, due time.Time) error {
	if !due.IsZero() && time.Until(due) > 0 {
		if err := probe.Sleep(ctx, time.Until(due)); err != nil {
			return err
		}
	}
	event, duplicate, err := w.event(ctx, n)
	if err != nil {
		return err
	}
	request, err := event.Signed(ctx)
	if err != nil {
		return err
	}
	var queued time.Duration // a request that could not go on time has already waited
	if !due.IsZero() {
		queued = time.Since(due)
	}
	result := w.session.Send(ctx, request, cmp.Or(w.config.Timeout, event.Deadline))
	if result.Latency += queued; ctx.Err() != nil {
		return ctx.Err()
	}
	if !w.tally.add(event.Fact, duplicate, result) {
		return &engine.UnreachableError{URL: w.target.URL, Cause: result.Failure}
	}
	if !result.Connected {
		return probe.Sleep(ctx, downPause)
	}
	return nil
}

// event returns a new event or, for the share that was asked for, a recent one.
func (w *worker) event(ctx context.Context, n int64) (_ engine.Printed, duplicate bool, _ error) {
	const resolution = 1 << 30
	if w.Duplicates > 0 && w.made > 0 {
		if choice := w.choices.Nth(n); float64(choice.Intn(resolution)) < w.Duplicates*resolution {
			return w.events[int(choice[31])%min(w.made, recent)], true, nil
		}
	}
	event, err := w.press.Print(n, w.config.Start.Add(time.Since(w.began)))
	if err == nil && w.target.Prepare != nil {
		err = w.target.Prepare(ctx, event.Fact.Ref, event.Body())
	}
	w.events[w.made%recent] = event
	w.made++
	return event, false, err
}
