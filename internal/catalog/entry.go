// Package catalog turns event templates, or captured samples, into the data of a fact.
package catalog

import (
	"fmt"
	"slices"

	"github.com/hooksim/hooksim/internal/payload"
	"github.com/hooksim/hooksim/internal/strict"
)

// Entry is what both providers' catalogues say of an event type.
type Entry struct {
	Type     string        `yaml:"type" is:"needed" doc:"The event type."`
	Summary  string        `yaml:"summary" doc:"One line on what happened."`
	Assumed  string        `yaml:"assumed" doc:"What in this entry the provider does not publish."`
	Ref      payload.Path  `yaml:"ref" doc:"The path of the business reference, such as data.external_id."`
	Data     payload.Value `yaml:"data" is:"needed" doc:"The template of data. It may hold ${ref} and generated values."`
	Variants []Variant     `yaml:"variants" doc:"Other templates, chosen by what an emit sets."`
}

// Variant is the template for emits that set a field to one of some values.
type Variant struct {
	When string        `yaml:"when" is:"needed" doc:"A key of data."`
	Is   []string      `yaml:"is" is:"needed" doc:"Its values that select this template."`
	Data payload.Value `yaml:"data" is:"needed" doc:"The template."`
}

// Common returns e, also from a provider's entry that embeds it.
func (e Entry) Common() Entry { return e }

// Check records the entry's problems in d.
func (e *Entry) Check(d *strict.Decoder) {
	templates := []*payload.Value{&e.Data}
	for i := range e.Variants {
		templates = append(templates, &e.Variants[i].Data)
	}
	for _, template := range templates {
		template.Fill(func(name string) payload.Value {
			value := Values{}.Get(name)
			if value.IsZero() {
				d.Refuse(strict.UnknownVariable(name, Generators()), template)
			}
			return value
		})
	}
	if body := payload.Obj(payload.M("data", e.Data)); e.Ref != nil && body.Get(e.Ref).IsZero() {
		d.Refuse(fmt.Sprintf("the template has no %s; add it, with the value \"${ref}\"", e.Ref), &e.Ref, &e.Data)
	}
}

// Typed is a provider's catalogue entry.
type Typed interface{ Common() Entry }

// Find returns the entry of a type.
func Find[E Typed](entries []E, eventType string) (found E, ok bool) {
	at := slices.IndexFunc(entries, func(e E) bool { return e.Common().Type == eventType })
	if at < 0 {
		return found, false
	}
	return entries[at], true
}

// Entries returns what is common to a provider's entries.
func Entries[E Typed](entries []E) []Entry {
	common := make([]Entry, len(entries))
	for i, e := range entries {
		common[i] = e.Common()
	}
	return common
}

// Types returns the entries' types.
func Types[E Typed](entries []E) []string {
	types := make([]string, len(entries))
	for i, e := range entries {
		types[i] = e.Common().Type
	}
	return types
}

// Overlay returns base with the entries of over in place of those of the same type, or added.
func Overlay[E Typed](base, over []E) []E {
	merged := slices.Clone(base)
	for _, e := range over {
		if at := slices.Index(Types(merged), e.Common().Type); at >= 0 {
			merged[at] = e
		} else {
			merged = append(merged, e)
		}
	}
	return merged
}

// Bundled reads a catalogue that is compiled in, and so known to be right.
func Bundled[C any](text []byte) *C {
	c, d := new(C), strict.Decoder{File: "the bundled catalogue"}
	documents, err := strict.Documents(d.File, text)
	if err == nil {
		d.Decode(documents[0], c, "catalogue")
		err = d.Err()
	}
	if err != nil {
		panic(err)
	}
	return c
}

// Assumption is something that hooksim decides because the provider's pages do not.
type Assumption struct {
	Point, Decision string
	Override        string // how a user replaces it, where that is possible
}
