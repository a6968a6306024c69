package clock

import (
	"fmt"
	"time"
)

// The clock stays within these years, so that every date can be written and dated ids are valid.
const (
	FirstYear = 1971
	LastYear  = 9000
)

// Instant is a point in time as a user wrote it: an RFC 3339 time, a date (midnight in
// São Paulo), or an offset from some present, such as "-71h". The empty Instant is that present.
type Instant string

// Relative returns t as an offset from now, of at most some decades either way.
func Relative(t, now time.Time) Instant {
	const farthest = 10_000 * Day
	offset := min(max(t.Sub(now), -farthest), farthest)
	if offset < 0 {
		return Instant(Format(offset))
	}
	return Instant("+" + Format(offset))
}

// UnmarshalText checks the spelling.
func (i *Instant) UnmarshalText(text []byte) error {
	*i = Instant(text)
	t, ok := i.parse(time.Now())
	if !ok {
		return fmt.Errorf("%.40q is not a time; write 2026-10-20T09:00:00-03:00 (with its zone), a date such as 2026-10-20, or an offset such as -71h", text)
	}
	if t.Year() < FirstYear || t.Year() > LastYear {
		return fmt.Errorf("%s is out of range; use a year from %d to %d", text, FirstYear, LastYear)
	}
	return nil
}

// From returns the time that i names when the present is now.
func (i Instant) From(now time.Time) time.Time {
	t, _ := i.parse(now)
	return t
}

func (i Instant) parse(now time.Time) (time.Time, bool) {
	text := string(i)
	if text == "" || text == "now" {
		return now, true
	}
	if text[0] == '-' || text[0] == '+' {
		d, err := ParseDuration(text)
		return now.Add(d), err == nil
	}
	if t, err := time.Parse(time.RFC3339, text); err == nil {
		return t.UTC(), true
	}
	t, err := time.ParseInLocation(time.DateOnly, text, SaoPaulo())
	return t.UTC(), err == nil
}

// Microseconds writes a time in its own zone, with six decimals and without the zone.
func Microseconds(t time.Time) string {
	// Package time has a fast path for RFC 3339 alone; the extra nanosecond keeps the zeros.
	return t.Truncate(time.Microsecond).Add(time.Nanosecond).Format(time.RFC3339Nano)[:len("2006-01-02T15:04:05.000000")]
}
