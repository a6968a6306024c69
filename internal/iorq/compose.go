package iorq

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/google/uuid"

	"github.com/hooksim/hooksim/internal/catalog"
	"github.com/hooksim/hooksim/internal/journal"
	"github.com/hooksim/hooksim/internal/payload"
	"github.com/hooksim/hooksim/internal/words"
)

func refPath() payload.Path { return payload.Keys("data", "loan", "originator_code") }

// IsLegacy reports whether a body follows the v1 contract.
func IsLegacy(body payload.Value) bool {
	return body.Field("type").IsZero() && !body.Field("event").IsZero()
}

// TypeOf returns the event type of a captured body, or "" if it is not one of IORQ's.
func (c Catalog) TypeOf(body payload.Value) string {
	if !IsLegacy(body) {
		return body.Field("type").Text
	}
	status := body.Field("data").Field("status").Text
	if at := slices.IndexFunc(c.All(), func(e Event) bool { return e.legacyStatus() == status }); at >= 0 {
		return c.All()[at].Type
	}
	return DefaultEvent // the catalogue's v1 statuses are assumed, so a real one is seldom among them
}

// event returns the entry for an order. A type outside the catalogue needs the user's own
// data, and must not look like a slip for a known one.
func (c Catalog) event(order catalog.Order) (Event, error) {
	event, known := catalog.Find(c.All(), order.Type)
	if !known && order.Sample == nil && (!WellFormed(order.Type) || order.Data.IsZero() && len(order.Edits) == 0) {
		cure := words.Suggest(order.Type, catalog.Types(c.All()))
		if WellFormed(order.Type) {
			cure += " (to emit a type that is not in the catalogue, give it data of your own)"
		}
		return event, fmt.Errorf("unknown IORQ event type %.80q; %s", order.Type, cure)
	}
	if !known {
		loan := payload.Obj(payload.M("id", payload.Str("${uuid.loan}")), payload.M("originator_code", payload.Str("${ref}")))
		event.Type, event.Data = order.Type, payload.Obj(payload.M("loan", loan))
	}
	if event.Ref == nil {
		event.Ref = refPath()
	}
	return event, nil
}

// Compose makes a fact's native v2 envelope, from which each attempt's body is derived.
func (c Catalog) Compose(order catalog.Order) (content journal.Content, ref string, err error) {
	event, err := c.event(order)
	if err != nil {
		return content, "", err
	}
	var body payload.Value
	if order.Sample != nil {
		body = fromSample(order)
	} else {
		body = envelope(order, order.IDs.With("key").UUID(), order.Fill(event.Entry))
	}
	if body, err = order.Finish(body); err != nil {
		return content, "", err
	}
	ref = cmp.Or(body.Get(event.Ref).Text, body.Find("originator_code").Text, order.Ref)
	content = journal.Content{
		Style:        order.Sample.Style(payload.Style{}.With(c.Assume.Style)).With(order.Style),
		LegacyStatus: event.legacyStatus(), LegacyOnly: event.V1Only, Removed: order.Remove,
	}
	if IsLegacy(body) {
		content.Legacy = body.String()
		body = fromLegacy(body, order)
	}
	content.EnvelopeID = headerSafe(body.Field("id"))
	// A removal must fit one of the forms: iorq_fund_id, for one, is only in v1.
	order.Remove = slices.DeleteFunc(slices.Clone(order.Remove), func(path payload.Path) bool {
		return body.Get(path).IsZero() && !legacyBody(content, body, order.Fund, order.At, PerContext).Get(path).IsZero()
	})
	pruned, err := order.Prune(body)
	if err != nil {
		return content, "", err
	}
	if content.Tree, content.Body = pruned, pruned.Styled(content.Style); order.Untouched() && len(content.Removed) == 0 {
		content.Body, content.Verbatim = string(order.Sample.Text), true
	}
	return content, ref, nil
}

func envelope(order catalog.Order, key string, data payload.Value) payload.Value {
	return payload.Obj(
		payload.M("id", payload.Str(order.IDs.With("envelope").ULID(order.At))),
		payload.M("type", payload.Str(order.Type)),
		payload.M("schema_version", payload.Str(SchemaVersion)),
		payload.M("occurred_at", payload.Str(UTC(order.At))),
		payload.M("fund_id", payload.Str(order.Fund)),
		payload.M("idempotency_key", payload.Str(key)),
		payload.M("data", data),
	)
}

// fromSample gives a captured body ids, a key and a reference of its own.
func fromSample(order catalog.Order) payload.Value {
	if order.Verbatim {
		return order.Sample.Body
	}
	loan := order.Values(order.Ref).IDs
	body := order.Sample.Body.Rewrite(func(key string, v payload.Value) payload.Value {
		switch {
		case v.Kind != payload.String:
		case key == "idempotency_key":
			v.Text = order.IDs.With("key").UUID()
		case (key == "fund_id" || key == "iorq_fund_id") && order.Fund != DefaultFund:
			v.Text = order.Fund
		case key == "originator_code":
			v.Text = order.Ref
		case key == "id" && uuid.Validate(v.Text) == nil:
			v.Text = loan.With(v.Text).UUID()
		case key == "id" && len(v.Text) == len(loan.ULID(order.At)):
			v.Text = loan.With(v.Text).ULID(order.At)
		}
		return v
	})
	if id := order.Sample.Body.Field("id"); id.Kind == payload.String {
		body = body.With("id", payload.Str(freshID(id.Text, order.IDs.With("envelope"), order.At)))
	}
	return body
}

// fromLegacy makes the envelope of a captured v1 body.
func fromLegacy(body payload.Value, order catalog.Order) payload.Value {
	data := without(body.Field("data"), []payload.Path{payload.Keys("status"), payload.Keys("idempotency_key")})
	if code := body.Find("originator_code"); !code.IsZero() && data.Field("loan").IsZero() {
		data = data.With("loan", payload.Obj(payload.M("id", payload.Nil()), payload.M("originator_code", code)))
	}
	return envelope(order, cmp.Or(body.Find("idempotency_key").Text, order.IDs.With("key").UUID()), data)
}
