package explore

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"golang.org/x/sync/errgroup"

	"github.com/hooksim/hooksim/internal/engine"
	"github.com/hooksim/hooksim/internal/probe"
	"github.com/hooksim/hooksim/internal/scenario"
)

// answer is what a probe said of one reference, before and after a run.
type answer struct{ before, now string }

func (a answer) changed() bool { return a.before != a.now }

// expected returns the expectation that the answer stands for: a count of effects, or a text.
func (a answer) expected() (effects *int, state *string) {
	before, errBefore := probe.Count(a.before)
	now, errNow := probe.Count(a.now)
	if errBefore != nil || errNow != nil || now < before {
		return nil, &a.now
	}
	return new(now - before), nil
}

func (a answer) String() string {
	if effects, _ := a.expected(); effects != nil {
		return strconv.Itoa(*effects)
	}
	return strconv.Quote(a.now)
}

// trial is one run of a plan.
type trial struct {
	plan    plan
	result  *scenario.Result
	answers []answer
}

// refused reports whether a genuine delivery was not accepted.
func (t *trial) refused() bool { return t.result.Failure() != nil }

// differs reports whether the trial went wrong, by the answers of a clean run of its parts.
func (t *trial) differs(oracle []answer) bool {
	return t.refused() || !slices.EqualFunc(t.answers, oracle, func(a, b answer) bool { return a.String() == b.String() })
}

// send runs plans in parallel, each with fresh references, and leaves their probes unread.
func (x *explorer) send(ctx context.Context, plans []plan) ([]*trial, error) {
	trials := make([]*trial, len(plans))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(x.Concurrency)
	for i, p := range plans {
		config := x.config
		x.sent++
		config.RunID = fmt.Sprintf("%s-%d", config.RunID, x.sent)
		group.Go(func() error {
			trials[i] = &trial{plan: p, result: x.story.scenario(p, nil).Run(ctx, config)}
			if trials[i].refused() {
				return nil
			}
			return trials[i].result.Err
		})
	}
	return trials, group.Wait()
}

// read asks the probes of finished trials.
func (x *explorer) read(ctx context.Context, trials ...*trial) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(x.Concurrency)
	for _, t := range trials {
		group.Go(func() (err error) {
			t.answers = make([]answer, len(t.result.Effects))
			for i := 0; i < len(t.answers) && err == nil; i++ {
				if t.result.Effects[i].Probe == nil {
					return errors.New("explore needs a probe, to compare what the receiver did with a clean run; pass --probe URL or --probe-cmd CMD")
				}
				t.answers[i].before, t.answers[i].now, err = t.result.Effects[i].Answers(ctx)
			}
			return err
		})
	}
	return group.Wait()
}

// await reads a trial until done says so, or the timeout has passed.
func (x *explorer) await(ctx context.Context, patience probe.Patience, t *trial, done func() bool) (bool, error) {
	return patience.Poll(ctx, func() (bool, error) {
		err := x.read(ctx, t)
		return err == nil && done(), err
	})
}

// batch runs plans and reads their probes. A clean run goes last, as a sentinel: once its
// effects show, a queue has worked through the others, and one settling does for them all.
func (x *explorer) batch(ctx context.Context, plans []plan) ([]*trial, error) {
	trials, err := x.send(ctx, plans)
	if err != nil {
		return nil, err
	}
	sentinels, err := x.send(ctx, []plan{{parts: x.story.everything()}})
	if err != nil {
		return nil, err
	}
	// A slow queue is waited for as long as it moves.
	for i, patience := 0, x.config.Patience; ; i++ {
		caughtUp, err := x.await(ctx, patience, sentinels[0], func() bool { return sentinels[0].refused() || !sentinels[0].differs(x.oracle) })
		if err != nil {
			return nil, err
		}
		if caughtUp && !sentinels[0].refused() {
			break
		}
		if moved, err := x.moved(ctx, trials); err != nil || sentinels[0].refused() || !moved && i > 0 {
			return nil, errors.Join(err, x.unsteady(sentinels[0]))
		}
	}
	if err := probe.Sleep(ctx, x.config.Patience.Settle); err != nil {
		return nil, err
	}
	return trials, x.read(ctx, trials...)
}

// moved reads the trials again, and reports whether any answer has changed.
func (x *explorer) moved(ctx context.Context, trials []*trial) (bool, error) {
	var before, after []answer
	for _, t := range trials {
		before = append(before, t.answers...)
	}
	err := x.read(ctx, trials...)
	for _, t := range trials {
		after = append(after, t.answers...)
	}
	return !slices.Equal(before, after), err
}

// unsteady explains a run without faults that did not go as the first one did.
func (x *explorer) unsteady(t *trial) error {
	if t.refused() {
		return fmt.Errorf("with no fault at all, %w", t.result.Err)
	}
	return &engine.Verdict{
		Outcome: engine.Failed, Subject: "the probe's answers after two runs without faults (they must not hold ids or dates)",
		Expected: fmt.Sprint(x.oracle), Actual: fmt.Sprint(t.answers),
	}
}
