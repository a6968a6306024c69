package engine

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hooksim/hooksim/internal/courier"
	"github.com/hooksim/hooksim/internal/delivery"
	"github.com/hooksim/hooksim/internal/iorq"
	"github.com/hooksim/hooksim/internal/iorq/manager"
	"github.com/hooksim/hooksim/internal/probe"
	"github.com/hooksim/hooksim/internal/qidtvm"
	"github.com/hooksim/hooksim/internal/words"
)

// Me names the receiver under test when nothing is declared.
const Me = "me"

// Setup declares the destinations, in a scenario or in the configuration file.
type Setup struct {
	Environment        iorq.Environment `yaml:"environment,omitempty" enum:"sandbox,production" doc:"IORQ: production remounts v2 envelopes from v1 messages."`
	NativeTypes        []Pattern        `yaml:"native_types,omitempty,flow" doc:"IORQ: the types that production already publishes as v2."`
	StopAtFirstFailure bool             `yaml:"stop_at_first_failure,omitempty" doc:"QI: skip the later agents of an attempt once one has failed."`
	Agents             []Agent          `yaml:"agents,omitempty" doc:"QI: the agents, in the order in which they are tried."`
	Webhooks           Webhooks         `yaml:"webhooks,omitempty" doc:"IORQ: the registered webhooks."`
}

// Webhooks is IORQ's webhooks. An empty list is none, and no list is the receiver under test.
type Webhooks []Webhook

// IsZero keeps an empty list when a scenario is written.
func (w Webhooks) IsZero() bool { return w == nil }

// Endpoint is what agents and webhooks have in common.
type Endpoint struct {
	Name      string           `yaml:"name" is:"needed" doc:"What steps call it."`
	URL       URL              `yaml:"url,omitempty" doc:"Where it listens. Default: the receiver under test."`
	PublicURL URL              `yaml:"public_url,omitempty" doc:"The URL as registered with the provider, if it differs."`
	Secret    string           `yaml:"secret,omitempty" doc:"Its Signature Key or standard_webhooks_secret. Default: --secret."`
	Headers   delivery.Headers `yaml:"headers,omitempty" doc:"Extra request headers."`
	Probe     ProbeURL         `yaml:"probe,omitempty" doc:"Its own probe URL, with {ref}. Default: --probe."`
	ProbeCmd  probe.Command    `yaml:"probe_cmd,omitempty" doc:"Its own probe command. Only in the configuration file."`
	Responds  []courier.Answer `yaml:"responds,omitempty" doc:"Makes it a stand-in that gives these answers (a status, timeout or refused); the last repeats."`
}

// underTest reports whether the endpoint is the receiver that the target describes.
func (e Endpoint) underTest() bool { return e.URL == "" && len(e.Responds) == 0 }

// Agent declares one of QI's agents.
type Agent struct {
	Endpoint `yaml:",inline"`
	Role     string `yaml:"role,omitempty" enum:"manager,consultant,assignor" doc:"Default: manager."`
	AgentKey string `yaml:"agent_key,omitempty" doc:"The value of its AGENT-KEY header."`
}

// Webhook declares one of IORQ's webhooks.
type Webhook struct {
	Endpoint `yaml:",inline"`
	Settings `yaml:",inline"`
	FundID   Fund   `yaml:"fund_id,omitempty" doc:"Its fund. Default: --fund."`
	ClientID string `yaml:"client_id,omitempty" doc:"The credential that owns it."`
	ID       string `yaml:"webhook_id,omitempty" doc:"A fixed id."`
}

// Settings is what a webhook's owner chooses, at registration or later.
type Settings struct {
	Contract      iorq.Contract      `yaml:"contract_version,omitempty" enum:"v1,v2" doc:"Default: --contract."`
	EventTypes    []Pattern          `yaml:"event_types,omitempty" doc:"*, resource.* or exact types. Default: *."`
	MaxAttempts   int                `yaml:"max_attempts,omitempty" range:"1..30" doc:"Default: 11."`
	FailureStatus iorq.FailureStatus `yaml:"v1_failure_status,omitempty" enum:"per_context,shared_invalid" doc:"Default: per_context."`
}

func (s *Settings) patch() iorq.Patch {
	patch := iorq.Patch{Contract: s.Contract, EventTypes: patterns(s.EventTypes), FailureStatus: s.FailureStatus}
	if s.MaxAttempts > 0 {
		patch.MaxAttempts = &s.MaxAttempts
	}
	return patch
}

func (s *Settings) check(c *checker) {
	if s.EventTypes != nil && len(s.EventTypes) == 0 {
		c.refuse(&s.EventTypes, `IORQ refuses an empty event_types; leave the key out, or write ["*"]`)
	}
}

// WithMe returns the setup with the receiver under test where nothing is declared.
func (c Config) WithMe() Setup {
	setup := c.Setup
	if setup.Agents == nil && c.QIDTVM.URL != "" {
		setup.Agents = []Agent{{Endpoint: Endpoint{Name: Me}}}
	}
	if setup.Webhooks == nil && c.IORQ.URL != "" {
		setup.Webhooks = []Webhook{{Endpoint: Endpoint{Name: Me}}}
	}
	return setup
}

// Endpoints returns the endpoints declared for a provider.
func (s *Setup) Endpoints(provider string) (endpoints []*Endpoint) {
	for i := 0; i < len(s.Agents) && provider == qidtvm.Name; i++ {
		endpoints = append(endpoints, &s.Agents[i].Endpoint)
	}
	for i := 0; i < len(s.Webhooks) && provider == iorq.Name; i++ {
		endpoints = append(endpoints, &s.Webhooks[i].Endpoint)
	}
	return endpoints
}

func (s *Setup) check(c *checker) {
	for i := 0; i < len(s.Agents) && c.provider == qidtvm.Name; i++ {
		agent := &s.Agents[i]
		agent.check(c)
		if err := (delivery.Header{Name: qidtvm.AgentKeyHeader, Value: agent.AgentKey}).Check(); err != nil {
			c.refuse(&agent.AgentKey, "%v", err)
		}
	}
	for i := 0; i < len(s.Webhooks) && c.provider == iorq.Name; i++ {
		s.Webhooks[i].check(c)
	}
}

func (w *Webhook) check(c *checker) {
	w.Endpoint.check(c)
	w.Settings.check(c)
	if w.ID != "" && (c.ids[w.ID] || strings.ContainsAny(w.ID, "/?#% ")) {
		c.refuse(&w.ID, "webhook_id %q is taken, or does not fit in a URL; give each webhook a ULID of its own", w.ID)
	}
	if c.ids[w.ID] = true; w.FundID != "" && c.config.Manager.Funds != nil && !slices.Contains(c.config.Manager.Funds, string(w.FundID)) {
		c.refuse(&w.FundID, "fund %s is not among the declared funds; add it there", w.FundID)
	}
}

func (e *Endpoint) check(c *checker) {
	if _, taken := c.endpoints[e.Name]; taken {
		c.refuse(&e.Name, "the name %q is already taken; give each destination its own", e.Name)
	}
	c.endpoints[e.Name] = len(e.Responds) > 0
	switch {
	case e.URL != "" && len(e.Responds) > 0:
		c.refuse(&e.Responds, "%s has both url and responds; a stand-in has no URL, so keep one of them", e.Name)
	case e.Responds != nil && len(e.Responds) == 0:
		c.refuse(&e.Responds, "responds is empty; list at least one answer, such as [200]")
	case e.underTest() && c.config.Target(c.provider).URL == "" && !c.Unread(&e.URL) && !c.Unread(&e.Responds):
		c.refuse(&e.Name, "%s has no URL; pass --to URL, or give it a url or responds", e.Name)
	}
	if e.ProbeCmd != "" && !c.source.Commands {
		c.refuse(&e.ProbeCmd, "a command cannot come from a scenario or over HTTP; pass --probe-cmd, or use probe with a URL")
	}
	if e.ProbeCmd != "" && e.Probe != "" {
		c.refuse(&e.ProbeCmd, "%s has both probe and probe_cmd; keep one of them", e.Name)
	}
	if err := CheckSecret(c.provider, e.Secret); err != nil {
		c.refuse(&e.Secret, "%v", err)
	}
	if err := CheckHeaders(c.provider, e.Headers); err != nil {
		c.refuse(&e.Headers, "%v", err)
	}
	c.routable((*string)(&e.URL), &e.URL)
	c.routable((*string)(&e.Probe), &e.Probe)
}

// CheckSecret explains a secret that is in the wrong form for a provider.
func CheckSecret(provider, secret string) (err error) {
	if provider == qidtvm.Name {
		return qidtvm.CheckSecret(secret)
	}
	if secret != "" {
		_, err = iorq.Key(secret)
	}
	return err
}

// CheckHeaders reports whether a provider can add these headers. Host is always allowed,
// for a receiver behind a proxy.
func CheckHeaders(provider string, headers delivery.Headers) error {
	if provider == iorq.Name && len(headers) > iorq.MaxHeaders {
		return fmt.Errorf("IORQ allows at most %d headers", iorq.MaxHeaders)
	}
	for _, h := range headers.Without("Host") {
		err := h.Check()
		switch {
		case err != nil:
		case provider == iorq.Name:
			err = iorq.CheckHeader(h)
		case delivery.Framing(h.Name) || strings.EqualFold(h.Name, qidtvm.SignatureHeader) || strings.EqualFold(h.Name, qidtvm.AgentKeyHeader):
			err = errors.New("hooksim sets it itself; leave it out")
		}
		if err != nil {
			return fmt.Errorf("header %.40q cannot be added: %w", h.Name, err)
		}
	}
	return nil
}

// URL is an http or https URL, or empty.
type URL string

// UnmarshalText checks the URL.
func (u *URL) UnmarshalText(text []byte) (err error) {
	if *u = URL(text); *u != "" {
		_, err = delivery.ParseURL(string(text))
	}
	return err
}

// ProbeURL is a URL with {ref} in it, or empty, or NoProbe.
type ProbeURL string

// NoProbe leaves effects unverified, even when the target has a probe.
const NoProbe ProbeURL = "none"

// UnmarshalText checks the URL.
func (u *ProbeURL) UnmarshalText(text []byte) error {
	if *u = ProbeURL(text); *u == "" || *u == NoProbe {
		return nil
	}
	return probe.CheckURL(string(text))
}

// Fund is a fund's UUID.
type Fund string

// UnmarshalText checks the UUID.
func (f *Fund) UnmarshalText(text []byte) error {
	fund, valid := manager.ParseFund(string(text))
	if *f = Fund(fund); !valid {
		return fmt.Errorf("%.60q is not a UUID; write it like %s", text, iorq.DefaultFund)
	}
	return nil
}

// Pattern is an entry of an event_types filter.
type Pattern string

// UnmarshalText checks the pattern.
func (p *Pattern) UnmarshalText(text []byte) error {
	*p = Pattern(text)
	return iorq.CheckPattern(string(text))
}

func patterns(list []Pattern) []string { return words.Convert[string](list) }
