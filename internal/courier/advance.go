package courier

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/hooksim/hooksim/internal/clock"
)

// ErrClosed means that the simulator was reset or stopped under a step.
var ErrClosed = errors.New("the simulator was reset or stopped")

// settleRounds bounds how often Settle looks again for requests that started while it
// waited, so that other clients' steady traffic cannot hold it for ever.
const settleRounds = 16

// Idle is the duration of an Advance that goes on until no retry is pending.
const Idle time.Duration = -1

// Settle waits for the requests on their way, and for those that their handlers cause.
// It is called without the lock.
func (c *Courier) Settle(ctx context.Context) error {
	for range settleRounds {
		c.Lock()
		batches := slices.Collect(maps.Keys(c.running))
		c.Unlock()
		if len(batches) == 0 {
			break
		}
		for _, batch := range batches {
			if err := batch.Wait(ctx); err != nil {
				return err
			}
		}
	}
	return c.Err()
}

// Err returns ErrClosed after Close. It needs no lock.
func (c *Courier) Err() error {
	if c.ctx.Err() != nil {
		return ErrClosed
	}
	return nil
}

// Advance moves the clock by d, one instant at a time, and waits for each instant's attempts
// before the next. Concurrent advances add up. It is called without the lock.
func (c *Courier) Advance(ctx context.Context, d time.Duration) error {
	select {
	case c.moving <- struct{}{}:
		defer func() {
			c.Lock()
			defer c.Unlock()
			<-c.moving
			c.arm()
		}()
	case <-ctx.Done():
		return ctx.Err()
	}
	return c.move(ctx, d, func(*Batch) error { return c.Settle(ctx) })
}

// Nudge is Advance for the moment before an emit: it waits only for the attempts that it
// starts itself, so that an emit can overlap one that is still on its way.
func (c *Courier) Nudge(ctx context.Context, d time.Duration) error {
	return c.move(ctx, d, func(batch *Batch) error { return errors.Join(batch.Wait(ctx), c.Err()) })
}

func (c *Courier) move(ctx context.Context, d time.Duration, wait func(*Batch) error) error {
	c.Lock()
	target, made := c.Clock.Now().Add(d), c.Journal.Deliveries
	c.Unlock()
	if target.Year() > clock.LastYear {
		return fmt.Errorf("the clock cannot go beyond the year %d", clock.LastYear)
	}
	for batch := (*Batch)(nil); ; {
		if err := errors.Join(wait(batch), ctx.Err()); err != nil {
			return err
		}
		c.Lock()
		due, more := c.NextDue()
		switch {
		case d != Idle && (!more || due.After(target)):
			due, more = target, false
		case d == Idle && more && c.Journal.Deliveries > made:
			// Other clients' new events are not this step's to see out.
			more = slices.ContainsFunc(c.queue, func(job *Job) bool { return job.For.Seq <= made && !job.void() })
		}
		if more || d != Idle {
			c.Clock.MoveTo(due)
			c.Journal.Revision++
			c.noteClock()
		}
		batch = c.LaunchDue()
		c.Unlock()
		if !more {
			return batch.Wait(ctx)
		}
	}
}
