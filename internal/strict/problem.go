// Package strict reads YAML into structs and ignores nothing: every unknown key and bad
// value is a Problem with its place, and all of them are found in one pass.
//
// Besides `yaml`, struct fields take these tags:
//
//	doc:"..."     the description in the JSON Schema
//	is:"needed"   the key must be present
//	is:"short"    a lone value stands for this key, as in `emit: charge.issued`
//	enum:"a,b"    the accepted words
//	range:"1..30" the accepted whole numbers
package strict

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Place is where something was written. File may also name a flag or a variable.
type Place struct {
	File         string
	Line, Column int
}

func (p Place) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column)
}

// Problem is one thing wrong with a user's input.
type Problem struct {
	Place   Place
	Message string
}

func (p Problem) Error() string {
	if p.Place.File == "" {
		return p.Message
	}
	return p.Place.String() + ": " + p.Message
}

// Problems is everything wrong with a user's input.
type Problems []Problem

func (ps Problems) Error() string {
	lines := make([]string, len(ps))
	for i, p := range ps {
		lines[i] = p.Error()
	}
	return strings.Join(lines, "\n")
}

// Err returns the problems in the order of their places, or nil when there are none.
func (ps Problems) Err() error {
	if len(ps) == 0 {
		return nil
	}
	slices.SortStableFunc(ps, func(a, b Problem) int {
		return cmp.Or(cmp.Compare(a.Place.File, b.Place.File), a.Place.Line-b.Place.Line, a.Place.Column-b.Place.Column)
	})
	return slices.Compact(ps)
}
