package courier

import (
	"fmt"
	"time"

	"github.com/hooksim/hooksim/internal/clock"
	"github.com/hooksim/hooksim/internal/journal"
	"github.com/hooksim/hooksim/internal/saved"
)

const metaKind = "meta"

// meta is the stored clock and counters.
type meta struct {
	Now      time.Time        `json:"now"`
	Wall     time.Time        `json:"wall"`
	Running  bool             `json:"running"`
	Counters journal.Counters `json:"counters"`
}

func (c *Courier) restore() error {
	if c.Store == nil {
		return nil
	}
	err := saved.Load(c.Store, metaKind, func(m *meta) error {
		// A running clock went on while the process was down, but only at the wall's pace.
		if m.Running && c.Clock.Speed() > 0 {
			m.Now = m.Now.Add(max(time.Since(m.Wall), 0))
		}
		c.Clock, c.Journal.Counters = clock.New(m.Now, c.Clock.Speed()), m.Counters
		return nil
	})
	if err != nil {
		return err
	}
	c.noteClock()
	return c.Journal.Restore(c.Store)
}

func (c *Courier) noteClock() {
	if c.Changes != nil {
		c.Changes.Put(metaKind, 0, meta{c.Clock.Now(), time.Now(), c.Clock.Speed() > 0, c.Journal.Counters})
	}
}

// Sync returns once every change made so far is in the store. It is called without the
// lock, before anything is acknowledged; callers that wait here share one write.
func (c *Courier) Sync() error {
	if c.Store == nil {
		return nil
	}
	c.writing.Lock()
	defer c.writing.Unlock()
	c.Lock()
	if c.closed || c.Changes.Len() == 0 {
		c.Unlock()
		return nil
	}
	c.noteClock()
	changes, undo, err := c.Changes.Take()
	c.Unlock()
	if err != nil {
		return err
	}
	if err := c.Store.Write(changes); err != nil {
		c.Lock()
		defer c.Unlock()
		undo()
		return fmt.Errorf("the state file cannot be written: %w", err)
	}
	return nil
}

// syncDelay is how long an attempt that nobody has asked about may wait to be written.
// If the process is killed meanwhile, the attempt is made again.
const syncDelay = 50 * time.Millisecond

func (c *Courier) syncSoon() {
	if c.Store == nil || c.syncDue {
		return
	}
	c.syncDue = true
	time.AfterFunc(syncDelay, func() {
		c.Lock()
		c.syncDue = false
		c.Unlock()
		if err := c.Sync(); err != nil {
			c.Lock()
			defer c.Unlock()
			c.NoteOnce(err.Error())
		}
	})
}
