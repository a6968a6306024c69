package strict

import (
	"fmt"
	"slices"

	"gopkg.in/yaml.v3"
)

// Limits on one document, counted after aliases and variables are expanded.
const (
	MaxDepth    = 100
	MaxValues   = 2_000_000
	maxBytes    = 4 * MaxFileSize
	maxProblems = 200
)

// Decoder reads the documents of one file and collects their problems.
// A nil Decoder knows no places.
type Decoder struct {
	File string
	// Variable returns the value of ${name}. When it is nil, text is taken literally.
	Variable func(name string) (*yaml.Node, bool)
	// Variables lists the names that Variable knows, for suggestions.
	Variables []string

	problems      Problems
	places        map[any]Place
	unread        map[any]bool
	depth         int
	values, bytes int
	exhausted     bool
}

// Unmarshaler is a type that reads itself. Aliases are resolved, variables are not.
type Unmarshaler interface {
	UnmarshalNode(d *Decoder, n *yaml.Node)
}

// Err returns every problem found so far, or nil.
func (d *Decoder) Err() error { return d.problems.Err() }

// At returns the place of a node.
func (d *Decoder) At(n *yaml.Node) Place { return Place{d.File, n.Line, n.Column} }

// Errorf records a problem with a node.
func (d *Decoder) Errorf(n *yaml.Node, format string, args ...any) {
	d.report(d.At(n), fmt.Sprintf(format, args...))
}

// Refuse records a problem with a decoded field, given by its address, or with the first of
// several that has a place. A field that could not be read already has its problem.
func (d *Decoder) Refuse(message string, fields ...any) {
	place := Place{File: d.File}
	for _, field := range fields {
		if d.unread[field] {
			return
		}
		if found, ok := d.places[field]; ok {
			place = found
			break
		}
	}
	d.report(place, message)
}

// PlaceOf returns where the field at this address was written.
func (d *Decoder) PlaceOf(field any) Place {
	if d == nil {
		return Place{}
	}
	return d.places[field]
}

// Unread reports whether the field at this address was written but could not be read.
func (d *Decoder) Unread(field any) bool { return d.unread[field] }

func (d *Decoder) report(place Place, message string) {
	if d.exhausted {
		return
	}
	if d.exhausted = len(d.problems) == maxProblems; d.exhausted {
		message = "too many problems; fix the ones above first"
	}
	d.problems = append(d.problems, Problem{place, message})
}

// Enter resolves an alias and counts the node against the limits. Unless it returns nil,
// the caller calls Leave when it is done with the node's children.
func (d *Decoder) Enter(n *yaml.Node) *yaml.Node {
	at := n
	if n.Kind == yaml.AliasNode {
		n = n.Alias
	}
	d.values++
	d.bytes += len(n.Value)
	switch {
	case d.exhausted:
		return nil
	case d.depth >= MaxDepth:
		d.Errorf(at, "nested more than %d levels deep, or defined in terms of itself; flatten it", MaxDepth)
	case d.values > MaxValues || d.bytes > maxBytes:
		d.Errorf(at, "expands to more than %d values or %d MiB; use fewer aliases and variables, or split the file", MaxValues, maxBytes>>20)
	default:
		d.depth++
		return n
	}
	d.exhausted = true
	return nil
}

// Leave ends an Enter.
func (d *Decoder) Leave() { d.depth-- }

// Pair is one entry of a mapping.
type Pair struct{ Key, Value *yaml.Node }

// Pairs returns a mapping's entries in order, with merge keys (<<) applied.
func (d *Decoder) Pairs(n *yaml.Node) []Pair {
	pairs := make([]Pair, 0, len(n.Content)/2)
	index := map[string]int{}
	own := map[string]int{}
	put := func(pair Pair, replace bool) {
		if at, present := index[pair.Key.Value]; !present {
			index[pair.Key.Value] = len(pairs)
			pairs = append(pairs, pair)
		} else if replace {
			pairs[at] = pair
		}
	}
	for entry := range slices.Chunk(n.Content, 2) {
		key, value := entry[0], entry[1]
		if key.Kind == yaml.AliasNode {
			key = key.Alias
		}
		d.bytes += len(key.Value)
		line, repeated := own[key.Value]
		switch {
		case key.Kind != yaml.ScalarNode:
			d.Errorf(key, "a key must be plain text")
		case key.Tag == "!!merge":
			for _, pair := range d.merged(value) {
				put(pair, false)
			}
		case repeated:
			d.Errorf(key, "key %q is already given on line %d; keep one of them", key.Value, line)
		default:
			own[key.Value] = key.Line
			put(Pair{key, value}, true)
		}
	}
	return pairs
}

func (d *Decoder) merged(n *yaml.Node) (pairs []Pair) {
	if n = d.Enter(n); n == nil {
		return nil
	}
	defer d.Leave()
	d.values += len(n.Content)
	switch n.Kind {
	case yaml.MappingNode:
		return d.Pairs(n)
	case yaml.SequenceNode:
		for _, item := range n.Content {
			pairs = append(pairs, d.merged(item)...)
		}
	default:
		d.Errorf(n, "<< takes a mapping or a list of mappings, such as <<: *defaults")
	}
	return pairs
}

// NeedValue refuses a key with nothing after it between braces, where any key is accepted.
// That is how YAML reads {amount: 10,50} and {status:paid}, and a null would go out in silence.
func (d *Decoder) NeedValue(mapping *yaml.Node, pair Pair) {
	if mapping.Style&yaml.FlowStyle != 0 && IsNull(pair.Value) && pair.Value.Value == "" {
		d.Errorf(pair.Key, "%.60q has no value; put a space after each colon, write 10.50 and not 10,50, put text with a comma in quotes, or write null", pair.Key.Value)
	}
}

// IsNull reports whether n is null, ~ or nothing at all.
func IsNull(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.ShortTag() == "!!null" }

// Scalar returns a plain scalar, as if text had been typed in a file without quotes.
func Scalar(text string) *yaml.Node {
	if text == "" {
		return Quoted(text)
	}
	return &yaml.Node{Kind: yaml.ScalarNode, Value: text}
}

// Quoted returns a scalar that is text, whatever it spells.
func Quoted(text string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Style: yaml.DoubleQuotedStyle, Tag: "!!str", Value: text}
}
