package engine

import (
	"cmp"
	"errors"

	"github.com/hooksim/hooksim/internal/delivery"
	"github.com/hooksim/hooksim/internal/iorq"
	"github.com/hooksim/hooksim/internal/journal"
)

// Operation is what the steps that act on one of IORQ's webhooks have in common.
type Operation struct {
	To      string `yaml:"to,omitempty" is:"short" doc:"The webhook, by name or id. It may be left out when there is one."`
	Refused string `yaml:"refused,omitempty" enum:"webhook_already_exists,webhook_not_deliverable,webhook_limit_reached,webhook_test_rate_limited,event_not_replayable,event_already_replayed" doc:"Expect IORQ to refuse it with this code."`
}

// operate does something to the webhook, and judges whether IORQ refused it as expected.
func (s Operation) operate(r *run, what string, do func(*iorq.Webhook) error) error {
	err := r.act(func() error {
		endpoint, err := r.side.one(s.To)
		if err != nil {
			return err
		}
		return do(r.iorq.Webhook(endpoint.Key))
	})
	refusal, refused := errors.AsType[iorq.Refusal](err)
	if err != nil && !refused || err == nil && s.Refused == "" {
		return err
	}
	return r.judge(compared("refused", "IORQ's answer to "+what, cmp.Or(s.Refused, "success"), cmp.Or(refusal.Code, "success")))
}

// Register adds a webhook.
type Register struct {
	Webhook `yaml:",inline"`
}

func (s *Register) check(c *checker) { s.Webhook.check(c) }

func (s *Register) run(r *run) error {
	return r.act(func() error {
		if _, err := r.side.find(s.Name); err == nil {
			return errors.New("there is already a webhook called " + s.Name)
		}
		return r.declare(r.side, s.Webhook)
	})
}

// Update changes a webhook.
type Update struct {
	Operation `yaml:",inline"`
	Settings  `yaml:",inline"`
	Status    iorq.Status       `yaml:"status,omitempty" enum:"ACTIVE,INACTIVE" doc:"Only IORQ sets SUSPENDED."`
	URL       URL               `yaml:"url,omitempty" doc:"A new URL."`
	Headers   *delivery.Headers `yaml:"headers,omitempty" doc:"The whole new set of headers."`
}

func (s *Update) check(c *checker) {
	c.single(&s.To)
	s.Settings.check(c)
	c.routable((*string)(&s.URL), &s.URL)
	if s.Headers != nil {
		if err := CheckHeaders(c.provider, *s.Headers); err != nil {
			c.refuse(s.Headers, "%v", err)
		}
	}
}

func (s *Update) run(r *run) error {
	patch := s.patch()
	patch.Status, patch.URL, patch.Headers = s.Status, string(s.URL), s.Headers
	return s.operate(r, "the update", func(w *iorq.Webhook) error { return r.iorq.Update(w, patch) })
}

// Reactivate sets a webhook to ACTIVE.
type Reactivate struct {
	Operation `yaml:",inline"`
}

func (s *Reactivate) check(c *checker) { c.single(&s.To) }

func (s *Reactivate) run(r *run) error {
	return (&Update{Operation: s.Operation, Status: iorq.Active}).run(r)
}

// ReceiversSecret stands, in a rotation, for the secret that the webhook was declared with.
const ReceiversSecret = "receiver"

// Rotate gives a webhook a new secret.
type Rotate struct {
	To     string `yaml:"to,omitempty" is:"short" doc:"The webhook, by name or id. It may be left out when there is one."`
	Secret string `yaml:"secret,omitempty" doc:"The new secret, or the word receiver for the one that it was declared with. Default: one of IORQ's making."`
	Hours  int    `yaml:"expires_in_hours,omitempty" range:"1..72" doc:"How long the old secret still signs. Default: 24."`
}

func (s *Rotate) check(c *checker) {
	c.single(&s.To)
	if err := CheckSecret(c.provider, s.Secret); err != nil && s.Secret != ReceiversSecret {
		c.refuse(&s.Secret, "%v", err)
	}
}

func (s *Rotate) run(r *run) error {
	return Operation{To: s.To}.operate(r, "the rotation", func(w *iorq.Webhook) error {
		secret := s.Secret
		if secret == ReceiversSecret {
			secret = cmp.Or(r.side.declared[w.Name].secret, w.Secret)
		}
		r.iorq.Rotate(w, secret, s.Hours)
		return nil
	})
}

// TestEvent asks for a webhook.test.
type TestEvent struct {
	Operation `yaml:",inline"`
	As        string `yaml:"as,omitempty" doc:"A name for later steps."`
}

func (s *TestEvent) check(c *checker) {
	if c.single(&s.To); s.Refused == "" {
		c.define(&s.As, namesEvents)
	}
}

func (s *TestEvent) run(r *run) error {
	return s.operate(r, "the test event", func(w *iorq.Webhook) error {
		d, err := r.iorq.SendTest(w)
		if err == nil {
			d.Fact.Name = s.As
			r.side.remember(s.As, &handle{label: d.Fact.Type, facts: []*journal.Fact{d.Fact}})
			r.announce(d.Fact)
		}
		return err
	})
}

// Cutover makes production publish more types as native v2.
type Cutover []Pattern

func (s *Cutover) check(c *checker) {
	if c.config.IORQ.Environment != iorq.Production {
		c.refuse(s, "sandbox already publishes every type as v2; cutover needs environment: production")
	}
}

func (s *Cutover) run(r *run) error {
	return r.act(func() error {
		r.iorq.CutOver(patterns(*s))
		return nil
	})
}
