// Package iorq is IORQ's webhook sender: webhooks and their health, the three forms of a
// fact, Standard Webhooks signing, retries and replay.
package iorq

import (
	"time"

	"github.com/hooksim/hooksim/internal/courier"
	"github.com/hooksim/hooksim/internal/journal"
	"github.com/hooksim/hooksim/internal/saved"
)

// What IORQ documents.
const (
	Name            = "iorq"
	Deadline        = 10 * time.Second
	DefaultAttempts = 11
	MostAttempts    = 30
	MessageType     = "LOAN_UPDATE"
	SchemaVersion   = "2026-10-01"
	TestEvent       = "webhook.test"
)

// Development defaults.
const (
	// DefaultSecret is StandardSecret("whsec_hooksimDevelopmentSecret0000001").
	DefaultSecret = "whsec_d2hzZWNfaG9va3NpbURldmVsb3BtZW50U2VjcmV0MDAwMDAwMQ=="
	DefaultFund   = "374485cf-f6df-467c-b91d-9f14082c6f36"
	DefaultClient = "hooksim-client"
	DefaultEvent  = "installment.settled"
)

// Environment is which of IORQ's two installations is simulated.
type Environment string

// The environments.
const (
	Sandbox    Environment = "sandbox"
	Production Environment = "production"
)

const (
	webhookKind = "webhook"
	cutoverKind = "cutover"
)

// Config is what a Service is made from.
type Config struct {
	Catalog
	Environment Environment
	// NativeTypes holds patterns for the types whose producers already publish v2 in production.
	NativeTypes []string
	// Cosign adds the legacy signature, which IORQ does not publish. It may be nil.
	Cosign courier.Cosign
	// OnChange is told of each operation on a webhook that succeeded. It may be nil.
	OnChange func(Operation)
}

// Service sends IORQ's webhooks. Its methods are called with the courier's lock held.
type Service struct {
	Config
	courier  *courier.Courier
	webhooks []*Webhook
	byID     map[string]*Webhook
	cutOver  []string
}

// New returns a service with the webhooks and pending retries that the courier has stored.
func New(c *courier.Courier, config Config) (*Service, error) {
	s := &Service{Config: config, courier: c, byID: map[string]*Webhook{}}
	if c.Store == nil {
		return s, nil
	}
	if err := saved.Load(c.Store, cutoverKind, func(types *[]string) error { s.cutOver = *types; return nil }); err != nil {
		return nil, err
	}
	return s, saved.Load(c.Store, webhookKind, func(w *Webhook) error {
		s.index(w)
		for _, d := range c.Journal.To(w.Key) {
			if d.State == journal.Pending {
				c.Schedule(s.job(w, d))
			}
		}
		return nil
	})
}

func (s *Service) index(w *Webhook) {
	s.webhooks, s.byID[w.ID] = append(s.webhooks, w), w
	w.Changed = func() {
		w.Version++
		s.courier.Journal.Revision++
		s.courier.Changes.Put(webhookKind, w.Seq, w)
	}
}

// Webhooks returns every webhook, oldest first.
func (s *Service) Webhooks() []*Webhook { return s.webhooks }

// Webhook returns the webhook with this id, which is also its endpoint's key, or nil.
func (s *Service) Webhook(id string) *Webhook { return s.byID[id] }

// Endpoints returns the webhooks' endpoints.
func (s *Service) Endpoints() []*courier.Endpoint {
	endpoints := make([]*courier.Endpoint, len(s.webhooks))
	for i, w := range s.webhooks {
		endpoints[i] = &w.Endpoint
	}
	return endpoints
}

// CutOver makes production publish more types as native v2 from now on.
func (s *Service) CutOver(patterns []string) {
	s.cutOver = append(s.cutOver, patterns...)
	s.courier.Changes.Put(cutoverKind, 0, s.cutOver)
}
