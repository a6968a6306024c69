package check

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/hooksim/hooksim/internal/catalog"
	"github.com/hooksim/hooksim/internal/engine"
	"github.com/hooksim/hooksim/internal/ident"
	"github.com/hooksim/hooksim/internal/probe"
)

// probeWorks waits for the first effect, and sees that the probe tells references apart.
func (s *Suite) probeWorks(ctx context.Context, t *trial) bool {
	if t.miss != nil {
		return false
	}
	effect, began := t.results[0].Effects[0], time.Now()
	_, err := engine.AwaitEffects(ctx, s.config.Patience, []engine.Effect{effect})
	// A receiver that takes long over one effect may take as long over one too many.
	s.config.Patience.Settle = max(s.config.Patience.Settle, min(time.Since(began), s.config.Patience.Timeout))
	var verdict engine.Verdict
	if err == nil {
		verdict, _, err = effect.Read(ctx)
	}
	if t.err = err; err != nil {
		return false
	}
	t.consider(verdict)
	answer, errOwn := effect.Probe.Read(ctx, effect.Ref)
	if t.err = errOwn; verdict.Actual == "0" {
		t.finding = &diagnosis{summary: fmt.Sprintf("the probe always answers the same: %s for %s, before the event and for %s after it", answer, effect.Ref, s.config.Patience.Timeout)}
	}
	if t.err == nil && t.miss == nil {
		s.watchStranger(ctx, t, effect)
	}
	return t.err == nil && t.miss == nil
}

// watchStranger sends one more event, and sees that the probe's answer for a reference that
// was never sent stays as it is.
func (s *Suite) watchStranger(ctx context.Context, t *trial, like engine.Effect) {
	source := ident.New(s.config.RunID).With("stranger")
	stranger := catalog.Code(source)
	if uuid.Validate(like.Ref) == nil {
		stranger = source.UUID()
	}
	before, errBefore := like.Probe.Read(ctx, stranger)
	result := s.play(ctx, s.script(t.Check, true))
	_, errAwait := engine.AwaitEffects(ctx, s.config.Patience, result.Effects)
	after, errAfter := like.Probe.Read(ctx, stranger)
	t.results = append(t.results, result)
	if t.err = cmp.Or(errBefore, errAwait, errAfter); t.err == nil && before != after {
		t.miss = &engine.Verdict{Outcome: engine.Failed}
		t.finding = &diagnosis{summary: fmt.Sprintf("the probe does not go by the reference: for %s, which was never sent, it went from %.20q to %.20q", stranger, before, after)}
	}
}

// judgeEffects sends a sentinel, waits for its effect, settles once for all the checks, and
// then reads every effect: a slow queue could otherwise hide a doubled or a forged one.
func (s *Suite) judgeEffects(ctx context.Context, probing bool, stop string) {
	var waiting []*trial
	var wanted []engine.Effect
	for _, t := range s.trials {
		if len(t.results) > 0 && len(t.results[0].Effects) > 0 && t.ID != probeID {
			waiting, wanted = append(waiting, t), append(wanted, t.results[0].Effects...)
		}
	}
	if len(waiting) == 0 {
		return
	}
	own := s.trials[slices.IndexFunc(s.trials, func(t *trial) bool { return t.ID == probeID })]
	if probing && stop == "" {
		stop = s.settle(ctx, own, slices.DeleteFunc(wanted, engine.Effect.Optional))
	}
	for _, t := range waiting {
		result := t.results[0]
		for i := 0; i < len(result.Effects) && own.err == nil && probing && ctx.Err() == nil; i++ {
			var verdict engine.Verdict
			if verdict, _, own.err = result.Effects[i].Read(ctx); own.err == nil {
				result.Add(verdict)
				t.consider(verdict)
			}
		}
		if own.err != nil {
			stop = "the probe stopped working"
		}
		if t.miss == nil {
			t.skipped = cmp.Or(t.skipped, stop)
		}
	}
}

// settle returns why the absence of an effect proves nothing, or "".
func (s *Suite) settle(ctx context.Context, own *trial, wanted []engine.Effect) string {
	sentinel := s.play(ctx, s.script(own.Check, true))
	own.results = append(own.results, sentinel)
	reached := false
	if _, own.err = engine.AwaitEffects(ctx, s.config.Patience, wanted); own.err == nil && sentinel.Err == nil {
		reached, own.err = engine.AwaitEffects(ctx, s.config.Patience, sentinel.Effects)
	}
	if own.err = cmp.Or(own.err, probe.Sleep(ctx, s.config.Patience.Settle)); reached {
		return ""
	}
	own.miss = &engine.Verdict{Outcome: engine.Failed, Key: "effects", Expected: "1", Actual: "0", Attempt: cmp.Or(sentinel.Failure(), &engine.Verdict{}).Attempt}
	own.script.after = append(own.script.after, sameSecondID, oldEventID)
	own.finding = &diagnosis{
		summary: "the receiver acted on the first event, but not on the last one of the run",
		fix:     "See whether its queue is stuck on one of the events in between. If it is only slow, raise --probe-timeout.",
	}
	return "the receiver's work never caught up"
}
