package load

import (
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"

	"github.com/hooksim/hooksim/internal/delivery"
	"github.com/hooksim/hooksim/internal/journal"
	"github.com/hooksim/hooksim/internal/view"
)

const (
	slowest = time.Hour
	// mostFailures bounds the kinds of failure that are told apart.
	mostFailures = 20
)

// Result is what a load came to. It is also the JSON report's "load".
type Result struct {
	Requests   int64   `json:"requests"`
	Duplicates int64   `json:"duplicates"`
	Accepted   int64   `json:"accepted"`
	Late       int64   `json:"late"`   // past the provider's deadline, or never answered
	Resent     int64   `json:"resent"` // see delivery.Session.Resent
	Seconds    float64 `json:"seconds"`
	PerSecond  float64 `json:"per_second"`

	Statuses  map[int]int64    `json:"statuses"`
	Failures  map[string]int64 `json:"failures"`
	Latency   Latency          `json:"latency_ms"`
	Histogram []Bucket         `json:"histogram"`
	Effects   *Effects         `json:"effects"` // nil without a probe
}

// Latency is percentiles, in milliseconds, of the requests that were answered or timed out.
type Latency struct {
	P50  float64 `json:"p50"`
	P90  float64 `json:"p90"`
	P99  float64 `json:"p99"`
	P999 float64 `json:"p99.9"`
	Max  float64 `json:"max"`
}

// Bucket counts the latencies up to a bound, and above the bucket before.
type Bucket struct {
	UpToMS float64 `json:"up_to_ms"`
	Count  int64   `json:"count"`
}

// tally is the running counts.
type tally struct {
	sent, resent atomic.Int64

	mu        sync.Mutex
	counts    Result
	deadline  time.Duration
	latencies *hdrhistogram.Histogram
	connected bool
	// once and twice sample the accepted events, and those of them that were sent again.
	once, twice reservoir
	last        sampled
}

func newTally(deadline time.Duration, seed int64) *tally {
	random := rand.New(rand.NewPCG(uint64(seed), 0))
	return &tally{
		counts: Result{Statuses: map[int]int64{}, Failures: map[string]int64{}}, deadline: deadline,
		latencies: hdrhistogram.New(1, slowest.Microseconds(), 3), once: reservoir{random: random}, twice: reservoir{random: random},
	}
}

// add counts a request, unless the receiver has never been reached.
func (t *tally) add(fact *journal.Fact, duplicate bool, r delivery.Result) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.connected = t.connected || r.Connected; !t.connected {
		return false
	}
	t.sent.Add(1)
	c, samples := &t.counts, &t.once
	if duplicate {
		c.Duplicates, samples = c.Duplicates+1, &t.twice
	}
	if r.Status != 0 || r.TimedOut {
		_ = t.latencies.RecordValue(min(r.Latency, slowest).Microseconds()) // it is within range
	}
	if r.TimedOut || r.Status != 0 && r.Latency > t.deadline {
		c.Late++
	}
	switch _, known := c.Failures[r.Failure]; {
	case r.Status != 0:
		c.Statuses[r.Status]++
	case known || len(c.Failures) < mostFailures:
		c.Failures[r.Failure]++
	default:
		c.Failures["other failures"]++
	}
	if r.OK() {
		c.Accepted++
		event := sampled{fact.Seq, fact.Ref}
		if samples.offer(event); !duplicate {
			t.last = event
		}
	}
	return true
}

func (t *tally) result(took time.Duration) Result {
	r := t.counts
	r.Requests, r.Resent, r.Seconds = t.sent.Load(), t.resent.Load(), took.Seconds()
	r.PerSecond, r.Histogram = float64(r.Requests)/r.Seconds, []Bucket{}
	ms := func(micros int64) float64 { return view.Milliseconds(time.Duration(micros) * time.Microsecond) }
	at := func(percentile float64) float64 { return ms(t.latencies.ValueAtPercentile(percentile)) }
	r.Latency = Latency{at(50), at(90), at(99), at(99.9), ms(t.latencies.Max())}
	// The bounds go 1, 2, 5, 10 and so on.
	bound, step := int64(10), 0
	for _, bar := range t.latencies.Distribution() {
		if bar.Count == 0 {
			continue
		}
		for bar.From > bound {
			bound, step = bound*[]int64{4, 5, 4}[step%3]/2, step+1
			if len(r.Histogram) > 0 {
				r.Histogram = append(r.Histogram, Bucket{UpToMS: ms(bound)})
			}
		}
		if len(r.Histogram) == 0 {
			r.Histogram = append(r.Histogram, Bucket{UpToMS: ms(bound)})
		}
		r.Histogram[len(r.Histogram)-1].Count += bar.Count
	}
	return r
}
