package manager

import (
	"bytes"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hooksim/hooksim/internal/payload"
)

// refusedField is one entry of a validation_error. It never holds the value received.
type refusedField struct {
	Loc  []string `json:"loc"`
	Msg  string   `json:"msg"`
	Type string   `json:"type"`
}

// input reads the fields of a body or a query, and collects those that it refuses.
// Fields that it is not asked for are ignored, so that a whole webhook can be sent back.
type input struct {
	source  string
	fields  payload.Value
	refused []refusedField
}

func (c *call) query() *input {
	in := &input{source: "query", fields: payload.Obj()}
	query := c.URL.Query()
	for _, name := range []string{"limit", "next_page_token", "date_from", "date_to"} {
		if query.Has(name) {
			in.fields = in.fields.With(name, payload.Str(query.Get(name)))
		}
	}
	return in
}

// json reads the body, which may be empty when every field is optional.
func (c *call) json(optional bool) (*input, error) {
	in := &input{source: "body"}
	fields, err := payload.Parse("", c.body)
	switch {
	case c.body == nil:
		in.refuse("", "too_long", fmt.Sprintf("Request body should have at most %d bytes", MaxBody))
	case len(bytes.TrimSpace(c.body)) == 0:
		if !optional {
			in.refuse("", "missing", "Field required")
		}
	case err != nil:
		in.refuse("", "json_invalid", "JSON decode error")
	case fields.Kind != payload.Object:
		in.refuse("", "model_attributes_type", "Input should be a JSON object")
	}
	slices.Reverse(fields.Members) // of two members with one name, the last counts
	in.fields = fields
	return in, in.err()
}

func (in *input) refuse(name, kind, message string) {
	loc := []string{in.source}
	if name != "" {
		loc = append(loc, name)
	}
	in.refused = append(in.refused, refusedField{loc, message, kind})
}

func (in *input) err() error {
	if len(in.refused) == 0 {
		return nil
	}
	return &refusal{http.StatusUnprocessableEntity, "validation_error", "Request validation failed", in.refused}
}

// given returns a field unless it is absent or null.
func (in *input) given(name string) (payload.Value, bool) {
	v := in.fields.Field(name)
	return v, v.Kind > payload.Null
}

func (in *input) require(names ...string) {
	for _, name := range names {
		if _, ok := in.given(name); !ok {
			in.refuse(name, "missing", "Field required")
		}
	}
}

func (in *input) oneOf(name string, accepted ...string) string {
	v, ok := in.given(name)
	if ok && (v.Kind != payload.String || !slices.Contains(accepted, v.Text)) {
		in.refuse(name, "enum", "Input should be '"+strings.Join(accepted, "' or '")+"'")
		return ""
	}
	return v.Text
}

// whole returns a number from 1 to most, or 0 when there is none.
func (in *input) whole(name string, most int) int {
	v, ok := in.given(name)
	if !ok {
		return 0
	}
	n, err := strconv.Atoi(strings.TrimSuffix(v.Text, ".0"))
	message := fmt.Sprintf("Input should be an integer from 1 to %d", most)
	switch {
	case err != nil && n == 0:
		in.refuse(name, "int_parsing", message)
	case n < 1:
		in.refuse(name, "greater_than_equal", message)
	case n > most:
		in.refuse(name, "less_than_equal", message)
	default:
		return n
	}
	return 0
}

// instant reads an ISO-8601 time. Where no zone is needed, a time without one is UTC.
func (in *input) instant(name string, needsZone bool) (_ time.Time, ok bool) {
	v, ok := in.given(name)
	if !ok {
		return time.Time{}, false
	}
	const example = "Input should be an ISO-8601 date and time with a time zone, in the form YYYY-MM-DDThh:mm:ss+hh:mm"
	text := v.Text
	if day := len(time.DateOnly); len(text) > day && text[day] == ' ' {
		text = text[:day] + "T" + text[day+1:]
	}
	for _, layout := range []string{"2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly} {
		for _, zone := range []string{"Z07:00", "Z0700", "Z07", ""} {
			t, err := time.Parse(layout+zone, text)
			if err == nil && zone == "" && needsZone {
				in.refuse(name, "timezone_aware", example)
				return time.Time{}, false
			}
			if err == nil {
				return t, true
			}
		}
	}
	in.refuse(name, "datetime_parsing", example)
	return time.Time{}, false
}
