// Package payload is JSON that keeps its key order and the spelling of its numbers, from the
// user's file to the wire. Values are immutable: every change returns a new value.
package payload

import "slices"

// Kind is a JSON type.
type Kind uint8

// The kinds. Absent is the zero Value: nothing was given.
const (
	Absent Kind = iota
	Null
	Bool
	Number
	String
	Object
	Array
)

// Value is any JSON value.
type Value struct {
	Kind    Kind
	offset  int32    // where Parse found it
	Text    string   // a string's content; the spelling of any other scalar
	Members []Member // an object's members; an array's items, with empty keys
}

// Member is one entry of an object or array.
type Member struct {
	Key   string
	Value Value
}

// Str returns a JSON string.
func Str(text string) Value { return Value{Kind: String, Text: text} }

// Num returns a JSON number spelled as text.
func Num(text string) Value { return Value{Kind: Number, Text: text} }

// Nil returns JSON's null.
func Nil() Value { return Value{Kind: Null, Text: "null"} }

// Obj returns a JSON object.
func Obj(members ...Member) Value { return Value{Kind: Object, Members: members} }

// M returns a member.
func M(key string, value Value) Member { return Member{key, value} }

// List returns a JSON array.
func List(items ...Value) Value {
	members := make([]Member, len(items))
	for i, item := range items {
		members[i].Value = item
	}
	return Value{Kind: Array, Members: members}
}

// IsZero reports whether v is absent.
func (v Value) IsZero() bool { return v.Kind == Absent }

// Field returns an object's member, which may be absent.
func (v Value) Field(key string) Value {
	if at := v.index(key); at >= 0 {
		return v.Members[at].Value
	}
	return Value{}
}

func (v Value) index(key string) int {
	if v.Kind != Object {
		return -1
	}
	return slices.IndexFunc(v.Members, func(m Member) bool { return m.Key == key })
}

// With returns the object with a member replaced in its place, or added last.
func (v Value) With(key string, value Value) Value {
	members := append(make([]Member, 0, len(v.Members)+1), v.Members...)
	if at := v.index(key); at >= 0 {
		members[at].Value = value
		return Obj(members...)
	}
	return Obj(append(members, Member{key, value})...)
}

// Merge lays over on top of v. Objects merge key by key, and an object laid over a list
// merges into each item. Anything else replaces.
func (v Value) Merge(over Value) Value {
	switch {
	case over.Kind == Absent:
		return v
	case over.Kind == Object && v.Kind == Array:
		return v.Map(func(m Member) Value { return m.Value.Merge(over) })
	case over.Kind != Object || v.Kind != Object:
		return over
	}
	members := append(make([]Member, 0, len(v.Members)+len(over.Members)), v.Members...)
	for _, m := range over.Members {
		if at := v.index(m.Key); at >= 0 {
			members[at].Value = members[at].Value.Merge(m.Value)
		} else {
			members = append(members, m)
		}
	}
	return Obj(members...)
}

// Map returns v with each member or item replaced by change's result.
func (v Value) Map(change func(Member) Value) Value {
	members := make([]Member, len(v.Members))
	for i, m := range v.Members {
		members[i] = Member{m.Key, change(m)}
	}
	v.Members = members
	return v
}

// Find returns the first member called key, at any depth.
func (v Value) Find(key string) Value {
	found := v.Field(key)
	for i := 0; found.IsZero() && i < len(v.Members); i++ {
		found = v.Members[i].Value.Find(key)
	}
	return found
}

// Rewrite returns v with every scalar, at any depth, replaced by change's result.
func (v Value) Rewrite(change func(key string, scalar Value) Value) Value {
	return v.Map(func(m Member) Value {
		if m.Value.Kind >= Object {
			return m.Value.Rewrite(change)
		}
		return change(m.Key, m.Value)
	})
}

// String returns v as compact JSON.
func (v Value) String() string {
	if v.IsZero() {
		return "absent"
	}
	return v.Styled(Style{})
}

// MarshalJSON writes v as compact JSON.
func (v Value) MarshalJSON() ([]byte, error) { return v.Render(Style{}), nil }

// UnmarshalJSON reads v as Parse does.
func (v *Value) UnmarshalJSON(text []byte) (err error) {
	*v, err = Parse("JSON", text)
	return err
}
