package engine

import (
	"errors"
	"slices"
	"time"

	"github.com/hooksim/hooksim/internal/clock"
	"github.com/hooksim/hooksim/internal/courier"
	"github.com/hooksim/hooksim/internal/iorq"
	"github.com/hooksim/hooksim/internal/journal"
	"github.com/hooksim/hooksim/internal/qidtvm"
	"github.com/hooksim/hooksim/internal/words"
)

// Forge sends a request that has one thing wrong with it.
type Forge struct {
	Kind   courier.ForgeryKind `yaml:"kind" is:"needed short" doc:"What is wrong, such as wrong_key or altered_body."`
	Recipe `yaml:",inline"`
	Event  string         `yaml:"event,omitempty" doc:"Forge this event, held or sent, in place of a new one."`
	By     clock.Duration `yaml:"by,omitempty" doc:"How far a stale or future timestamp is off. Default: 24h."`
	To     string         `yaml:"to,omitempty" doc:"The destination. Default: every real one."`
	As     string         `yaml:"as,omitempty" doc:"A name for the forged requests."`
}

// ForgeryKinds lists the ways in which a provider's requests can be forged.
func ForgeryKinds(provider string) []string {
	if provider == qidtvm.Name {
		return words.Convert[string](qidtvm.ForgeryKinds())
	}
	return words.Convert[string](iorq.ForgeryKinds())
}

func (s *Forge) check(c *checker) {
	if kinds := ForgeryKinds(c.provider); !slices.Contains(kinds, string(s.Kind)) && (s.Kind != "" || !c.Unread(s)) {
		c.refuse(&s.Kind, "unknown kind of forgery %.40q for %s; %s", s.Kind, c.provider, words.Suggest(string(s.Kind), kinds))
	}
	if s.By != 0 && s.Kind != iorq.StaleTimestamp && s.Kind != iorq.FutureTimestamp {
		c.refuse(&s.By, "by goes with stale_timestamp and future_timestamp; remove it")
	}
	switch {
	case s.Event == "":
		if s.Type+s.Sample+s.BodyFile == "" && s.Template.IsZero() && s.Body.IsZero() {
			s.Type = DefaultEvent(c.provider)
		}
		s.Recipe.check(c)
	case s.given():
		c.refuse(&s.Event, "event names a body that already exists; leave out either it, or the keys that describe a new one")
	default:
		c.event(&s.Event)
	}
	c.destination(&s.To)
	c.define(&s.As, namesRequests)
}

func (s *Forge) run(r *run) error {
	var h *handle
	if s.Event == "" {
		made, err := r.make(&Emit{Recipe: s.Recipe})
		if h = made; err != nil {
			return err
		}
	}
	return r.sendAside(h, s.Event, s.To, s.As, 1, courier.Forgery{Kind: s.Kind, By: time.Duration(s.By)})
}

// Redeliver sends an event again, genuinely signed, outside the provider's schedule.
type Redeliver struct {
	Event  string `yaml:"event,omitempty" is:"short" doc:"The event. Default: the latest."`
	Copies int    `yaml:"copies,omitempty" range:"1..256" doc:"How many copies go at the same moment. Default: 1."`
	To     string `yaml:"to,omitempty" doc:"The destination. Default: every real one that it went to."`
	As     string `yaml:"as,omitempty" doc:"A name for these copies."`
}

func (s *Redeliver) check(c *checker) {
	c.event(&s.Event)
	c.destination(&s.To)
	c.define(&s.As, namesRequests)
}

func (s *Redeliver) run(r *run) error {
	return r.sendAside(nil, s.Event, s.To, s.As, max(s.Copies, 1), courier.Forgery{})
}

// sendAside sends the facts of h, or else of the named event, and names the requests.
func (r *run) sendAside(h *handle, event, to, as string, copies int, forgery courier.Forgery) error {
	return r.locked(func() (err error) {
		if h == nil {
			if h, err = r.events(event); err != nil {
				return err
			}
		}
		endpoints, err := r.side.choose(to)
		if err != nil {
			return err
		}
		sent := &handle{label: h.label, facts: h.facts, before: h.before, requests: []*journal.Attempt{}}
		for _, fact := range h.facts {
			for _, endpoint := range endpoints {
				went := slices.ContainsFunc(fact.Deliveries, func(d *journal.Delivery) bool { return d.To == endpoint.Key })
				if to != "" || went || fact.Held && fact.MayReach(endpoint.Key) {
					sent.requests = append(sent.requests, r.courier.SendAside(r.ctx, r.side.Message(fact, endpoint), copies, forgery)...)
				}
			}
		}
		if err := errors.Join(r.ctx.Err(), r.courier.Err()); err != nil {
			return err
		}
		if len(sent.requests) == 0 {
			return errors.New(h.label + " went to no real destination; say where to send it with to")
		}
		if as != "" || forgery.Kind != "" {
			r.side.remember(as, sent)
		}
		return nil
	})
}
