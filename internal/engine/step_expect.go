package engine

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	"github.com/hooksim/hooksim/internal/clock"
	"github.com/hooksim/hooksim/internal/courier"
	"github.com/hooksim/hooksim/internal/iorq"
	"github.com/hooksim/hooksim/internal/journal"
	"github.com/hooksim/hooksim/internal/payload"
)

// Expect checks what has happened: for each of the named events, at each destination.
type Expect struct {
	Event string `yaml:"event,omitempty" doc:"The events or requests, by name. Default: the latest."`
	To    string `yaml:"to,omitempty" doc:"The destination. Default: each real one."`

	Traffic `yaml:",inline"`

	Effects *int     `yaml:"effects,omitempty" range:"0..1000000" doc:"How many times the receiver has acted on the reference since the event was made, by its probe."`
	State   *string  `yaml:"state,omitempty" doc:"The text that the probe answers for the reference."`
	Probe   ProbeURL `yaml:"probe,omitempty" doc:"Another probe URL, for state."`

	Webhook *WebhookState `yaml:"webhook,omitempty" doc:"IORQ: the webhook's health."`

	Warn    bool   `yaml:"warn,omitempty" doc:"A miss is a warning, and the scenario goes on."`
	Because string `yaml:"because,omitempty" doc:"Shown with a miss."`
}

// WebhookState is what is expected of a webhook.
type WebhookState struct {
	Status           iorq.Status     `yaml:"status,omitempty" is:"short" enum:"ACTIVE,INACTIVE,SUSPENDED" doc:"Its status."`
	Failing          *bool           `yaml:"failing,omitempty" doc:"Whether failing_since is set."`
	FailingFor       *clock.Duration `yaml:"failing_for,omitempty" doc:"The time since failing_since."`
	SuspensionReason *string         `yaml:"suspension_reason,omitempty" doc:"The exact text."`
}

func (s *Expect) aboutEvents() bool {
	return s.Effects != nil || s.State != nil || !reflect.ValueOf(s.Traffic).IsZero()
}

func (s *Expect) check(c *checker) {
	c.destination(&s.To)
	c.onlyIORQ(s.Webhook != nil, s.Webhook, "webhook")
	c.onlyIORQ(s.Signatures != 0, &s.Signatures, "signatures")
	c.routable((*string)(&s.Probe), &s.Probe)
	if s.aboutEvents() || s.Event != "" {
		if c.event(&s.Event) == namesRequests && (s.Attempts != nil || s.Outcome != "") {
			c.refuse(&s.Event, "%s names requests outside the provider's schedule, which have no attempts or outcome; use deliveries or status", s.Event)
		}
	}
	for _, want := range s.Request {
		want.Value.Fill(c.resolver(&s.Request, false))
	}
	switch {
	case c.Unread(s):
	case !s.aboutEvents() && (s.Webhook == nil || *s.Webhook == WebhookState{}):
		c.refuse(s, "this expects nothing; add a key such as status, deliveries or effects")
	case s.Probe != "" && (s.State == nil || s.Effects != nil):
		c.refuse(&s.Probe, "probe here is for state alone, since effects are counted from an earlier reading; give the destination its own probe")
	case (s.Effects != nil || s.State != nil) && c.endpoints[s.To]:
		c.refuse(&s.To, "%s is a stand-in, so it has no effects to probe; name a real destination", s.To)
	}
}

func (s *Expect) run(r *run) error {
	if err := r.courier.Settle(r.ctx); err != nil {
		return err
	}
	var verdicts []Verdict
	var effects []Effect
	err := r.locked(func() error {
		endpoints, err := r.side.choose(s.To)
		if err != nil {
			return err
		}
		if s.aboutEvents() {
			h, err := r.events(s.Event)
			if err != nil {
				return err
			}
			vars := r.variables(r.courier.Clock.Now())
			traffic := s.Traffic
			if traffic.Request = traffic.Request.Fill(vars.get); vars.err != nil {
				return vars.err
			}
			for _, endpoint := range s.audience(endpoints, h) {
				verdicts = append(verdicts, traffic.judge(h, endpoint)...)
				effects = s.addEffects(effects, r, h, endpoint)
			}
		}
		for i := 0; i < len(endpoints) && s.Webhook != nil; i++ {
			verdicts = append(verdicts, s.Webhook.judge(r, r.iorq.Webhook(endpoints[i].Key))...)
		}
		return nil
	})
	if err = cmp.Or(err, s.report(r, verdicts)); err != nil || len(effects) == 0 {
		return err
	}
	if r.config.DeferEffects {
		r.report.Effects = append(r.report.Effects, effects...)
		return nil
	}
	if verdicts, err = JudgeEffects(r.ctx, r.config.Patience, effects); err != nil {
		return err
	}
	return s.report(r, firstMisses(verdicts))
}

// audience leaves out, when no destination is named, those that the events were not meant for.
func (s *Expect) audience(endpoints []*courier.Endpoint, h *handle) []*courier.Endpoint {
	meant := slices.DeleteFunc(slices.Clone(endpoints), func(e *courier.Endpoint) bool {
		sentTo := func(a *journal.Attempt) bool { return a.To == e.Key }
		return !h.facts[0].MayReach(e.Key) || h.requests != nil && !slices.ContainsFunc(h.requests, sentTo)
	})
	if len(meant) == 0 {
		return endpoints
	}
	return meant
}

func (s *Expect) report(r *run, verdicts []Verdict) (err error) {
	for _, v := range verdicts {
		err = cmp.Or(err, r.judge(s.weigh(v)))
	}
	return err
}

// weigh gives a miss the expectation's reason and severity.
func (s *Expect) weigh(v Verdict) Verdict {
	if v.Outcome == Failed {
		if v.Because = s.Because; s.Warn {
			v.Outcome = Warning
		}
	}
	return v
}

// firstMisses keeps one verdict for each key: its first miss if it has one, so that a step
// about ten thousand events reads like a step about one.
func firstMisses(verdicts []Verdict) []Verdict {
	var kept []Verdict
	for _, v := range verdicts {
		at := slices.IndexFunc(kept, func(k Verdict) bool { return k.Key == v.Key && k.about == v.about })
		if at < 0 {
			kept = append(kept, v)
		} else if kept[at].Outcome == Passed && v.Outcome != Passed {
			kept[at] = v
		}
	}
	return kept
}

// labelOf names one of a handle's facts in a verdict.
func (h *handle) labelOf(fact *journal.Fact, v Verdict) string {
	switch {
	case len(h.facts) == 1:
		return h.label
	case v.Outcome == Passed:
		return fmt.Sprintf("each of the %d %s", len(h.facts), h.label)
	}
	return fmt.Sprintf("%s (%s)", h.label, fact.Ref)
}

func (s *WebhookState) judge(r *run, w *iorq.Webhook) (verdicts []Verdict) {
	add := func(key string, expected, actual any) {
		verdicts = append(verdicts, compared(key, key+" of webhook "+w.Name, fmt.Sprint(expected), fmt.Sprint(actual)))
	}
	since := w.Health.FailingSince
	if s.Status != "" {
		add("status", s.Status, w.Status)
	}
	if s.Failing != nil {
		add("failing", *s.Failing, !since.IsZero())
	}
	if s.FailingFor != nil && since.IsZero() {
		add("failing_for", s.FailingFor, "not failing")
	} else if s.FailingFor != nil {
		add("failing_for", s.FailingFor, clock.Duration(r.courier.Clock.Now().Sub(since)))
	}
	if s.SuspensionReason != nil {
		add("suspension_reason", payload.Str(*s.SuspensionReason), payload.Str(w.Suspension().Reason))
	}
	return verdicts
}
