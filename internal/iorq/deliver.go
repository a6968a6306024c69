package iorq

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/hooksim/hooksim/internal/catalog"
	"github.com/hooksim/hooksim/internal/clock"
	"github.com/hooksim/hooksim/internal/courier"
	"github.com/hooksim/hooksim/internal/delivery"
	"github.com/hooksim/hooksim/internal/journal"
	"github.com/hooksim/hooksim/internal/payload"
	"github.com/hooksim/hooksim/internal/words"
)

// defaultWaits adds up to 70h36m10s over 11 attempts, and its longest is the documented 24 hours.
func defaultWaits() []time.Duration {
	const s, m, h = time.Second, time.Minute, time.Hour
	return []time.Duration{10 * s, m, 5 * m, 30 * m, h, 3 * h, 6 * h, 12 * h, 24 * h}
}

// Compose is Catalog.Compose, and also settles which contract the fact is published under.
func (s *Service) Compose(order catalog.Order) (journal.Content, string, error) {
	if event, _ := catalog.Find(s.All(), order.Type); event.NeedsAdministrator && s.Environment != Production {
		return journal.Content{}, "", fmt.Errorf("%s needs the fund's administrator, so it does not exist in sandbox; use production", order.Type)
	}
	content, ref, err := s.Catalog.Compose(order)
	capturedV1 := content.Verbatim && content.Legacy != ""
	content.Native = !content.LegacyOnly && !capturedV1 &&
		(s.Environment != Production || order.Type == TestEvent || matches(s.NativeTypes, order.Type) || matches(s.cutOver, order.Type))
	return content, ref, err
}

// Publish makes one event for each webhook that takes the fact, and readies its first attempt.
func (s *Service) Publish(fact *journal.Fact) {
	s.noteUnknown([]string{fact.Type})
	inFund := false
	for _, w := range s.webhooks {
		if w.Fund != fact.Fund || !fact.MayReach(w.Key) {
			continue
		}
		inFund = true
		if why := w.refuses(fact); why != "" {
			s.courier.Notef("%s does not go to %s: %s", fact.Type, w.Name, why)
		} else {
			s.open(w, fact, s.eventID(fact, w))
		}
	}
	if !inFund {
		s.courier.Notef("%s goes to nobody: fund %s has no webhook", fact.Type, fact.Fund)
	}
}

// refuses says why no event is made for a fact, or returns "".
func (w *Webhook) refuses(fact *journal.Fact) string {
	switch {
	case w.Status == Inactive:
		return "the webhook is INACTIVE"
	case fact.Content.LegacyOnly && w.Contract != V1:
		return "it exists only in v1"
	case fact.Content.Native && fact.Type != TestEvent && !matches(w.EventTypes, fact.Type):
		return "its event_types filter leaves the type out"
	}
	return ""
}

func (s *Service) eventID(fact *journal.Fact, w *Webhook) string {
	return s.courier.IDs.Nth(fact.Seq).With("event").Nth(w.Seq).ULID(fact.At)
}

// open makes an event. One made during a suspension is kept, unsent, for a replay.
func (s *Service) open(w *Webhook, fact *journal.Fact, id string) *journal.Delivery {
	now := s.courier.Clock.Now()
	d := &journal.Delivery{ID: id, Fact: fact, To: w.Key, At: now, State: journal.Stopped}
	s.courier.Journal.AddDelivery(d)
	if w.Status == Suspended {
		s.courier.Notef("%s is kept for a replay: webhook %s is SUSPENDED", fact.Type, w.Name)
		return d
	}
	d.State, d.Due = journal.Pending, now
	s.courier.Enqueue(s.job(w, d), &w.Endpoint)
	return d
}

// Message returns a fact as it goes to a webhook, under the id of its latest event there.
func (s *Service) Message(fact *journal.Fact, to *courier.Endpoint) courier.Message {
	w := s.byID[to.Key]
	for _, d := range slices.Backward(fact.Deliveries) {
		if d.To == w.Key {
			return s.message(w, d)
		}
	}
	return s.message(w, &journal.Delivery{ID: s.eventID(fact, w), Fact: fact})
}

func (s *Service) message(w *Webhook, d *journal.Delivery) courier.Message {
	fact, id := d.Fact, d.ID
	if d.ReplayOf == "" {
		id = cmp.Or(fact.Content.MessageID, id)
	}
	return courier.Message{Fact: fact, To: &w.Endpoint, ID: id, Deadline: Deadline, Cosign: s.Cosign,
		Sign: func(draft courier.Draft) (delivery.Headers, []byte) {
			form := w.form(fact)
			headers, body := sign(w.secrets(draft.At), id, Body(fact, form, w.FailureStatus, draft.IDs, draft.At), draft)
			if form == NativeV2 {
				headers = append(headers,
					delivery.Header{Name: "X-IORQ-Event-Id", Value: cmp.Or(fact.Content.EnvelopeID, id)},
					delivery.Header{Name: "X-IORQ-Event-Type", Value: headerSafe(payload.Str(fact.Type))},
					delivery.Header{Name: "X-IORQ-Delivery-Id", Value: draft.IDs.ULID(draft.At)})
			}
			return headers, body
		}}
}

// form is decided at each attempt, since a new contract_version applies from the next delivery.
func (w *Webhook) form(fact *journal.Fact) Form {
	switch {
	case w.Contract == V1 || fact.Content.LegacyOnly:
		return LegacyV1
	case fact.Content.Native:
		return NativeV2
	}
	return RemountedV2
}

// headerSafe returns a value of the body if a header can carry it, and otherwise "".
func headerSafe(v payload.Value) string {
	if (delivery.Header{Name: "x", Value: v.Text}).Check() != nil {
		return ""
	}
	return v.Text
}

func (s *Service) job(w *Webhook, d *journal.Delivery) courier.Job {
	return courier.Job{For: d, Run: func(at time.Time) {
		suspensions := len(w.Suspensions)
		s.courier.Deliver(s.message(w, d), d, w.Attempts(), at, func(a *journal.Attempt) string { return s.conclude(w, d, a) })
		if len(w.Suspensions) > suspensions && d.Suspension == len(w.Suspensions) && w.Status == Suspended {
			s.courier.Notef("webhook %s is SUSPENDED: %s", w.Name, w.Suspension().Reason)
		}
	}}
}

// conclude decides what follows an attempt, and says it.
func (s *Service) conclude(w *Webhook, d *journal.Delivery, a *journal.Attempt) (next string) {
	d.Made++
	d.Due, d.Why = time.Time{}, ""
	suspension := s.judge(w, d, a)
	switch {
	case a.OK():
		d.State, next = journal.Delivered, "delivered"
	case d.State != journal.Pending: // switched off while this attempt was on its way
		next = "no more attempts"
	case d.Made >= w.Attempts():
		d.State, next = journal.Failed, "given up after "+words.Count(d.Made, "attempt")+"; only a replay sends it again"
	case suspension != "":
		next = "no more attempts"
	default:
		wait := courier.Wait(s.Assume.RetryWaits, d.Made, defaultWaits()...)
		d.Due, d.Why = a.At.Add(wait), "sent again because the receiver "+a.Outcome()
		s.courier.Schedule(s.job(w, d))
		next = "next attempt in " + clock.Format(wait)
	}
	if suspension != "" {
		s.suspend(w, d, Suspension{From: a.At, Reason: suspension})
	}
	return next
}

// judge updates an active webhook's health, and returns the reason to suspend it, if any.
func (s *Service) judge(w *Webhook, d *journal.Delivery, a *journal.Attempt) (suspension string) {
	if w.Status != Active {
		return ""
	}
	recovered := len(d.Attempts) > 0 && w.LastSuccess >= d.Attempts[0].Seq
	w.Health, suspension = Judge(w.Health, Outcome{Status: a.Status, Exhausted: d.Made >= w.Attempts(), Recovered: recovered}, a.At)
	if a.OK() {
		w.LastSuccess = s.courier.Journal.Attempts
	}
	w.Changed()
	return suspension
}

// suspend stops a webhook's retries, and marks them, and the event at fault, as cut short.
func (s *Service) suspend(w *Webhook, cause *journal.Delivery, suspension Suspension) {
	w.Status, w.Updated, w.Suspensions = Suspended, suspension.From, append(w.Suspensions, suspension)
	cause.Suspension = len(w.Suspensions)
	s.endPending(w, func(d *journal.Delivery) { d.State, d.Suspension = journal.Stopped, len(w.Suspensions) })
}
