package engine

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/hooksim/hooksim/internal/courier"
	"github.com/hooksim/hooksim/internal/delivery"
	"github.com/hooksim/hooksim/internal/ident"
	"github.com/hooksim/hooksim/internal/iorq"
	"github.com/hooksim/hooksim/internal/probe"
	"github.com/hooksim/hooksim/internal/qidtvm"
)

// declared is what the engine knows of an endpoint beyond what the provider does.
type declared struct {
	underTest bool
	secret    string // the one that its receiver holds
	probe     *probe.Probe
}

// endpoint makes what a declaration describes, with the target's values for what it leaves out.
func (e *Engine) endpoint(s *side, spec Endpoint) courier.Endpoint {
	endpoint := courier.Endpoint{Name: spec.Name, Secret: cmp.Or(spec.Secret, s.target.Secret), Headers: spec.Headers, Script: spec.Responds}
	dial, public := string(spec.URL), string(spec.PublicURL)
	switch {
	case spec.underTest():
		dial, public = s.target.URL, cmp.Or(public, s.target.PublicURL)
		endpoint.Headers = s.target.Headers.With(spec.Headers...)
	case dial == "":
		dial = fmt.Sprintf("https://stand-in.example/%d", len(s.declared)+1)
	}
	if endpoint.URL = cmp.Or(public, dial); endpoint.URL != dial {
		endpoint.Dial = dial
	}
	own := declared{spec.underTest(), endpoint.Secret, e.probeAt(spec.Probe, s.target.Probe)}
	if spec.ProbeCmd != "" {
		own.probe = probe.Shell(spec.ProbeCmd)
	}
	s.declared[spec.Name] = own
	return endpoint
}

// probeAt returns the probe that a URL names, or the usual one.
func (e *Engine) probeAt(url ProbeURL, usual *probe.Probe) *probe.Probe {
	switch url {
	case "":
		return usual
	case NoProbe:
		return nil
	}
	return probe.URL(e.config.Client, string(url), nil)
}

func (e *Engine) agents(s *side, specs []Agent) []*qidtvm.Agent {
	agents := make([]*qidtvm.Agent, len(specs))
	mine := slices.IndexFunc(specs, func(a Agent) bool { return len(a.Responds) == 0 })
	for i, spec := range specs {
		key := ident.New(spec.Name).UUID() // the same on every run, as a receiver would know it
		if i == mine {
			key = s.target.AgentKey
		}
		agents[i] = &qidtvm.Agent{Endpoint: e.endpoint(s, spec.Endpoint), Role: cmp.Or(spec.Role, "manager"), AgentKey: cmp.Or(spec.AgentKey, key)}
	}
	return agents
}

// declare adds a webhook. One that was stored under the same name keeps its state, and
// takes the declaration again only if that has changed.
func (e *Engine) declare(s *side, spec Webhook) error {
	w := &iorq.Webhook{
		Endpoint: e.endpoint(s, spec.Endpoint), ID: spec.ID, Contract: s.target.Contract,
		Fund: cmp.Or(string(spec.FundID), s.target.Fund), Client: cmp.Or(spec.ClientID, iorq.DefaultClient),
	}
	w.Apply(spec.patch())
	w.Declared = ident.New(fmt.Sprint(w.URL, w.Dial, w.Secret, w.Headers, w.Script, w.Fund, w.Client, w.Contract, spec.Settings)).UUID()
	all := e.iorq.Webhooks()
	at := slices.IndexFunc(all, func(stored *iorq.Webhook) bool { return stored.Name == w.Name || stored.ID == w.ID })
	switch {
	case at < 0:
		e.iorq.Add(w)
	case w.ID != "" && all[at].ID != w.ID:
		return fmt.Errorf("webhook %s is stored with the id %s; declare that id, or another name", w.Name, all[at].ID)
	case all[at].Declared != w.Declared || all[at].Name != w.Name:
		e.iorq.Redeclare(all[at], w)
	}
	return nil
}

// Trust lets a guard pass the hosts that a setup from the configuration file names.
func (s *Setup) Trust(guard *delivery.Guard) {
	for _, provider := range Providers() {
		for _, endpoint := range s.Endpoints(provider) {
			guard.Trust(string(endpoint.URL))
			guard.Trust(string(endpoint.Probe))
		}
	}
}
