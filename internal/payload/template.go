package payload

import (
	"slices"
	"strings"

	"github.com/hooksim/hooksim/internal/strict"
)

// Fill returns v with each ${name} in its strings replaced by value(name). A string that
// is one placeholder takes the value's type. Parts without placeholders are shared with v.
func (v Value) Fill(value func(name string) Value) Value {
	filled, _ := v.fill(value)
	return filled
}

func (v Value) fill(value func(name string) Value) (_ Value, changed bool) {
	if v.hasPlaceholder() {
		if name, whole := strict.Whole(v.Text); whole {
			return value(name), true
		}
		return Str(strict.Interpolate(v.Text, "${", func(name string) string { return value(name).Plain() })), true
	}
	for i := range v.Members {
		member := &v.Members[i].Value
		if member.Kind < Object && !member.hasPlaceholder() {
			continue
		}
		filled, differs := member.fill(value)
		if !differs {
			continue
		}
		if !changed {
			v.Members, changed = slices.Clone(v.Members), true
		}
		v.Members[i].Value = filled
	}
	return v, changed
}

func (v *Value) hasPlaceholder() bool { return v.Kind == String && strings.IndexByte(v.Text, '$') >= 0 }

// Literal returns the template that Fill turns back into v.
func (v Value) Literal() Value {
	if v.Kind == String {
		return Str(strict.Escape(v.Text))
	}
	if v.Kind < Object {
		return v
	}
	return v.Rewrite(func(_ string, scalar Value) Value { return scalar.Literal() })
}

// Plain returns a scalar's text without quotes, and anything else as JSON.
func (v Value) Plain() string {
	if v.Kind >= Object {
		return v.String()
	}
	return v.Text
}
