package payload

import (
	"fmt"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/hooksim/hooksim/internal/strict"
)

// Edit pairs a path with a value.
type Edit struct {
	Path  Path
	Value Value
}

// Edits is written as a mapping from paths to values, or as a list of "PATH=VALUE".
type Edits []Edit

// ParseEdit reads "PATH=VALUE". The value stands for itself: it holds no variables.
func ParseEdit(text string) (Edit, error) {
	name, value, found := strings.Cut(text, "=")
	if !found {
		return Edit{}, fmt.Errorf("%.60q has no value; write PATH=VALUE, such as data.status=paid", text)
	}
	path, err := ParsePath(name)
	return Edit{path, Typed(value).Literal()}, err
}

// Apply makes each edit in turn.
func (edits Edits) Apply(v Value) (_ Value, err error) {
	for _, edit := range edits {
		if v, err = v.Set(edit.Path, edit.Value); err != nil {
			return v, &EditError{edit.Path, edit.Value.IsZero(), err}
		}
	}
	return v, nil
}

// EditError is an edit that does not fit the body.
type EditError struct {
	Path    Path
	Removal bool
	Cause   error
}

func (e *EditError) Error() string {
	if e.Removal {
		return fmt.Sprintf("cannot remove %s: %v", e.Path, e.Cause)
	}
	return fmt.Sprintf("cannot set %s: %v", e.Path, e.Cause)
}

// Fill returns the edits with their values filled, as Value.Fill does.
func (edits Edits) Fill(value func(name string) Value) (filled Edits) {
	for _, edit := range edits {
		filled = append(filled, Edit{edit.Path, edit.Value.Fill(value)})
	}
	return filled
}

// UnmarshalNode reads either form.
func (edits *Edits) UnmarshalNode(d *strict.Decoder, n *yaml.Node) {
	*edits = nil
	if n = d.Expand(n); n.Kind != yaml.MappingNode {
		var texts []string
		d.Decode(n, &texts, "set")
		for _, text := range texts {
			edit, err := ParseEdit(text)
			if err != nil {
				d.Errorf(n, "%v", err)
			}
			*edits = append(*edits, edit)
		}
		return
	}
	for _, pair := range d.Pairs(n) {
		d.NeedValue(n, pair)
		path, err := ParsePath(pair.Key.Value)
		if err != nil {
			d.Errorf(pair.Key, "%v", err)
		}
		*edits = append(*edits, Edit{path, fromNode(d, pair.Value)})
	}
}

// MarshalYAML writes the mapping form.
func (edits Edits) MarshalYAML() (any, error) {
	object := Obj()
	for _, edit := range edits {
		object = object.With(edit.Path.String(), edit.Value)
	}
	return object.MarshalYAML()
}

// Schema describes both forms.
func (Edits) Schema() string { return `{"type":["object","array","string"]}` }
