package engine

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hooksim/hooksim/internal/catalog"
	"github.com/hooksim/hooksim/internal/iorq"
	"github.com/hooksim/hooksim/internal/payload"
	"github.com/hooksim/hooksim/internal/qidtvm"
	"github.com/hooksim/hooksim/internal/strict"
	"github.com/hooksim/hooksim/internal/words"
)

var errWhich = errors.New("there are several destinations; say which one with to")

// Source is where steps came from, and so what they may do.
type Source struct {
	// Decoder read them, and takes their problems. It is nil for steps that were made in Go.
	Decoder *strict.Decoder
	// ReadFile reads a file that a step names. It is nil where files may not be read.
	ReadFile func(path string) (name string, text []byte, err error)
	// Commands is set for the configuration file alone.
	Commands bool
}

// checker finds what is wrong with steps, by following the names that they define.
type checker struct {
	*strict.Decoder
	source    Source
	config    Config
	provider  string
	step      *Step
	endpoints map[string]bool // by name and id: whether it is a stand-in
	ids       map[string]bool
	named     map[string]nameKind
	latest    bool // something has been emitted
	// live is set when webhooks may come and go by other means than these steps.
	live    bool
	samples map[string]*catalog.Sample
	types   map[string]bool // those emitted so far
	events  int
	action  action
	known   func(name string) nameKind // what the running engine has named
}

// nameKind is what an "as" names.
type nameKind int

const (
	namesEvents nameKind = iota + 1
	namesHeld
	namesRequests
	namesAnswer
)

func newChecker(config Config, provider string, source Source) *checker {
	c := &checker{
		Decoder: source.Decoder, source: source, config: config.WithDefaults(), provider: provider,
		endpoints: map[string]bool{}, ids: map[string]bool{}, named: map[string]nameKind{}, samples: map[string]*catalog.Sample{}, types: map[string]bool{},
	}
	if c.Decoder == nil {
		c.Decoder = &strict.Decoder{}
	}
	return c
}

// Validate finds every problem with a setup, given by its decoded address, and with the steps
// that are to run on it. It loads the files that they name, and sends nothing.
func Validate(config Config, setup *Setup, provider string, steps []Step, source Source) error {
	config.Setup = *setup
	c := newChecker(config, provider, source)
	if setup.check(c); len(setup.Endpoints(provider)) == 0 {
		for _, endpoint := range new(config.WithMe()).Endpoints(provider) {
			c.endpoints[endpoint.Name] = false
		}
	}
	if undeclared := provider == qidtvm.Name && setup.Agents == nil || provider == iorq.Name && setup.Webhooks == nil; undeclared && len(steps) > 0 && len(c.endpoints) == 0 {
		c.endpoints[Me] = false
		c.refuse(&steps[0], "there is no receiver to send to; pass --to URL, or --to builtin to try hooksim's own")
	}
	return c.steps(steps)
}

// Check is Validate for more steps on a running engine.
func (e *Engine) Check(provider string, steps []Step, source Source) error {
	c := newChecker(e.config, provider, source)
	_ = e.locked(func() error {
		s := e.sides[provider]
		for _, endpoint := range s.Endpoints() {
			c.endpoints[endpoint.Name], c.ids[endpoint.Key] = endpoint.StandIn(), true
		}
		c.live, c.latest = true, s.latest != nil
		c.known = func(name string) nameKind {
			e.courier.Lock()
			defer e.courier.Unlock()
			return e.lookup(s, name).kind()
		}
		return nil
	})
	return c.steps(steps)
}

func (c *checker) steps(steps []Step) error {
	for i := range steps {
		c.step = &steps[i]
		action, field := c.step.action()
		switch only := field.Tag.Get("only"); {
		case action == nil && c.Unread(c.step):
		case action == nil:
			c.refuse(c.step, "this step is empty")
		case only != "" && only != c.provider:
			c.refuse(c.step, "%s is a step for %s, and these steps are for %s", field.Key, only, c.provider)
		default:
			c.action = action
			action.check(c)
		}
	}
	return c.Err()
}

// refuse records a problem with the field at an address.
func (c *checker) refuse(field any, format string, args ...any) {
	c.Refuse(fmt.Sprintf(format, args...), field, c.step)
}

func (c *checker) onlyIORQ(given bool, field any, key string) {
	if given && c.provider != iorq.Name {
		c.refuse(field, "%s is for iorq only; remove it", key)
	}
}

func (c *checker) routable(url *string, field any) {
	if *url == "" || *url == string(NoProbe) {
		return
	}
	if _, err := c.config.Client.Guard.Route(*url); err != nil {
		c.refuse(field, "%v", err)
	}
}

// destination checks a to, which may be left out.
func (c *checker) destination(name *string) {
	_, known := c.endpoints[*name]
	switch {
	case *name == "" && len(c.endpoints) == 0 && !c.live:
		c.refuse(c.step, "there is no destination yet; declare or register one first")
	case *name != "" && !known && !c.ids[*name]:
		c.refuse(name, "%v", unknownDestination(*name, slices.Sorted(maps.Keys(c.endpoints))))
	}
}

// single checks the to of a step that acts on one destination.
func (c *checker) single(name *string) {
	c.destination(name)
	actual := 0
	for _, standIn := range c.endpoints {
		if !standIn {
			actual++
		}
	}
	if *name == "" && (actual > 1 || actual == 0 && len(c.endpoints) > 1) {
		c.refuse(c.step, "%v", errWhich)
	}
}

// define notes an as. On a running engine a name may be given again, and then means the newer.
func (c *checker) define(name *string, kind nameKind) {
	if c.latest = c.latest || kind != namesAnswer; *name == "" {
		return
	}
	if c.named[*name] != 0 && !c.live {
		c.refuse(name, "the name %q is already taken; give each event its own", *name)
	}
	if strings.ContainsAny(*name, ".${}") {
		c.refuse(name, "a name cannot hold a dot, $ or a brace; use letters, digits and _")
	}
	c.named[*name] = kind
}

func (c *checker) kindOf(name string) nameKind {
	if kind := c.named[name]; kind != 0 || c.known == nil {
		return kind
	}
	return c.known(name)
}

// event checks a name of events, which is left out to mean the latest.
func (c *checker) event(name *string) nameKind {
	kind := c.kindOf(*name)
	switch {
	case *name == "" && !c.latest:
		c.refuse(c.step, "nothing has been emitted yet; put an emit before this step")
	case *name != "" && (kind == 0 || kind == namesAnswer):
		c.refuse(name, "%v", unknownEvent(*name, slices.Sorted(maps.Keys(c.named))))
	}
	return kind
}

func unknownEvent(name string, known []string) error {
	if len(known) == 0 {
		return fmt.Errorf("unknown event %.60q; name one in an earlier step with as", name)
	}
	return fmt.Errorf("unknown event %.60q; %s", name, words.Suggest(name, known))
}

// resolver checks the variables that are filled in as a step runs, and gives each a stand-in value.
func (c *checker) resolver(field any, inEmit bool) func(string) payload.Value {
	return func(name string) payload.Value {
		owner, key, _ := strings.Cut(name, ".")
		_, endpoint := c.endpoints[owner]
		known := append(catalog.Generators(), c.Variables...)
		switch kind := c.kindOf(owner); {
		case name == "run_id" || name == "index" && inEmit || kind == namesAnswer || endpoint && key == "webhook_id":
			return payload.Str(name)
		case kind != 0 && slices.Contains(eventKeys(), key):
			return payload.Str(name)
		case kind != 0:
			c.refuse(field, "an event has no ${%s}; %s", name, words.Suggest(key, eventKeys()))
			return payload.Str(name)
		}
		value := catalog.Values{}.Get(name)
		if value.IsZero() || owner == "ref" && !inEmit {
			c.refuse(field, "%s", strict.UnknownVariable(name, append(known, "run_id")))
			return payload.Str(name)
		}
		return value
	}
}
