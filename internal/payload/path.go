package payload

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/hooksim/hooksim/internal/words"
)

// Path names a place in a value: data.status, data[0].total_value, data["a.b"].
type Path []Segment

// Segment is a key, or, when Index is not negative, a position in a list.
type Segment struct {
	Key   string
	Index int
}

// ParsePath reads a path.
func ParsePath(text string) (Path, error) {
	var path Path
	for rest := text; len(path) < maxDepth; {
		segment, after, ok := cutSegment(rest, len(path) == 0)
		if !ok {
			break
		}
		if path, rest = append(path, segment), after; rest == "" {
			return path, nil
		}
	}
	return nil, fmt.Errorf(`%.60q is not a path; write data.status, data[0].total_value or data["odd.key"]`, text)
}

func cutSegment(text string, first bool) (segment Segment, rest string, ok bool) {
	if inside, bracketed := strings.CutPrefix(text, "["); bracketed {
		if quoted, err := strconv.QuotedPrefix(inside); err == nil {
			key, _ := strconv.Unquote(quoted)
			rest, ok = strings.CutPrefix(inside[len(quoted):], "]")
			return Segment{key, -1}, rest, ok
		}
		digits, rest, closed := strings.Cut(inside, "]")
		index, err := strconv.ParseUint(digits, 10, 24)
		return Segment{"", int(index)}, rest, closed && err == nil
	}
	text, dotted := strings.CutPrefix(text, ".")
	end := strings.IndexAny(text+".", ".[]")
	return Segment{text[:end], -1}, text[end:], end > 0 && dotted != first
}

// Keys returns the path made of these keys.
func Keys(keys ...string) Path {
	path := make(Path, len(keys))
	for i, key := range keys {
		path[i] = Segment{key, -1}
	}
	return path
}

func (p Path) String() string {
	var out strings.Builder
	for i, segment := range p {
		switch {
		case segment.Index >= 0:
			fmt.Fprintf(&out, "[%d]", segment.Index)
		case segment.Key == "" || strings.ContainsAny(segment.Key, ".[]"):
			fmt.Fprintf(&out, "[%q]", segment.Key)
		case i > 0:
			out.WriteString("." + segment.Key)
		default:
			out.WriteString(segment.Key)
		}
	}
	return out.String()
}

// MarshalText writes the path.
func (p Path) MarshalText() ([]byte, error) { return []byte(p.String()), nil }

// UnmarshalText reads the path.
func (p *Path) UnmarshalText(text []byte) (err error) {
	*p, err = ParsePath(string(text))
	return err
}

// locate returns the position of a segment among v's members, or -1.
func (v Value) locate(segment Segment) int {
	if segment.Index < 0 {
		return v.index(segment.Key)
	}
	if v.Kind == Array && segment.Index < len(v.Members) {
		return segment.Index
	}
	return -1
}

// Get returns the value at path, which may be absent.
func (v Value) Get(path Path) Value {
	for _, segment := range path {
		at := v.locate(segment)
		if at < 0 {
			return Value{}
		}
		v = v.Members[at].Value
	}
	return v
}

// Set returns v with the value at path replaced; missing objects on the way are made.
// Setting the absent Value removes a member, which must exist.
func (v Value) Set(path Path, to Value) (Value, error) { return v.set(path, 0, to) }

func (v Value) set(path Path, depth int, to Value) (Value, error) {
	if depth == len(path) {
		return to, nil
	}
	segment := path[depth]
	at, members := v.locate(segment), slices.Clone(v.Members)
	if at < 0 {
		if err := v.roomFor(path, depth, to); err != nil {
			return v, err
		}
		if v = Obj(); segment.Index >= 0 {
			v = List()
		}
		at, members = len(members), append(members, Member{Key: segment.Key})
	}
	inner, err := members[at].Value.set(path, depth+1, to)
	if members[at].Value = inner; inner.IsZero() {
		members = slices.Delete(members, at, at+1)
	}
	v.Members = members
	return v, err
}

// roomFor explains why path[depth], which v lacks, cannot be added.
func (v Value) roomFor(path Path, depth int, to Value) error {
	segment, parent, empty := path[depth], path[:depth].String(), v.Kind <= Null
	if depth == 0 {
		parent = "the body"
	}
	switch {
	case segment.Index < 0 && v.Kind == Array:
		return fmt.Errorf("%s is a list; write %s[0].%s", parent, parent, segment.Key)
	case segment.Index >= 0 && v.Kind != Array && !empty:
		return fmt.Errorf("%s is not a list; leave out [%d]", parent, segment.Index)
	case segment.Index > len(v.Members) || segment.Index >= 0 && to.IsZero():
		return fmt.Errorf("%s has %s, counted from 0", parent, words.Count(len(v.Members), "item"))
	case segment.Index < 0 && v.Kind != Object && !empty:
		return errors.New(parent + " is a single value and has no fields; set it whole")
	case to.IsZero():
		keys := make([]string, len(v.Members))
		for i, m := range v.Members {
			keys[i] = m.Key
		}
		return fmt.Errorf("%s has no field %q to remove; %s", parent, segment.Key, words.Suggest(segment.Key, keys))
	}
	return nil
}

// Leaves returns every scalar in v with its path, in order.
func (v Value) Leaves() (leaves Edits) {
	for i, m := range v.Members {
		segment := Segment{m.Key, -1}
		if v.Kind == Array {
			segment.Index = i
		}
		if m.Value.Kind < Object {
			leaves = append(leaves, Edit{Path{segment}, m.Value})
		}
		for _, inner := range m.Value.Leaves() {
			leaves = append(leaves, Edit{append(Path{segment}, inner.Path...), inner.Value})
		}
	}
	return leaves
}
