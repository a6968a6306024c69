package qidtvm

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/hooksim/hooksim/internal/catalog"
	"github.com/hooksim/hooksim/internal/journal"
	"github.com/hooksim/hooksim/internal/payload"
	"github.com/hooksim/hooksim/internal/words"
)

// TypeOf returns the event type of a captured body, or "" if it is not one of QI's.
func (Catalog) TypeOf(body payload.Value) string { return body.Field("webhook_type").Text }

// Compose renders a fact's body. QI does that once: every attempt carries the same bytes.
func (c Catalog) Compose(order catalog.Order) (content journal.Content, ref string, err error) {
	event, known := catalog.Find(c.All(), order.Type)
	var body payload.Value
	switch {
	case order.Sample != nil:
		if body = order.Sample.Body; body.Get(event.Ref).Text == "" {
			event.Ref = refIn(body)
		}
		if body, err = withRef(body, event.Ref, order); err != nil {
			return content, "", err
		}
	case !known:
		return content, "", fmt.Errorf("unknown QI DTVM event type %.80q; %s", order.Type, words.Suggest(order.Type, catalog.Types(c.All())))
	default:
		body = envelope(event, order)
	}
	if body, err = order.Finish(body); err != nil {
		return content, "", err
	}
	if ref = order.Ref; body.Get(event.Ref).Kind > payload.Bool && body.Get(event.Ref).Text != "" {
		ref = body.Get(event.Ref).Text
	}
	if body, err = order.Prune(body); err != nil {
		return content, "", err
	}
	if order.Untouched() {
		return journal.Content{Body: string(order.Sample.Text)}, ref, nil
	}
	style := order.Sample.Style(payload.Style{Spaced: true, Escaped: true}.With(c.Assume.Style))
	return journal.Content{Body: body.Styled(style.With(order.Style))}, ref, nil
}

func envelope(event Event, order catalog.Order) payload.Value {
	eventType := payload.M("webhook_type", payload.Str(event.Type))
	at := payload.M("webhook_datetime", payload.Str(datetime(order.At, event.Datetime)))
	data := payload.M("data", order.Fill(event.Entry))
	if event.DataFirst {
		return payload.Obj(data, eventType, at)
	}
	return payload.Obj(eventType, at, data)
}

// Subjects returns each reference that a body is about, with the status that it gives it.
func (c Catalog) Subjects(body payload.Value) map[string]string {
	event, _ := catalog.Find(c.All(), c.TypeOf(body))
	if body.Get(event.Ref).Text == "" {
		event.Ref = refIn(body)
	}
	items, subjects := body.Field("data"), map[string]string{}
	if items.Kind != payload.Array {
		items = payload.List(items)
	}
	for i := 0; i < len(items.Members) && event.Ref != nil; i++ {
		item := items.Members[i].Value
		subjects[item.Find(event.Ref[len(event.Ref)-1].Key).Text] = item.Field(cmp.Or(event.Status, "status")).Text
	}
	return subjects
}

// refIn finds the reference in a sample whose shape the catalogue does not know:
// its last id of the partner's own, or else its first key that is not the fund's.
func refIn(body payload.Value) payload.Path {
	path := payload.Keys("data")
	if body.Get(path).Kind == payload.Array {
		path = append(path, payload.Segment{Index: 0})
	}
	found := ""
	for _, m := range body.Get(path).Members {
		isKey := found == "" && strings.HasSuffix(m.Key, "_key") && m.Key != "fund_class_key"
		if m.Value.Kind == payload.String && (isKey || strings.HasSuffix(m.Key, "external_id")) {
			found = m.Key
		}
	}
	if found == "" {
		return nil
	}
	return append(path, payload.Keys(found)...)
}

// withRef gives a sample a reference of its own, in each item if data is a list.
func withRef(body payload.Value, path payload.Path, order catalog.Order) (_ payload.Value, err error) {
	if order.Verbatim {
		return body, nil
	}
	if path == nil {
		return body, fmt.Errorf("%s has no id to use as the reference; describe %s with --catalog, giving its ref", order.Sample.File, order.Type)
	}
	if order.Fund != DefaultFund {
		body = body.Rewrite(func(key string, v payload.Value) payload.Value {
			if key == "fund_class_key" {
				return payload.Str(order.Fund)
			}
			return v
		})
	}
	ref := order.Ref
	if strings.HasSuffix(path[len(path)-1].Key, "_key") {
		ref = order.Values(ref).Get("ref.uuid").Text
	}
	if len(path) < 2 || path[1].Index < 0 {
		return body.Set(path, payload.Str(ref))
	}
	path = slices.Clone(path)
	for i := 0; i < len(body.Field("data").Members) && err == nil; i++ {
		path[1].Index = i
		body, err = body.Set(path, payload.Str(catalog.ItemRef(ref, i)))
	}
	return body, err
}
