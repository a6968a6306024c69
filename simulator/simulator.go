// Package simulator runs hooksim inside a Go test: QI DTVM's and IORQ's webhooks, with their
// retries and duplicates, on a clock that jumps.
//
// Start it with your handler, make something go wrong, emit an event and move the clock:
//
//	sim := simulator.Start(t, simulator.Options{IORQ: simulator.Receiver{Handler: app, Probe: ledger.Count}})
//	sim.IORQ.Fault(simulator.Fault{LoseResponse: 2})
//	paid := sim.IORQ.Emit("installment.settled")
//	sim.Advance(time.Hour)
//	paid.ExpectEffects(1) // though it was delivered three times
//
// [Provider.Check] runs the whole contract suite as subtests, and [Simulator.RunScenarios] a
// folder of scenarios. [Provider.Request] builds one signed request for a unit test, and
// [Simulator.URL] with [Simulator.Token] is where an IORQ client registers its webhooks.
//
// The handler must hold [IORQSecret] or [QIDTVMSecret], or the Receiver's Secret. A mistake in
// the test, such as an unknown event type, fails it at once. Simulators share nothing.
package simulator

import (
	"cmp"
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/hooksim/hooksim/internal/control"
	"github.com/hooksim/hooksim/internal/engine"
	"github.com/hooksim/hooksim/internal/iorq"
	"github.com/hooksim/hooksim/internal/loopback"
	"github.com/hooksim/hooksim/internal/qidtvm"
)

// The development defaults.
const (
	QIDTVMSecret = qidtvm.DefaultSecret
	IORQSecret   = iorq.DefaultSecret
	IORQFund     = iorq.DefaultFund
)

// T is the part of [testing.TB] that a Simulator needs.
type T interface {
	Helper()
	Fatalf(format string, args ...any)
	Cleanup(func())
}

// Simulator is both providers on one clock, which moves only when it is told to.
// It is safe for concurrent use.
type Simulator struct {
	QIDTVM, IORQ *Provider

	t      T
	ctx    context.Context
	config engine.Config
	server *control.Server
	http   *loopback.Server
	runs   atomic.Int64
}

// Start starts a simulator on a free port, and stops it when the test ends.
func Start(t T, options Options) *Simulator {
	t.Helper()
	ctx, cancel := context.WithCancel(context.Background())
	t.Cleanup(cancel)
	s := &Simulator{t: t, ctx: ctx}
	s.QIDTVM, s.IORQ = &Provider{s, qidtvm.Name}, &Provider{s, iorq.Name}
	var err error
	s.config, err = options.config(t)
	s.must(err)
	served := s.config
	if served.RunID = options.RunID; options.IORQ.Unregistered {
		served.Setup.Webhooks = []engine.Webhook{}
	}
	s.server, err = control.New(control.Options{Engine: func() engine.Config { return served }})
	s.must(err)
	t.Cleanup(func() { _ = s.server.Close() }) // it stores nothing, so nothing can fail
	s.http, err = loopback.Serve(s.server)
	s.must(err)
	t.Cleanup(s.http.Close)
	return s
}

func (s *Simulator) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatalf("hooksim: %v", err)
	}
}

// URL returns the base URL of IORQ's management API (under /api) and of the control API (under /_sim).
func (s *Simulator) URL() string { return s.http.URL }

// Token returns a bearer token for the management API, good for every fund and route.
func (s *Simulator) Token() string { return s.server.Token(control.TokenRequest{}) }

// Now returns the simulated time.
func (s *Simulator) Now() time.Time { return s.server.Engine().Now() }

// Advance moves the clock, and returns when all that fell due has been delivered.
func (s *Simulator) Advance(d time.Duration) {
	s.t.Helper()
	if d < 0 {
		s.t.Fatalf("hooksim: cannot advance by %s; time only moves forwards", d)
	}
	s.IORQ.run(engine.Source{}, engine.Step{Advance: new(engine.Advance(d))})
}

// AdvanceUntilIdle moves the clock until no retry is pending.
func (s *Simulator) AdvanceUntilIdle() {
	s.t.Helper()
	s.IORQ.run(engine.Source{}, engine.Step{Advance: new(engine.Idle)})
}

// Deliveries returns every request so far, oldest first. It first waits for those on their
// way, such as a test event that was asked for through the API.
func (s *Simulator) Deliveries() []Delivery {
	s.t.Helper()
	return s.deliveries("")
}

// apart returns the configuration for a run that has an engine, and identities, of its own.
func (s *Simulator) apart() engine.Config {
	config := s.config
	config.RunID = fmt.Sprintf("%s-%d", cmp.Or(config.RunID, "run"), s.runs.Add(1))
	return config
}
