package engine

import (
	"errors"
	"slices"
	"time"

	"github.com/hooksim/hooksim/internal/courier"
	"github.com/hooksim/hooksim/internal/iorq"
	"github.com/hooksim/hooksim/internal/journal"
	"github.com/hooksim/hooksim/internal/probe"
)

// MaxEvents is how many events one list of steps may make, and a tenth of it one step.
const MaxEvents = 1_000_000

// Emit makes events and follows each through its first attempt.
type Emit struct {
	Recipe `yaml:",inline"`
	As     string   `yaml:"as,omitempty" doc:"A name for later steps."`
	Count  int      `yaml:"count,omitempty" range:"1..100000" doc:"How many events to make. Default: 1."`
	To     []string `yaml:"to,omitempty" doc:"Only these destinations get it. Default: all that would."`
	Hold   bool     `yaml:"hold,omitempty" doc:"Make it, but send nothing until a release step."`
	Wait   *bool    `yaml:"wait,omitempty" doc:"false goes on while the first attempt is on its way."`
}

func (s *Emit) check(c *checker) {
	if s.Recipe.check(c)*s.Count > maxBytesPerStep {
		c.refuse(&s.Count, "these events would take more than %d MiB; lower count or padding", maxBytesPerStep>>20)
	}
	for i := range s.To {
		c.destination(&s.To[i])
	}
	if c.events += max(s.Count, 1); c.events > MaxEvents {
		c.refuse(&s.Count, "these steps make more than %d events; use hooksim load for sustained traffic", MaxEvents)
		c.events = 0
	}
	if len(c.endpoints) == 0 && !c.live {
		c.destination(new(""))
	}
	if s.Hold {
		c.define(&s.As, namesHeld)
	} else {
		c.define(&s.As, namesEvents)
	}
}

func (s *Emit) run(r *run) error { return r.emit([]Emit{*s}, r.courier.Launch) }

// Together is emits whose first attempts start at the same moment.
type Together []Emit

func (s *Together) check(c *checker) {
	total := 0
	for i := range *s {
		(*s)[i].check(c)
		total += max((*s)[i].Count, 1)
	}
	if total == 0 || total > courier.MaxTogether {
		c.refuse(s, "emit_together takes a list of 1 to %d events, not %d", courier.MaxTogether, total)
	}
}

func (s *Together) run(r *run) error { return r.emit(*s, r.courier.LaunchTogether) }

func (r *run) emit(emits []Emit, launch func() *courier.Batch) error {
	// A still clock moves first, so that the dates of a lifecycle do not tie.
	if r.config.Speed == 0 {
		if err := r.courier.Nudge(r.ctx, time.Second); err != nil {
			return err
		}
	}
	var ready []*journal.Fact
	wait := true
	for i := range emits {
		h, err := r.make(&emits[i])
		if err != nil {
			return err
		}
		if !emits[i].Hold {
			ready = append(ready, h.facts...)
		}
		wait = wait && (emits[i].Wait == nil || *emits[i].Wait)
	}
	batch, _ := r.start(func() error { return r.publish(ready) }, launch)
	if !wait {
		batch = nil
	}
	return errors.Join(batch.Wait(r.ctx), r.courier.Err())
}

func (r *run) publish(facts []*journal.Fact) error {
	for _, fact := range facts {
		if fact.Held {
			fact.Held = false
			r.side.Publish(fact)
			r.courier.Journal.Touch(fact)
		}
	}
	r.courier.Trim()
	return nil
}

// make adds an emit's facts to the journal, still held, and gets the receiver ready for them.
func (r *run) make(s *Emit) (*handle, error) {
	h := &handle{before: map[reading]probeAnswer{}}
	for index := 1; index <= max(s.Count, 1); index++ {
		var first firstSend
		err := r.locked(func() (err error) {
			first, err = r.addFact(s, index)
			return err
		})
		if err == nil {
			h.label, h.facts = first.fact.Type, append(h.facts, first.fact)
			err = r.prepare(first, h)
		}
		if err = errors.Join(err, r.ctx.Err()); err != nil {
			return nil, err
		}
	}
	return h, r.locked(func() error {
		r.side.remember(s.As, h)
		r.side.forgetTrimmed(r.courier.Journal)
		return nil
	})
}

// firstSend is what has to happen, without the lock, before a fact is first sent.
type firstSend struct {
	fact   *journal.Fact
	body   []byte
	probes []*probe.Probe
}

func (r *run) addFact(s *Emit, index int) (first firstSend, err error) {
	audience := r.side.Endpoints()
	var keys []string
	if len(s.To) > 0 {
		audience = make([]*courier.Endpoint, len(s.To))
		for i, name := range s.To {
			if audience[i], err = r.side.find(name); err != nil {
				return first, err
			}
			keys = append(keys, audience[i].Key)
		}
	}
	fact := r.courier.NewFact(r.side.name, "", r.usualFund(audience))
	fact.Name, fact.Audience, fact.Held = s.As, keys, true
	if err := r.compose(fact, &s.Recipe, audience, index, r.courier.Journal.FirstAbout); err != nil {
		return first, err
	}
	r.courier.Journal.AddFact(fact)
	r.announce(fact)

	first = firstSend{fact: fact}
	for _, endpoint := range audience {
		if endpoint.StandIn() {
			continue
		}
		if p := r.side.probeOf(endpoint); p != nil && !slices.Contains(first.probes, p) {
			first.probes = append(first.probes, p)
		}
		if first.body == nil && r.side.target.Prepare != nil {
			_, first.body = r.side.Message(fact, endpoint).Sign(courier.Draft{At: fact.At})
		}
	}
	return first, nil
}

// usualFund is the fund of an event that names none. When no fund was chosen at all, and the
// webhooks are all in one, that is the one meant.
func (r *run) usualFund(audience []*courier.Endpoint) string {
	fund := r.side.target.Fund
	if r.side.name != iorq.Name || fund != iorq.DefaultFund || len(audience) == 0 {
		return fund
	}
	theirs := r.iorq.Webhook(audience[0].Key).Fund
	if slices.ContainsFunc(audience, func(e *courier.Endpoint) bool { return r.iorq.Webhook(e.Key).Fund != theirs }) {
		return fund
	}
	return theirs
}

func (r *run) announce(fact *journal.Fact) {
	emitted := Emitted{fact.ID, fact.Type, fact.Name, fact.Ref}
	r.report.Emitted = append(r.report.Emitted, emitted)
	r.observe(Entry{At: fact.At, Emitted: &emitted})
}

// prepare shows the receiver the body, and then takes the readings that effects are counted from.
// A probe's error is kept for the expectation that needs the reading.
func (r *run) prepare(first firstSend, h *handle) error {
	if first.body != nil {
		if err := r.side.target.Prepare(r.ctx, first.fact.Ref, first.body); err != nil {
			return err
		}
	}
	for _, p := range first.probes {
		text, err := p.Read(r.ctx, first.fact.Ref)
		h.before[reading{first.fact, p.Source}] = probeAnswer{text, err}
	}
	return nil
}

func (s *side) probeOf(endpoint *courier.Endpoint) *probe.Probe {
	if own, found := s.declared[endpoint.Name]; found {
		return own.probe
	}
	return s.target.Probe
}

// Release hands a held event to the provider.
type Release struct {
	Event string `yaml:"event" is:"needed short" doc:"The held event."`
}

func (s *Release) check(c *checker) {
	if kind := c.event(&s.Event); kind == namesEvents {
		c.refuse(&s.Event, "%s is not held; emit it with hold: true, or send it again with redeliver", s.Event)
	} else if kind == namesHeld {
		c.named[s.Event] = namesEvents
	}
}

func (s *Release) run(r *run) error {
	return r.act(func() error {
		h, err := r.events(s.Event)
		if err != nil {
			return err
		}
		r.side.latest = &handle{label: h.label, facts: h.facts, before: h.before}
		return r.publish(h.facts)
	})
}
