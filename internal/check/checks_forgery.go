package check

import (
	"cmp"
	"slices"
	"time"

	"github.com/hooksim/hooksim/internal/clock"
	"github.com/hooksim/hooksim/internal/courier"
	"github.com/hooksim/hooksim/internal/engine"
	"github.com/hooksim/hooksim/internal/iorq"
	"github.com/hooksim/hooksim/internal/qidtvm"
)

const (
	wrongKeyID  = "forgery.wrong-key"
	noHeaderID  = "forgery.no-signature"
	alteredID   = "forgery.altered-body"
	staleID     = "forgery.day-old"
	noEffectID  = "forgery.no-effect"
	forgeryRule = "{QI asks receivers to check the token's signature, uri and payload_md5|IORQ asks for the Standard Webhooks check, and a 401 when it fails}."
	forgeryCost = "Anyone who knows the URL could book a payment."
	captureCost = "Anyone who has seen one genuine request could book other payments with it."
	libraryFix  = "Verify with a {JWT|Standard Webhooks} library, and refuse on any error."
)

// forgery is a request with one thing wrong.
type forgery struct {
	id, what  string
	audience  Audience
	kinds     []courier.ForgeryKind
	by        time.Duration
	warn      bool
	after     []string
	cost, fix string
}

func forgeries() []forgery {
	kind := func(kinds ...courier.ForgeryKind) []courier.ForgeryKind { return kinds }
	after := func(ids ...string) []string { return ids }
	const required, fresh = "Refuse a request unless its signature is there and holds.", "Refuse a webhook-timestamp more than 5 minutes from now, as stock verifiers do."
	const replayCost = "A captured request would stay valid, for use once the receiver has forgotten its key."
	return []forgery{
		{id: wrongKeyID, what: "signed with another key", audience: Everyone, kinds: kind(courier.WrongKey), fix: "{Decoding a JWT does not verify it. |}" + libraryFix},
		{id: noHeaderID, what: "with no signature header", audience: Everyone, kinds: kind(courier.NoSignature, iorq.NoHeaders), fix: required},
		{id: "forgery.empty-signature", what: "with an empty signature", audience: Everyone, kinds: kind(courier.EmptySignature, iorq.BareVersion), after: after(noHeaderID), fix: required},
		{id: "forgery.empty-key", what: "signed with the empty key", audience: Everyone, kinds: kind(courier.EmptyKey), fix: "Never verify with a secret that is not set, such as an unused previous one."},
		{id: "forgery.garbled", what: "with a garbled signature", audience: Everyone, kinds: kind(courier.GarbledSignature, iorq.OtherVersion), after: after(noHeaderID, "forgery.empty-signature")},
		{id: "forgery.truncated", what: "with a signature cut short", audience: Everyone, kinds: kind(courier.TruncatedSignature), after: after("forgery.empty-signature", "forgery.garbled"), fix: "Compare the whole signature, in constant time."},
		{id: "forgery.alg-none", what: `whose token has alg "none"`, audience: QI, kinds: kind(qidtvm.AlgNone), after: after("forgery.garbled"), fix: "Allow HS256 only, whatever the token says."},
		{id: alteredID, what: "whose body was changed after signing", audience: Everyone, kinds: kind(courier.AlteredBody), cost: captureCost, fix: "{Compare payload_md5 with the MD5 of the raw body|Verify over the id, the timestamp and the raw body}."},
		{id: "forgery.no-md5", what: "whose token has no payload_md5", audience: QI, kinds: kind(qidtvm.NoMD5), after: after(alteredID), cost: captureCost, fix: "Refuse a token without payload_md5."},
		{id: "forgery.foreign-uri", what: "signed for another URL", audience: QI, kinds: kind(qidtvm.ForeignURI, qidtvm.LongerURI),
			cost: "An event meant for another endpoint with the same key, such as staging, would be booked here.", fix: "Compare the uri claim with the whole registered URL."},
		{id: "forgery.altered-id", what: "whose webhook-id was changed after signing", audience: IORQ, kinds: kind(iorq.AlteredID), cost: captureCost},
		{id: "forgery.altered-timestamp", what: "whose webhook-timestamp was changed after signing", audience: IORQ, kinds: kind(iorq.AlteredTimestamp), cost: replayCost},
		{id: staleID, what: "signed a day ago", audience: IORQ, kinds: kind(iorq.StaleTimestamp), cost: replayCost, fix: fresh},
		{id: "forgery.minutes-old", what: "signed 10 minutes ago", audience: IORQ, kinds: kind(iorq.StaleTimestamp), by: 10 * time.Minute, warn: true, after: after(staleID), cost: replayCost, fix: fresh},
		{id: "forgery.future", what: "signed 10 minutes ahead", audience: IORQ, kinds: kind(iorq.FutureTimestamp), by: 10 * time.Minute, warn: true, after: after(staleID, "forgery.minutes-old"), cost: replayCost, fix: fresh},
	}
}

func forgeryChecks() []Check {
	checks := signatureChecks()
	var accepting []string
	for _, f := range forgeries() {
		c := Check{
			ID: f.id, Title: "A request " + f.what + " is refused", For: f.audience, Sent: "a request " + f.what, After: f.after,
			Rule: forgeryRule, Cost: cmp.Or(f.cost, forgeryCost), Fix: cmp.Or(f.fix, libraryFix), build: f.build,
		}
		if f.id != wrongKeyID {
			c.After = append(c.After, wrongKeyID)
		}
		if f.warn {
			c.Warn, c.Rule = Everyone, "Standard Webhooks asks for a tolerance on the timestamp, and stock verifiers use 5 minutes."
		}
		checks, accepting = append(checks, c), append(accepting, f.id)
	}
	return append(checks, aftermathChecks(accepting)...)
}

// kindsFor leaves out the other provider's kinds.
func (s *script) kindsFor(kinds ...courier.ForgeryKind) []courier.ForgeryKind {
	return slices.DeleteFunc(slices.Clone(kinds), func(kind courier.ForgeryKind) bool {
		return !slices.Contains(engine.ForgeryKinds(s.provider), string(kind))
	})
}

func (f forgery) build(s *script) {
	if f.id != wrongKeyID && f.id != noHeaderID && f.id != alteredID {
		s.standardOnly()
	}
	for _, kind := range s.kindsFor(f.kinds...) {
		name := s.forge(kind, "", clock.Duration(f.by))
		// QI names no status for a refusal: a 2xx is wrong only if it has an effect.
		if s.audience != QI || !s.probing {
			s.expect(engine.Expect{Event: name, Traffic: engine.Traffic{Status: []engine.StatusPattern{engine.NotSuccess}}, Warn: s.audience == QI, Because: string(kind)})
		}
		s.effects(name, string(kind), 0)
	}
	s.control()
}

// control sends a genuine event, since a receiver that refuses everything refuses forgeries too.
func (s *script) control() { s.accepted(s.event(), controlVariant) }

const controlVariant = "the genuine control request that followed"

// aftermathChecks are about what a refused forgery leaves behind.
func aftermathChecks(accepting []string) []Check {
	usual := []courier.ForgeryKind{courier.WrongKey, courier.NoSignature, courier.AlteredBody}
	return []Check{
		{
			ID: noEffectID, Title: "A refused forgery has no effect", For: Everyone, Probe: true, Sent: "a forged request",
			Rule: forgeryRule, Cost: forgeryCost + " The logs would show a refusal.", Fix: "Return as soon as the signature is refused, and verify before queueing or booking.",
			build: func(s *script) {
				for _, kind := range usual {
					s.effects(s.forge(kind, "", 0), string(kind), 0)
				}
				s.control()
			},
		},
		{
			ID: "forgery.forgotten", Title: "A forgery does not block the genuine event", For: Everyone, Probe: true, After: append(accepting, noEffectID),
			Sent: "a forged request, and then the genuine event that it imitates",
			Rule: "Verify first, and store the key second.", Cost: "Anyone could make the receiver drop a payment, by sending its key first.",
			Fix: "Store the key only once the signature holds.",
			build: func(s *script) {
				for _, kind := range usual {
					emit := s.event()
					emit.Hold = true
					name := s.emit(emit)
					s.forge(kind, name, 0)
					s.add(engine.Step{Release: &engine.Release{Event: name}})
					s.status(name, "after "+string(kind), engine.Success)
					s.effects(name, "after "+string(kind), 1)
				}
			},
		},
		{
			ID: "forgery.clean-refusal", Title: "A malformed signature gets a 4xx, not a crash", For: Everyone, Warn: Everyone, Sent: "a request with a malformed or wrong signature",
			Rule: "{QI names no status for a refusal|IORQ asks for a 401}.", Cost: "Anyone could fill the error logs, and real failures would hide among them.",
			Fix: "Catch the verifier's errors and answer 401. Node's timingSafeEqual throws when the lengths differ.",
			build: func(s *script) {
				for _, kind := range s.kindsFor(courier.WrongKey, courier.NoSignature, courier.EmptySignature, courier.TruncatedSignature,
					courier.GarbledSignature, qidtvm.NoMD5, qidtvm.AlgNone, iorq.BareVersion, iorq.GarbledTimestamp, iorq.NoHeaders) {
					s.status(s.forge(kind, "", 0), string(kind), "4xx", engine.Success) // a 2xx is the other checks' finding
				}
				s.control()
			},
		},
	}
}

func signatureChecks() []Check {
	among := func(id, place string, rotations ...engine.Rotate) Check {
		return Check{
			ID: id, Title: "Of two signatures, the " + place + " may be the receiver's", For: IORQ,
			Sent: "a genuine event with two signatures, the " + place + " made with the receiver's secret",
			Rule: "In Standard Webhooks, webhook-signature is a list separated by spaces, and any one match is enough.",
			Cost: "During a secret rotation, every event would be refused.", Fix: "Split the header on spaces, and try every entry.",
			build: func(s *script) {
				for _, rotation := range rotations {
					s.add(engine.Step{Rotate: &rotation})
				}
				s.accepted(s.event(), "")
			},
		}
	}
	first := among("signature.first", "first", engine.Rotate{}, engine.Rotate{Secret: engine.ReceiversSecret})
	first.After = []string{"signature.second"}
	return []Check{among("signature.second", "second", engine.Rotate{}), first}
}
