// Package explore reruns a happy-path scenario under random faults that a provider may
// really cause, and shrinks a failure to a short scenario. It only writes steps; the engine runs them.
package explore

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hooksim/hooksim/internal/engine"
	"github.com/hooksim/hooksim/internal/probe"
	"github.com/hooksim/hooksim/internal/scenario"
)

const (
	defaultRuns        = 200
	defaultConcurrency = 4
	firstBatch         = 16
	largestBatch       = 128
	// confirmation is how long a wrong answer is watched before it is believed.
	confirmation = time.Second
)

// Options says how far to look.
type Options struct {
	Runs        int           // 200 unless Duration is given
	Duration    time.Duration // stop starting runs after this long
	Concurrency int           // 4 by default
	// Progress is told how many runs have passed. It may be nil.
	Progress func(runs int)
}

// Limit returns the most runs that the options allow, or -1 if only time limits them.
func (o Options) Limit() int {
	if o.Runs == 0 && o.Duration > 0 {
		return -1
	}
	return cmp.Or(o.Runs, defaultRuns)
}

// Outcome is what an exploration found.
type Outcome struct {
	Runs  int
	Notes []string
	Found *Found // nil when every run agreed with the clean one
}

// Found is a failure, shrunk.
type Found struct {
	Size, From Size
	Text       []byte           // the scenario, with comments
	Result     *scenario.Result // a run of it that failed
	// Failures says how many of some more runs of it failed. Fewer than all means a race.
	Failures, Of int
}

// Size counts what a failing run needs.
type Size struct{ Events, Faults int }

type explorer struct {
	Options
	config engine.Config
	story  *story
	oracle []answer
	sent   int
	// crowded is a failure that showed only while other runs were going on.
	crowded *Found
}

// Run explores a scenario that has been validated. Its error is that of a scenario's run.
func Run(ctx context.Context, config engine.Config, source *scenario.Scenario, options Options) (outcome Outcome, err error) {
	began := time.Now()
	options.Concurrency = cmp.Or(options.Concurrency, defaultConcurrency)
	config.DeferEffects, config.Observe = true, nil
	x := &explorer{Options: options, config: config}
	if x.story, err = newStory(ctx, config, source); err != nil {
		return outcome, err
	}
	if len(x.story.dropped) > 0 {
		outcome.Notes = append(outcome.Notes, "explore sets its own faults and expectations, so it left out these kinds of step: "+strings.Join(x.story.dropped, ", "))
	}
	if err := x.learn(ctx); err != nil {
		return outcome, err
	}
	for size := firstBatch; outcome.Runs != options.Limit() && (options.Duration == 0 || outcome.Runs == 0 || time.Since(began) < options.Duration); {
		if limit := options.Limit(); limit > 0 {
			size = min(size, limit-outcome.Runs)
		}
		batchBegan := time.Now()
		if outcome.Found, err = x.search(ctx, &outcome.Runs, size); err != nil || outcome.Found != nil {
			break
		}
		if options.Progress != nil {
			options.Progress(outcome.Runs)
		}
		if time.Since(batchBegan) < time.Second+config.Patience.Settle { // a slow receiver keeps small batches, so that --duration holds
			size = min(2*size, largestBatch)
		}
	}
	if outcome.Found == nil && x.crowded != nil {
		outcome.Found = x.crowded
		outcome.Notes = append(outcome.Notes, "This failed only while other runs were going on at the same time, so the scenario alone may not repeat it.")
	}
	return outcome, err
}

// learn makes the oracle: the probe's answers after a run without faults, once they have stopped changing.
func (x *explorer) learn(ctx context.Context) error {
	trials, err := x.send(ctx, []plan{{parts: x.story.everything()}})
	if err != nil {
		return err
	}
	clean := trials[0]
	if clean.refused() {
		return x.unsteady(clean)
	}
	began := time.Now()
	acted, err := x.await(ctx, x.config.Patience, clean, func() bool { return slices.ContainsFunc(clean.answers, answer.changed) })
	if err != nil {
		return err
	}
	if !acted {
		return &probe.Error{Cause: fmt.Sprintf("the probe always answers the same, before and after a run without faults (%v), so it can show nothing; make it go by the reference", clean.answers)}
	}
	x.config.Patience.Settle = max(x.config.Patience.Settle, 2*time.Since(began))
	for moving := true; moving && err == nil; {
		if err = probe.Sleep(ctx, x.config.Patience.Settle); err == nil {
			moving, err = x.moved(ctx, trials)
		}
		if moving && time.Since(began) > x.config.Patience.Timeout+time.Duration(len(x.story.parts))*x.config.Patience.Settle {
			return &probe.Error{Cause: "the probe's answer never stops changing; it must not hold a time or a counter of its own"}
		}
	}
	x.oracle = clean.answers
	return err
}

// search runs one batch of random plans, and shrinks the first that stays wrong.
func (x *explorer) search(ctx context.Context, runs *int, size int) (*Found, error) {
	plans := make([]plan, size)
	for i := range plans {
		plans[i] = x.story.randomPlan(x.config.Seed, *runs+i)
	}
	trials, err := x.batch(ctx, plans)
	for i := 0; i < len(trials) && err == nil; i++ {
		t := trials[i]
		if *runs++; !t.differs(x.oracle) {
			continue
		}
		right := func() bool { return !t.differs(x.oracle) }
		patience := probe.Patience{Timeout: min(confirmation, x.config.Patience.Timeout)}
		if !t.refused() {
			if _, err = x.await(ctx, patience, t, right); err != nil || right() {
				continue
			}
		}
		found, err := x.shrink(ctx, t)
		if err == nil {
			err = x.read(ctx, t)
		}
		switch {
		case err != nil:
			return nil, err
		case right(): // it was only slow
		case found.Failures > 0 || x.Concurrency == 1:
			return found, nil
		default: // the other runs' traffic had a part in it: look for one that fails by itself
			x.Concurrency, x.crowded = 1, found
			return nil, nil
		}
	}
	return nil, err
}
