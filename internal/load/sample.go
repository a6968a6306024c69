package load

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"

	"github.com/hooksim/hooksim/internal/probe"
)

// sampleSize is how many events of each of the two kinds the probe is asked about.
const sampleSize = 100

// Effects is what the probe said of a sample of the accepted events.
type Effects struct {
	Sampled int      `json:"sampled"`
	Lost    []string `json:"lost"`    // references with no effect
	Doubled []string `json:"doubled"` // references with more than one
}

type sampled struct {
	seq int64
	ref string
}

// reservoir is a uniform sample of a stream of any length.
type reservoir struct {
	random *rand.Rand
	seen   int64
	kept   []sampled
}

func (r *reservoir) offer(event sampled) {
	if r.seen++; len(r.kept) < sampleSize {
		r.kept = append(r.kept, event)
	} else if at := r.random.Int64N(r.seen); at < sampleSize {
		r.kept[at] = event
	}
}

func (l *Load) effects(ctx context.Context, ref string) (int, error) {
	answer, err := l.target.Probe.Read(ctx, ref)
	if err != nil {
		return 0, err
	}
	return probe.Count(answer)
}

// sample waits for a queue to work through the events, oldest first and for as long as it
// moves, and then counts their effects. Every reference is new, so each should have one.
func (l *Load) sample(ctx context.Context) (*Effects, error) {
	events := slices.Concat(l.tally.once.kept, l.tally.twice.kept)
	if l.tally.last.ref != "" {
		events = append(events, l.tally.last)
	}
	slices.SortFunc(events, func(a, b sampled) int { return cmp.Compare(a.seq, b.seq) })
	events = slices.Compact(events)
	for waiting, moving := slices.Clone(events), true; moving && len(waiting) > 0; {
		var err error
		if moving, err = l.config.Patience.Poll(ctx, func() (_ bool, err error) {
			before := len(waiting)
			waiting = slices.DeleteFunc(waiting, func(event sampled) bool {
				n := 0
				if err == nil {
					n, err = l.effects(ctx, event.ref)
				}
				return n > 0
			})
			return len(waiting) < before, err
		}); err != nil {
			return nil, err
		}
	}
	found, err := &Effects{len(events), []string{}, []string{}}, probe.Sleep(ctx, l.config.Patience.Settle)
	for i := 0; i < len(events) && err == nil; i++ {
		var n int
		if n, err = l.effects(ctx, events[i].ref); n == 0 {
			found.Lost = append(found.Lost, events[i].ref)
		} else if n > 1 {
			found.Doubled = append(found.Doubled, events[i].ref)
		}
	}
	if err != nil {
		return nil, err
	}
	return found, nil
}
