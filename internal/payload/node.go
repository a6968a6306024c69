package payload

import (
	"encoding/json"
	"strings"
	"unicode"
	"unicode/utf8"

	"gopkg.in/yaml.v3"

	"github.com/hooksim/hooksim/internal/strict"
)

// UnmarshalNode reads YAML so that each value reaches the wire as it was typed: a plain
// scalar that JSON has no spelling for (0012, 2026-10-07, yes) becomes a string.
func (v *Value) UnmarshalNode(d *strict.Decoder, n *yaml.Node) { *v = fromNode(d, n) }

func fromNode(d *strict.Decoder, n *yaml.Node) Value {
	if n = d.Enter(n); n == nil {
		return Nil()
	}
	defer d.Leave()
	switch n = d.Expand(n); n.Kind {
	case yaml.MappingNode:
		object := Obj()
		for _, pair := range d.Pairs(n) {
			d.NeedValue(n, pair)
			object.Members = append(object.Members, Member{pair.Key.Value, fromNode(d, pair.Value)})
		}
		return object
	case yaml.SequenceNode:
		items := make([]Value, len(n.Content))
		for i, item := range n.Content {
			items[i] = fromNode(d, item)
		}
		return List(items...)
	}
	tag, tagged := n.ShortTag(), n.Style&yaml.TaggedStyle != 0
	switch {
	case tagged && !strings.HasPrefix(tag, "!!"):
		d.Errorf(n, "the tag %s means nothing here; put the value in quotes", tag)
	case n.Style&^yaml.TaggedStyle != 0 && !tagged, tagged && tag == "!!str":
	case tag == "!!null":
		return Nil()
	case tag == "!!bool":
		return Value{Kind: Bool, Text: strings.ToLower(n.Value)}
	case isNumber(n.Value):
		return Num(n.Value)
	}
	return Str(n.Value)
}

func isNumber(text string) bool {
	return text != "" && strings.Trim(text, "0123456789+-.eE") == "" && json.Valid([]byte(text))
}

// MarshalYAML writes v so that UnmarshalNode reads it back unchanged.
func (v Value) MarshalYAML() (any, error) { return v.node(func(*yaml.Node, int) {}), nil }

// Schema accepts any value.
func (Value) Schema() string { return `{}` }

// ParseNode reads JSON text as a YAML tree with its places, for a strict.Decoder.
func ParseNode(file string, text []byte) (*yaml.Node, error) {
	v, err := Parse(file, text)
	line, column, scanned := 1, 1, 0
	return v.node(func(n *yaml.Node, offset int) {
		for ; scanned < offset; scanned++ {
			if text[scanned] == '\n' {
				line, column = line+1, 1
			} else if utf8.RuneStart(text[scanned]) {
				column++
			}
		}
		n.Line, n.Column = line, column
	}), err
}

// node converts v, calling place on the nodes in the order of their offsets.
func (v Value) node(place func(n *yaml.Node, offset int)) *yaml.Node {
	n := &yaml.Node{Kind: yaml.ScalarNode, Value: v.Text}
	place(n, int(v.offset))
	switch v.Kind {
	case Object:
		n.Kind = yaml.MappingNode
	case Array:
		n.Kind = yaml.SequenceNode
	case String:
		n.Tag, n.Style = "!!str", yaml.DoubleQuotedStyle
	}
	for _, m := range v.Members {
		if v.Kind == Object {
			key := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: m.Key}
			if m.Key == "<<" || strings.ContainsFunc(m.Key, func(r rune) bool { return !unicode.IsPrint(r) }) {
				key.Style = yaml.DoubleQuotedStyle
			}
			place(key, int(m.Value.offset))
			n.Content = append(n.Content, key)
		}
		n.Content = append(n.Content, m.Value.node(place))
	}
	return n
}
