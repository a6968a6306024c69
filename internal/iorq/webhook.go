package iorq

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"
	"unicode"

	"golang.org/x/net/http/httpguts"

	"github.com/hooksim/hooksim/internal/courier"
	"github.com/hooksim/hooksim/internal/delivery"
)

// Status is whether a webhook gets deliveries.
type Status string

// The statuses. Only IORQ sets Suspended.
const (
	Active    Status = "ACTIVE"
	Inactive  Status = "INACTIVE"
	Suspended Status = "SUSPENDED"
)

// Contract is the version of the body that a webhook gets.
type Contract string

// The contracts.
const (
	V1 Contract = "v1"
	V2 Contract = "v2"
)

// FailureStatus is how a v1 webhook is told of a failed settlement, prepayment or repurchase.
type FailureStatus string

// The modes.
const (
	PerContext    FailureStatus = "per_context"
	SharedInvalid FailureStatus = "shared_invalid"
)

// Webhook is one registered URL. Its JSON names are part of the state file's format.
type Webhook struct {
	courier.Endpoint
	Seq    int64  `json:"seq"`
	ID     string `json:"id"`
	Fund   string `json:"fund"`
	Client string `json:"client"`

	Status        Status        `json:"status"`
	Contract      Contract      `json:"contract"`
	EventTypes    []string      `json:"event_types"`
	MaxAttempts   int           `json:"max_attempts,omitempty"` // 0 follows IORQ's policy
	FailureStatus FailureStatus `json:"failure_status"`

	PreviousSecret  string    `json:"previous_secret,omitempty"`
	PreviousExpires time.Time `json:"previous_expires,omitzero"`

	Health      Health       `json:"health"`
	LastSuccess int64        `json:"last_success,omitempty"` // the journal's count of attempts at the last 2xx
	Suspensions []Suspension `json:"suspensions,omitempty"`
	Tests       []time.Time  `json:"tests,omitempty"` // the test events of the last hour

	Created time.Time `json:"created"`
	Updated time.Time `json:"updated"`
	// Version grows with every change, while the process lives.
	Version int64 `json:"-"`
	// Declared is a digest of the configuration that declares it, if any.
	Declared string `json:"declared,omitempty"`
}

// Suspension is a period in SUSPENDED. Until is zero while it lasts.
type Suspension struct {
	From   time.Time `json:"from"`
	Until  time.Time `json:"until,omitzero"`
	Reason string    `json:"reason"`
}

// Suspension returns the current suspension, which is zero unless the webhook is SUSPENDED.
func (w *Webhook) Suspension() Suspension {
	if w.Status != Suspended {
		return Suspension{}
	}
	return w.Suspensions[len(w.Suspensions)-1]
}

// Attempts returns how many times each event is tried.
func (w *Webhook) Attempts() int { return cmp.Or(w.MaxAttempts, DefaultAttempts) }

// SigningSecret returns the secret in the form of the legacy signature.
func (w *Webhook) SigningSecret() string {
	key, _ := Key(w.Secret) // checked when it was set
	return string(key)
}

// secrets returns what a request is signed with: during a rotation, the new and then the old.
func (w *Webhook) secrets(at time.Time) []string {
	if at.Before(w.PreviousExpires) {
		return []string{w.Secret, w.PreviousSecret}
	}
	return []string{w.Secret}
}

// Limits on a webhook's custom headers.
const (
	MaxHeaders     = 32
	MaxHeaderValue = 4096
)

// CheckHeader reports whether IORQ accepts a custom header. Its errors repeat nothing of it.
func CheckHeader(h delivery.Header) error {
	name := strings.ToLower(h.Name)
	switch {
	case !httpguts.ValidHeaderFieldName(h.Name):
		return errors.New("a header name must be an RFC 9110 token: letters, digits and !#$%&'*+-.^_`|~")
	case delivery.Framing(name) || slices.Contains([]string{"host", IDHeader, TimestampHeader, SignatureHeader}, name) ||
		strings.HasPrefix(name, "proxy-") || strings.HasPrefix(name, "x-iorq-"):
		return errors.New("a header name must not be Host, Content-Length, Transfer-Encoding, Connection, Keep-Alive, TE, Trailer, " +
			"Upgrade, Content-Type, webhook-id, webhook-timestamp, webhook-signature, Proxy-* or X-IORQ-*")
	case strings.ContainsFunc(h.Value, unicode.IsControl):
		return errors.New("a header value must not hold control characters")
	case len(h.Value) > MaxHeaderValue:
		return errors.New("a header value must have at most 4096 bytes")
	}
	return nil
}
