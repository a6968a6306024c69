package scenario

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/hooksim/hooksim/internal/engine"
	"github.com/hooksim/hooksim/internal/iorq"
	"github.com/hooksim/hooksim/internal/qidtvm"
	"github.com/hooksim/hooksim/internal/strict"
	"github.com/hooksim/hooksim/internal/words"
)

// Loader reads scenarios, and finds all that is wrong with them before any is run.
type Loader struct {
	Config engine.Config
	// Vars come before the environment's HOOKSIM_VAR_NAME, then Defaults, then the file's own.
	Vars, Defaults Vars
	Env            strict.LookupEnv
	// Skip holds the files in a folder that are not scenarios.
	Skip []string

	used  map[string]bool
	names map[string]int
}

// Unused returns the Vars that no scenario has asked for.
func (l *Loader) Unused() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(l.Vars)), func(name string) bool { return l.used[name] })
}

// Parse reads the scenarios of one file, which has one in each YAML document.
func (l *Loader) Parse(file string, text []byte) ([]*Scenario, error) {
	if l.used == nil {
		l.used, l.names = map[string]bool{}, map[string]int{}
	}
	documents, err := strict.Documents(file, text)
	if err == nil && len(documents) == 0 {
		err = strict.Problem{Place: strict.Place{File: file, Line: 1, Column: 1}, Message: "there is no scenario here; hooksim init writes one to start from"}
	}
	if err != nil {
		return nil, err
	}
	d := &strict.Decoder{File: file}
	var scenarios []*Scenario
	for _, document := range documents {
		s := l.document(d, document)
		s.ID, s.Text = file, text
		s.Name = cmp.Or(s.Name, strings.TrimSuffix(filepath.Base(file), filepath.Ext(file)))
		l.names[s.Name]++
		s.Scope = fmt.Sprint(s.Provider, s.Name, l.names[s.Name])
		scenarios = append(scenarios, s)
	}
	return scenarios, d.Err()
}

func (l *Loader) document(d *strict.Decoder, document *yaml.Node) *Scenario {
	s := &Scenario{}
	for i := 0; document.Kind == yaml.MappingNode && i < len(document.Content); i += 2 {
		if document.Content[i].Value == "vars" {
			d.Decode(document.Content[i+1], &s.Vars, "vars")
		}
	}
	own := s.Vars
	d.Variables = slices.Concat(slices.Sorted(maps.Keys(own)), slices.Sorted(maps.Keys(l.Vars)), slices.Sorted(maps.Keys(l.Defaults)))
	d.Variable = func(name string) (*yaml.Node, bool) {
		l.used[name] = true
		value := l.Vars[name]
		if fromEnv, set := strict.Environment(l.Env)("env.HOOKSIM_VAR_" + words.Variable(name)); value == nil && set {
			value = fromEnv
		}
		if value = cmp.Or(value, l.Defaults[name], own[name]); value != nil {
			return value, true
		}
		return strict.Environment(l.Env)(name)
	}
	d.Decode(document, s, "a scenario")
	if s.Provider == "" {
		return s
	}
	if s.Steps != nil && len(s.Steps) == 0 {
		d.Refuse("there are no steps; add one such as emit: "+engine.DefaultEvent(s.Provider), &s.Steps)
	}
	for _, key := range []struct {
		name, provider string
		given          bool
		field          any
	}{
		{"agents", qidtvm.Name, s.Agents != nil, &s.Agents},
		{"stop_at_first_failure", qidtvm.Name, s.StopAtFirstFailure, &s.StopAtFirstFailure},
		{"webhooks", iorq.Name, s.Webhooks != nil, &s.Webhooks},
		{"environment", iorq.Name, s.Environment != "", &s.Environment},
		{"native_types", iorq.Name, s.NativeTypes != nil, &s.NativeTypes},
	} {
		if key.given && key.provider != s.Provider {
			d.Refuse(fmt.Sprintf("%s is for %s, and this scenario is for %s; remove it", key.name, key.provider, s.Provider), key.field)
		}
	}
	_ = engine.Validate(l.Config, &s.Setup, s.Provider, s.Steps, engine.Source{Decoder: d, ReadFile: Besides(d.File)}) // its problems are in d
	return s
}

// Besides reads files whose paths are relative to a scenario's.
func Besides(file string) func(string) (string, []byte, error) {
	return func(path string) (string, []byte, error) {
		path = strict.Beside(file, path)
		text, err := strict.ReadFile(path)
		return path, text, err
	}
}
