package engine

import (
	"fmt"
	"slices"
	"time"

	"github.com/hooksim/hooksim/internal/catalog"
	"github.com/hooksim/hooksim/internal/clock"
	"github.com/hooksim/hooksim/internal/iorq"
	"github.com/hooksim/hooksim/internal/journal"
	"github.com/hooksim/hooksim/internal/words"
)

// Period is a range of simulated time.
type Period struct {
	From clock.Instant `yaml:"date_from,omitempty" doc:"A time, or an offset from now such as -3d. Default: the beginning."`
	To   clock.Instant `yaml:"date_to,omitempty" doc:"A time, or an offset from now. Default: now."`
}

func (p Period) at(now time.Time) (from, to time.Time, err error) {
	if to = p.To.From(now); p.From != "" {
		from = p.From.From(now)
	}
	if !to.After(from) {
		err = fmt.Errorf("date_to (%s) must be later than date_from (%s)", to.Format(time.RFC3339), from.Format(time.RFC3339))
	}
	return from, to, err
}

// Replay asks IORQ to send undelivered events again.
type Replay struct {
	Event     string `yaml:"event,omitempty" is:"short" doc:"One event. Without it, every undelivered event of the period."`
	Operation `yaml:",inline"`
	Period    `yaml:",inline"`
}

func (s *Replay) check(c *checker) {
	if c.single(&s.Operation.To); s.Event == "" {
		return
	}
	if c.event(&s.Event); s.Period != (Period{}) {
		c.refuse(&s.Event, "a replay takes either an event or a period; keep one of them")
	}
}

func (s *Replay) run(r *run) error {
	return s.operate(r, "the replay", func(w *iorq.Webhook) error {
		if s.Event != "" {
			return s.one(r, w)
		}
		from, to, err := s.at(r.courier.Clock.Now())
		if err != nil {
			return err
		}
		replays, err := r.iorq.ReplayRange(w, from, to)
		if err == nil {
			r.courier.Notef("replay by range: %s for %s", words.Count(len(replays), "event"), w.Name)
		}
		return err
	})
}

// one replays the newest undelivered event of each named fact, or else its first, which IORQ refuses.
func (s *Replay) one(r *run, w *iorq.Webhook) error {
	h, err := r.events(s.Event)
	for i := 0; err == nil && i < len(h.facts); i++ {
		events := slices.DeleteFunc(slices.Clone(h.facts[i].Deliveries), func(d *journal.Delivery) bool { return d.To != w.Key })
		if len(events) == 0 {
			return fmt.Errorf("%s never went to %s, so there is nothing to replay", h.label, w.Name)
		}
		_, err = r.iorq.Replay(events[max(0, slices.IndexFunc(events, (*journal.Delivery).Replayable))])
	}
	return err
}

// Resend asks QI's support to send failed events again.
type Resend struct {
	Type   string `yaml:"type,omitempty" is:"short" doc:"The event type. Default: every type."`
	Period `yaml:",inline"`
}

func (s *Resend) check(c *checker) {
	if types := catalog.Types(c.config.Catalog.QIDTVM.All()); s.Type != "" && !slices.Contains(types, s.Type) && !c.types[s.Type] && !c.live {
		c.refuse(&s.Type, "unknown QI DTVM event type %.80q; %s", s.Type, words.Suggest(s.Type, types))
	}
}

func (s *Resend) run(r *run) error {
	return r.act(func() error {
		from, to, err := s.at(r.courier.Clock.Now())
		if err == nil {
			r.courier.Notef("QI's support resends %s", words.Count(len(r.qidtvm.Resend(s.Type, from, to)), "failed event"))
		}
		return err
	})
}
