// Package clock is the simulated clock, and the spelling of durations and instants.
package clock

import (
	"sync"
	"time"
	_ "time/tzdata" // the binary must work where no zone files are installed
)

// Clock is simulated time: it jumps forwards, and may also run by itself.
// It is not safe for concurrent use.
type Clock struct {
	at    time.Time
	since time.Time // the wall time at which the clock read at
	speed float64
}

// New returns a clock that reads start and gains speed seconds every real second.
func New(start time.Time, speed float64) *Clock {
	return &Clock{at: start.UTC().Truncate(time.Microsecond), since: time.Now(), speed: speed}
}

// Now returns the simulated time, in UTC, to the microsecond.
func (c *Clock) Now() time.Time {
	if c.speed == 0 {
		return c.at
	}
	// In microseconds, since a fast clock can gain more than a Duration holds.
	gained := float64(time.Since(c.since).Nanoseconds()) / 1000 * c.speed
	last := time.Date(LastYear, time.December, 31, 0, 0, 0, 0, time.UTC)
	return time.UnixMicro(c.at.UnixMicro() + int64(min(gained, float64(last.UnixMicro()-c.at.UnixMicro())))).UTC()
}

// Speed returns the simulated seconds per real second; 0 means that only MoveTo moves the clock.
func (c *Clock) Speed() float64 { return c.speed }

// MoveTo jumps to t, unless t has passed.
func (c *Clock) MoveTo(t time.Time) {
	if t.After(c.Now()) {
		c.at, c.since = t.Truncate(time.Microsecond), time.Now()
	}
}

// Until returns the real time that a running clock needs to reach t.
func (c *Clock) Until(t time.Time) time.Duration {
	if t.Year() >= LastYear { // where the clock stops
		return MaxDuration
	}
	return time.Duration(min(float64(t.Sub(c.Now()))/c.speed, float64(MaxDuration)))
}

// SaoPaulo returns the time zone that both providers work in.
var SaoPaulo = sync.OnceValue(func() *time.Location {
	zone, err := time.LoadLocation("America/Sao_Paulo")
	if err != nil {
		panic(err) // the zone is compiled in
	}
	return zone
})
