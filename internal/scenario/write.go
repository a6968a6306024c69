package scenario

import (
	"bytes"
	"cmp"
	"net/url"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/hooksim/hooksim/internal/engine"
	"github.com/hooksim/hooksim/internal/strict"
	"github.com/hooksim/hooksim/internal/words"
)

// Notes is what Write adds to a scenario.
type Notes struct {
	Comment string            // at the top of the file
	Steps   map[int]string    // above the steps with these indexes
	Rename  map[string]string // for destinations and events
}

// Write returns the scenario as YAML that reads back the same. It holds no secret: each
// secret and header value becomes a variable, empty until the user sets it.
func (s Scenario) Write(notes Notes) ([]byte, error) {
	s.Vars, s.Steps, s.Name, s.Description = nil, slices.Clone(s.Steps), strict.Escape(s.Name), strict.Escape(s.Description)
	for i := range s.Steps {
		s.Steps[i] = s.Steps[i].Inline()
	}
	var root yaml.Node
	if err := root.Encode(s); err != nil {
		return nil, err
	}
	w := writer{Notes: notes}
	for entry := range slices.Chunk(root.Content, 2) {
		key, value := entry[0].Value, entry[1]
		for i := 0; i < len(value.Content) && (key == "steps" || key == "agents" || key == "webhooks"); i++ {
			item := value.Content[i]
			if key == "steps" {
				item.HeadComment = notes.Steps[i]
				item = item.Content[1]
			}
			w.scrub(item)
			layOut(item)
		}
	}
	if len(w.vars) > 0 {
		key := &yaml.Node{Kind: yaml.ScalarNode, Value: "vars"}
		key.HeadComment = "No secret is saved. Set these with --var NAME=VALUE or HOOKSIM_VAR_NAME; an empty secret means --secret."
		at := slices.IndexFunc(root.Content, func(n *yaml.Node) bool { return n.Value == "provider" })/2*2 + 2
		root.Content = slices.Insert(root.Content, at, key, &yaml.Node{Kind: yaml.MappingNode, Content: w.vars})
	}
	root.HeadComment = notes.Comment
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	err := cmp.Or(encoder.Encode(&root), encoder.Close())
	return out.Bytes(), err
}

type writer struct {
	Notes
	vars []*yaml.Node
}

// layOut puts on one line whatever fits on one, and returns about how long that line would be.
func layOut(n *yaml.Node) (width int) {
	width = len(n.Value) + 2
	for _, child := range n.Content {
		width += layOut(child)
	}
	if n.Kind != yaml.ScalarNode && width <= 110 {
		n.Style = yaml.FlowStyle
	}
	return width
}

// scrub renames, and takes the secrets out of, a destination or a step's settings.
func (w *writer) scrub(n *yaml.Node) {
	owner := "webhook"
	for i := 0; n.Kind == yaml.SequenceNode && i < len(n.Content); i++ {
		w.scrub(n.Content[i])
	}
	for i := 0; n.Kind == yaml.MappingNode && i < len(n.Content); i += 2 {
		switch key, value := n.Content[i].Value, n.Content[i+1]; key {
		case "name", "to", "event":
			for _, name := range append([]*yaml.Node{value}, value.Content...) {
				if renamed := w.Rename[name.Value]; renamed != "" {
					name.SetString(renamed)
				}
			}
			owner = cmp.Or(value.Value, owner)
		case "because", "state", "message_id":
			value.Value = strict.Escape(value.Value)
		case "secret":
			if value.Value != engine.ReceiversSecret {
				w.hide(value, owner+"_secret")
			}
		case "headers":
			for header := range slices.Chunk(value.Content, 2) {
				if header[1].Value != "" {
					w.hide(header[1], owner+"_"+header[0].Value)
				}
			}
		case "url", "public_url", "probe":
			if u, err := url.Parse(value.Value); err == nil && u.User != nil {
				w.hide(value, owner+"_"+key)
			}
		}
	}
}

// hide puts a variable of its own in place of a value.
func (w *writer) hide(value *yaml.Node, name string) {
	name = strings.ToLower(words.Variable(name))
	for slices.ContainsFunc(w.vars, func(n *yaml.Node) bool { return n.Value == name }) {
		name += "_next"
	}
	*value = yaml.Node{Kind: yaml.ScalarNode, Style: yaml.DoubleQuotedStyle, Value: "${" + name + "}"}
	w.vars = append(w.vars, &yaml.Node{Kind: yaml.ScalarNode, Value: name}, &yaml.Node{Kind: yaml.ScalarNode, Style: yaml.DoubleQuotedStyle})
}
