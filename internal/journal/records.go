// Package journal holds what happened: facts, their deliveries and every request sent.
// The JSON names of its records are part of the state file's format.
package journal

import (
	"fmt"
	"slices"
	"time"

	"github.com/hooksim/hooksim/internal/delivery"
	"github.com/hooksim/hooksim/internal/payload"
)

// Fact is one business event, whatever number of requests carry it.
type Fact struct {
	Seq      int64     `json:"seq"`
	ID       string    `json:"id"`
	Provider string    `json:"provider"`
	Type     string    `json:"type"`
	Name     string    `json:"name,omitempty"` // what the steps call it
	Ref      string    `json:"ref"`            // the business reference that a probe is asked about
	At       time.Time `json:"at"`
	Fund     string    `json:"fund,omitempty"`
	Content  Content   `json:"content"`
	// Audience, when it is not empty, holds the keys of the only destinations that may get it.
	Audience   []string    `json:"audience,omitempty"`
	Held       bool        `json:"held,omitempty"` // made, but not yet handed to the provider
	Deliveries []*Delivery `json:"deliveries"`
	Stamps     []Stamp     `json:"stamps,omitempty"`

	Attempts []*Attempt `json:"-"`
}

// MayReach reports whether the destination with this key is in the fact's audience.
func (f *Fact) MayReach(key string) bool {
	return len(f.Audience) == 0 || slices.Contains(f.Audience, key)
}

// Content is what a provider needs to write a fact's body. Bodies are kept as text, which
// costs a tenth of the memory of a tree.
type Content struct {
	Body string `json:"body"`
	// Tree is Body, parsed. It saves parsing it again, and is dropped when a journal takes the fact.
	Tree     payload.Value `json:"-"`
	Verbatim bool          `json:"verbatim,omitempty"` // Body goes out unchanged, whatever the contract
	Style    payload.Style `json:"style"`
	// Legacy is the body under the provider's older contract, when it cannot be derived.
	Legacy       string         `json:"legacy,omitempty"`
	LegacyStatus string         `json:"legacy_status,omitempty"`
	LegacyOnly   bool           `json:"legacy_only,omitempty"`
	Native       bool           `json:"native,omitempty"` // published under the current contract
	Removed      []payload.Path `json:"removed,omitempty"`
	EnvelopeID   string         `json:"envelope_id,omitempty"`
	MessageID    string         `json:"message_id,omitempty"` // a captured id to send it under
}

// Stamp remembers the sends of one message, so that each is signed at a later second.
type Stamp struct {
	Message string `json:"message"`
	Sends   int64  `json:"sends"`
	Second  int64  `json:"second"`
}

// State is where a delivery stands.
type State string

// The states.
const (
	Pending   State = "pending" // an attempt is due
	Delivered State = "delivered"
	Failed    State = "failed"  // every attempt was used
	Stopped   State = "stopped" // its destination was, or became, switched off
)

// Delivery is a fact's way to one destination. A replay is another Delivery of the same fact.
type Delivery struct {
	Seq   int64     `json:"seq"`
	ID    string    `json:"id"`
	To    string    `json:"to"` // the destination's key
	At    time.Time `json:"at"`
	State State     `json:"state"`
	Made  int       `json:"made"` // attempts so far
	Due   time.Time `json:"due,omitzero"`
	Why   string    `json:"why,omitempty"` // the reason for the attempt that is due

	ReplayOf   string `json:"replay_of,omitempty"`
	ReplayedBy string `json:"replayed_by,omitempty"`
	// Suspension counts, from 1, which of its destination's suspensions cut it short.
	Suspension int `json:"suspension,omitempty"`

	Fact     *Fact      `json:"-"`
	Attempts []*Attempt `json:"-"` // those of the provider's schedule
}

// Replayable reports whether the provider could still be asked to send it again.
func (d *Delivery) Replayable() bool {
	return (d.State == Failed || d.State == Stopped) && d.ReplayedBy == ""
}

// Kind tells the provider's own attempts from injected requests.
type Kind string

// The kinds.
const (
	Scheduled Kind = "attempt"
	Copy      Kind = "copy"
	Forgery   Kind = "forgery"
)

// Some values of an attempt's Fault.
const (
	Scripted = "scripted"
	Outage   = "outage"
	HungUp   = "hang-up"
)

// Attempt is one request, with secrets masked. It never changes once it is recorded.
type Attempt struct {
	Seq        int64     `json:"seq"`
	ID         string    `json:"id"`
	FactSeq    int64     `json:"fact"`
	DeliveryID string    `json:"delivery,omitempty"`
	Kind       Kind      `json:"kind"`
	To         string    `json:"to"` // the destination's key
	ToName     string    `json:"to_name"`
	Number     int       `json:"number,omitempty"`
	Of         int       `json:"of,omitempty"`
	At         time.Time `json:"at"`
	Why        string    `json:"why,omitempty"`
	Next       string    `json:"next,omitempty"`

	URL        string           `json:"url"`        // where it was sent
	Registered string           `json:"registered"` // the URL that the provider has for the destination
	Headers    delivery.Headers `json:"headers"`
	Body       string           `json:"body"`

	Reached       bool             `json:"reached"`             // the destination got the request
	Simulated     bool             `json:"simulated,omitempty"` // a script or an outage answered, not the network
	Answer        int              `json:"answer"`              // the status that the destination gave; 0 for none
	AnswerHeaders delivery.Headers `json:"answer_headers,omitempty"`
	AnswerBody    string           `json:"answer_body,omitempty"`
	AnswerCut     bool             `json:"answer_cut,omitempty"`
	Latency       time.Duration    `json:"latency"`
	Status        int              `json:"status"`            // the status that the provider saw; 0 for none
	Failure       string           `json:"failure,omitempty"` // why Status is 0
	Fault         string           `json:"fault,omitempty"`   // what was injected

	Fact    *Fact `json:"-"`
	Started int64 `json:"-"` // its place in the order of starting, which is the same on every run
}

// OK reports whether the provider counts the request as delivered.
func (a *Attempt) OK() bool { return a.Status/100 == 2 }

// Outcome completes a sentence that starts with the destination's name.
func (a *Attempt) Outcome() string {
	if a.Status != 0 {
		return fmt.Sprintf("answered %d", a.Status)
	}
	if !a.Reached {
		return "could not be reached"
	}
	return "gave no answer in time"
}
