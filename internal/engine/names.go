package engine

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/hooksim/hooksim/internal/catalog"
	"github.com/hooksim/hooksim/internal/journal"
	"github.com/hooksim/hooksim/internal/payload"
	"github.com/hooksim/hooksim/internal/words"
)

// handle is what an "as" names: facts, some requests that carried them, or an API's answer.
type handle struct {
	label    string
	facts    []*journal.Fact
	requests []*journal.Attempt // when it is not nil, only these are meant
	answer   payload.Value
	// before holds what each probe said of each fact before it was first sent.
	before map[reading]probeAnswer
}

type reading struct {
	fact   *journal.Fact
	source string
}

type probeAnswer struct {
	text string
	err  error
}

func (h *handle) kind() nameKind {
	switch {
	case h == nil:
		return 0
	case !h.answer.IsZero():
		return namesAnswer
	case h.requests != nil:
		return namesRequests
	case h.facts[0].Held:
		return namesHeld
	}
	return namesEvents
}

// remember makes a handle the latest, under a name if it has one.
func (s *side) remember(name string, h *handle) {
	if h.answer.IsZero() {
		s.latest = h
	}
	if name != "" {
		s.named[name], h.label = h, name
	}
}

// forgetTrimmed drops the names of facts that the history has dropped, once they are most of the names.
func (s *side) forgetTrimmed(j *journal.Journal) {
	if j.TrimmedFacts > 0 && len(s.named) > 2*len(j.AllFacts()) {
		maps.DeleteFunc(s.named, func(_ string, h *handle) bool { return len(h.facts) > 0 && j.Fact(h.facts[0].ID) == nil })
	}
}

// recall names a stored fact again, with the others that its step made.
func (s *side) recall(fact *journal.Fact) {
	if h := s.latest; h != nil && fact.Name != "" && h.label == fact.Name && h.facts[0].At.Equal(fact.At) {
		h.facts = append(h.facts, fact)
		return
	}
	s.remember(fact.Name, &handle{label: fact.Type, facts: []*journal.Fact{fact}})
}

// lookup returns what a name stands for, or nil. "" is the latest event, and an event's id works as its name.
func (e *Engine) lookup(s *side, name string) *handle {
	if name == "" {
		return s.latest
	}
	if h := s.named[name]; h != nil {
		return h
	}
	fact := e.courier.Journal.Fact(name)
	if d := e.courier.Journal.Delivery(name); d != nil {
		fact = d.Fact
	}
	if fact == nil || fact.Provider != s.name {
		return nil
	}
	return &handle{label: name, facts: []*journal.Fact{fact}}
}

// events is lookup for a step that needs them.
func (r *run) events(name string) (*handle, error) {
	h := r.lookup(r.side, name)
	if h == nil || len(h.facts) == 0 {
		return nil, unknownEvent(name, slices.Sorted(maps.Keys(r.side.named)))
	}
	if r.courier.Journal.Fact(h.facts[0].ID) == nil {
		return nil, fmt.Errorf("%s has been trimmed from the history; --history keeps more", h.label)
	}
	return h, nil
}

// eventKeys lists what ${name.key} can ask of an event.
func eventKeys() []string { return []string{"ref", "id", "event_id", "idempotency_key"} }

// variables fills in what is known only as steps run. Its first error stays in err.
type variables struct {
	*run
	values catalog.Values // one label gives one value in every step of the run
	index  int
	err    error
}

// variables is called with the lock held, and so is get.
func (r *run) variables(now time.Time) *variables {
	return &variables{run: r, values: catalog.Values{
		IDs: r.courier.IDs.With("steps"), Choices: r.choices.With("steps"), Fund: r.side.target.Fund, At: now,
	}}
}

func (v *variables) get(name string) payload.Value {
	owner, key, _ := strings.Cut(name, ".")
	var value payload.Value
	switch h := v.lookup(v.side, owner); {
	case name == "run_id":
		return payload.Str(v.config.RunID)
	case name == "index":
		return payload.Num(fmt.Sprint(v.index))
	case key == "webhook_id" && h.kind() != namesAnswer:
		if endpoint, err := v.side.find(owner); err == nil {
			return payload.Str(endpoint.Key)
		}
	case h.kind() == namesAnswer:
		if path, err := payload.ParsePath(key); err == nil {
			value = h.answer.Get(path)
		}
	case h != nil:
		value = eventValue(h.facts[0], key)
	default:
		value = v.values.Get(name)
	}
	if value.IsZero() && v.err == nil {
		v.err = fmt.Errorf("${%s} has no value at this point", words.Excerpt(name, 80))
	}
	return value
}

func eventValue(fact *journal.Fact, key string) payload.Value {
	switch {
	case key == "ref":
		return payload.Str(fact.Ref)
	case key == "id":
		return payload.Str(fact.ID)
	case key == "event_id" && len(fact.Deliveries) > 0:
		return payload.Str(fact.Deliveries[0].ID)
	}
	return payload.Typed(fact.Content.Body).Find(key)
}
