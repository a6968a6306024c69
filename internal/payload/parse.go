package payload

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/hooksim/hooksim/internal/strict"
)

// maxDepth leaves room for an envelope around the deepest data that a scenario can hold.
const maxDepth = strict.MaxDepth + 10

// Parse reads JSON text. Errors are a strict.Problem placed in file.
func Parse(file string, text []byte) (Value, error) {
	if !json.Valid(text) {
		syntax, _ := errors.AsType[*json.SyntaxError](json.Unmarshal(text, new(json.RawMessage)))
		return Value{}, strict.Problem{
			Place:   strict.PlaceOf(file, text, int(syntax.Offset)-1),
			Message: "not valid JSON: " + syntax.Error() + "; it must be one JSON value, without comments or trailing commas",
		}
	}
	if !utf8.Valid(text) {
		return Value{}, strict.Problem{Place: strict.Place{File: file}, Message: "not valid JSON: the text is not UTF-8"}
	}
	p := parser{text: string(text)}
	v := p.value(0)
	if p.tooDeep > 0 {
		return Value{}, strict.Problem{
			Place:   strict.PlaceOf(file, text, p.tooDeep),
			Message: fmt.Sprintf("nested more than %d levels deep; flatten it", strict.MaxDepth),
		}
	}
	return v, nil
}

// Reparse reads JSON that this package wrote, and so needs no checking.
func Reparse(text string) Value { return (&parser{text: text}).value(0) }

// Typed reads a value from a command line: JSON if it is JSON, and otherwise a string.
func Typed(text string) Value {
	if v, err := Parse("", []byte(text)); err == nil {
		return v
	}
	return Str(text)
}

// parser builds the tree of text that encoding/json has found valid.
type parser struct {
	text    string
	at      int
	tooDeep int
	pending []Member // of the objects and lists that are open
}

// next skips to the next token. Valid JSON needs no reading of its commas and colons.
func (p *parser) next() byte {
	for strings.IndexByte(" \t\r\n,:", p.text[p.at]) >= 0 {
		p.at++
	}
	return p.text[p.at]
}

func (p *parser) value(depth int) Value {
	first := p.next()
	v := Value{offset: int32(p.at)}
	if depth > maxDepth {
		p.tooDeep = p.at
	}
	switch first {
	case '"':
		v.Kind, v.Text = String, p.string()
		return v
	case '{', '[':
		return p.members(v, depth)
	case 'n':
		v.Kind = Null
	case 't', 'f':
		v.Kind = Bool
	default:
		v.Kind = Number
	}
	v.Text = p.text[p.at:]
	if end := strings.IndexAny(v.Text, " \t\r\n,]}"); end >= 0 {
		v.Text = v.Text[:end]
	}
	p.at += len(v.Text)
	return v
}

func (p *parser) members(v Value, depth int) Value {
	v.Kind = Array
	closing := byte(']')
	if p.text[p.at] == '{' {
		v.Kind, closing = Object, '}'
	}
	start := len(p.pending)
	for p.at++; p.next() != closing; {
		var m Member
		if v.Kind == Object {
			m.Key = p.string()
		}
		m.Value = p.value(depth + 1)
		p.pending = append(p.pending, m)
	}
	v.Members, p.pending = slices.Clone(p.pending[start:]), p.pending[:start]
	p.at++
	return v
}

func (p *parser) string() string {
	start, escaped := p.at, false
	for p.at++; p.text[p.at] != '"'; p.at++ {
		if p.text[p.at] == '\\' {
			escaped = true
			p.at++
		}
	}
	p.at++
	if !escaped {
		return p.text[start+1 : p.at-1]
	}
	var text string
	_ = json.Unmarshal([]byte(p.text[start:p.at]), &text) // already found valid
	return text
}
