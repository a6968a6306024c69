package load_test

import (
	"context"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/hooksim/hooksim/internal/engine"
	"github.com/hooksim/hooksim/internal/load"
	"github.com/hooksim/hooksim/internal/testkit"
	"github.com/hooksim/hooksim/testdata/receivers"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func run(ctx context.Context, config engine.Config, options load.Options) (load.Result, error) {
	options.Event = engine.DefaultEvent(options.Provider)
	return testkit.Must(load.New(config, options)).Run(ctx)
}

func TestEveryRequestIsSignedDistinctAndCounted(t *testing.T) {
	for _, provider := range engine.Providers() {
		result := testkit.Must(run(t.Context(), receivers.Named(t, "works from a queue").Start(t, provider), load.Options{Provider: provider, Count: 1000, Duplicates: 0.2}))
		var inHistogram int64
		for _, bucket := range result.Histogram {
			inHistogram += bucket.Count
		}
		testkit.Equal(t, "counts", []int64{result.Requests, result.Accepted, result.Statuses[202], inHistogram, result.Late}, []int64{1000, 1000, 1000, 1000, 0})
		if e := result.Effects; result.Duplicates < 150 || result.Duplicates > 250 || e.Sampled < 100 || len(e.Lost)+len(e.Doubled) > 0 {
			t.Errorf("%d duplicates, effects %+v", result.Duplicates, e)
		}
	}
}

func TestTheSampleShowsLostAndDoubledEffects(t *testing.T) {
	for name, want := range map[string][2]bool{"does not dedupe": {false, true}, "dedupes on type and date": {true, false}} {
		config := receivers.Named(t, name).Start(t, receivers.QI)
		config.Patience.Timeout = 10 * time.Millisecond
		result := testkit.Must(run(t.Context(), config, load.Options{Provider: receivers.QI, Count: 300, Duplicates: 0.1}))
		testkit.Equal(t, name, [2]bool{len(result.Effects.Lost) > 0, len(result.Effects.Doubled) > 0}, want)
		testkit.Equal(t, "the outcome", result.Cases(receivers.QI)[2].Outcome, engine.Failed)
	}
}

// One worker cannot keep the rate, so the last request waits behind the others, each of
// which takes at least 20 ms. Measured from its own sending, it would take only that.
func TestAtAFixedRateLatencyCountsFromTheIntendedTime(t *testing.T) {
	var config engine.Config
	config.IORQ.URL = testkit.NewInbox(t, func(http.ResponseWriter, *http.Request) { time.Sleep(20 * time.Millisecond) }).URL
	if result := testkit.Must(run(t.Context(), config, load.Options{Provider: receivers.IORQ, Count: 10, Rate: 1000, Concurrency: 1})); result.Latency.Max < 190 {
		t.Errorf("%+v", result.Latency)
	}
}

func TestAnAnswerPastTheDeadlineIsLate(t *testing.T) {
	config := engine.Config{Timeout: 20 * time.Millisecond}
	config.IORQ.URL = testkit.NewInbox(t, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }).URL
	result := testkit.Must(run(t.Context(), config, load.Options{Provider: receivers.IORQ, Count: 4, Concurrency: 2}))
	testkit.Equal(t, "late and accepted", []int64{result.Late, result.Accepted}, []int64{4, 0})
}

func TestAnInterruptedLoadKeepsItsFigures(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	var config engine.Config
	var seen atomic.Int64
	config.IORQ.URL = testkit.NewInbox(t, func(http.ResponseWriter, *http.Request) {
		if seen.Add(1) == 50 {
			cancel()
		}
	}).URL
	result, err := run(ctx, config, load.Options{Provider: receivers.IORQ, Duration: time.Minute, Concurrency: 1})
	testkit.Equal(t, "status and requests", []int64{int64(engine.StatusOf(err)), result.Requests}, []int64{130, 49})
}
