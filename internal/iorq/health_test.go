package iorq_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/hooksim/hooksim/internal/engine"
	"github.com/hooksim/hooksim/internal/iorq"
	"github.com/hooksim/hooksim/internal/journal"
	"github.com/hooksim/hooksim/internal/testkit"
	"github.com/hooksim/hooksim/internal/testkit/play"
)

const (
	threeDays = "3 dias sem entrega bem-sucedida"
	exhausted = "agenda de reentrega esgotada sem entrega bem-sucedida (71 h)"
)

func TestSuspensionHasTwoTriggersAndOneExemption(t *testing.T) {
	const h, schedule = time.Hour, 70*time.Hour + 36*time.Minute + 10*time.Second
	now := time.Date(2027, 1, 10, 0, 0, 0, 0, time.UTC)
	last := func(status int) iorq.Outcome { return iorq.Outcome{Status: status, Exhausted: true} }
	for name, tc := range map[string]struct {
		failing, quiet time.Duration
		outcome        iorq.Outcome
		reason         string
		failingAfter   time.Duration
	}{
		"a spent schedule with no answer": {schedule, 24 * h, last(0), exhausted, schedule},
		"with a redirect":                 {schedule, 24 * h, last(301), exhausted, schedule},
		"with a 5xx":                      {schedule, 24 * h, last(503), exhausted, schedule},
		"with 408":                        {schedule, 24 * h, last(408), exhausted, schedule},
		"with 429":                        {schedule, 24 * h, last(429), exhausted, schedule},
		"with another 4xx":                {schedule, 24 * h, last(401), "", schedule},
		"after a 2xx in between":          {schedule, 24 * h, iorq.Outcome{Status: 500, Exhausted: true, Recovered: true}, "", schedule},
		"after less than a day":           {24*h - 1, h, last(500), "", 24*h - 1},
		"after just a day":                {24 * h, h, last(500), strings.Replace(exhausted, "71", "24", 1), 24 * h},
		"nearly three days":               {72*h - 1, h, iorq.Outcome{Status: 400}, "", 72*h - 1},
		"three days of 4xx":               {72 * h, h, iorq.Outcome{Status: 400}, threeDays, 72 * h},
		"both at once":                    {72 * h, h, last(500), threeDays, 72 * h},
		"just 36 quiet hours":             {80 * h, 36 * h, iorq.Outcome{Status: 500}, threeDays, 80 * h},
		"more than 36 quiet hours":        {80 * h, 36*h + 1, last(500), "", 0},
	} {
		health, reason := iorq.Judge(iorq.Health{FailingSince: now.Add(-tc.failing), LastFailure: now.Add(-tc.quiet)}, tc.outcome, now)
		testkit.Equal(t, name, fmt.Sprint(reason, now.Sub(health.FailingSince)), fmt.Sprint(tc.reason, tc.failingAfter))
	}
	health, _ := iorq.Judge(iorq.Health{}, iorq.Outcome{Status: 404}, now)
	testkit.Equal(t, "the first failure of its life", health.FailingSince, now)
	health, _ = iorq.Judge(health, iorq.Outcome{Status: 204}, now)
	testkit.Equal(t, "after a 2xx", health, iorq.Health{})
}

// suspension reads the page's rules off the history of attempts, without the engine's running state.
func suspension(history []*journal.Attempt, maxAttempts int) string {
	last := history[len(history)-1]
	first := len(history) - 1
	for first > 0 && !history[first-1].OK() && history[first].At.Sub(history[first-1].At) <= 36*time.Hour {
		first--
	}
	failing, coversEvent := last.At.Sub(history[first].At), false
	for _, a := range history[first:] {
		coversEvent = coversEvent || a.Fact == last.Fact && a.Number == 1
	}
	refusal := last.Status >= 400 && last.Status < 500 && last.Status != 408 && last.Status != 429
	switch {
	case last.OK():
	case failing >= 72*time.Hour:
		return threeDays
	case last.Number == maxAttempts && coversEvent && failing >= 24*time.Hour && !refusal:
		return "agenda"
	}
	return ""
}

func TestAnyHistoryFollowsTheRetryAndSuspensionRules(t *testing.T) {
	waits := []string{"10s", "1m0s", "5m0s", "30m0s", "1h0m0s", "3h0m0s", "6h0m0s", "12h0m0s", "24h0m0s"}
	suspended := map[bool]int{}
	testkit.Property(t, func(t *rapid.T) {
		maxAttempts := rapid.IntRange(1, 30).Draw(t, "max_attempts")
		answers := rapid.SliceOfN(rapid.SampledFrom(strings.Fields("500 400 timeout 302 408 429 refused 404 503 204")), 1, 40).Draw(t, "answers")
		steps := rapid.SliceOfN(rapid.SampledFrom([]string{"emit: charge.issued", "advance: 23h", "advance: 1m", "advance: 37h"}), 1, 12).Draw(t, "steps")
		result := play.Parse(t, engine.Config{}, fmt.Sprintf("provider: iorq\nwebhooks: [{name: w, max_attempts: %d, responds: [%s]}]\nsteps: [emit: charge.issued, %s, advance: idle]",
			maxAttempts, strings.Join(answers, ", "), strings.Join(steps, ", "))).Run(context.Background(), engine.Config{})
		history, previous, want := result.Attempts(), map[*journal.Fact]*journal.Attempt{}, ""
		for i, a := range history {
			p := previous[a.Fact]
			if want != "" || p == nil && a.Number != 1 || p != nil && (p.OK() || a.Number != p.Number+1 || a.At.Sub(p.At).String() != waits[min(p.Number, len(waits))-1]) || a.Number > maxAttempts {
				t.Fatalf("attempt %+v must not follow %+v (suspended for %q)", a, p, want)
			}
			previous[a.Fact], want = a, suspension(history[:i+1], maxAttempts)
		}
		for _, a := range previous {
			if want == "" && !a.OK() && a.Number != maxAttempts {
				t.Fatalf("given up early: %+v", a)
			}
		}
		_ = result.Engine.Inspect(func(s engine.State) {
			if got := s.Webhooks[0].Suspension().Reason; !strings.HasPrefix(got, want) || (got == "") != (want == "") {
				t.Fatalf("suspended for %q, want %q", got, want)
			}
		})
		suspended[want != ""]++
	})
	if len(suspended) != 2 {
		t.Errorf("the histories did not cover both outcomes: %v", suspended)
	}
}
