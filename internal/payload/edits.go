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
			return v, fmt.Errorf("cannot change %s: %w", edit.Path, err)
		}
	}
	return v, nil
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
