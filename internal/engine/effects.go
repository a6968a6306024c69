package engine

import (
	"context"
	"slices"
	"strconv"

	"github.com/hooksim/hooksim/internal/courier"
	"github.com/hooksim/hooksim/internal/journal"
	"github.com/hooksim/hooksim/internal/probe"
	"github.com/hooksim/hooksim/internal/strict"
	"github.com/hooksim/hooksim/internal/words"
)

// Effect is an expectation that a probe has yet to confirm.
type Effect struct {
	Probe *probe.Probe // nil when there is none
	Ref   string
	Count *int    // wanted since the reading before
	State *string // wanted, when Count is nil

	expect  *Expect
	place   strict.Place
	before  probeAnswer
	handle  *handle
	fact    *journal.Fact
	attempt *journal.Attempt
}

// addEffects adds the step's expectations on one destination's probe, unless they are there.
func (s *Expect) addEffects(effects []Effect, r *run, h *handle, to *courier.Endpoint) []Effect {
	p := r.probeAt(s.Probe, r.side.probeOf(to))
	if to.StandIn() {
		p = nil
	}
	source := func(p *probe.Probe) string {
		if p == nil {
			return ""
		}
		return p.Source
	}
	if s.Effects == nil && s.State == nil || slices.ContainsFunc(effects, func(e Effect) bool { return source(e.Probe) == source(p) }) {
		return effects
	}
	for _, fact := range h.facts {
		effect := Effect{Probe: p, Ref: fact.Ref, expect: s, place: r.place, handle: h, fact: fact, attempt: last(trafficOf(h, fact, to).all)}
		before, read := h.before[reading{fact, source(p)}]
		if effect.before = before; !read {
			effect.before.text = "0"
		}
		if counted := effect; s.Effects != nil {
			counted.Count = s.Effects
			effects = append(effects, counted)
		}
		if effect.State = s.State; s.State != nil {
			effects = append(effects, effect)
		}
	}
	return effects
}

// Read asks the probe once. final is set when waiting longer cannot help: the effect is
// there, or there are already too many.
func (e Effect) Read(ctx context.Context) (v Verdict, final bool, err error) {
	v = Verdict{Outcome: Unverified, Key: "effects", Actual: "not verified, since there is no probe"}
	if e.Count != nil {
		v.Expected = strconv.Itoa(*e.Count)
	} else {
		v.Key, v.Expected = "state", strconv.Quote(*e.State)
	}
	if final = true; e.Probe != nil {
		if v.Actual, final, err = e.ask(ctx); err != nil {
			return v, false, err
		}
		v = compared(v.Key, "", v.Expected, v.Actual)
	}
	v.Subject, v.Place, v.Attempt = v.Key+" of "+e.handle.labelOf(e.fact, v), e.place, e.attempt
	return e.expect.weigh(v), final, nil
}

func (e Effect) ask(ctx context.Context) (actual string, final bool, err error) {
	if e.Count != nil && e.before.err != nil {
		return "", false, e.before.err
	}
	answer, err := e.Probe.Read(ctx, e.Ref)
	if err != nil {
		return "", false, err
	}
	if e.Count == nil {
		if answer == *e.State {
			return strconv.Quote(answer), true, nil
		}
		return strconv.Quote(words.Excerpt(answer, 200)), false, nil
	}
	before, err := probe.Count(e.before.text)
	if err != nil {
		return "", false, err
	}
	now, err := probe.Count(answer)
	return strconv.Itoa(now - before), now-before >= *e.Count, err
}

// Answers returns what the probe said before the event was first sent, and what it says now.
func (e Effect) Answers(ctx context.Context) (before, now string, err error) {
	if e.before.err != nil {
		return "", "", e.before.err
	}
	now, err = e.Probe.Read(ctx, e.Ref)
	return e.before.text, now, err
}

// Optional reports whether missing the effect is only a warning.
func (e Effect) Optional() bool { return e.expect.Warn }

// AwaitEffects polls until every effect has shown, or one has not within the timeout. Each has
// the whole timeout, so that a slow queue that is making progress is waited for.
func AwaitEffects(ctx context.Context, patience probe.Patience, effects []Effect) (bool, error) {
	for _, effect := range effects {
		if effect.Count != nil && *effect.Count == 0 {
			continue
		}
		reached, err := patience.Poll(ctx, func() (bool, error) {
			_, final, err := effect.Read(ctx)
			return final, err
		})
		if !reached {
			return false, err
		}
	}
	return true, nil
}

// JudgeEffects waits for the effects, then for any that should not come, and reads them all.
func JudgeEffects(ctx context.Context, patience probe.Patience, effects []Effect) ([]Verdict, error) {
	reached, err := AwaitEffects(ctx, patience, effects)
	if err == nil && reached && slices.ContainsFunc(effects, func(e Effect) bool { return e.Probe != nil }) {
		err = probe.Sleep(ctx, patience.Settle)
	}
	verdicts := make([]Verdict, len(effects))
	for i := 0; i < len(effects) && err == nil; i++ {
		verdicts[i], _, err = effects[i].Read(ctx)
	}
	return verdicts, err
}
