package catalog

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hooksim/hooksim/internal/ident"
	"github.com/hooksim/hooksim/internal/payload"
)

// Order is a request for one fact, with every variable already filled in.
type Order struct {
	Type   string
	Data   payload.Value // merged over the template
	Edits  payload.Edits // made to the whole body
	Remove []payload.Path
	Sample *Sample // in place of the catalogue's template
	// Verbatim sends the sample's own ids, and its own bytes if nothing is edited.
	Verbatim    bool
	Style       []payload.Tweak
	ExtraFields bool
	Padding     int

	Ref  string       // the reference, unless Data or Edits give one
	IDs  ident.Source // unique to the fact
	At   time.Time
	Fund string
	// Values returns the generators for a reference, so that facts about one loan agree.
	Values func(ref string) Values
}

// Untouched reports whether the order is for a sample's exact bytes.
func (o Order) Untouched() bool {
	return o.Verbatim && o.Sample.Text != nil && o.Data.IsZero() && len(o.Edits)+len(o.Remove)+len(o.Style)+o.Padding == 0 && !o.ExtraFields
}

// Fill returns the entry's template, filled in. Each item of a list in o.Data gets an item
// of the template, with a reference of its own.
func (o Order) Fill(entry Entry) payload.Value {
	given := payload.Obj(payload.M("data", o.Data))
	if entry.Data.Kind == payload.Array && o.Data.Kind != payload.Array {
		given = given.With("data", payload.List(o.Data))
	}
	for _, edit := range o.Edits {
		if edited, err := given.Set(edit.Path, edit.Value); err == nil { // Finish reports the others
			given = edited
		}
	}
	template, ref := entry.Data, o.Ref
	if entry.Ref != nil {
		ref = cmp.Or(given.Get(entry.Ref).Text, ref)
	}
	for _, variant := range entry.Variants {
		if slices.Contains(variant.Is, given.Field("data").Field(variant.When).Text) {
			template = variant.Data
		}
	}
	if template.Kind != payload.Array || o.Data.Kind != payload.Array || len(template.Members) == 0 {
		return template.Fill(o.Values(ref).Get)
	}
	items := make([]payload.Value, len(o.Data.Members))
	for i := range items {
		values := o.Values(ref)
		if i > 0 {
			values.Ref, values.IDs, values.Choices = ItemRef(ref, i), values.IDs.Nth(int64(i)), values.Choices.Nth(int64(i))
		}
		items[i] = template.Members[0].Value.Fill(values.Get)
	}
	return payload.List(items...)
}

// ItemRef returns the reference of the ith item of a list-shaped event.
func ItemRef(ref string, i int) string {
	if i == 0 {
		return ref
	}
	return fmt.Sprintf("%d-%s", i+1, strings.Replace(ref, "-", "_", 1)) // holds no other reference as a substring
}

// Finish makes the order's changes, except its removals, to a whole body.
func (o Order) Finish(body payload.Value) (payload.Value, error) {
	if data := body.Field("data"); data.Kind == payload.Array && o.Data.Kind == payload.Array {
		items := make([]payload.Value, len(o.Data.Members))
		for i, item := range o.Data.Members {
			items[i] = data.Get(payload.Path{{Index: min(i, max(0, len(data.Members)-1))}}).Merge(item.Value)
		}
		body = body.With("data", payload.List(items...))
	} else if !o.Data.IsZero() {
		body = body.With("data", data.Merge(o.Data))
	}
	if o.ExtraFields {
		body = body.Merge(newFields().With("data", newFields()))
	}
	if o.Padding > 0 {
		padding := payload.Str(strings.Repeat("texto longo ", o.Padding/len("texto longo ")+1))
		if data := body.Field("data"); data.Kind == payload.Object {
			body = body.With("data", data.With("notes", padding))
		} else {
			body = body.With("notes", padding)
		}
	}
	return o.Edits.Apply(body)
}

// Prune makes the order's removals.
func (o Order) Prune(body payload.Value) (_ payload.Value, err error) {
	for i := 0; i < len(o.Remove) && err == nil; i++ {
		body, err = payload.Edits{{Path: o.Remove[i]}}.Apply(body)
	}
	return body, err
}

// newFields has one field of every JSON type, as a provider might add.
func newFields() payload.Value {
	return payload.Obj(
		payload.M("new_text", payload.Str("campo novo")),
		payload.M("new_integer", payload.Num("42")),
		payload.M("new_decimal", payload.Num("10.25")),
		payload.M("new_flag", payload.Value{Kind: payload.Bool, Text: "true"}),
		payload.M("new_null", payload.Nil()),
		payload.M("new_list", payload.List(payload.Num("1"), payload.Str("dois"))),
		payload.M("new_object", payload.Obj(payload.M("inner", payload.List()))),
	)
}
