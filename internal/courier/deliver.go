package courier

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/hooksim/hooksim/internal/clock"
	"github.com/hooksim/hooksim/internal/delivery"
	"github.com/hooksim/hooksim/internal/ident"
	"github.com/hooksim/hooksim/internal/journal"
)

const (
	// maxLead is how many seconds ahead of the wall clock a request may be signed.
	maxLead = 30
	// MaxTogether is how many requests can be on their way to one destination at once.
	MaxTogether = 256
)

// Draft is what differs between two requests that carry the same message.
type Draft struct {
	IDs      ident.Source // unique to this request
	At       time.Time    // simulated
	SignedAt time.Time    // by the wall clock
	Forgery  Forgery      // zero for a genuine request
}

// Cosign computes more headers from a body.
type Cosign func(ctx context.Context, body []byte) (delivery.Headers, error)

// Message is a fact as it goes to one destination.
type Message struct {
	Fact     *journal.Fact
	To       *Endpoint
	ID       string
	Deadline time.Duration
	// Sign returns the provider's headers and the body, rendered and signed.
	Sign func(Draft) (delivery.Headers, []byte)
	// Cosign, when it is set, adds headers computed from the body. It is called without the lock.
	Cosign Cosign
}

// Request returns the message as one request. It changes nothing.
func (m Message) Request(draft Draft) delivery.Request {
	own, body := m.Sign(draft)
	headers := append(make(delivery.Headers, 0, 1+len(own)+len(m.To.Headers)), delivery.Header{Name: "Content-Type", Value: "application/json"})
	return delivery.Request{URL: m.To.Address(), Headers: append(append(headers, own...), m.To.Headers...), Body: body}
}

// Deliver makes the attempt that is due for d, number d.Made+1 of a total. It releases the
// lock meanwhile. conclude sees the attempt before it is recorded, and says what comes next.
// Nothing is concluded, and false is returned, when the courier was closed.
func (c *Courier) Deliver(m Message, d *journal.Delivery, of int, at time.Time, conclude func(*journal.Attempt) (next string)) bool {
	p := m.To.nextPlan(at)
	template := journal.Attempt{DeliveryID: d.ID, Kind: journal.Copy, Number: d.Made + 1, Of: of, At: at, Why: d.Why}
	attempts := c.send(c.ctx, m, template, p, max(p.burst, 1), Forgery{})
	if attempts == nil {
		return false
	}
	// Of a burst, the provider goes by the first copy that succeeded.
	counted := attempts[max(0, slices.IndexFunc(attempts, (*journal.Attempt).OK))]
	counted.Kind = journal.Scheduled
	for _, a := range attempts {
		if a != counted {
			a.Why = "sent at the same moment as the attempt"
		}
	}
	counted.Next = conclude(counted)
	c.record(attempts)
	template.Why = "an injected duplicate"
	for range p.copies {
		c.record(c.send(c.ctx, m, template, plan{answer: p.answer}, 1, Forgery{}))
	}
	return true
}

// SendAside sends copies of a message, or a forgery of it, at the same moment and outside
// the provider's schedule: no fault applies, and nothing follows. It releases the lock meanwhile.
func (c *Courier) SendAside(ctx context.Context, m Message, copies int, forgery Forgery) []*journal.Attempt {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	defer context.AfterFunc(c.ctx, stop)()
	template := journal.Attempt{Kind: journal.Copy, At: c.Clock.Now(), Why: "an injected duplicate"}
	if forgery.Kind != "" {
		template.Kind, template.Why = journal.Forgery, "forged: "+string(forgery.Kind)
	}
	attempts := c.send(ctx, m, template, plan{answer: m.To.scripted()}, copies, forgery)
	c.record(attempts)
	return attempts
}

func (c *Courier) record(attempts []*journal.Attempt) {
	for _, a := range attempts {
		if c.Journal.AddAttempt(a); c.OnAttempt != nil {
			c.OnAttempt(a)
		}
	}
	c.syncSoon()
}

// Draft starts the next send of a message. Each is signed at a later second than the last,
// or compressed retries would carry one signature and hide a receiver that dedupes on it.
func (c *Courier) Draft(m Message, at time.Time) Draft {
	f := m.Fact
	index := slices.IndexFunc(f.Stamps, func(s journal.Stamp) bool { return s.Message == m.ID })
	if index < 0 {
		index, f.Stamps = len(f.Stamps), append(f.Stamps, journal.Stamp{Message: m.ID})
	}
	stamp, now := &f.Stamps[index], time.Now().Unix()
	stamp.Sends++
	stamp.Second = min(max(now, stamp.Second+1), now+maxLead)
	return Draft{
		IDs: c.IDs.Nth(f.Seq).With(m.ID).With(m.To.Key).Nth(stamp.Sends), At: at,
		SignedAt: time.Unix(stamp.Second, 0).Add(m.To.Faults.ClockSkew),
	}
}

// send makes n requests at once and returns their attempts, or nil if ctx ended.
func (c *Courier) send(ctx context.Context, m Message, template journal.Attempt, p plan, n int, forgery Forgery) []*journal.Attempt {
	to := m.To
	attempts, requests, results := make([]*journal.Attempt, n), make([]delivery.Request, n), make([]delivery.Result, n)
	for i := range n {
		draft := c.Draft(m, template.At)
		draft.Forgery = forgery
		a := template
		c.started++
		a.ID, a.Fact, a.To, a.ToName, a.Started = draft.IDs.ULID(a.At), m.Fact, to.Key, to.Name, c.started
		a.URL, a.Registered = delivery.Redact(to.Address()), delivery.Redact(to.URL)
		attempts[i], requests[i] = &a, m.Request(draft)
	}
	mask := maskFor(to)
	p.options.Deadline = cmp.Or(c.Timeout, m.Deadline)
	m.Cosign = forgery.cosign(m.Cosign)
	if to.slots == nil {
		to.slots = make(chan struct{}, MaxTogether)
	}
	c.Unlock()
	if p.answer == 0 {
		c.post(ctx, m, p.options, requests, results)
	}
	c.Lock()
	if ctx.Err() != nil {
		return nil
	}
	for i, a := range attempts {
		a.Headers, a.Body = requests[i].Headers, string(requests[i].Body)
		if a.Body == m.Fact.Content.Body {
			a.Body = m.Fact.Content.Body // shared, not kept twice
		}
		if p.answer != 0 {
			simulate(a, p)
		} else {
			to.observe(a, results[i], p)
		}
		if p.lose && a.Reached {
			a.Status, a.Fault = 0, "response lost"
			a.Failure = cmp.Or(a.Failure, "no answer within "+clock.Format(m.Deadline))
		}
		mask.apply(a)
	}
	return attempts
}

// post puts the requests on the network, released together. It is called without the lock.
func (c *Courier) post(ctx context.Context, m Message, options delivery.Options, requests []delivery.Request, results []delivery.Result) {
	m.To.slots <- struct{}{}
	defer func() { <-m.To.slots }()
	if len(requests) > 1 {
		options.Gate = delivery.NewGate(len(requests))
	}
	one := func(i int) {
		request, err := m.Cosigned(ctx, requests[i])
		if err != nil {
			results[i].Failure = err.Error()
			return
		}
		results[i] = c.Client.Send(ctx, request, options)
	}
	var others sync.WaitGroup
	for i := 1; i < len(requests); i++ {
		others.Go(func() { one(i) })
	}
	one(0)
	others.Wait()
}

// Cosigned returns the request with the headers of m.Cosign. It is called without the lock.
func (m Message) Cosigned(ctx context.Context, request delivery.Request) (delivery.Request, error) {
	if m.Cosign == nil {
		return request, nil
	}
	more, err := m.Cosign(ctx, request.Body)
	request.Headers = request.Headers.With(more...)
	return request, err
}

func simulate(a *journal.Attempt, p plan) {
	a.Simulated, a.Reached, a.Fault = true, !p.outage && p.answer != Refused, journal.Scripted
	if p.outage {
		a.Fault = journal.Outage
	}
	switch p.answer {
	case Timeout:
		a.Failure = fmt.Sprintf("no answer within %s", clock.Format(p.options.Deadline))
	case Refused:
		a.Failure = "connection refused"
	default:
		a.Answer, a.Status = int(p.answer), int(p.answer)
	}
}

func (e *Endpoint) observe(a *journal.Attempt, r delivery.Result, p plan) {
	if r.Sent != nil {
		a.URL, a.Headers = delivery.Redact(r.URL), r.Sent
	}
	a.Reached, a.Answer, a.Status, a.Failure, a.Latency = r.Connected, r.Status, r.Status, r.Failure, r.Latency
	a.AnswerHeaders, a.AnswerBody, a.AnswerCut = r.Headers, string(r.Body), r.Cut
	switch {
	case p.options.HangUp && r.Connected:
		a.Fault = journal.HungUp
	case p.options.Split:
		a.Fault = "body split"
	}
	if e.Connected = e.Connected || r.Connected; e.Connected {
		e.Unreachable = ""
	} else {
		e.Unreachable = r.Failure
	}
}
