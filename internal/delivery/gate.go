package delivery

import (
	"sync/atomic"
	"time"
)

// gatePatience bounds the wait, since a receiver on one thread cannot let the others
// connect while it waits for the first one's last byte.
const gatePatience = 100 * time.Millisecond

// Gate releases several requests at the same moment: each writes all but its last byte,
// and waits until the others have done so.
type Gate struct {
	missing atomic.Int64
	open    chan struct{}
}

// NewGate returns a gate for n requests.
func NewGate(n int) *Gate {
	g := &Gate{open: make(chan struct{})}
	g.missing.Store(int64(n))
	return g
}

func (g *Gate) wait() {
	if g.missing.Add(-1) == 0 {
		close(g.open)
	}
	select {
	case <-g.open:
	case <-time.After(gatePatience):
	}
}
