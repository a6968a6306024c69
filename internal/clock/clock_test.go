package clock_test

import (
	"testing"
	"time"

	"github.com/hooksim/hooksim/internal/clock"
	"github.com/hooksim/hooksim/internal/testkit"
)

func TestDurationsMayHaveDays(t *testing.T) {
	for text, want := range map[string]time.Duration{"3d": 72 * time.Hour, "1.5d": 36 * time.Hour, "1d12h30m": 36*time.Hour + 30*time.Minute, "-71h": -71 * time.Hour, "300ms": 300 * time.Millisecond, "0": 0} {
		testkit.Equal(t, text, testkit.Must(clock.ParseDuration(text)), want)
	}
	for _, text := range []string{"", "5", "d", "1h2d", "1e3d", "NaNd", "1d-1h", "--1h", "36501d", "36500d1s", "3 days"} {
		if d, err := clock.ParseDuration(text); err == nil {
			t.Errorf("%q was read as %s", text, d)
		}
	}
}

func TestAnInstantIsATimeADateOrAnOffset(t *testing.T) {
	now := time.Date(2027, 1, 10, 12, 0, 0, 0, time.UTC)
	for text, want := range map[clock.Instant]string{"2026-10-20": "2026-10-20T03:00:00Z", "2026-10-20T09:00:00-03:00": "2026-10-20T12:00:00Z", "-3d": "2027-01-07T12:00:00Z"} {
		testkit.Equal(t, string(text), text.From(now).Format(time.RFC3339), want)
	}
	for _, text := range []string{"2026-10-20T09:00:00", "20/10/2026", "71h", "1969-01-01"} {
		if new(clock.Instant).UnmarshalText([]byte(text)) == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}

func FuzzADurationReadsBackAsItIsWritten(f *testing.F) {
	for _, seed := range []string{"3d", "-1d1ns", "70h36m10s", "1h0m0s", ".d", "9999999999999h"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		d, err := clock.ParseDuration(text)
		if err != nil {
			return
		}
		if again, err := clock.ParseDuration(clock.Format(d)); err != nil || again != d || d.Abs() > clock.MaxDuration {
			t.Errorf("%q is %s, which reads as %s, %v", text, clock.Format(d), again, err)
		}
	})
}
