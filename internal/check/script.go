package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/hooksim/hooksim/internal/clock"
	"github.com/hooksim/hooksim/internal/courier"
	"github.com/hooksim/hooksim/internal/engine"
	"github.com/hooksim/hooksim/internal/iorq"
	"github.com/hooksim/hooksim/internal/payload"
	"github.com/hooksim/hooksim/internal/scenario"
)

// script builds the scenario of one check.
type script struct {
	*Suite
	scenario.Scenario
	warn    bool
	probing bool     // effects can be expected
	after   []string // the check's After, and what its steps turned out to depend on
	cannot  string   // why it can tell nothing about this receiver
	names   int
}

func (s *Suite) script(c Check, probing bool) *script {
	sc := &script{Suite: s, warn: c.Warn&s.audience != 0, probing: probing, after: slices.Clone(c.After)}
	sc.Scenario = scenario.Scenario{ID: c.ID, Name: c.Title, Provider: s.provider, Scope: c.ID}
	if s.audience != QI {
		sc.Environment = cmp.Or(c.Only, s.config.IORQ.Environment)
		// Three attempts show all that eleven would.
		sc.Webhooks = []engine.Webhook{{Endpoint: engine.Endpoint{Name: engine.Me}, Settings: engine.Settings{Contract: s.config.IORQ.Contract, MaxAttempts: 3}}}
	}
	c.build(sc)
	return sc
}

func (s *script) add(step engine.Step) { s.Steps = append(s.Steps, step) }

func (s *script) fault(f engine.Fault) { s.add(engine.Step{Fault: &f}) }

func (s *script) idle() { s.add(engine.Step{Advance: new(engine.Idle)}) }

func (s *script) name(kind string) string {
	s.names++
	return fmt.Sprintf("%s_%d", kind, s.names)
}

// event returns an emit of the event under test, with more edits.
func (s *script) event(edits ...payload.Edit) engine.Emit {
	return engine.Emit{Recipe: engine.Recipe{Type: s.eventType, Set: slices.Concat(s.edits, edits)}}
}

// other returns an emit of another type.
func other(eventType string) engine.Emit { return engine.Emit{Recipe: engine.Recipe{Type: eventType}} }

func styled(emit engine.Emit, style ...payload.Tweak) engine.Emit {
	emit.Style = style
	return emit
}

func (s *script) emit(emit engine.Emit) string {
	emit.As = s.name("event")
	s.add(engine.Step{Emit: &emit})
	return emit.As
}

func (s *script) expect(expect engine.Expect) {
	expect.Warn = expect.Warn || s.warn
	s.add(engine.Step{Expect: &expect})
}

func (s *script) status(name, variant string, accepted ...engine.StatusPattern) {
	s.expect(engine.Expect{Event: name, Traffic: engine.Traffic{Status: accepted}, Because: variant})
}

func (s *script) effects(name, variant string, n int) {
	if s.probing {
		s.expect(engine.Expect{Event: name, Effects: &n, Because: variant})
	}
}

// accepted emits an event and expects a 2xx. variant tells it from the check's other events.
func (s *script) accepted(emit engine.Emit, variant string) string {
	name := s.emit(emit)
	s.status(name, variant, engine.Success)
	return name
}

// booked is accepted, and expects one effect too.
func (s *script) booked(emit engine.Emit) { s.effects(s.accepted(emit, ""), "", 1) }

// forge sends a forgery of a new event, or of a held one.
func (s *script) forge(kind courier.ForgeryKind, held string, by clock.Duration) string {
	forge := &engine.Forge{Kind: kind, Event: held, By: by, As: s.name("forged")}
	if held == "" {
		forge.Recipe = s.event().Recipe
	}
	s.add(engine.Step{Forge: forge})
	return forge.As
}

func (s *script) halfDeadline() clock.Duration {
	return clock.Duration(cmp.Or(s.config.Timeout, engine.Deadline(s.provider)) / 2)
}

func set(path string, value payload.Value) payload.Edit {
	parsed, _ := payload.ParsePath(path) // the suite's own
	return payload.Edit{Path: parsed, Value: value}
}

// inData returns the path of a field of data, or of its first item.
func (s *script) inData(key string) string {
	if s.example.Field("data").Kind == payload.Array {
		return "data[0]." + key
	}
	return "data." + key
}

// newField returns an edit that adds a field, which a receiver that maps strictly would refuse for that reason.
func (s *script) newField(key string, value payload.Value) []payload.Edit {
	s.after = append(s.after, newFieldsID)
	return []payload.Edit{set(s.inData(key), value)}
}

// amounts returns the edits that give every decimal in the event one value, so that they still agree.
func (s *Suite) amounts(value string) (edits []payload.Edit) {
	for _, leaf := range s.example.Leaves() {
		if leaf.Value.Kind == payload.Number && strings.Contains(leaf.Value.Text, ".") {
			edits = append(edits, payload.Edit{Path: leaf.Path, Value: payload.Num(value)})
		}
	}
	return edits
}

// accented returns an emit of the event that is sure to have letters outside ASCII.
func (s *script) accented() engine.Emit {
	if strings.ContainsFunc(s.example.String(), func(r rune) bool { return r > unicode.MaxASCII }) {
		return s.event()
	}
	return s.event(s.newField("description", payload.Str("Liquidação de João Conceição"))...)
}

// loanID is what production leaves null.
func loanID() payload.Edit { return set("data.loan.id", payload.Nil()) }

// standardOnly marks a check of the Standard Webhooks signature as blind when a second signature is in play.
func (s *script) standardOnly() {
	if s.provider == iorq.Name && s.config.IORQ.Cosign != nil {
		s.cannot = "with --sign-cmd, the receiver may go by the legacy signature alone"
	}
}
