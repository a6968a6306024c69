package engine

import (
	"slices"

	"github.com/hooksim/hooksim/internal/courier"
)

// These help the front ends that write steps. Each returns a copy and leaves its step as it is.

// Recipes returns a copy of the step in which change has been called on each recipe.
func (s Step) Recipes(change func(*Recipe)) Step {
	s = s.clone()
	for _, emit := range s.Emits() {
		change(&emit.Recipe)
	}
	if s.Forge != nil {
		change(&s.Forge.Recipe)
	}
	return s
}

// Inline returns the step with the content of its files in place of their names.
func (s Step) Inline() Step { return s.Recipes((*Recipe).inline) }

// Renamed returns the step with a new name for each group of events that it makes.
// rename is given the old name and the number of events.
func (s Step) Renamed(rename func(as string, count int) string) Step {
	s = s.clone()
	for _, emit := range s.Emits() {
		emit.As = rename(emit.As, max(emit.Count, 1))
	}
	if s.Forge != nil && s.Forge.Event == "" {
		s.Forge.As = rename(s.Forge.As, 1)
	}
	if s.TestEvent != nil && s.TestEvent.Refused == "" {
		s.TestEvent.As = rename(s.TestEvent.As, 1)
	}
	return s
}

// Emits returns the step's emits.
func (s Step) Emits() (emits []*Emit) {
	if s.Emit != nil {
		return []*Emit{s.Emit}
	}
	for i := 0; s.EmitTogether != nil && i < len(*s.EmitTogether); i++ {
		emits = append(emits, &(*s.EmitTogether)[i])
	}
	return emits
}

// Subject returns the name of the earlier event that the step acts on, or "".
func (s Step) Subject() string {
	switch {
	case s.Replay != nil:
		return s.Replay.Event
	case s.Redeliver != nil:
		return s.Redeliver.Event
	case s.Release != nil:
		return s.Release.Event
	case s.Forge != nil:
		return s.Forge.Event
	case s.Expect != nil:
		return s.Expect.Event
	}
	return ""
}

func (s Step) clone() Step {
	switch {
	case s.Emit != nil:
		s.Emit = new(*s.Emit)
	case s.EmitTogether != nil:
		s.EmitTogether = new(slices.Clone(*s.EmitTogether))
	case s.Forge != nil:
		s.Forge = new(*s.Forge)
	case s.TestEvent != nil:
		s.TestEvent = new(*s.TestEvent)
	}
	return s
}

// NeverReached is the script of a stand-in that cannot be connected to.
func NeverReached() []courier.Answer { return []courier.Answer{courier.Refused} }
