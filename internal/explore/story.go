package explore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/google/uuid"

	"github.com/hooksim/hooksim/internal/catalog"
	"github.com/hooksim/hooksim/internal/courier"
	"github.com/hooksim/hooksim/internal/engine"
	"github.com/hooksim/hooksim/internal/iorq"
	"github.com/hooksim/hooksim/internal/payload"
	"github.com/hooksim/hooksim/internal/scenario"
	"github.com/hooksim/hooksim/internal/strict"
)

// maxEvents is the longest story that can be explored.
const maxEvents = 200

// story is the happy path of a scenario, in pieces that can be taken away one by one.
type story struct {
	source  *scenario.Scenario
	setup   engine.Setup // its real destinations
	parts   []part
	dropped []string // the kinds of step that were left out
	// remountable is set when production would deliver the same facts as the story's own environment.
	remountable bool
}

// part is one event, or one step between events.
type part struct {
	step  engine.Step
	group string   // the same for the events about one reference
	to    []string // the destinations that get it
}

func (p part) isEvent() bool { return p.step.Emit != nil }

func newStory(ctx context.Context, config engine.Config, source *scenario.Scenario) (*story, error) {
	config.Setup = source.Setup
	s := &story{source: source, setup: config.WithMe()}
	if source.Provider == iorq.Name {
		s.setup.Agents, s.setup.Webhooks = nil, slices.DeleteFunc(slices.Clone(s.setup.Webhooks), func(w engine.Webhook) bool { return len(w.Responds) > 0 })
	} else {
		s.setup.Webhooks, s.setup.Agents = nil, slices.DeleteFunc(slices.Clone(s.setup.Agents), func(a engine.Agent) bool { return len(a.Responds) > 0 })
	}
	for _, step := range source.Steps {
		if err := s.add(step.Inline()); err != nil {
			return nil, err
		}
	}
	if !slices.ContainsFunc(s.parts, part.isEvent) || len(s.setup.Endpoints(source.Provider)) == 0 {
		return nil, fmt.Errorf("%s: there is nothing to explore; the scenario needs an emit, and a real destination", source.ID)
	}
	s.unlink(config)
	err := s.freshen(ctx, config)
	s.remountable = s.remountable && source.Provider == iorq.Name && s.setup.Environment == "" && config.IORQ.Environment == ""
	return s, err
}

// add takes a step apart into single events. Faults are explore's to choose, and
// expectations about one delivery would not survive them.
func (s *story) add(step engine.Step) error {
	switch {
	case step.Advance != nil || step.Pause != nil || step.Cutover != nil:
		s.parts = append(s.parts, part{step: step})
	case step.Register != nil && len(step.Register.Responds) == 0:
		s.setup.Webhooks = append(s.setup.Webhooks, step.Register.Webhook)
	case step.Emits() == nil && !slices.Contains(s.dropped, step.Name()):
		s.dropped = append(s.dropped, step.Name())
	}
	for _, emit := range step.Emits() {
		for index := 1; index <= max(emit.Count, 1); index++ {
			if len(s.parts) == maxEvents {
				return strict.Problem{Place: step.Place, Message: fmt.Sprintf("explore takes up to %d events; shorten the scenario", maxEvents)}
			}
			one := engine.Emit{Recipe: emit.Recipe, As: cmp.Or(emit.As, "event_"+strconv.Itoa(len(s.parts)+1)), To: emit.To}
			if index > 1 && emit.As != "" {
				one.As += "_" + strconv.Itoa(index)
			}
			one.To = slices.DeleteFunc(slices.Clone(one.To), func(name string) bool {
				return !slices.ContainsFunc(s.setup.Endpoints(s.source.Provider), func(e *engine.Endpoint) bool { return e.Name == name })
			})
			substitute(&one, "${index}", payload.Num(strconv.Itoa(index)))
			s.parts = append(s.parts, part{step: engine.Step{Emit: &one, Place: step.Place}})
		}
	}
	return nil
}

// rewrite changes every scalar that an emit was given.
func rewrite(emit *engine.Emit, change func(payload.Value) payload.Value) {
	deep := func(v payload.Value) payload.Value {
		if v.IsZero() {
			return v
		}
		return payload.List(v).Rewrite(func(_ string, scalar payload.Value) payload.Value { return change(scalar) }).Members[0].Value
	}
	emit.Ref, emit.Data, emit.Set = deep(emit.Ref), deep(emit.Data), slices.Clone(emit.Set)
	for i := range emit.Set {
		emit.Set[i].Value = deep(emit.Set[i].Value)
	}
}

func substitute(emit *engine.Emit, variable string, value payload.Value) (found bool) {
	rewrite(emit, func(v payload.Value) payload.Value {
		if found = found || strings.Contains(v.Text, variable); v.Text == variable {
			return value
		}
		v.Text = strings.ReplaceAll(v.Text, variable, value.Text)
		return v
	})
	return found
}

// refPath returns where the catalogue keeps an event's reference.
func refPath(config engine.Config, provider string, emit *engine.Emit) payload.Path {
	if entry, _ := catalog.Find(config.Catalog.Entries(provider), emit.Type); entry.Ref != nil {
		return entry.Ref
	}
	return payload.Keys("data", "loan", "originator_code")
}

// unlink replaces each ${name.ref}, so that taking an event away does not take its reference with it.
func (s *story) unlink(config engine.Config) {
	for i, p := range s.parts {
		if !p.isEvent() {
			continue
		}
		emit := p.step.Emit
		path := refPath(config, s.source.Provider, emit)
		given, _ := emit.Set.Apply(payload.Obj(payload.M("data", emit.Data))) // what does not fit here gives no reference
		ref := emit.Ref.Merge(given.Find(path[len(path)-1].Key))
		own := ref.IsZero()
		if own {
			ref = generated(strings.HasSuffix(path[len(path)-1].Key, "_key"), emit.As)
		}
		for _, later := range s.parts[i+1:] {
			if later.isEvent() && substitute(later.step.Emit, "${"+emit.As+".ref}", ref) && own {
				emit.Ref = ref
			}
		}
	}
}

func generated(isUUID bool, label string) payload.Value {
	if isUUID {
		return payload.Str("${uuid." + label + "}")
	}
	return payload.Str("${code." + label + "}")
}

// freshen finds the references that are written in the scenario, by which stay the same under
// two run ids, and gives each a suffix of the run's own. A UUID has no room for one, and is replaced.
func (s *story) freshen(ctx context.Context, config engine.Config) error {
	one, errOne := s.rehearse(ctx, config, "one")
	two, errTwo := s.rehearse(ctx, config, "two")
	if err := cmp.Or(errOne, errTwo); err != nil {
		return err
	}
	fresh, events := map[string]payload.Value{}, slices.DeleteFunc(slices.Clone(s.parts), func(p part) bool { return !p.isEvent() })
	for i, p := range events {
		ref := one[i]
		if _, known := fresh[ref]; ref == two[i] && !known {
			if fresh[ref] = payload.Str(strict.Escape(ref) + "-${code.run}"); uuid.Validate(ref) == nil {
				fresh[ref] = generated(true, p.step.Emit.As)
			}
		}
		if emit := p.step.Emit; !emit.Body.IsZero() { // its ids must be fresh too
			emit.Template, emit.Body, emit.MessageID, emit.Ref = emit.Body, payload.Value{}, "", payload.Str(ref)
		}
	}
	for _, p := range events {
		rewrite(p.step.Emit, func(v payload.Value) payload.Value { return v.Merge(fresh[v.Text]) })
	}
	three, err := s.rehearse(ctx, config, "three")
	if err == nil && slices.ContainsFunc(three, func(ref string) bool { return slices.Contains(one, ref) }) {
		return errors.New("--set fixes the reference, and each run needs its own; write it in the scenario, where it gets a suffix")
	}
	return err
}

// rehearse plays the story to stand-ins. It returns the events' references, and notes their
// groups and who gets them.
func (s *story) rehearse(ctx context.Context, config engine.Config, runID string) (refs []string, _ error) {
	rehearsal := s.scenario(plan{parts: s.everything()}, nil)
	rehearsal.Steps = slices.DeleteFunc(rehearsal.Steps, func(step engine.Step) bool { return step.Expect != nil || step.Pause != nil })
	for _, endpoint := range rehearsal.Endpoints(s.source.Provider) {
		endpoint.URL, endpoint.Responds = "", []courier.Answer{200}
	}
	config.RunID = runID
	if err := rehearsal.Validate(config); err != nil {
		return nil, err
	}
	result := rehearsal.Run(ctx, config)
	if result.Err != nil {
		return nil, result.Err
	}
	s.remountable = true
	for i := range s.parts {
		p := &s.parts[i]
		if !p.isEvent() {
			continue
		}
		emitted := result.Emitted[len(refs)]
		p.group, p.to, refs = emitted.Ref, nil, append(refs, emitted.Ref)
		for _, a := range result.Attempts() {
			if a.Fact.ID == emitted.ID {
				p.to = append(p.to, a.ToName)
			}
		}
		s.remountable = s.remountable && len(p.to) == cmp.Or(len(p.step.Emit.To), len(s.setup.Webhooks))
	}
	return refs, nil
}

func (s *story) everything() []int {
	all := make([]int, len(s.parts))
	for i := range all {
		all[i] = i
	}
	return all
}
