package strict

import (
	"fmt"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/hooksim/hooksim/internal/words"
)

// Escape makes text stand for itself where variables are expanded.
func Escape(text string) string { return strings.ReplaceAll(text, "${", "$${") }

// Whole returns the name when text is exactly one ${name}.
func Whole(text string) (string, bool) {
	if !strings.HasPrefix(text, "${") || strings.IndexByte(text, '}') != len(text)-1 {
		return "", false
	}
	return text[2 : len(text)-1], true
}

// Interpolate replaces each ${name} in text by value(name), and each $${ by escaped.
func Interpolate(text, escaped string, value func(name string) string) string {
	var out strings.Builder
	for {
		before, after, found := strings.Cut(text, "${")
		name, rest, closed := strings.Cut(after, "}")
		switch {
		case found && strings.HasSuffix(before, "$"):
			out.WriteString(before[:len(before)-1] + escaped)
			text = after
		case closed:
			out.WriteString(before)
			out.WriteString(value(name))
			text = rest
		default:
			return out.String() + text
		}
	}
}

// Environment returns a Variable function that knows ${env.NAME}; lookup is like os.LookupEnv.
func Environment(lookup LookupEnv) func(string) (*yaml.Node, bool) {
	return func(name string) (*yaml.Node, bool) {
		name, isEnv := strings.CutPrefix(name, "env.")
		if !isEnv || lookup == nil {
			return nil, false
		}
		text, set := lookup(name)
		return Scalar(Escape(text)), set
	}
}

// LookupEnv has the signature of [os.LookupEnv].
type LookupEnv func(string) (string, bool)

// Expand replaces the variables that d knows in a scalar. A scalar that is one variable
// becomes that variable's value, whatever its type. Other ${names} are left in place.
func (d *Decoder) Expand(n *yaml.Node) *yaml.Node {
	if d.Variable == nil || n.Kind != yaml.ScalarNode || !strings.Contains(n.Value, "${") {
		return n
	}
	if name, whole := Whole(n.Value); whole {
		if value := d.variable(n, name); value != nil {
			return value
		}
		return n
	}
	expanded := *n
	expanded.Style, expanded.Tag = yaml.DoubleQuotedStyle, "!!str"
	expanded.Value = Interpolate(n.Value, "$${", func(name string) string {
		value := d.variable(n, name)
		if value == nil {
			return "${" + name + "}"
		}
		if value.Kind != yaml.ScalarNode {
			d.Errorf(n, "${%s} is a list or a mapping, so it cannot be part of a text; use it alone", name)
		}
		return value.Value
	})
	return &expanded
}

// variable returns the expanded value of a variable, placed where it is used, or nil.
func (d *Decoder) variable(use *yaml.Node, name string) *yaml.Node {
	value, known := d.Variable(name)
	if !known {
		return nil
	}
	if value = d.Enter(value); value == nil {
		return Scalar("")
	}
	defer d.Leave()
	placed := *d.Expand(value)
	placed.Line, placed.Column = use.Line, use.Column
	d.bytes += len(placed.Value)
	return &placed
}

// Text returns a scalar as it was typed, with every variable expanded.
func (d *Decoder) Text(n *yaml.Node) (string, bool) {
	if n = d.Expand(n); n.Kind != yaml.ScalarNode {
		d.Errorf(n, "found %s where a single value belongs", kindOf(n))
		return "", false
	}
	if d.Variable == nil || !strings.Contains(n.Value, "${") {
		return n.Value, true
	}
	ok := true
	text := Interpolate(n.Value, "${", func(name string) string {
		d.Errorf(n, "%s", UnknownVariable(name, d.Variables))
		ok = false
		return ""
	})
	return text, ok
}

// UnknownVariable explains a ${name} that has no value.
func UnknownVariable(name string, known []string) string {
	if variable, isEnv := strings.CutPrefix(name, "env."); isEnv {
		return fmt.Sprintf("${%s} has no value; set the environment variable %s (steps sent over HTTP cannot read the environment)", name, variable)
	}
	if closest := words.Closest(name, known); closest != "" {
		return fmt.Sprintf("unknown variable ${%s}; did you mean ${%s}?", name, closest)
	}
	return fmt.Sprintf("unknown variable ${%s}; define it under vars or with --var, or write $${ for a literal ${", words.Excerpt(name, 60))
}
