package settings

import (
	"cmp"
	"crypto/x509"
	"errors"
	"math/rand/v2"
	"net/url"
	"time"

	"github.com/hooksim/hooksim/internal/delivery"
	"github.com/hooksim/hooksim/internal/engine"
	"github.com/hooksim/hooksim/internal/ident"
	"github.com/hooksim/hooksim/internal/iorq/manager"
	"github.com/hooksim/hooksim/internal/probe"
	"github.com/hooksim/hooksim/internal/strict"
	"github.com/hooksim/hooksim/internal/words"
)

// Engine returns the configuration that the settings describe, with their files read.
func (s *Settings) Engine() (config engine.Config, err error) {
	config = engine.Config{
		Seed: *cmp.Or(s.Seed, new(rand.Int64N(1_000_000))), RunID: cmp.Or(s.RunID, ident.Fresh()),
		Timeout: time.Duration(s.Timeout), Hooks: s.Hooks,
		Patience: probe.Patience{Timeout: probe.DefaultTimeout, Settle: probe.DefaultSettle},
	}
	if s.Start != "" {
		config.Start = s.Start.From(time.Now().Truncate(time.Second))
	}
	if s.ProbeTimeout != nil {
		config.Patience.Timeout = time.Duration(*s.ProbeTimeout)
	}
	if s.Settle != nil {
		config.Patience.Settle = time.Duration(*s.Settle)
	}
	if config.Client, err = s.client(); err != nil {
		return config, err
	}
	if s.Catalog != "" {
		if config.Catalog, err = engine.ReadCatalog(string(s.Catalog)); err != nil {
			return config, err
		}
	}
	assume := &config.Catalog.QIDTVM.Assume
	assume.StopAtFirstFailure = assume.StopAtFirstFailure || s.StopAtFirstFailure
	for _, provider := range engine.Providers() {
		*config.Target(provider) = s.target(s.For(provider), config.Client)
	}
	for _, path := range s.Sample {
		_, sampleErr := config.AddSample(string(path))
		err = errors.Join(err, sampleErr)
	}
	return config, err
}

// Setup returns the destinations that the file declares for serve.
func (s *Settings) Setup() engine.Setup { return engine.Setup{Agents: s.Agents, Webhooks: s.Webhooks} }

// Manager returns what the file declares for the management API.
func (s *Settings) Manager() manager.Config {
	config := manager.Config{Funds: words.Convert[string](s.Funds), StrictURLs: s.StrictURLs, Tokens: map[string]manager.Grant{}}
	for _, credential := range s.Credentials {
		if credential.Token != "" {
			config.Tokens[credential.Token] = credential.Grant()
		}
	}
	return config
}

func (s *Settings) client() (*delivery.Client, error) {
	client := &delivery.Client{Guard: delivery.Guard{Allowed: words.Convert[string](s.AllowHost), Forwards: s.Forward}, Insecure: s.Insecure}
	new(s.Setup()).Trust(&client.Guard)
	for _, r := range []Receiver{s.QIDTVM, s.IORQ} {
		for _, named := range []string{string(r.To), string(r.Probe), string(r.Prepare)} {
			client.Guard.Trust(named)
		}
	}
	if s.CA == "" {
		return client, nil
	}
	text, err := strict.ReadFile(string(s.CA))
	if err != nil {
		return nil, err
	}
	if client.Roots, err = x509.SystemCertPool(); err != nil {
		client.Roots = x509.NewCertPool()
	}
	if !client.Roots.AppendCertsFromPEM(text) {
		return nil, s.Problem("ca", string(s.CA)+" holds no certificate; give a PEM file, with a BEGIN CERTIFICATE line")
	}
	return client, nil
}

func (s *Settings) target(r *Receiver, client *delivery.Client) engine.Target {
	target := engine.Target{
		URL: string(r.To), PublicURL: string(r.PublicURL), Secret: r.Secret, Headers: r.Header, Fund: string(r.Fund), Edits: r.Set,
		AgentKey: s.AgentKey, Environment: s.Env, Contract: s.Contract, NativeTypes: s.NativeTypes,
	}
	if r.Probe != "" && r.Probe != engine.NoProbe {
		target.Probe = probe.URL(client, string(r.Probe), r.headersFor(string(r.Probe)))
	} else if r.ProbeCmd != "" {
		target.Probe = probe.Shell(r.ProbeCmd)
	}
	if r.Prepare != "" {
		target.Prepare = probe.PrepareURL(client, string(r.Prepare), r.headersFor(string(r.Prepare)))
	} else if r.PrepareCmd != "" {
		target.Prepare = probe.PrepareShell(r.PrepareCmd)
	}
	if s.SignCmd != "" {
		target.Cosign = probe.SignShell(s.SignCmd)
	}
	return target
}

// headersFor returns the receiver's headers for a URL on its own host and port, behind the same proxy.
func (r *Receiver) headersFor(other string) delivery.Headers {
	a, errA := url.Parse(string(r.To))
	b, errB := url.Parse(other)
	if errA != nil || errB != nil || a.Scheme != b.Scheme || a.Host != b.Host {
		return nil
	}
	return r.Header
}

// Usable reports what is wrong with the settings for sending one provider's events.
func (s *Settings) Usable(provider string) error {
	r := s.For(provider)
	for _, checked := range []struct {
		flag  string
		field any
		err   error
	}{
		{"secret", &r.Secret, engine.CheckSecret(provider, r.Secret)},
		{"header", &r.Header, engine.CheckHeaders(provider, r.Header)},
		{"agent-key", &s.AgentKey, delivery.Header{Name: "AGENT-KEY", Value: s.AgentKey}.Check()},
	} {
		if place := s.Decoder.PlaceOf(checked.field); checked.err != nil && place.File != "" && s.origins[checked.flag].File == "" {
			return strict.Problem{Place: place, Message: checked.err.Error()}
		} else if checked.err != nil {
			return s.Problem(checked.flag, checked.err.Error())
		}
	}
	return nil
}
