// Package scenario reads, runs and writes scenario files.
package scenario

import (
	"cmp"

	"gopkg.in/yaml.v3"

	"github.com/hooksim/hooksim/internal/clock"
	"github.com/hooksim/hooksim/internal/engine"
	"github.com/hooksim/hooksim/internal/strict"
)

// Scenario is one story: a provider, its destinations and a list of steps.
type Scenario struct {
	Name         string        `yaml:"name,omitempty" doc:"One line on what it shows."`
	Description  string        `yaml:"description,omitempty" doc:"More words, for the reader."`
	Provider     string        `yaml:"provider" is:"needed" enum:"qidtvm,iorq" doc:"Who sends the webhooks."`
	Start        clock.Instant `yaml:"start,omitempty" doc:"The simulated time at which it begins. Default: --start."`
	Repeat       int           `yaml:"repeat,omitempty" range:"1..1000" doc:"Run it up to this many times, with new ids, until it fails: for a race."`
	Vars         Vars          `yaml:"vars,omitempty" doc:"Values for ${name}; --var and HOOKSIM_VAR_NAME replace them."`
	engine.Setup `yaml:",inline"`
	Steps        []engine.Step `yaml:"steps" is:"needed" doc:"What happens, in order."`

	// ID names it on a command line: its file, or its name in the library.
	ID string `yaml:"-"`
	// Scope keeps its identities apart from those of the run's other scenarios.
	Scope string `yaml:"-"`
	// Text is the file that it came from.
	Text []byte `yaml:"-"`
}

// Vars holds variables as they were written, to be expanded where they are used.
type Vars map[string]*yaml.Node

// UnmarshalNode keeps the nodes.
func (v *Vars) UnmarshalNode(d *strict.Decoder, n *yaml.Node) {
	if *v = (Vars{}); d.IsMapping(n, "vars") {
		for _, pair := range d.Pairs(n) {
			(*v)[pair.Key.Value] = pair.Value
		}
	}
}

// Schema describes the variables.
func (Vars) Schema() string { return `{"type":["object","null"]}` }

// Validate checks a scenario that was made in Go.
func (s *Scenario) Validate(config engine.Config) error {
	return engine.Validate(config, &s.Setup, s.Provider, s.Steps, engine.Source{})
}

// URLs returns where its real destinations listen.
func (s *Scenario) URLs(config engine.Config) (urls []string) {
	config.Setup = s.Setup
	endpoints := new(config.WithMe()).Endpoints(s.Provider)
	for _, step := range s.Steps {
		if step.Register != nil {
			endpoints = append(endpoints, &step.Register.Endpoint)
		}
	}
	for _, endpoint := range endpoints {
		if len(endpoint.Responds) == 0 {
			urls = append(urls, cmp.Or(string(endpoint.URL), config.Target(s.Provider).URL))
		}
	}
	return urls
}

// Types returns the event types that its steps name.
func (s *Scenario) Types() (types []string) {
	for _, step := range s.Steps {
		step.Recipes(func(recipe *engine.Recipe) { types = append(types, recipe.Type) })
	}
	return types
}
