package strict

import (
	"reflect"
	"strconv"
	"strings"
	"sync"
)

// Field is one key of a struct, with what its tags say.
type Field struct {
	Key, Doc      string
	Index         []int
	Type          reflect.Type
	Tag           reflect.StructTag
	Needed, Short bool
	Enum          []string
	Ranged        bool
	Least, Most   int64
}

// fieldCache remembers Fields, which is a pure function of the type.
var fieldCache sync.Map

// Fields returns the keys of a struct type in order, those of inlined structs among them.
func Fields(t reflect.Type) []Field {
	if cached, ok := fieldCache.Load(t); ok {
		return cached.([]Field)
	}
	var fields []Field
	for f := range t.Fields() {
		key, option, _ := strings.Cut(f.Tag.Get("yaml"), ",")
		if option == "inline" {
			for _, inner := range Fields(f.Type) {
				inner.Index = append([]int{f.Index[0]}, inner.Index...)
				fields = append(fields, inner)
			}
		}
		if key == "" || key == "-" {
			continue
		}
		is := f.Tag.Get("is")
		field := Field{
			Key: key, Doc: f.Tag.Get("doc"), Index: f.Index, Type: f.Type, Tag: f.Tag,
			Needed: strings.Contains(is, "needed"), Short: strings.Contains(is, "short"),
		}
		if enum := f.Tag.Get("enum"); enum != "" {
			field.Enum = strings.Split(enum, ",")
		}
		least, most, ranged := strings.Cut(f.Tag.Get("range"), "..")
		field.Ranged = ranged
		field.Least, _ = strconv.ParseInt(least, 10, 64)
		field.Most, _ = strconv.ParseInt(most, 10, 64)
		fields = append(fields, field)
	}
	fieldCache.Store(t, fields)
	return fields
}

// Keys returns the keys of a struct type in order.
func Keys(t reflect.Type) []string {
	var keys []string
	for _, f := range Fields(t) {
		keys = append(keys, f.Key)
	}
	return keys
}
