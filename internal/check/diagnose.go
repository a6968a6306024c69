package check

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"unicode"

	"github.com/hooksim/hooksim/internal/courier"
	"github.com/hooksim/hooksim/internal/delivery"
	"github.com/hooksim/hooksim/internal/engine"
	"github.com/hooksim/hooksim/internal/ident"
	"github.com/hooksim/hooksim/internal/iorq"
	"github.com/hooksim/hooksim/internal/journal"
	"github.com/hooksim/hooksim/internal/mistake"
	"github.com/hooksim/hooksim/internal/payload"
	"github.com/hooksim/hooksim/internal/words"
)

// diagnosis words a finding. What it leaves empty comes from the check.
type diagnosis struct{ summary, rule, cost, fix string }

// diagnose explains why the genuine event was refused, by trying the usual mistakes until one is accepted.
func (s *Suite) diagnose(ctx context.Context, t *trial) *diagnosis {
	refused := t.miss.Attempt
	if found := s.plainCause(refused); found != nil {
		return found
	}
	doctor := doctor{s, ctx}
	for _, try := range []func() *diagnosis{doctor.key, doctor.uri, doctor.style, doctor.contract} {
		if found := try(); found != nil {
			return found
		}
	}
	return doctor.signatureOrPayload(refused)
}

func (s *Suite) plainCause(a *journal.Attempt) *diagnosis {
	switch location, _ := a.AnswerHeaders.Get("Location"); {
	case a.Answer/100 == 3:
		return &diagnosis{
			summary: "the receiver redirects to " + cmp.Or(words.Excerpt(location, 200), "nowhere"),
			fix:     "Register the final URL, and pass it as --to. A missing final slash, http for https, or a login page are the usual causes.",
		}
	case strings.HasPrefix(a.Failure, "no answer within"):
		return &diagnosis{summary: "the receiver answers too late: " + a.Failure, fix: "Store the event, answer, and do the work afterwards. Under a debugger, pass --timeout 10m."}
	case a.Answer == 0:
		return &diagnosis{summary: a.Failure, fix: "Look in the receiver's log for a crash, and check that --to has the right scheme and port."}
	case a.Answer == http.StatusMethodNotAllowed || a.Answer >= http.StatusBadGateway && a.Answer <= http.StatusGatewayTimeout:
		return &diagnosis{summary: fmt.Sprintf("the request did not get to a webhook handler (%d)", a.Answer), fix: "Check the path in --to. If a proxy answers for a receiver that is still starting, pass --wait 30s."}
	}
	return nil
}

type doctor struct {
	*Suite
	ctx context.Context
}

// answer runs a variation of the genuine event, and returns its last request.
func (d doctor) answer(build func(*script)) *journal.Attempt {
	result := d.play(d.ctx, d.script(Check{ID: genuineID, Title: "diagnosis", build: build}, false))
	if attempts := result.Attempts(); len(attempts) > 0 {
		return attempts[len(attempts)-1]
	}
	return &journal.Attempt{}
}

// accepts reports whether the event is accepted when it is sent to an endpoint like this one.
func (d doctor) accepts(endpoint engine.Endpoint) bool {
	endpoint.Name = engine.Me
	return d.answer(func(s *script) {
		if s.emit(s.event()); s.audience == QI {
			s.Agents = []engine.Agent{{Endpoint: endpoint}}
		} else {
			s.Webhooks[0].Endpoint = endpoint
		}
	}).OK()
}

func (d doctor) key() *diagnosis {
	fix := "Use the Signature Key as a plain string."
	for _, guess := range mistake.Keys(d.provider, d.config.Target(d.provider).Secret) {
		secret := guess.Value
		if d.audience != QI {
			secret = iorq.StandardSecret(secret)
			fix = "Give a Standard Webhooks library the standard_webhooks_secret, whole, and pass the same as --secret. The key is what follows whsec_, decoded from base64."
		}
		if d.accepts(engine.Endpoint{Secret: secret}) {
			return &diagnosis{summary: "the receiver has the wrong form of the secret: it verifies with " + guess.What, fix: fix}
		}
	}
	return nil
}

func (d doctor) uri() *diagnosis {
	target := d.config.QIDTVM
	registered := cmp.Or(target.PublicURL, target.URL)
	for _, guess := range mistake.URIs(registered, target.URL) {
		if d.audience == QI && d.accepts(engine.Endpoint{PublicURL: engine.URL(guess.Value)}) {
			return &diagnosis{
				summary: fmt.Sprintf("the receiver compares the uri claim with %s: it accepts %s, not %s", guess.What, delivery.Redact(guess.Value), delivery.Redact(registered)),
				rule:    "QI signs the whole URL as it was registered, which may differ from the address that a request arrives at.",
				fix:     "Compare uri with the registered URL, from configuration, and pass that URL as --public-url.",
			}
		}
	}
	return nil
}

func (d doctor) style() *diagnosis {
	accepts := func(style ...payload.Tweak) bool {
		return d.answer(func(s *script) { s.emit(styled(s.event(s.amounts("10.25")...), style...)) }).OK()
	}
	switch {
	case accepts("pretty", "escaped", "reversed") && !accepts("pretty", "raw", "reversed"):
		return &diagnosis{
			summary: "the receiver accepts only ASCII bodies: it decodes the bytes as ASCII or Latin-1 before verifying them",
			rule:    rawBytesRule, fix: rawBytesFix,
		}
	case accepts("pretty", "escaped", "reversed"): // it was the amounts, and not their spelling
		return nil
	}
	for _, style := range mistake.Styles() {
		if accepts(style...) {
			return &diagnosis{
				summary: "the receiver verifies a re-encoded body: it accepts only JSON that is written " + strings.Join(words.Convert[string](style), ", "),
				rule:    rawBytesRule, fix: rawBytesFix,
			}
		}
	}
	return nil
}

func (d doctor) contract() *diagnosis {
	otherContract := map[Audience]iorq.Contract{V1: iorq.V2, V2: iorq.V1}[d.audience]
	if otherContract == "" || !d.answer(func(s *script) { s.Webhooks[0].Contract = otherContract; s.emit(s.event()) }).OK() {
		return nil
	}
	return &diagnosis{
		summary: fmt.Sprintf("the receiver refuses this body, and accepts one of contract %s", otherContract),
		fix:     fmt.Sprintf("If its webhook has contract_version %s, pass --contract %[1]s. If not, it refuses hooksim's assumed payload: %s", otherContract, sampleFix),
	}
}

const sampleFix = "pass --sample FILE with a body captured from the provider's sandbox, or --prepare if it must already know the loan."

// signatureOrPayload tells the two apart by whether a forgery gets the same answer.
func (d doctor) signatureOrPayload(refused *journal.Attempt) *diagnosis {
	forged := d.answer(func(s *script) { s.forge(courier.WrongKey, "", 0) })
	shape := func(a *journal.Attempt) string { // without the ids and dates that differ on every answer
		return strings.Join(slices.DeleteFunc(strings.FieldsFunc(a.AnswerBody, unicode.IsPunct), func(word string) bool { return strings.ContainsAny(word, ident.Digits) }), "")
	}
	legacy := ""
	if d.audience == V1 && d.config.IORQ.Cosign == nil {
		legacy = " If it checks IORQ's legacy signature, which is unpublished and so not sent, add that with --sign-cmd."
	}
	unauthorized := refused.Answer == http.StatusUnauthorized || refused.Answer == http.StatusForbidden
	switch {
	case !unauthorized && (forged.Answer != refused.Answer || shape(forged) != shape(refused)):
		return &diagnosis{summary: "the signature seems to hold, but the receiver refuses hooksim's payload, which is partly assumed", fix: "To check it, " + sampleFix + legacy}
	case refused.Answer == http.StatusNotFound:
		return &diagnosis{summary: "there is no handler at this path (404)", fix: "Check the path in --to, and, behind a proxy, --header 'Host: ...'."}
	}
	fix := "Check that --secret is the secret that the receiver holds"
	if d.audience == QI {
		fix += ", that --public-url is the URL that it expects in uri, and --agent-key the key that it expects"
	}
	return &diagnosis{
		summary: "the receiver answers a genuine event as it answers a forgery, and no usual mistake explains it",
		fix:     fix + ". Add any header that it requires with --header." + legacy + " If it is the body that it refuses, " + sampleFix,
	}
}
