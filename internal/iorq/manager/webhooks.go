package manager

import (
	"slices"
	"strings"
	"time"

	"github.com/hooksim/hooksim/internal/clock"
	"github.com/hooksim/hooksim/internal/iorq"
)

// WebhookView is a webhook as the API shows it.
type WebhookView struct {
	WebhookID               string             `json:"webhook_id"`
	FundID                  string             `json:"fund_id"`
	UserID                  string             `json:"user_id"`
	MessageType             string             `json:"message_type"`
	WebhookURL              string             `json:"webhook_url"`
	Status                  iorq.Status        `json:"status"`
	HeaderNames             []string           `json:"header_names"`
	MaxAttempts             int                `json:"max_attempts"`
	SuspendedAt             *string            `json:"suspended_at"`
	SuspensionReason        *string            `json:"suspension_reason"`
	ContractVersion         iorq.Contract      `json:"contract_version"`
	EventTypes              []string           `json:"event_types"`
	V1FailureStatus         iorq.FailureStatus `json:"v1_failure_status"`
	PreviousSecretExpiresAt *string            `json:"previous_secret_expires_at"`
	FailingSince            *string            `json:"failing_since"`
	CreatedAt               string             `json:"created_at"`
	UpdatedAt               string             `json:"updated_at"`
	// Only registration and rotation answer with these.
	SigningSecret          string `json:"signing_secret,omitempty"`
	StandardWebhooksSecret string `json:"standard_webhooks_secret,omitempty"`
}

// View returns a webhook without its secrets and header values.
func View(w *iorq.Webhook, now time.Time) *WebhookView {
	names := make([]string, len(w.Headers))
	for i, h := range w.Headers {
		names[i] = h.Name
	}
	slices.SortFunc(names, func(a, b string) int { return strings.Compare(strings.ToLower(a), strings.ToLower(b)) })
	view := &WebhookView{
		WebhookID: w.ID, FundID: w.Fund, UserID: w.Client, MessageType: iorq.MessageType, WebhookURL: w.URL,
		Status: w.Status, HeaderNames: names, MaxAttempts: w.Attempts(),
		SuspendedAt: utcOrNull(w.Suspension().From), SuspensionReason: orNull(w.Suspension().Reason),
		ContractVersion: w.Contract, EventTypes: w.EventTypes, V1FailureStatus: w.FailureStatus,
		FailingSince: utcOrNull(w.Health.FailingSince), CreatedAt: saoPaulo(w.Created), UpdatedAt: saoPaulo(w.Updated),
	}
	if now.Before(w.PreviousExpires) {
		view.PreviousSecretExpiresAt = utcOrNull(w.PreviousExpires)
	}
	return view
}

func withSecrets(w *iorq.Webhook, now time.Time) *WebhookView {
	view := View(w, now)
	view.SigningSecret, view.StandardWebhooksSecret = w.SigningSecret(), w.Secret
	return view
}

// saoPaulo writes the two dates that come in local time, with no zone.
func saoPaulo(t time.Time) string { return clock.Microseconds(t.In(clock.SaoPaulo())) }

func utcOrNull(t time.Time) *string {
	if t.IsZero() {
		return nil
	}
	return new(iorq.UTC(t))
}

func orNull(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

func (c *call) owns(w *iorq.Webhook) bool {
	return w != nil && w.Client == c.grant.Client && w.Fund == c.fund
}

func (a *API) webhook(c *call) (*iorq.Webhook, error) {
	if w := a.service.Webhook(c.id); c.owns(w) {
		return w, nil
	}
	return nil, notFound("Webhook")
}

func (a *API) getWebhook(c *call) (any, error) {
	w, err := a.webhook(c)
	if err != nil {
		return nil, err
	}
	key := shownKey{w.Version, c.now.Before(w.PreviousExpires)}
	if last := a.shown[w]; last.text == nil || last.key != key {
		a.shown[w] = shown{key, encode(View(w, c.now))}
	}
	return a.shown[w].text, nil
}

// shown is the last answer about a webhook. IORQ tells its clients to poll that route, and
// encoding the answer again is half of what a call costs.
type shown struct {
	key  shownKey
	text encoded
}

// shownKey is all that a webhook's view depends on.
type shownKey struct {
	version  int64
	rotating bool
}

func (a *API) listWebhooks(c *call) (any, error) {
	p, err := c.paging(c.query(), "webhooks")
	if err != nil {
		return nil, err
	}
	return pageOf(p, slices.All(a.service.Webhooks()), func(w *iorq.Webhook) (int64, bool) { return w.Seq, w.Seq > p.after && c.owns(w) },
		func(w *iorq.Webhook) *WebhookView { return View(w, c.now) }), nil
}

func (a *API) register(c *call) (any, error) {
	in, err := c.json(false)
	if err != nil {
		return nil, err
	}
	in.require("message_type", "webhook_url")
	given, err := a.settings(in)
	if err != nil {
		return nil, err
	}
	w := &iorq.Webhook{Fund: c.fund, Client: c.grant.Client}
	w.Apply(given)
	if err := a.service.Register(w); err != nil {
		return nil, err
	}
	return withSecrets(w, c.now), nil
}

func (a *API) update(c *call) (any, error) {
	in, err := c.json(false)
	if err != nil {
		return nil, err
	}
	status := in.oneOf("status", string(iorq.Active), string(iorq.Inactive))
	patch, err := a.settings(in)
	if err != nil {
		return nil, err
	}
	patch.Status = iorq.Status(status)
	w, err := a.changeable(c)
	if err == nil {
		err = a.service.Update(w, patch)
	}
	if err != nil {
		return nil, err
	}
	return View(w, c.now), nil
}

func (a *API) rotate(c *call) (any, error) {
	in, err := c.json(true)
	if err != nil {
		return nil, err
	}
	hours := in.whole("expires_in_hours", 72)
	if err := in.err(); err != nil {
		return nil, err
	}
	w, err := a.changeable(c)
	if err != nil {
		return nil, err
	}
	a.service.Rotate(w, "", hours)
	return withSecrets(w, c.now), nil
}

func (a *API) changeable(c *call) (*iorq.Webhook, error) {
	w, err := a.webhook(c)
	if err != nil {
		return nil, err
	}
	return w, a.injected(ConcurrentUpdate)
}
