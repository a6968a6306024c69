package manager

import (
	"encoding/json"
	"errors"
	"slices"
	"sort"

	"github.com/hooksim/hooksim/internal/iorq"
	"github.com/hooksim/hooksim/internal/journal"
)

type eventView struct {
	EventID             string          `json:"event_id"`
	MessageType         string          `json:"message_type"`
	ExternalID          *string         `json:"external_id"`
	Payload             json.RawMessage `json:"payload"` // as stored, which may not be as sent
	SchemaVersion       *string         `json:"schema_version"`
	ReplayedFromEventID *string         `json:"replayed_from_event_id"`
	CreatedAt           string          `json:"created_at"`
}

func viewEvent(d *journal.Delivery) eventView {
	message, version := iorq.Stored(d.Fact)
	view := eventView{d.ID, iorq.MessageType, &d.Fact.Ref, json.RawMessage(message), orNull(version), orNull(d.ReplayOf), iorq.UTC(d.At)}
	if d.Fact.Type == iorq.TestEvent { // it is about no loan
		view.ExternalID = nil
	}
	return view
}

type newEvent struct {
	EventID   string `json:"event_id"`
	WebhookID string `json:"webhook_id"`
}

type newEvents struct {
	Count    int      `json:"count"`
	EventIDs []string `json:"event_ids"`
}

func (a *API) event(c *call) (*journal.Delivery, error) {
	if d := a.courier.Journal.Delivery(c.id); d != nil && c.owns(a.service.Webhook(d.To)) {
		return d, nil
	}
	return nil, notFound("Event")
}

func (a *API) getEvent(c *call) (any, error) {
	d, err := a.event(c)
	if err != nil {
		return nil, err
	}
	return viewEvent(d), nil
}

// listEvents goes from the newest to the oldest.
func (a *API) listEvents(c *call) (any, error) {
	in := c.query()
	from, _ := in.instant("date_from", false)
	to, bounded := in.instant("date_to", false)
	p, err := c.paging(in, "events")
	if err != nil {
		return nil, err
	}
	w, err := a.webhook(c)
	if err != nil {
		return nil, err
	}
	events := a.courier.Journal.To(w.Key)
	events = events[:sort.Search(len(events), func(i int) bool {
		return bounded && events[i].At.After(to) || p.after > 0 && events[i].Seq >= p.after
	})]
	events = events[sort.Search(len(events), func(i int) bool { return !events[i].At.Before(from) }):]
	return pageOf(p, slices.Backward(events), func(d *journal.Delivery) (int64, bool) { return d.Seq, true }, viewEvent), nil
}

func (a *API) sendTest(c *call) (any, error) {
	w, err := a.webhook(c)
	if err != nil {
		return nil, err
	}
	d, err := a.service.SendTest(w)
	if err != nil {
		return nil, err
	}
	return newEvent{d.ID, w.ID}, nil
}

func (a *API) replay(c *call) (any, error) {
	d, err := a.event(c)
	if err != nil {
		return nil, err
	}
	again, err := a.service.Replay(d)
	if errors.Is(err, iorq.ErrAlreadyReplayed) {
		refused := refusalOf(err)
		refused.details = replayedTo{d.ReplayedBy}
		return nil, refused
	}
	if err != nil {
		return nil, err
	}
	return newEvent{again.ID, d.To}, nil
}

func (a *API) replayRange(c *call) (any, error) {
	in, err := c.json(false)
	if err != nil {
		return nil, err
	}
	in.require("date_from", "date_to")
	from, hasFrom := in.instant("date_from", true)
	to, hasTo := in.instant("date_to", true)
	if hasFrom && hasTo && !to.After(from) {
		in.refuse("date_to", "value_error", "Input should be later than date_from")
	}
	if err := in.err(); err != nil {
		return nil, err
	}
	w, err := a.webhook(c)
	if err != nil {
		return nil, err
	}
	replays, err := a.service.ReplayRange(w, from, to)
	answer := newEvents{len(replays), make([]string, len(replays))}
	for i, d := range replays {
		answer.EventIDs[i] = d.ID
	}
	return answer, err
}
