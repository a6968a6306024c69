package explore

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/hooksim/hooksim/internal/engine"
	"github.com/hooksim/hooksim/internal/scenario"
	"github.com/hooksim/hooksim/internal/words"
)

const (
	// samples is how many runs measure how often a plan fails.
	samples   = 10
	mostTries = 30
	// mostCandidates bounds one round of shrinking.
	mostCandidates = 24
)

// failing is a trial that went wrong, and the answers that it should have had.
type failing struct {
	*trial
	oracle []answer
}

func (s *story) size(p plan) (size Size) {
	for _, i := range p.parts {
		if s.parts[i].isEvent() {
			size.Events++
		}
	}
	for _, f := range p.faults {
		if f.kind != catchUp {
			size.Faults++
		}
	}
	return size
}

// without returns the plan less some of its pieces, which are numbered parts first, then faults.
func (p plan) without(pieces ...int) (less plan) {
	for i, part := range p.parts {
		if !slices.Contains(pieces, i) {
			less.parts = append(less.parts, part)
		}
	}
	for i, f := range p.faults {
		if !slices.Contains(pieces, len(p.parts)+i) && (f.part == wholeRun || slices.Contains(less.parts, f.part)) {
			less.faults = append(less.faults, f)
		}
	}
	return less
}

func (p plan) pieces() int { return len(p.parts) + len(p.faults) }

// shrink takes pieces away for as long as the plan still fails. It ends when no single piece can go.
func (x *explorer) shrink(ctx context.Context, first *trial) (*Found, error) {
	best := failing{first, x.oracle}
	failures, err := x.frequency(ctx, &best)
	tries := repeats(failures, 0.02)
	for chunk := max(1, best.plan.pieces()/2); err == nil && chunk > 0; {
		var smaller *failing
		if smaller, err = x.smallest(ctx, x.candidates(best.plan, chunk), tries); smaller != nil {
			best, chunk = *smaller, max(1, min(chunk, smaller.plan.pieces()/2))
		} else {
			chunk /= 2
		}
	}
	if parallel := x.Concurrency; err == nil {
		x.Concurrency = 1 // as hooksim run will have it
		failures, err = x.frequency(ctx, &best)
		x.Concurrency = parallel
	}
	if err != nil {
		return nil, err
	}
	return x.describe(ctx, best, first.plan, failures)
}

// candidates returns plans that are smaller: those with just two or three events about one
// reference, which most failures come down to, and those that lack one run of pieces.
func (x *explorer) candidates(p plan, chunk int) (plans []plan) {
	for start := 0; start < p.pieces(); start += chunk {
		pieces := make([]int, chunk)
		for i := range pieces {
			pieces[i] = start + i
		}
		plans = append(plans, p.without(pieces...))
	}
	for i := 0; i < len(p.parts) && len(plans) < mostCandidates && x.story.size(p).Events > 2; i++ {
		group, others := x.story.parts[p.parts[i]].group, []int(nil)
		for j, part := range p.parts {
			if j < i || x.story.parts[part].group != group || j-len(others) >= 2 {
				others = append(others, j)
			}
		}
		plans = append(plans, p.without(others...))
	}
	return slices.DeleteFunc(plans, func(p plan) bool { return x.story.size(p).Faults == 0 || x.story.size(p).Events == 0 })
}

// smallest runs each plan several times, beside a clean run of its own events, and returns
// the smallest that fails, or nil. A plan whose clean run is refused is no story at all.
func (x *explorer) smallest(ctx context.Context, candidates []plan, tries int) (best *failing, _ error) {
	var plans []plan
	for _, p := range candidates {
		plans = append(append(plans, plan{parts: p.parts}), slices.Repeat([]plan{p}, tries)...)
	}
	if len(plans) == 0 {
		return nil, nil
	}
	trials, err := x.batch(ctx, plans)
	if err != nil {
		return nil, err
	}
	for group := range slices.Chunk(trials, 1+tries) {
		clean := group[0]
		at := slices.IndexFunc(group[1:], func(t *trial) bool { return t.differs(clean.answers) })
		if at >= 0 && !clean.refused() && (best == nil || group[1].plan.pieces() < best.plan.pieces()) {
			best = &failing{group[1+at], clean.answers}
		}
	}
	return best, nil
}

// frequency returns how many of some more runs fail.
func (x *explorer) frequency(ctx context.Context, f *failing) (int, error) {
	trials, err := x.batch(ctx, slices.Repeat([]plan{f.plan}, samples))
	return len(slices.DeleteFunc(trials, func(t *trial) bool { return !t.differs(f.oracle) })), err
}

// repeats returns how many runs it takes to miss a failure no more often than risk.
func repeats(failures int, risk float64) int {
	if failures == samples {
		return 1
	}
	rate := max(float64(failures), 0.5) / (samples + 2) // on the low side, since the sample is small
	return min(mostTries, int(math.Ceil(math.Log(risk)/math.Log(1-rate))))
}

// describe writes the shrunk plan as a scenario, and judges its failed run by that scenario's expectations.
func (x *explorer) describe(ctx context.Context, best failing, from plan, failures int) (*Found, error) {
	found := &Found{Size: x.story.size(best.plan), From: x.story.size(from), Result: best.result, Failures: failures, Of: samples}
	for i := 0; i < len(best.answers) && !best.refused(); i++ {
		if want, got := best.oracle[i].String(), best.answers[i].String(); want != got {
			effect := best.result.Effects[i]
			verdict, _, err := effect.Read(ctx)
			if err != nil {
				return nil, err
			}
			verdict.Outcome, verdict.Subject, verdict.Expected, verdict.Actual = engine.Failed, "the probe's answer for "+effect.Ref, want, got
			best.result.Add(verdict)
			best.result.Err = &verdict
		}
	}
	script := x.story.scenario(best.plan, best.oracle)
	script.Name = "Regression: " + x.story.source.Name
	comment := []string{
		fmt.Sprintf("Found by hooksim explore with seed %d, and shrunk to %s.", x.config.Seed, found.Size),
		fmt.Sprintf("It failed like this: expected %s, got %s.", best.result.Failure().Expected, words.Excerpt(best.result.Failure().Actual, 200)),
	}
	if best.plan.has(remounting) {
		comment = append(comment, "It needs production, where the envelope is remounted on every delivery.")
	}
	if best.plan.has(replaying) {
		comment = append(comment, "It needs a replay, which max_attempts: 1 stands in for a long outage to bring about.")
	}
	if failures < samples {
		script.Repeat = repeats(failures, 0.001)
		comment = append(comment, fmt.Sprintf("It is a race, which showed in %d of %d runs, so it is repeated.", failures, samples))
	}
	var err error
	found.Text, err = script.Write(scenario.Notes{Comment: strings.Join(comment, "\n"), Steps: script.comments})
	return found, err
}

func (s Size) String() string {
	return words.Count(s.Events, "event") + " and " + words.Count(s.Faults, "fault")
}
