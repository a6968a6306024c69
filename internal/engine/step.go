package engine

import (
	"reflect"
	"slices"

	"gopkg.in/yaml.v3"

	"github.com/hooksim/hooksim/internal/strict"
	"github.com/hooksim/hooksim/internal/words"
)

// Step is one thing to do. Exactly one of its pointers is set.
type Step struct {
	Emit         *Emit       `yaml:"emit,omitempty" doc:"Make an event, and wait for its first attempt."`
	EmitTogether *Together   `yaml:"emit_together,omitempty" doc:"Make several events, and send them at the same moment."`
	Release      *Release    `yaml:"release,omitempty" doc:"Hand a held event to the provider."`
	Advance      *Advance    `yaml:"advance,omitempty" doc:"Move the clock by a duration, or until idle, and deliver what falls due."`
	Fault        *Fault      `yaml:"fault,omitempty" doc:"Make something go wrong from now on."`
	Forge        *Forge      `yaml:"forge,omitempty" doc:"Send a forged request."`
	Redeliver    *Redeliver  `yaml:"redeliver,omitempty" doc:"Send an event again now, outside the schedule."`
	Expect       *Expect     `yaml:"expect,omitempty" doc:"Check what has happened."`
	Resend       *Resend     `yaml:"resend,omitempty" only:"qidtvm" doc:"QI: have support resend failed events."`
	Replay       *Replay     `yaml:"replay,omitempty" only:"iorq" doc:"IORQ: replay one event, or a period."`
	TestEvent    *TestEvent  `yaml:"test_event,omitempty" only:"iorq" doc:"IORQ: ask for a webhook.test."`
	Register     *Register   `yaml:"register,omitempty" only:"iorq" doc:"IORQ: add a webhook."`
	Update       *Update     `yaml:"update,omitempty" only:"iorq" doc:"IORQ: change a webhook, as PATCH does."`
	Reactivate   *Reactivate `yaml:"reactivate,omitempty" only:"iorq" doc:"IORQ: set a webhook to ACTIVE."`
	Rotate       *Rotate     `yaml:"rotate,omitempty" only:"iorq" doc:"IORQ: rotate a webhook's secret."`
	Cutover      *Cutover    `yaml:"cutover,omitempty" only:"iorq" doc:"IORQ: make production publish more types as native v2."`
	API          *API        `yaml:"api,omitempty" only:"iorq" doc:"IORQ: call the management API, and check its answer."`
	Pause        *Pause      `yaml:"pause,omitempty" doc:"Wait in real time."`
	Hook         *Hook       `yaml:"hook,omitempty" doc:"Run a command named under hooks in the configuration file."`

	Place strict.Place `yaml:"-"`
}

// action is a kind of step.
type action interface {
	// check finds, before anything is sent, all that would keep run from working.
	check(*checker)
	run(*run) error
}

// action returns what the step does and its key's field, or nil for an empty step.
func (s *Step) action() (action, strict.Field) {
	v := reflect.ValueOf(s).Elem()
	for _, field := range strict.Fields(v.Type()) {
		if value := v.FieldByIndex(field.Index); !value.IsNil() {
			return value.Interface().(action), field
		}
	}
	return nil, strict.Field{}
}

// OneKey tells the schema that a step has one key.
func (*Step) OneKey() {}

// Name returns the step's key, such as "emit".
func (s *Step) Name() string {
	_, field := s.action()
	return field.Key
}

// UnmarshalNode reads a mapping with one key. A lone word is a step with no settings.
func (s *Step) UnmarshalNode(d *strict.Decoder, n *yaml.Node) {
	s.Place = d.At(n)
	if n.Kind == yaml.ScalarNode && !strict.IsNull(n) {
		n = &yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{n, {Kind: yaml.ScalarNode, Line: n.Line, Column: n.Column}}}
	}
	if !d.IsMapping(n, "a step") {
		return
	}
	pairs, v := d.Pairs(n), reflect.ValueOf(s).Elem()
	if len(pairs) == 0 {
		d.Errorf(n, "this step is empty; write one such as emit: TYPE")
		return
	}
	fields, key := strict.Fields(v.Type()), pairs[0].Key
	at := slices.IndexFunc(fields, func(f strict.Field) bool { return f.Key == key.Value })
	switch {
	case at < 0:
		d.Errorf(key, "unknown step %.60q; %s", key.Value, words.Suggest(key.Value, strict.Keys(v.Type())))
	case len(pairs) > 1:
		d.Errorf(pairs[1].Key, "%.60q is beside %s, and a step has one key; indent it under %[2]s, or start a new step with \"- \"", pairs[1].Key.Value, key.Value)
	default:
		d.DecodeField(pairs[0].Value, v.FieldByIndex(fields[at].Index), fields[at])
	}
}
