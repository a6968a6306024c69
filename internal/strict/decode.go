package strict

import (
	"encoding"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/hooksim/hooksim/internal/words"
)

// Decode reads n into the value that into points to. Messages call it what.
func (d *Decoder) Decode(n *yaml.Node, into any, what string) {
	d.DecodeField(n, reflect.ValueOf(into).Elem(), Field{Key: what})
}

// DecodeField reads n into v, which is addressable, under the rules of f.
func (d *Decoder) DecodeField(n *yaml.Node, v reflect.Value, f Field) {
	if d.places == nil {
		d.places, d.unread = map[any]Place{}, map[any]bool{}
	}
	address, before := v.Addr().Interface(), len(d.problems)
	d.places[address] = d.At(n)
	if n = d.Enter(n); n != nil {
		d.decode(n, v, f)
		d.Leave()
	}
	if len(d.problems) > before {
		d.unread[address] = true
	}
}

func (d *Decoder) decode(n *yaml.Node, v reflect.Value, f Field) {
	if v.Kind() == reflect.Pointer {
		v.Set(reflect.New(v.Type().Elem()))
		d.DecodeField(n, v.Elem(), f)
		return
	}
	switch self := v.Addr().Interface().(type) {
	case Unmarshaler:
		self.UnmarshalNode(d, n)
		return
	case encoding.TextUnmarshaler:
		if text, ok := d.scalar(n, f); ok {
			if err := self.UnmarshalText([]byte(text)); err != nil {
				d.Errorf(n, "%s: %v", f.Key, err)
			}
		}
		return
	}
	switch v.Kind() {
	case reflect.Struct:
		d.Struct(d.Expand(n), v, f.Key)
	case reflect.Slice:
		d.list(d.Expand(n), v, f)
	case reflect.Map:
		d.mapping(d.Expand(n), v, f)
	default:
		if text, ok := d.scalar(n, f); ok {
			d.basic(n, text, v, f)
		}
	}
}

func (d *Decoder) scalar(n *yaml.Node, f Field) (string, bool) {
	if IsNull(n) {
		d.Errorf(n, "%s has no value; give one, or leave the key out", f.Key)
		return "", false
	}
	return d.Text(n)
}

func (d *Decoder) basic(n *yaml.Node, text string, v reflect.Value, f Field) {
	switch v.Kind() {
	case reflect.String:
		if f.Enum != nil && !slices.Contains(f.Enum, text) {
			d.Errorf(n, "unknown %s %.60q; %s", f.Key, text, words.Suggest(text, f.Enum))
			return
		}
		if f.Needed && text == "" {
			d.Errorf(n, "%s is empty; give it a value", f.Key)
		}
		v.SetString(text)
	case reflect.Bool:
		value, ok := Bool(text)
		if !ok {
			d.Errorf(n, "%s takes true or false, not %.60q", f.Key, text)
		}
		v.SetBool(value)
	case reflect.Float64:
		value, err := strconv.ParseFloat(text, 64)
		if err != nil || math.IsNaN(value) || value < float64(f.Least) || value > float64(f.Most) {
			d.Errorf(n, "%s takes a number from %d to %d, not %.60q", f.Key, f.Least, f.Most, text)
			return
		}
		v.SetFloat(value)
	default:
		value, err := strconv.ParseInt(text, 10, 64)
		switch {
		case err != nil:
			d.Errorf(n, "%s takes a whole number, not %.60q", f.Key, text)
		case f.Ranged && (value < f.Least || value > f.Most):
			d.Errorf(n, "%s is %d; use a number from %d to %d", f.Key, value, f.Least, f.Most)
		default:
			v.SetInt(value)
		}
	}
}

// Bool reads the ways in which people write yes and no.
func Bool(text string) (value, ok bool) {
	switch strings.ToLower(text) {
	case "true", "yes", "on", "1":
		return true, true
	case "false", "no", "off", "0":
		return false, true
	}
	return false, false
}

// list reads a sequence. A lone scalar is a list of one.
func (d *Decoder) list(n *yaml.Node, v reflect.Value, f Field) {
	items := n.Content
	switch {
	case n.Kind == yaml.MappingNode:
		d.Errorf(n, "%s takes a list; start each item with \"- \"", f.Key)
		return
	case n.Kind == yaml.ScalarNode && !IsNull(n):
		items = []*yaml.Node{n}
	}
	v.Set(reflect.MakeSlice(v.Type(), len(items), len(items)))
	for i, item := range items {
		d.DecodeField(item, v.Index(i), f)
	}
}

func (d *Decoder) mapping(n *yaml.Node, v reflect.Value, f Field) {
	if !d.IsMapping(n, f.Key) {
		return
	}
	v.Set(reflect.MakeMap(v.Type()))
	for _, pair := range d.Pairs(n) {
		value := reflect.New(v.Type().Elem()).Elem()
		d.DecodeField(pair.Value, value, Field{Key: pair.Key.Value})
		v.SetMapIndex(reflect.ValueOf(pair.Key.Value), value)
	}
}

// IsMapping reports whether n is a mapping or empty, and records a problem if not.
func (d *Decoder) IsMapping(n *yaml.Node, what string) bool {
	if n.Kind == yaml.MappingNode || IsNull(n) {
		return true
	}
	d.Errorf(n, "%s takes keys and values, such as {key: value}, not %s", what, kindOf(n))
	return false
}

// Struct reads a mapping into a struct. Keys may be written with - for _, and keys that
// start with "x-" are free for the user's anchors.
func (d *Decoder) Struct(n *yaml.Node, v reflect.Value, what string) {
	fields := Fields(v.Type())
	short := slices.IndexFunc(fields, func(f Field) bool { return f.Short })
	if short >= 0 && n.Kind != yaml.MappingNode && !IsNull(n) {
		d.DecodeField(n, v.FieldByIndex(fields[short].Index), fields[short])
		return
	}
	if !d.IsMapping(n, what) {
		return
	}
	var given []string
	for _, pair := range d.Pairs(n) {
		key := strings.ReplaceAll(pair.Key.Value, "-", "_")
		at := slices.IndexFunc(fields, func(f Field) bool { return f.Key == key })
		switch {
		case at >= 0 && slices.Contains(given, key):
			d.Errorf(pair.Key, "key %q is given twice; keep one of them", key)
		case at >= 0:
			d.DecodeField(pair.Value, v.FieldByIndex(fields[at].Index), fields[at])
		case !strings.HasPrefix(pair.Key.Value, "x-"):
			keys := Keys(v.Type())
			d.Errorf(pair.Key, "unknown key %.60q in %s; %s", pair.Key.Value, what, words.Suggest(key, keys))
			key = words.Closest(key, keys) // one slip, one problem: the key meant is not also missing
		}
		given = append(given, key)
	}
	for _, f := range fields {
		if f.Needed && !slices.Contains(given, f.Key) {
			d.Errorf(n, "%s needs the key %q; add it", what, f.Key)
		}
	}
}

func kindOf(n *yaml.Node) string {
	switch n.Kind {
	case yaml.MappingNode:
		return "a mapping"
	case yaml.SequenceNode:
		return "a list"
	}
	return "a single value"
}
