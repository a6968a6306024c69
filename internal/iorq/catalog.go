package iorq

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/hooksim/hooksim/internal/catalog"
	"github.com/hooksim/hooksim/internal/clock"
	"github.com/hooksim/hooksim/internal/payload"
	"github.com/hooksim/hooksim/internal/strict"
	"github.com/hooksim/hooksim/internal/words"
)

//go:embed events.yaml
var eventsYAML []byte

var bundled = sync.OnceValue(func() *Catalog { return catalog.Bundled[Catalog](eventsYAML) })

// Catalog is IORQ's event types and assumed values. The zero Catalog is the bundled one;
// what it holds is laid over that.
type Catalog struct {
	Assume Assumed `yaml:"assume" doc:"Values that IORQ does not publish."`
	Events []Event `yaml:"events" doc:"Event types to add or replace."`
}

// Assumed holds the values that IORQ's page leaves open.
type Assumed struct {
	RetryWaits         []clock.Duration `yaml:"retry_waits" doc:"The waits between attempts; the last repeats."`
	Style              []payload.Tweak  `yaml:"style" doc:"Changes to the body style, which is compact and raw."`
	ActiveWebhookLimit int              `yaml:"active_webhook_limit" range:"1..10000" doc:"Active webhooks per credential and fund. Default: 10."`
	RotationHours      int              `yaml:"rotation_hours" range:"1..72" doc:"The default of expires_in_hours. Default: 24."`
	RotatePath         string           `yaml:"rotate_path" doc:"The route of secret rotation, with {webhook_id}."`
	ReplayRangePath    string           `yaml:"replay_range_path" doc:"The route of replay by range, with {webhook_id}."`
}

// Event is one event type.
type Event struct {
	catalog.Entry      `yaml:",inline"`
	V1Status           string `yaml:"v1_status" doc:"data.status under the v1 contract. Default: the type, with _ for its dot."`
	V1Only             bool   `yaml:"v1_only" doc:"It has no v2 type, and reaches v1 webhooks only."`
	NeedsAdministrator bool   `yaml:"needs_administrator" doc:"It depends on the fund's administrator, so it does not exist in sandbox."`
}

func (e Event) legacyStatus() string {
	if e.V1Status != "" {
		return e.V1Status
	}
	return strings.ReplaceAll(e.Type, ".", "_")
}

// All returns the event types.
func (c Catalog) All() []Event {
	if len(c.Events) == 0 {
		return bundled().Events
	}
	return catalog.Overlay(bundled().Events, c.Events)
}

// Check records the problems of a user's catalogue in d.
func (c *Catalog) Check(d *strict.Decoder) {
	for i := range c.Events {
		e := &c.Events[i]
		if e.Check(d); !e.V1Only && !WellFormed(e.Type) {
			d.Refuse(fmt.Sprintf("%.80q is not an IORQ type; write resource.name, with one of %s", e.Type, strings.Join(Resources(), ", ")), &e.Type)
		}
	}
	for _, path := range []*string{&c.Assume.RotatePath, &c.Assume.ReplayRangePath} {
		rest := strings.Replace(*path, "{webhook_id}", "", 1)
		if *path != "" && (!strings.HasPrefix(rest, "/api/") || rest == *path || strings.ContainsAny(rest, "{}?# ")) {
			d.Refuse("a route starts with /api/ and holds {webhook_id} once", path)
		}
	}
}

// Resources lists the eight resources that event types belong to.
func Resources() []string {
	return []string{"loan", "acquisition", "installment", "prepayment", "charge", "repurchase", "renegotiation", "webhook"}
}

// WellFormed reports whether an event type is resource.name for one of the eight resources.
func WellFormed(eventType string) bool {
	resource, name, _ := strings.Cut(eventType, ".")
	return slices.Contains(Resources(), resource) && name != "" && len(name) <= 100 && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789_") == ""
}

// CheckPattern reports whether an event_types filter accepts a pattern.
func CheckPattern(pattern string) error {
	if resource, all := strings.CutSuffix(pattern, ".*"); pattern == "*" || all && slices.Contains(Resources(), resource) || WellFormed(pattern) {
		return nil
	}
	known := catalog.Types(bundled().Events)
	for _, resource := range slices.Backward(Resources()) {
		known = slices.Insert(known, 0, resource+".*")
	}
	return fmt.Errorf("unknown pattern %.80q; %s", pattern, words.Suggest(pattern, known))
}

// matches reports whether any pattern covers an event type.
func matches(patterns []string, eventType string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		prefix, wild := strings.CutSuffix(pattern, "*")
		return pattern == eventType || wild && strings.HasPrefix(eventType, prefix)
	})
}
