package view

import (
	"fmt"
	"strings"
	"time"

	"github.com/hooksim/hooksim/internal/clock"
	"github.com/hooksim/hooksim/internal/courier"
	"github.com/hooksim/hooksim/internal/delivery"
	"github.com/hooksim/hooksim/internal/engine"
	"github.com/hooksim/hooksim/internal/iorq"
	"github.com/hooksim/hooksim/internal/qidtvm"
	"github.com/hooksim/hooksim/internal/words"
)

// State is the clock, the size of the history, and every destination's health.
type State struct {
	Now          time.Time     `json:"now"`
	NextDue      *time.Time    `json:"next_due"`
	Events       int           `json:"events"`
	Deliveries   int           `json:"deliveries"`
	Trimmed      Trimmed       `json:"trimmed"`
	Destinations []Destination `json:"destinations"`
}

// Trimmed counts what the history has dropped.
type Trimmed struct {
	Events     int64 `json:"events"`
	Deliveries int64 `json:"deliveries"`
}

// TrimmedOf returns what a state's history has dropped.
func TrimmedOf(s engine.State) Trimmed {
	return Trimmed{s.Journal.TrimmedFacts, s.Journal.TrimmedAttempts}
}

// Destination is an agent or a webhook, without its secrets.
type Destination struct {
	Provider string   `json:"provider"`
	Name     string   `json:"name"`
	URL      string   `json:"url"`
	StandIn  bool     `json:"stand_in"`
	Faults   []string `json:"faults"`

	Role     string `json:"role,omitempty"`
	AgentKey string `json:"agent_key,omitempty"`

	WebhookID        string        `json:"webhook_id,omitempty"`
	FundID           string        `json:"fund_id,omitempty"`
	Contract         iorq.Contract `json:"contract_version,omitempty"`
	Status           iorq.Status   `json:"status,omitempty"`
	FailingSince     time.Time     `json:"failing_since,omitzero"`
	SuspendedAt      time.Time     `json:"suspended_at,omitzero"`
	SuspensionReason string        `json:"suspension_reason,omitempty"`
}

// StateOf shows an engine's state.
func StateOf(s engine.State) State {
	state := State{Now: s.Now, Events: len(s.Journal.AllFacts()), Deliveries: len(s.Journal.AllAttempts()), Trimmed: TrimmedOf(s), Destinations: []Destination{}}
	if !s.NextDue.IsZero() {
		state.NextDue = &s.NextDue
	}
	of := func(provider string, e *courier.Endpoint) Destination {
		return Destination{Provider: provider, Name: e.Name, URL: delivery.Redact(e.URL), StandIn: e.StandIn(), Faults: faultsOf(e.Faults, s.Now)}
	}
	for _, agent := range s.Agents {
		d := of(qidtvm.Name, &agent.Endpoint)
		d.Role, d.AgentKey = agent.Role, agent.AgentKey
		state.Destinations = append(state.Destinations, d)
	}
	for _, w := range s.Webhooks {
		d := of(iorq.Name, &w.Endpoint)
		d.WebhookID, d.FundID, d.Contract, d.Status = w.ID, w.Fund, w.Contract, w.Status
		d.FailingSince, d.SuspendedAt, d.SuspensionReason = w.Health.FailingSince, w.Suspension().From, w.Suspension().Reason
		state.Destinations = append(state.Destinations, d)
	}
	return state
}

// faultsOf words the faults that are still to come.
func faultsOf(f courier.Faults, now time.Time) []string {
	faults := []string{}
	add := func(active bool, text string) {
		if active {
			faults = append(faults, text)
		}
	}
	with, _ := f.Outage.With.MarshalText() // cannot fail
	add(f.Outage.Endless, fmt.Sprintf("outage (%s)", with))
	add(f.Outage.Attempts > 0, fmt.Sprintf("outage (%s) for %s", with, words.Count(f.Outage.Attempts, "attempt")))
	add(now.Before(f.Outage.Until), fmt.Sprintf("outage (%s) for %s", with, clock.Format(f.Outage.Until.Sub(now).Round(time.Second))))
	add(f.LoseResponse > 0, words.Count(f.LoseResponse, "lost response"))
	add(f.HangUp > 0, words.Count(f.HangUp, "hang-up"))
	add(f.SplitBody > 0, words.Count(f.SplitBody, "split body"))
	add(f.Duplicate > 0, words.Count(f.Duplicate, "duplicate"))
	add(f.Burst > 0, fmt.Sprintf("burst of %d", f.Burst))
	add(f.Reorder > 0, "reordering, waits for "+words.Count(f.Reorder, "more event"))
	add(len(f.Style) > 0, "style "+strings.Trim(fmt.Sprint(f.Style), "[]"))
	add(f.ExtraFields, "extra fields")
	add(f.ClockSkew != 0, "clock skew "+clock.Format(f.ClockSkew))
	return faults
}
