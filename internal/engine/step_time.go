package engine

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/hooksim/hooksim/internal/clock"
	"github.com/hooksim/hooksim/internal/courier"
	"github.com/hooksim/hooksim/internal/probe"
	"github.com/hooksim/hooksim/internal/words"
)

// Advance moves the clock, and delivers all that falls due.
type Advance time.Duration

// Idle advances until no retry is pending.
const Idle = Advance(courier.Idle)

// MarshalText writes the duration, or "idle".
func (s Advance) MarshalText() ([]byte, error) {
	if s == Idle {
		return []byte("idle"), nil
	}
	return clock.Duration(s).MarshalText()
}

// UnmarshalText reads a duration, or "idle".
func (s *Advance) UnmarshalText(text []byte) error {
	if *s = Idle; string(text) == "idle" {
		return nil
	}
	if err := (*clock.Duration)(s).UnmarshalText(text); err != nil {
		return fmt.Errorf("%w, or idle", err)
	}
	return nil
}

func (s *Advance) check(*checker) {}

func (s *Advance) run(r *run) error {
	r.unpark()
	return r.courier.Advance(r.ctx, time.Duration(*s))
}

// longestPause is the limit on a wait in real time, and on a hook.
const longestPause = 10 * time.Minute

// Pause waits in real time.
type Pause struct{ clock.Duration }

func (s *Pause) check(c *checker) {
	if time.Duration(s.Duration) > longestPause {
		c.refuse(s, "a pause is real time, and may last up to %s; use advance to move the simulated clock", clock.Format(longestPause))
	}
}

func (s *Pause) run(r *run) error { return probe.Sleep(r.ctx, time.Duration(s.Duration)) }

// Hook runs a command that the configuration file names.
type Hook string

func (s *Hook) check(c *checker) {
	switch _, known := c.config.Hooks[string(*s)]; {
	case known:
	case len(c.config.Hooks) == 0:
		c.refuse(s, "unknown hook %.60q; give its command under hooks in hooksim.yaml", *s)
	default:
		c.refuse(s, "unknown hook %.60q; %s", *s, words.Suggest(string(*s), slices.Sorted(maps.Keys(c.config.Hooks))))
	}
}

func (s *Hook) run(r *run) error {
	r.hooked = true
	if err := r.config.Hooks[string(*s)].RunHook(r.ctx, longestPause, "HOOKSIM_HOOK="+string(*s)); err != nil {
		return fmt.Errorf("hook %s: %w", *s, err)
	}
	return r.locked(func() error {
		r.courier.Notef("hook %s ran", *s)
		return nil
	})
}
