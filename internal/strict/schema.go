package strict

import (
	"encoding"
	"encoding/json"
	"reflect"
)

// Schema is a JSON Schema (draft 7, which editors know best).
type Schema struct {
	Draft       string             `json:"$schema,omitempty"`
	Title       string             `json:"title,omitempty"`
	Description string             `json:"description,omitempty"`
	Type        json.RawMessage    `json:"type,omitempty"`
	Enum        []string           `json:"enum,omitempty"`
	Examples    []string           `json:"examples,omitempty"`
	Pattern     string             `json:"pattern,omitempty"`
	Minimum     *int64             `json:"minimum,omitempty"`
	Maximum     *int64             `json:"maximum,omitempty"`
	Items       *Schema            `json:"items,omitempty"`
	Properties  map[string]*Schema `json:"properties,omitempty"`
	Patterns    map[string]*Schema `json:"patternProperties,omitempty"`
	Others      json.RawMessage    `json:"additionalProperties,omitempty"`
	Required    []string           `json:"required,omitempty"`
	MostKeys    int                `json:"maxProperties,omitempty"`
	AnyOf       []*Schema          `json:"anyOf,omitempty"`
}

// SchemaOf describes what Decode accepts for a type, from the same tags. examples, keyed by
// "Struct.key", offers values to an editor where any text is accepted.
func SchemaOf(t reflect.Type, title string, examples map[string][]string) *Schema {
	s := schemas{examples}.of(t, Field{})
	s.Draft, s.Title = "http://json-schema.org/draft-07/schema#", title
	return s
}

// OneKey is a struct that takes exactly one of its keys, or one key's name alone.
type OneKey interface{ OneKey() }

type schemas struct{ examples map[string][]string }

func typed(names string) *Schema { return &Schema{Type: json.RawMessage(names)} }

func anyScalar() *Schema { return typed(`["string","number","boolean"]`) }

// orVariable also accepts a text with a ${variable}, whose value only the parser knows.
func orVariable(choices ...*Schema) *Schema {
	variable := typed(`"string"`)
	variable.Pattern = `\$\{`
	return &Schema{AnyOf: append(choices, variable)}
}

func (g schemas) of(t reflect.Type, f Field) *Schema {
	if t.Kind() == reflect.Pointer {
		return g.of(t.Elem(), f)
	}
	switch self := reflect.New(t).Interface().(type) {
	case interface{ Schema() string }:
		s := &Schema{}
		_ = json.Unmarshal([]byte(self.Schema()), s) // a constant, which the tests compile
		return s
	case interface{ Choices() []string }:
		return orVariable(&Schema{Enum: self.Choices()})
	case OneKey:
		s := g.object(t)
		s.MostKeys, s.Patterns = 1, nil
		return &Schema{AnyOf: []*Schema{s, {Enum: Keys(t)}}}
	case encoding.TextUnmarshaler:
		return anyScalar()
	}
	return g.ofKind(t, f)
}

func (g schemas) ofKind(t reflect.Type, f Field) *Schema {
	switch t.Kind() {
	case reflect.Struct:
		for _, field := range Fields(t) {
			if field.Short {
				return orVariable(g.object(t), g.field(t, field))
			}
		}
		return orVariable(g.object(t))
	case reflect.Slice:
		list := typed(`["array","null"]`)
		if list.Items = g.of(t.Elem(), f); t.Elem().Kind() == reflect.Struct {
			return orVariable(list, anyScalar())
		}
		return orVariable(list, list.Items)
	case reflect.Map:
		return typed(`["object","null"]`)
	case reflect.Bool:
		return orVariable(typed(`"boolean"`), &Schema{Enum: []string{"yes", "no", "on", "off"}})
	case reflect.String:
		if f.Enum != nil {
			return orVariable(&Schema{Enum: f.Enum})
		}
		return anyScalar()
	}
	number := typed(`"integer"`)
	if t.Kind() == reflect.Float64 {
		number = typed(`"number"`)
	}
	if f.Ranged {
		number.Minimum, number.Maximum = &f.Least, &f.Most
	}
	return orVariable(number)
}

func (g schemas) field(owner reflect.Type, f Field) *Schema {
	s := g.of(f.Type, f)
	s.Description = f.Doc
	if len(f.Index) > 1 {
		owner = owner.FieldByIndex(f.Index[:len(f.Index)-1]).Type
	}
	s.Examples = g.examples[owner.Name()+"."+f.Key]
	return s
}

func (g schemas) object(t reflect.Type) *Schema {
	s := typed(`["object","null"]`)
	s.Properties, s.Patterns, s.Others = map[string]*Schema{}, map[string]*Schema{"^(x-|<<$)": {}}, json.RawMessage("false")
	for _, f := range Fields(t) {
		if s.Properties[f.Key] = g.field(t, f); f.Needed {
			s.Required = append(s.Required, f.Key)
		}
	}
	return s
}
