package courier

import (
	"container/heap"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/hooksim/hooksim/internal/journal"
)

// Job is an attempt that is due at some instant.
type Job struct {
	// For is the delivery whose Due it stands for; the job is void once that is no longer pending.
	For *journal.Delivery
	// Run is called with the lock held, and with the instant at which the job was due.
	Run func(at time.Time)

	due time.Time
}

func (j *Job) void() bool { return j.For.State != journal.Pending || !j.For.Due.Equal(j.due) }

// Batch is jobs that were started together.
type Batch struct{ done chan struct{} }

// Wait returns when the batch is over. It is called without the lock. A nil Batch is over.
func (b *Batch) Wait(ctx context.Context) error {
	if b == nil {
		return nil
	}
	select {
	case <-b.done:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Schedule runs a job when the clock reaches job.For.Due.
func (c *Courier) Schedule(job Job) {
	job.due = job.For.Due
	heap.Push(&c.queue, &job)
	c.arm()
}

// Enqueue readies a first attempt for the next Launch. If one of its destinations has a
// reorder fault, it is parked until enough others have come, and they go last first.
func (c *Courier) Enqueue(job Job, destinations ...*Endpoint) {
	job.due = job.For.Due
	for _, e := range destinations {
		if e.Faults.Reorder > 0 {
			e.parked = append(e.parked, &job)
			if e.Faults.Reorder--; e.Faults.Reorder == 0 {
				c.Unpark(e)
			}
			return
		}
	}
	c.ready = append(c.ready, &job)
}

// Unpark readies what a reorder fault holds back, last first, and ends the fault.
func (c *Courier) Unpark(e *Endpoint) {
	if len(e.parked) > 0 {
		slices.Reverse(e.parked)
		c.ready, e.parked, e.Faults.Reorder = append(c.ready, e.parked...), nil, 0
		e.Changed()
	}
}

// Launch starts the readied jobs. They run one after another, so that runs repeat, except
// that on a running clock no destination waits for another.
func (c *Courier) Launch() *Batch {
	lanes, index := [][]*Job{}, map[string]int{}
	for _, job := range c.ready {
		key := ""
		if c.Clock.Speed() > 0 {
			key = job.For.To
		}
		if _, known := index[key]; !known {
			index[key], lanes = len(lanes), append(lanes, nil)
		}
		lanes[index[key]] = append(lanes[index[key]], job)
	}
	return c.start(lanes)
}

// LaunchTogether starts the readied jobs all at the same moment.
func (c *Courier) LaunchTogether() *Batch {
	return c.start(slices.Collect(slices.Chunk(c.ready, 1)))
}

func (c *Courier) start(lanes [][]*Job) *Batch {
	if c.ready = nil; len(lanes) == 0 || c.ctx.Err() != nil {
		return nil
	}
	batch := &Batch{done: make(chan struct{})}
	c.running[batch] = true
	c.workers.Go(func() {
		var all sync.WaitGroup
		for _, lane := range lanes[:len(lanes)-1] {
			c.Lock() // handed to the lane, which lets go as it sends: so lanes start in order
			all.Go(func() { c.work(lane) })
		}
		c.Lock()
		c.work(lanes[len(lanes)-1])
		all.Wait()
		c.Lock()
		delete(c.running, batch)
		c.Unlock()
		close(batch.done)
	})
	return batch
}

// work runs jobs in turn, and releases the lock that it is called with.
func (c *Courier) work(jobs []*Job) {
	defer c.Unlock()
	for _, job := range jobs {
		if c.ctx.Err() == nil && !job.void() {
			job.Run(job.due)
			c.Trim()
		}
	}
}

// NextDue returns when the next retry is due.
func (c *Courier) NextDue() (time.Time, bool) {
	for len(c.queue) > 0 && c.queue[0].void() {
		heap.Pop(&c.queue)
	}
	if len(c.queue) == 0 {
		return time.Time{}, false
	}
	return c.queue[0].due, true
}

// LaunchDue starts the jobs whose time has come.
func (c *Courier) LaunchDue() *Batch {
	now := c.Clock.Now()
	for due, found := c.NextDue(); found && !due.After(now); due, found = c.NextDue() {
		c.ready = append(c.ready, heap.Pop(&c.queue).(*Job))
	}
	c.arm()
	return c.Launch()
}

// arm sets the timer of a running clock for the next job.
func (c *Courier) arm() {
	due, found := c.NextDue()
	switch {
	case !found || c.Clock.Speed() == 0 || c.ctx.Err() != nil:
	case c.timer != nil:
		c.timer.Reset(c.Clock.Until(due))
	default:
		c.timer = time.AfterFunc(c.Clock.Until(due), func() {
			c.Lock()
			defer c.Unlock()
			if len(c.moving) == 0 { // an Advance takes the instants in order, and then arms again
				c.LaunchDue()
			}
		})
	}
}

// jobQueue is a heap: by due time, and then by the order in which the deliveries were made.
type jobQueue []*Job

func (q jobQueue) Len() int      { return len(q) }
func (q jobQueue) Swap(i, j int) { q[i], q[j] = q[j], q[i] }
func (q *jobQueue) Push(job any) { *q = append(*q, job.(*Job)) }

func (q jobQueue) Less(i, j int) bool {
	if order := q[i].due.Compare(q[j].due); order != 0 {
		return order < 0
	}
	return q[i].For.Seq < q[j].For.Seq
}

func (q *jobQueue) Pop() any {
	last := len(*q) - 1
	job := (*q)[last]
	(*q)[last], *q = nil, (*q)[:last]
	return job
}
