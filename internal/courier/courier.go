// Package courier is what both providers stand on: one lock, one clock, one schedule of
// attempts, and the sending of each attempt with whatever faults were injected.
//
// The lock guards all simulated state, the providers' included. Methods are called with it
// held unless they say otherwise. It is never held across a request.
package courier

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/hooksim/hooksim/internal/clock"
	"github.com/hooksim/hooksim/internal/delivery"
	"github.com/hooksim/hooksim/internal/ident"
	"github.com/hooksim/hooksim/internal/journal"
	"github.com/hooksim/hooksim/internal/saved"
)

// Config is what a Courier is made from.
type Config struct {
	Clock   *clock.Clock
	Client  *delivery.Client
	IDs     ident.Source  // the root of every identity in the run
	Timeout time.Duration // replaces the providers' deadlines when it is not 0
	History int           // see journal.Journal.Limit
	Store   saved.Store   // nil keeps everything in memory
	// OnAttempt and OnNote are called with the lock held, and may be nil.
	OnAttempt func(*journal.Attempt)
	OnNote    func(at time.Time, text string)
}

// Courier runs attempts when they fall due.
type Courier struct {
	sync.Mutex
	Config
	Journal *journal.Journal
	Changes *saved.Log

	ctx     context.Context
	cancel  context.CancelFunc
	workers sync.WaitGroup
	writing sync.Mutex // taken before the lock, by Sync
	closed  bool       // guarded by writing
	moving  chan struct{}
	syncDue bool

	queue   jobQueue
	ready   []*Job
	running map[*Batch]bool
	timer   *time.Timer
	started int64
	said    map[string]bool
}

// New returns a Courier, with what its store held. It needs no lock.
func New(config Config) (*Courier, error) {
	c := &Courier{Config: config, running: map[*Batch]bool{}, said: map[string]bool{}, moving: make(chan struct{}, 1)}
	if config.Store != nil {
		c.Changes = &saved.Log{}
	}
	c.Journal = journal.New(config.History, c.Changes)
	if err := c.restore(); err != nil {
		return nil, err
	}
	c.ctx, c.cancel = context.WithCancel(context.Background())
	return c, nil
}

// Close abandons the attempts on their way, which stay pending, and writes what is unsaved.
// It is called without the lock.
func (c *Courier) Close() error {
	c.stop()
	defer c.Abandon()
	return c.Sync()
}

// Abandon is Close without the writing.
func (c *Courier) Abandon() {
	c.stop()
	c.writing.Lock()
	defer c.writing.Unlock()
	c.closed = true
}

func (c *Courier) stop() {
	c.Lock()
	c.cancel()
	if c.timer != nil {
		c.timer.Stop()
	}
	c.noteClock()
	c.Unlock()
	c.workers.Wait()
}

// Notef tells the user of something that happened besides a request.
func (c *Courier) Notef(format string, args ...any) {
	if c.Journal.Revision++; c.OnNote != nil {
		c.OnNote(c.Clock.Now(), fmt.Sprintf(format, args...))
	}
}

// NoteOnce is Notef for a remark that is made only the first time.
func (c *Courier) NoteOnce(text string) {
	if !c.said[text] {
		c.said[text] = true
		c.Notef("%s", text)
	}
}

// Trim keeps the history within its limit, and says so.
func (c *Courier) Trim() {
	if dropped := c.Journal.Trim(); dropped > 0 {
		c.Notef("history trimmed: the %d oldest finished events were dropped; --history raises the limit of %d", dropped, c.History)
	}
}

// NewFact returns the next fact, dated now, for the caller to fill in and add to the journal.
func (c *Courier) NewFact(provider, eventType, fund string) *journal.Fact {
	seq, now := c.Journal.Facts+1, c.Clock.Now()
	return &journal.Fact{Seq: seq, ID: c.IDs.Nth(seq).With("fact").ULID(now), Provider: provider, Type: eventType, At: now, Fund: fund}
}

// Wait returns how long to wait after an attempt: by the user's list if there is one, and
// otherwise by the provider's. The last wait of either repeats.
func Wait(assumed []clock.Duration, made int, defaults ...time.Duration) time.Duration {
	if len(assumed) > 0 {
		return time.Duration(assumed[min(made, len(assumed))-1])
	}
	return defaults[min(made, len(defaults))-1]
}
