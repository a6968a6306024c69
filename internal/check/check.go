// Package check is the contract suite: a fixed set of scenarios that find what a receiver
// gets wrong, and the findings that explain it.
package check

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/hooksim/hooksim/internal/engine"
	"github.com/hooksim/hooksim/internal/iorq"
	"github.com/hooksim/hooksim/internal/qidtvm"
	"github.com/hooksim/hooksim/internal/words"
)

// Audience is a set of the three kinds of receiver.
type Audience int

// The kinds of receiver.
const (
	QI Audience = 1 << iota
	V2
	V1

	IORQ     = V1 | V2
	Everyone = QI | IORQ
)

// AudienceOf returns the kind of a provider's receiver.
func AudienceOf(provider string, contract iorq.Contract) Audience {
	switch {
	case provider == qidtvm.Name:
		return QI
	case contract == iorq.V1:
		return V1
	}
	return V2
}

func (a Audience) String() string {
	return map[Audience]string{QI: "qidtvm", V2: "iorq v2", V1: "iorq v1", IORQ: "iorq", Everyone: "both", QI | V1: "qidtvm, iorq v1", QI | V2: "qidtvm, iorq v2"}[a]
}

// Check is one thing that a receiver can get wrong.
type Check struct {
	ID    string
	Title string // what holds when it passes
	For   Audience
	Warn  Audience // those for whom no documented rule demands it
	Probe bool     // it can tell nothing without a probe
	// Only is the one IORQ environment that it is about, if it is not about both.
	Only iorq.Environment

	// The words of a finding. "{this|that}" reads "this" for QI and "that" for IORQ.
	Sent, Rule, Cost, Fix string

	// After holds the checks whose failure would explain this one's, so that one cause gives one finding.
	After []string
	build func(*script)
}

// The checks that the suite itself depends on.
const (
	genuineID  = "genuine.accepted"
	deadlineID = "genuine.in-time"
	probeID    = "genuine.effect"
)

// All returns every check, in the order in which they run: forgeries last, since they are
// the likeliest to bring a receiver down.
func All() []Check {
	return slices.Concat(genuineChecks(), mappingChecks(), bodyChecks(), productionChecks(), duplicateChecks(), forgeryChecks())
}

// Select returns a receiver's checks that match only, if it is given, and do not match skip.
// The genuine event is always among them: without it, nothing else means anything.
func Select(audience Audience, only, skip []string) ([]Check, error) {
	all := slices.DeleteFunc(All(), func(c Check) bool { return c.For&audience == 0 })
	for _, pattern := range slices.Concat(only, skip) {
		// One skip list may serve both providers, so it may name the other's checks.
		among := all
		if !slices.Contains(only, pattern) {
			among = All()
		}
		if !slices.ContainsFunc(among, func(c Check) bool { return c.matches([]string{pattern}) }) {
			return nil, fmt.Errorf("no check for %s is called %.60q; %s", audience, pattern, words.Suggest(pattern, ids(all)))
		}
	}
	return slices.DeleteFunc(all, func(c Check) bool {
		return c.ID != genuineID && (len(only) > 0 && !c.matches(only) || c.matches(skip))
	}), nil
}

func (c Check) matches(patterns []string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matched, _ := path.Match(pattern, c.ID) // a malformed pattern matches nothing, and is reported as unknown
		return matched || strings.HasPrefix(c.ID, pattern+".")
	})
}

func ids(checks []Check) []string {
	names := make([]string, len(checks))
	for i, c := range checks {
		names[i] = c.ID
	}
	return names
}

func genuineChecks() []Check {
	return []Check{
		{
			ID: genuineID, Title: "A genuine event is accepted", For: Everyone,
			Sent:  "a genuine event, signed as the provider signs it",
			Rule:  "Only a 2xx within the deadline is a delivery; a redirect is not followed.",
			Cost:  "No event would be delivered: {QI gives up after 4 attempts|IORQ retries for 70 hours, and then suspends the webhook}.",
			build: func(s *script) { s.accepted(s.event(), "") },
		},
		{
			ID: probeID, Title: "The probe shows one effect for a genuine event", For: Everyone, Probe: true,
			Sent: "one genuine event, with a reference of its own",
			Rule: "A probe answers how many times the receiver has acted on the reference that it is asked about.",
			Cost: "Until this holds, nothing can be said about duplicates or about the effects of forgeries.",
			Fix: "Make the probe count bookings by that reference. If it does, the receiver answered 2xx without acting: " +
				"check --secret, choose a type that it handles with --event, give it a real body with --sample, or the loan with --prepare. " +
				"A --run-id that it has seen before makes every event a duplicate.",
			build: func(s *script) { s.booked(s.event()) },
		},
		{
			ID: deadlineID, Title: "The answer comes well within the deadline", For: Everyone, Warn: Everyone,
			Sent: "a genuine event",
			Rule: "{QI waits 30 s|IORQ waits 10 s} for the answer. This warns at half of that.",
			Cost: "Under load the answer would come too late, and each late answer brings a duplicate.",
			Fix:  "Store the event, answer, and do the work afterwards.",
			build: func(s *script) {
				s.expect(engine.Expect{Event: s.emit(s.event()), Traffic: engine.Traffic{Within: s.halfDeadline()}})
			},
		},
	}
}

// Severity says what a miss is, and whether the check needs a probe.
func (c Check) Severity() string {
	severity := "a failure"
	if c.Warn&c.For == c.For {
		severity = "a warning"
	} else if c.Warn != 0 {
		severity += "; for " + c.Warn.String() + " a warning"
	}
	if c.Probe {
		severity += " (probe)"
	}
	return severity
}
