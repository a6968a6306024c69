package check

import (
	"time"

	"github.com/hooksim/hooksim/internal/clock"
	"github.com/hooksim/hooksim/internal/courier"
	"github.com/hooksim/hooksim/internal/engine"
	"github.com/hooksim/hooksim/internal/iorq"
	"github.com/hooksim/hooksim/internal/payload"
	"github.com/hooksim/hooksim/internal/qidtvm"
)

const (
	retryID      = "dedupe.retry"
	sameSecondID = "dedupe.same-second"

	dedupeRule = "Delivery is at least once. {QI asks receivers to dedupe on payload_md5|IORQ asks receivers to dedupe on idempotency_key}."
	doubleCost = "A payment would be booked twice."
	dedupeFix  = "Store {payload_md5|idempotency_key} under a unique constraint, and act only if the insert succeeds. "
	lostCost   = "A payment would be answered with a 2xx and never booked."

	// burstSize fits in the listen queue of Python's single-threaded servers.
	burstSize   = 5
	burstRounds = 10
	hangUps     = 3
	// hangUpPause stands for the 10 s, at least, that a real retry leaves for the first request to end.
	hangUpPause = 150 * time.Millisecond
)

// repetition is one way in which a fact arrives again.
type repetition struct {
	id, what, sent string
	audience       Audience
	only           iorq.Environment
	wrongKey       string
	steps          func(*script) (name string)
}

func repetitions() []repetition {
	lostOnce := func(s *script) string {
		s.fault(engine.Fault{LoseResponse: 1})
		defer s.idle()
		return s.emit(s.event())
	}
	return []repetition{
		{"retry", "A retry", "a genuine event whose answer was lost, and then its retry", Everyone, "", "{The token changes|The signature and X-IORQ-Delivery-Id change} on every request.", lostOnce},
		{"remounted", "A retry in production", "a genuine event as production sends it, and then its retry, with a new envelope id", V2, iorq.Production,
			"In production the envelope's id, and so the body, changes on every delivery.", lostOnce},
		{"replay", "A replay", "a genuine event whose answer was lost, and then its replay, with a new webhook-id", IORQ, "", "A replay is a new event, with a new webhook-id.",
			func(s *script) string {
				s.Webhooks[0].MaxAttempts = 1
				name := lostOnce(s)
				s.add(engine.Step{Replay: &engine.Replay{Event: name}})
				return name
			}},
		{"other-agent", "A repeat for another agent's outage", "a genuine event, four times, because another agent of the fund kept failing", QI, "", "The token changes on every request.",
			func(s *script) string {
				s.Agents = []engine.Agent{{Endpoint: engine.Endpoint{Name: engine.Me}}, {Endpoint: engine.Endpoint{Name: "other", Responds: []courier.Answer{500}}, Role: "assignor"}}
				defer s.idle()
				return s.emit(s.event())
			}},
		{"late", "A retry that comes after other events", "a genuine event, then eight others, and then the first one's retry", Everyone, "", "Keep every key, not only the latest.",
			func(s *script) string {
				s.fault(engine.Fault{LoseResponse: 1})
				name, others := s.emit(s.event()), s.event()
				others.Count = 8
				s.emit(others)
				s.idle()
				return name
			}},
	}
}

func duplicateChecks() (checks []Check) {
	for _, r := range repetitions() {
		answer := Check{
			ID: "duplicate." + r.id, Title: r.what + " gets a 2xx", For: r.audience, Only: r.only, Sent: r.sent,
			Rule:  "Duplicates are normal, and anything but a 2xx is a failed delivery.",
			Cost:  unwantedCost,
			Fix:   "Answer a duplicate as its first copy was answered: 2xx, with no effect.",
			build: func(s *script) { s.status(r.steps(s), "", engine.Success) },
		}
		effect := Check{
			ID: "dedupe." + r.id, Title: r.what + " has no second effect", For: r.audience, Only: r.only, Probe: true, Sent: r.sent,
			Rule: dedupeRule, Cost: doubleCost, Fix: dedupeFix + r.wrongKey,
			build: func(s *script) { s.effects(r.steps(s), "", 1) },
		}
		if effect.ID != retryID {
			answer.After, effect.After = []string{"duplicate.retry"}, []string{retryID}
		}
		checks = append(checks, answer, effect)
	}
	return append(checks, concurrencyChecks()...)
}

func concurrencyChecks() []Check {
	bursts := func(s *script, judge func(name string)) {
		var names []string
		for range burstRounds {
			s.fault(engine.Fault{Burst: burstSize})
			names = append(names, s.emit(s.event()))
		}
		s.idle()
		for _, name := range names {
			judge(name)
		}
	}
	const burstSent = "five copies of a genuine event at the same moment"
	return []Check{
		{
			ID: "duplicate.concurrent", Title: "Copies at the same moment all get a 2xx", For: Everyone, Warn: Everyone, After: []string{"duplicate.retry"}, Sent: burstSent,
			Rule: "A retry can arrive while the first request is still running. Refusing it is safe, but is a failed delivery.",
			Cost: "One more retry{, for every agent of the fund|}.", Fix: "Treat a violation of the unique constraint as a duplicate, and answer 2xx.",
			build: func(s *script) { bursts(s, func(name string) { s.status(name, "", engine.Success) }) },
		},
		{
			ID: "dedupe.concurrent", Title: "Copies at the same moment have one effect", For: Everyone, Probe: true, After: []string{retryID}, Sent: burstSent,
			Rule: dedupeRule + " A retry can arrive while the first request is still running.", Cost: doubleCost,
			Fix:   dedupeFix + "Looking the key up first, and inserting it afterwards, lets both copies through.",
			build: func(s *script) { bursts(s, func(name string) { s.effects(name, "", 1) }) },
		},
		{
			ID: "dedupe.hang-up", Title: "An event survives the sender hanging up", For: Everyone, Probe: true, After: []string{retryID, "dedupe.late", "dedupe.concurrent"},
			Sent: "a genuine event on a connection that was closed at once, and then its retry",
			Rule: "At its deadline the provider closes the connection, and retries later.", Cost: "The payment would be lost, or booked twice.",
			Fix: "Store the key and do the work in one transaction, and do not let a closed connection stop it halfway.",
			build: func(s *script) {
				emit := s.event()
				emit.Count = hangUps
				s.fault(engine.Fault{HangUp: hangUps})
				name := s.emit(emit)
				s.add(engine.Step{Pause: &engine.Pause{Duration: clock.Duration(hangUpPause)}})
				s.idle()
				s.effects(name, "", 1)
			},
		},
		{
			ID: sameSecondID, Title: "Different events in one second all count", For: Everyone, Probe: true,
			Sent: "three different events of one type, dated and signed in the same second",
			Rule: dedupeRule + " Nothing less tells two events apart.", Cost: lostCost, Fix: dedupeFix + "A type and a date are not a key.",
			build: func(s *script) {
				emit := s.event()
				emit.Count = 3
				s.booked(emit)
			},
		},
		{
			ID: "dedupe.same-reference", Title: "Two events about one reference both count", For: Everyone, Warn: Everyone, Probe: true,
			Sent: "two different events about one {batch|loan}",
			Rule: "{A batch has many events, and a status can repeat|A loan has many instalments}. A ledger may still have reason to refuse the second of these.",
			Cost: lostCost, Fix: dedupeFix + "The reference is not a key. (A probe that can only answer 0 or 1 gives this warning too, and would hide a double booking.)",
			build: func(s *script) {
				first := s.emit(s.event())
				s.emit(about(first, s.event(s.nextInLife()...)))
				s.effects(first, "", 2)
			},
		},
	}
}

// nextInLife returns the edits that make the event the next one about its reference.
func (s *script) nextInLife() []payload.Edit {
	if s.audience != QI {
		if edit := set("data.installment.number", payload.Num("2")); s.example.Get(edit.Path).Text == "1" {
			return []payload.Edit{edit}
		}
		return nil
	}
	if len(s.config.QIDTVM.Samples) == 0 {
		return nil
	}
	// A sample has one date, so only this makes its bytes differ.
	return []payload.Edit{set("webhook_datetime", payload.Str(qidtvm.Datetimes(s.config.Start.Add(2 * time.Second))[0]))}
}
