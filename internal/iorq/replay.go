package iorq

import (
	"slices"
	"time"

	"github.com/hooksim/hooksim/internal/catalog"
	"github.com/hooksim/hooksim/internal/journal"
)

const testsPerHour = 10

// SendTest readies a webhook.test for one webhook, and returns its event.
func (s *Service) SendTest(w *Webhook) (*journal.Delivery, error) {
	if w.Status != Active {
		return nil, ErrNotDeliverable
	}
	now := s.courier.Clock.Now()
	w.Tests = slices.DeleteFunc(w.Tests, func(at time.Time) bool { return now.Sub(at) >= time.Hour })
	if len(w.Tests) >= testsPerHour {
		return nil, ErrTestRateLimited
	}
	fact := s.courier.NewFact(Name, TestEvent, w.Fund)
	ids := s.courier.IDs.Nth(fact.Seq)
	var err error
	fact.Content, fact.Ref, err = s.Compose(catalog.Order{
		Type: TestEvent, Ref: catalog.Code(ids), IDs: ids, At: now, Fund: w.Fund,
		Values: func(ref string) catalog.Values {
			return catalog.Values{IDs: ids, Choices: ids, Ref: ref, Fund: w.Fund, At: now}
		},
	})
	if err != nil {
		return nil, err
	}
	w.Tests, fact.Audience = append(w.Tests, now), []string{w.Key}
	s.courier.Journal.AddFact(fact)
	s.tell(Operation{Webhook: w, Test: fact})
	return s.open(w, fact, s.eventID(fact, w)), nil
}

// Replay readies a new event for an undelivered one: a new webhook-id, the same idempotency_key.
func (s *Service) Replay(d *journal.Delivery) (*journal.Delivery, error) {
	w := s.byID[d.To]
	switch {
	case w.Status != Active:
		return nil, ErrNotDeliverable
	case d.ReplayedBy != "":
		return nil, ErrAlreadyReplayed
	case !d.Replayable():
		return nil, ErrNotReplayable
	}
	s.tell(Operation{Webhook: w, Replayed: d})
	return s.replay(w, []*journal.Delivery{d})[0], nil
}

// ReplayRange replays the undelivered events of a period, both ends included, and those
// whose retries were cut short by a suspension that overlaps it.
func (s *Service) ReplayRange(w *Webhook, from, to time.Time) ([]*journal.Delivery, error) {
	if w.Status != Active {
		return nil, ErrNotDeliverable
	}
	var chosen []*journal.Delivery
	for _, d := range s.courier.Journal.To(w.Key) {
		inRange := !d.At.Before(from) && !d.At.After(to)
		if d.Suspension > 0 && !inRange {
			cut := w.Suspensions[d.Suspension-1]
			inRange = !cut.From.After(to) && !cut.Until.Before(from)
		}
		if inRange && d.Replayable() {
			chosen = append(chosen, d)
		}
	}
	s.tell(Operation{Webhook: w, Range: []time.Time{from, to}})
	return s.replay(w, chosen), nil
}

func (s *Service) replay(w *Webhook, originals []*journal.Delivery) []*journal.Delivery {
	replays := make([]*journal.Delivery, len(originals))
	for i, d := range originals {
		again := s.open(w, d.Fact, s.courier.IDs.With("replay").With(d.ID).ULID(s.courier.Clock.Now()))
		again.ReplayOf, again.Why, d.ReplayedBy = d.ID, "replayed, with a new webhook-id", again.ID
		replays[i] = again
	}
	return replays
}
