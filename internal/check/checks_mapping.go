package check

import (
	"cmp"
	"slices"
	"time"

	"github.com/hooksim/hooksim/internal/catalog"
	"github.com/hooksim/hooksim/internal/clock"
	"github.com/hooksim/hooksim/internal/engine"
	"github.com/hooksim/hooksim/internal/iorq"
	"github.com/hooksim/hooksim/internal/payload"
	"github.com/hooksim/hooksim/internal/qidtvm"
)

const (
	newFieldsID  = "fields.new"
	otherTypesID = "types.others"
	oldEventID   = "time.old-event"

	unwantedRule = "Anything but a 2xx is a failed delivery.{| IORQ asks for a 2xx even for a body that the receiver does not want.}"
	unwantedCost = "{QI would repeat the event for every agent of the fund|IORQ would retry it for 70 hours, and count the webhook as failing}."
	unwantedFix  = "Once the signature holds, answer 2xx, and drop what is of no interest before parsing it further."
)

// mappingChecks find receivers that expect too much of what arrives.
func mappingChecks() []Check {
	unwanted := func(c Check) Check {
		c.Rule, c.Cost, c.Fix = cmp.Or(c.Rule, unwantedRule), unwantedCost, cmp.Or(c.Fix, unwantedFix)
		if c.After = append(c.After, rawBytesIDs()...); c.ID != otherTypesID {
			c.After = append(c.After, otherTypesID)
		}
		return c
	}
	return slices.Concat(timeChecks(), []Check{
		{
			ID: newFieldsID, Title: "New fields are tolerated", For: Everyone, Warn: IORQ,
			Sent: "a genuine event with a new field of every JSON type, in the envelope and in data",
			Rule: "{QI may add fields at any time, and asks receivers not to map strictly|IORQ does not say whether it may add fields}.",
			Cost: "From the day that the provider adds a field, every event would be refused.",
			Fix:  "Ignore unknown fields: no DisallowUnknownFields, extra=\"forbid\" or additionalProperties: false.",
			build: func(s *script) {
				emit := s.event()
				emit.ExtraFields = true
				s.booked(emit)
			},
		},
		unwanted(Check{ID: otherTypesID, Title: "The provider's other event types get a 2xx", For: Everyone, Sent: "a genuine event of another type", build: otherTypes}),
		unwanted(Check{
			ID: "types.test-event", Title: "The test event gets a 2xx", For: IORQ, Sent: "webhook.test, which is about no loan and ignores the event_types filter",
			build: func(s *script) {
				s.add(engine.Step{TestEvent: &engine.TestEvent{As: "test"}})
				s.status("test", "", engine.Success)
			},
		}),
		unwanted(Check{
			ID: "types.list", Title: "An event whose data is a list gets a 2xx", For: QI, Sent: "a genuine event whose data is a list",
			Rule: "QI's data is an object or a list, depending on the event.", Fix: "Look at webhook_type before assuming the shape of data.",
			build: func(s *script) {
				emit := other("settlement.settlement_status_change")
				s.accepted(emit, "one item")
				emit.Data = payload.List(payload.Obj(), payload.Obj(), payload.Obj())
				s.accepted(emit, "three items")
			},
		}),
		unwanted(Check{
			ID: "types.dates", Title: "Each published date format is accepted", For: QI, Sent: "a genuine event with another format of webhook_datetime",
			Rule: "QI's pages show webhook_datetime in seconds, in milliseconds, and in microseconds with an offset.",
			Fix:  "Parse it as RFC 3339, not with one fixed pattern.", build: dateFormats,
		}),
		unwanted(Check{
			ID: "types.statuses", Title: "The event's other statuses get a 2xx", For: QI, Sent: "a genuine event with another published status", build: otherStatuses,
		}),
		unwanted(Check{
			ID: "v1.per-context", Title: "The per_context failure statuses get a 2xx", For: V1, Sent: "a failure, as a webhook with v1_failure_status per_context gets it",
			build: func(s *script) { v1Failures(s, iorq.PerContext) },
		}),
		unwanted(Check{
			ID: "v1.shared-invalid", Title: "The shared_invalid failure status gets a 2xx", For: V1, Sent: `a failure with the status "invalid", as a webhook with v1_failure_status shared_invalid gets it`,
			build: func(s *script) { v1Failures(s, iorq.SharedInvalid) },
		}),
		unwanted(Check{
			ID: "types.unknown", Title: "A type that does not exist yet gets a 2xx", For: QI | V2, Warn: Everyone, Sent: "a genuine event of a made-up type",
			After: []string{"types.test-event"},
			build: func(s *script) {
				if s.audience == QI {
					s.accepted(engine.Emit{Recipe: engine.Recipe{Type: qidtvm.DefaultEvent, Set: payload.Edits{set("webhook_type", payload.Str("new_product.status_change"))}}}, "")
				} else {
					s.accepted(engine.Emit{Recipe: engine.Recipe{Type: "loan.something_new", Data: payload.Obj()}}, "")
				}
			},
		}),
		unwanted(Check{
			ID: "types.unknown-status", Title: "A status that does not exist yet gets a 2xx", For: QI | V1, Warn: Everyone, Sent: "a genuine event with a made-up status",
			After: []string{"types.statuses", "v1.per-context", "v1.shared-invalid", "types.test-event"},
			build: func(s *script) {
				event, _ := catalog.Find(s.config.Catalog.QIDTVM.All(), s.eventType)
				if s.accepted(s.event(set(s.inData(cmp.Or(event.Status, "status")), payload.Str("something_new"))), ""); s.audience == V1 {
					s.accepted(other("legacy.completed"), `"completed", which IORQ no longer emits`)
				}
			},
		}),
	})
}

// otherTypes sends the types that no other check is about.
func otherTypes(s *script) {
	var types []string
	if s.audience == QI {
		for _, e := range s.config.Catalog.QIDTVM.All() {
			if e.Data.Kind == payload.Object && e.Datetime == "" {
				types = append(types, e.Type)
			}
		}
	} else {
		for _, e := range s.config.Catalog.IORQ.All() {
			elsewhere := s.audience == V1 && (e.V1Status == "invalid" || slices.Contains(iorq.FailureStatuses(), e.V1Status))
			if e.Type != iorq.TestEvent && !e.V1Only && !elsewhere && (!e.NeedsAdministrator || s.Environment == iorq.Production) {
				types = append(types, e.Type)
			}
		}
	}
	for _, eventType := range types {
		if eventType != s.eventType {
			s.accepted(other(eventType), eventType)
		}
	}
}

func dateFormats(s *script) {
	for _, e := range s.config.Catalog.QIDTVM.All() {
		if e.Datetime != "" {
			s.accepted(other(e.Type), e.Type+", dated in "+e.Datetime)
		}
	}
	at := s.config.Start.Add(-time.Minute + 123456*time.Microsecond)
	for i := range qidtvm.Datetimes(at) {
		date := qidtvm.Datetimes(at.Add(time.Duration(i) * time.Second))[i]
		s.accepted(s.event(set("webhook_datetime", payload.Str(date))), date)
	}
}

// otherStatuses takes one reference through the statuses. Their order is documented only
// for a payment batch, so for other types a refusal is a warning.
func otherStatuses(s *script) {
	event, _ := catalog.Find(s.config.Catalog.QIDTVM.All(), s.eventType)
	if s.warn = s.eventType != qidtvm.DefaultEvent; len(event.Statuses) < 2 {
		s.cannot = "the catalogue has no other status for " + s.eventType
	}
	first := ""
	for _, status := range event.Statuses {
		first = cmp.Or(first, s.accepted(about(first, s.event(set(s.inData(event.Status), payload.Str(status)))), status))
	}
}

// about gives an emit the reference of an earlier event, if one is named.
func about(name string, emit engine.Emit) engine.Emit {
	if name != "" {
		emit.Ref = payload.Str("${" + name + ".ref}")
	}
	return emit
}

func v1Failures(s *script, mode iorq.FailureStatus) {
	s.Webhooks[0].FailureStatus = mode
	for _, e := range s.config.Catalog.IORQ.All() {
		if slices.Contains(iorq.FailureStatuses(), e.V1Status) || e.V1Status == "invalid" && mode == iorq.SharedInvalid {
			s.accepted(other(e.Type), e.Type)
		}
	}
}

func timeChecks() []Check {
	skewed := func(id, side string, by time.Duration) Check {
		return Check{
			ID: id, Title: "A signature made 60 s " + side + " is accepted", For: Everyone, Warn: Everyone, Sent: "a genuine event, signed 60 s " + side,
			Rule: "Clocks drift. {QI states no limit on the timestamp's age|Stock Standard Webhooks verifiers allow 5 minutes either way}.",
			Cost: "A slow network or a drifting clock would make the receiver refuse genuine events.",
			Fix:  "Allow 5 minutes either way{, and read the timestamp as UTC|}.",
			build: func(s *script) {
				s.fault(engine.Fault{ClockSkew: new(clock.Offset(by))})
				s.accepted(s.event(), "")
			},
		}
	}
	ahead := skewed("time.ahead", "ahead", time.Minute)
	ahead.After = []string{"time.behind"}
	return []Check{skewed("time.behind", "behind", -time.Minute), ahead, {
		ID: oldEventID, Title: "An event that is three days old is accepted", For: Everyone,
		Sent: "a genuine, freshly signed event that happened three days ago",
		Rule: "An event keeps its date through {a resend by QI's support|70 hours of retries, and a replay}.",
		Cost: "After an outage, the very events that must be recovered would be dropped.",
		Fix:  "Judge freshness by the signing time, never by the event's own date.",
		build: func(s *script) {
			s.Start = "-3d"
			s.booked(s.event())
		},
	}}
}

func productionChecks() []Check {
	const nullID, rule = "production.null-loan-id", "In production IORQ remounts the envelope from a v1 message: "
	return []Check{
		{
			ID: nullID, Title: "A null data.loan.id is accepted", For: V2, Only: iorq.Sandbox,
			Sent: "a genuine event whose data.loan.id is null", Rule: rule + "data.loan.id is null.",
			Cost: "It works in sandbox, and fails on every event in production.", Fix: "Find the loan by data.loan.originator_code.",
			build: func(s *script) {
				emit := s.event(loanID())
				emit.Count = 2
				s.booked(emit)
			},
		},
		{
			ID: "production.no-headers", Title: "An event without the X-IORQ headers is accepted", For: V2, Only: iorq.Production, After: []string{nullID},
			Sent: "a genuine event as production sends it", Rule: rule + "no X-IORQ-* header is sent.",
			Cost: "It works in sandbox, and fails on every event in production.", Fix: "Route by the body's type, and dedupe by its idempotency_key.",
			build: func(s *script) {
				emit := s.event()
				emit.Count = 2 // a missing header, taken as a key, drops only the second
				s.booked(emit)
			},
		},
		{
			ID: "production.unsubscribed", Title: "A type outside the subscription gets a 2xx", For: V2, Only: iorq.Production,
			After: append(rawBytesIDs(), nullID, "production.no-headers", otherTypesID),
			Sent:  "a genuine event of another type, as production sends it", Rule: rule + "the event_types filter is not applied.",
			Cost: unwantedCost, Fix: unwantedFix, build: otherTypes,
		},
	}
}
