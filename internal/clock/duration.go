package clock

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// Day is 24 hours.
const Day = 24 * time.Hour

// MaxDuration is the longest duration that ParseDuration accepts.
const MaxDuration = 36500 * Day

// Duration is a time.Duration that may also be written in days: "3d", "1d12h".
type Duration time.Duration

// ParseDuration reads a duration, which may be signed.
func ParseDuration(text string) (time.Duration, error) {
	d, ok := parseDuration(text)
	if !ok {
		return 0, fmt.Errorf("%.40q is not a duration; write a number and a unit, such as 300ms, 90s, 1h30m or 3d (at most 36500d)", text)
	}
	return d, nil
}

func parseDuration(text string) (time.Duration, bool) {
	rest, negative := strings.CutPrefix(text, "-")
	if !negative {
		rest = strings.TrimPrefix(rest, "+")
	}
	if rest == "" || strings.ContainsAny(rest, "+-") {
		return 0, false
	}
	var total time.Duration
	if days, after, found := strings.Cut(rest, "d"); found {
		n, err := strconv.ParseFloat(days, 64)
		if err != nil || strings.Trim(days, "0123456789.") != "" || n > float64(MaxDuration/Day) {
			return 0, false
		}
		total, rest = time.Duration(n*float64(Day)), after
	}
	if rest != "" {
		d, err := time.ParseDuration(rest)
		if err != nil || d > MaxDuration-total {
			return 0, false
		}
		total += d
	}
	if negative {
		return -total, true
	}
	return total, true
}

// Format writes d without its zero units: "70h36m10s", "1h", "300ms".
func Format(d time.Duration) string {
	text := d.String()
	if strings.HasSuffix(text, "m0s") {
		text = strings.TrimSuffix(text, "0s")
	}
	if strings.HasSuffix(text, "h0m") {
		text = strings.TrimSuffix(text, "0m")
	}
	return text
}

func (d Duration) String() string { return Format(time.Duration(d)) }

// MarshalText writes d as Format does.
func (d Duration) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText reads a duration that is not negative.
func (d *Duration) UnmarshalText(text []byte) error {
	parsed, err := ParseDuration(string(text))
	if parsed < 0 {
		return fmt.Errorf("%s is negative; time only moves forwards", text)
	}
	*d = Duration(parsed)
	return err
}

// Offset is a duration that may be negative.
type Offset time.Duration

// MarshalText writes o as Format does.
func (o Offset) MarshalText() ([]byte, error) { return Duration(o).MarshalText() }

// UnmarshalText reads a signed duration.
func (o *Offset) UnmarshalText(text []byte) error {
	parsed, err := ParseDuration(string(text))
	*o = Offset(parsed)
	return err
}
