// Package engine runs steps against both providers, on one clock. Scenarios, the control
// API, the Go package and the checks all drive it, and none of them knows a provider's rules.
package engine

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/hooksim/hooksim/internal/catalog"
	"github.com/hooksim/hooksim/internal/clock"
	"github.com/hooksim/hooksim/internal/courier"
	"github.com/hooksim/hooksim/internal/delivery"
	"github.com/hooksim/hooksim/internal/ident"
	"github.com/hooksim/hooksim/internal/iorq"
	"github.com/hooksim/hooksim/internal/iorq/manager"
	"github.com/hooksim/hooksim/internal/journal"
	"github.com/hooksim/hooksim/internal/payload"
	"github.com/hooksim/hooksim/internal/qidtvm"
	"github.com/hooksim/hooksim/internal/words"
)

// Composer makes a provider's facts.
type Composer interface {
	Compose(catalog.Order) (content journal.Content, ref string, err error)
	TypeOf(body payload.Value) string
}

// provider is what steps ask of either provider.
type provider interface {
	Composer
	Publish(*journal.Fact)
	Message(*journal.Fact, *courier.Endpoint) courier.Message
	Endpoints() []*courier.Endpoint
}

// side is one provider with what its steps have named. The courier's lock guards it.
type side struct {
	provider
	name     string
	target   Target
	declared map[string]declared // by endpoint name
	named    map[string]*handle
	latest   *handle
}

// Engine is both providers on one clock. It is safe for concurrent use.
type Engine struct {
	config  Config
	courier *courier.Courier
	choices ident.Source
	sides   map[string]*side
	qidtvm  *qidtvm.Service
	iorq    *iorq.Service
	api     func() *manager.API
	// acting is the run whose step holds the lock, if any does.
	acting *run
}

// New returns an engine with the declared destinations, and what its store holds.
// The configuration has passed Validate.
func New(config Config) (*Engine, error) {
	config = config.WithDefaults()
	e := &Engine{config: config, choices: ident.New(strconv.FormatInt(config.Seed, 10)), sides: map[string]*side{}}
	var err error
	e.courier, err = courier.New(courier.Config{
		Clock: clock.New(config.Start, config.Speed), Client: config.Client, IDs: ident.New(config.RunID).With(config.Scope),
		Timeout: config.Timeout, History: config.History, Store: config.Store,
		OnAttempt: func(a *journal.Attempt) { e.observe(Entry{At: a.At, Attempt: a}) },
		OnNote:    e.note,
	})
	if err != nil {
		return nil, err
	}
	if err := e.locked(e.wire); err != nil {
		e.courier.Abandon()
		return nil, err
	}
	return e, e.courier.Sync()
}

func (e *Engine) wire() (err error) {
	config, setup := &e.config, e.config.WithMe()
	for _, name := range Providers() {
		e.sides[name] = &side{name: name, target: *config.Target(name), declared: map[string]declared{}, named: map[string]*handle{}}
	}
	qi, io := e.sides[qidtvm.Name], e.sides[iorq.Name]
	if e.qidtvm, err = qidtvm.New(e.courier, config.Catalog.QIDTVM, e.agents(qi, setup.Agents)); err != nil {
		return err
	}
	e.iorq, err = iorq.New(e.courier, iorq.Config{
		Catalog: config.Catalog.IORQ, Environment: io.target.Environment, NativeTypes: patterns(io.target.NativeTypes),
		Cosign: io.target.Cosign, OnChange: e.recordOperation,
	})
	for i := 0; i < len(setup.Webhooks) && err == nil; i++ {
		err = e.declare(io, setup.Webhooks[i])
	}
	if err != nil {
		return err
	}
	qi.provider, io.provider = e.qidtvm, e.iorq
	e.api = sync.OnceValue(func() *manager.API { return manager.New(e.iorq, e.courier, config.Manager) })
	for _, fact := range e.courier.Journal.AllFacts() {
		e.sides[fact.Provider].recall(fact)
	}
	e.courier.LaunchDue()
	return nil
}

// Close abandons the requests on their way and stores what is unsaved.
func (e *Engine) Close() error { return e.courier.Close() }

// Settle waits for the requests on their way.
func (e *Engine) Settle(ctx context.Context) error { return e.courier.Settle(ctx) }

// Config returns the configuration, with its defaults filled in.
func (e *Engine) Config() Config { return e.config }

// Client returns what the engine sends with.
func (e *Engine) Client() *delivery.Client { return e.config.Client }

// ManagementAPI returns IORQ's REST API.
func (e *Engine) ManagementAPI() http.Handler { return e.api() }

// Now returns the simulated time.
func (e *Engine) Now() time.Time {
	e.courier.Lock()
	defer e.courier.Unlock()
	return e.courier.Clock.Now()
}

// State is a view of the engine for the length of a call to Inspect.
type State struct {
	Now, NextDue time.Time
	Journal      *journal.Journal
	Agents       []*qidtvm.Agent
	Webhooks     []*iorq.Webhook
}

// NameOf returns the name of the destination with a key, or "".
func (s State) NameOf(key string) string {
	if name, isAgent := strings.CutPrefix(key, qidtvm.Name+"/"); isAgent {
		return name
	}
	if at := slices.IndexFunc(s.Webhooks, func(w *iorq.Webhook) bool { return w.Key == key }); at >= 0 {
		return s.Webhooks[at].Name
	}
	return ""
}

// KeysOf returns the keys that a destination's name or id may stand for, in both providers.
func (s State) KeysOf(name string) []string {
	keys := []string{name, qidtvm.Name + "/" + name}
	if at := slices.IndexFunc(s.Webhooks, func(w *iorq.Webhook) bool { return w.Name == name }); at >= 0 {
		keys[0] = s.Webhooks[at].Key
	}
	return keys
}

// Inspect calls look while nothing changes, and returns once what it saw is stored.
// Of what look is given, only attempts may be kept.
func (e *Engine) Inspect(look func(State)) error {
	_ = e.locked(func() error {
		due, _ := e.courier.NextDue()
		look(State{e.courier.Clock.Now(), due, e.courier.Journal, e.qidtvm.Agents(), e.iorq.Webhooks()})
		return nil
	})
	return e.courier.Sync()
}

func (e *Engine) locked(do func() error) error {
	e.courier.Lock()
	defer e.courier.Unlock()
	return do()
}

// mostNotes is how many remarks a Report keeps.
const mostNotes = 20

func (e *Engine) note(at time.Time, text string) {
	if r := e.acting; r != nil && len(r.report.Notes) < mostNotes && !slices.Contains(r.report.Notes, text) {
		r.report.Notes = append(r.report.Notes, text)
	}
	e.observe(Entry{At: at, Note: text})
}

func (e *Engine) observe(entry Entry) {
	if e.config.Observe != nil {
		e.config.Observe(entry)
	}
}

// find returns the endpoint with a name or an id.
func (s *side) find(name string) (*courier.Endpoint, error) {
	var names []string
	for _, endpoint := range s.Endpoints() {
		if endpoint.Name == name || endpoint.Key == name {
			return endpoint, nil
		}
		names = append(names, endpoint.Name)
	}
	return nil, unknownDestination(name, names)
}

func unknownDestination(name string, known []string) error {
	return fmt.Errorf("unknown destination %.60q; %s", name, words.Suggest(name, known))
}

// choose returns the named endpoint. With no name it returns the real ones, or all if there are only stand-ins.
func (s *side) choose(name string) ([]*courier.Endpoint, error) {
	if name != "" {
		endpoint, err := s.find(name)
		return []*courier.Endpoint{endpoint}, err
	}
	all := s.Endpoints()
	if len(all) == 0 {
		return nil, fmt.Errorf("%s has no destination yet; declare or register one, or pass --to", s.name)
	}
	if actual := slices.DeleteFunc(slices.Clone(all), (*courier.Endpoint).StandIn); len(actual) > 0 {
		return actual, nil
	}
	return all, nil
}

// one is choose for a step that acts on a single endpoint.
func (s *side) one(name string) (*courier.Endpoint, error) {
	chosen, err := s.choose(name)
	if err != nil {
		return nil, err
	}
	if len(chosen) > 1 {
		return nil, errWhich
	}
	return chosen[0], nil
}
