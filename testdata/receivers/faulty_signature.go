package receivers

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"
	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/hooksim/hooksim/internal/iorq"
	"github.com/hooksim/hooksim/internal/payload"
	"github.com/hooksim/hooksim/internal/qidtvm"
	"github.com/hooksim/hooksim/internal/receiver"
)

var errRefused = errors.New("refused")

// Faulty returns receivers with one bug each, which check must find.
func Faulty() []Variant {
	return slices.Concat(misreading(), gullible(), refusing(), duplicating(), strict())
}

func reencodes(style payload.Style) func(*Rig) {
	return verifiesAs(func(e *receiver.Event) { e.Raw = e.JSON.Render(style) })
}

func latin1(e *receiver.Event) {
	var text []rune
	for _, b := range e.Raw {
		text = append(text, rune(b))
	}
	e.Raw = []byte(string(text))
}

// misreading receivers verify something other than what was signed.
func misreading() []Variant {
	return []Variant{
		{Name: "re-encodes as Python does", Provider: QI, Check: "body.spacing", Change: reencodes(payload.Style{Spaced: true, Escaped: true})},
		{Name: "re-encodes as Node does", Provider: IORQ, Check: "body.spacing", Change: reencodes(payload.Style{})},
		{Name: "re-encodes through a Go map", Check: "genuine.accepted", Says: "re-encoded", Change: verifiesAs(func(e *receiver.Event) {
			var parsed any
			if json.Unmarshal(e.Raw, &parsed) == nil {
				e.Raw, _ = json.Marshal(parsed)
			}
		})},
		{Name: "shortens numbers", Check: "body.numbers", Change: verifiesAs(func(e *receiver.Event) { e.Raw = bytes.ReplaceAll(e.Raw, []byte("10.50"), []byte("10.5")) })},
		{Name: "unescapes slashes", Provider: QI, Check: "body.escapes", Change: verifiesAs(func(e *receiver.Event) { e.Raw = bytes.ReplaceAll(e.Raw, []byte(`\/`), []byte("/")) })},
		{Name: "decodes as Latin-1", Provider: QI, Check: "body.utf8", Change: verifiesAs(latin1)},
		{Name: "decodes every body as Latin-1", Provider: IORQ, Check: "genuine.accepted", Says: "Latin-1", Change: verifiesAs(latin1)},
		{Name: "trims the body", Check: "body.newline", Change: verifiesAs(func(e *receiver.Event) { e.Raw = bytes.TrimSpace(e.Raw) })},
		{Name: "decodes chunk by chunk", Check: "body.split", Change: readsAs(func(body io.Reader) (text []byte) {
			chunk := make([]byte, 1<<16)
			for err := error(nil); err == nil; {
				var n int
				n, err = body.Read(chunk)
				text = append(text, bytes.ToValidUTF8(chunk[:n], []byte("\uFFFD"))...)
			}
			return text
		})},
		{Name: "uses the secret undecoded", Provider: IORQ, Check: "genuine.accepted", Says: "not decoded from base64", Change: func(r *Rig) { r.Secret = iorq.StandardSecret(r.Secret) }},
		{Name: "keeps the line break of its key file", Provider: QI, Check: "genuine.accepted", Says: "line break", Change: func(r *Rig) { r.Secret += "\n" }},
		{Name: "has another secret", Check: "genuine.accepted", Says: "as it answers a forgery", Change: func(r *Rig) { r.Secret = iorq.StandardSecret("another") }},
		{Name: "compares uri with its own address", Provider: QI, Check: "genuine.accepted", Says: "behind the proxy", Change: func(r *Rig) {
			r.Config.QIDTVM.PublicURL = "https://api.example.test/qi"
		}},
		{Name: "reads the first signature", Provider: IORQ, Check: "signature.second", Change: verifiesAs(func(e *receiver.Event) {
			first, _, _ := strings.Cut(signature(e), " ")
			e.Header.Set(iorq.SignatureHeader, first)
		})},
		{Name: "reads the last signature", Provider: IORQ, Check: "signature.first", Change: verifiesAs(func(e *receiver.Event) {
			e.Header.Set(iorq.SignatureHeader, signature(e)[strings.LastIndexByte(signature(e), ' ')+1:])
		})},
	}
}

// claimed trusts a token with the right signature, if its claims meet a looser condition.
func claimed(enough func(claims qidtvm.Claims, uri, md5 string) bool) func(*Rig) {
	return trusts(func(r *Rig, e *receiver.Event) bool {
		claims, err := r.Claims(e)
		return err == nil && enough(claims, r.Registered(e), qidtvm.MD5(e.Raw))
	})
}

func signedAgo(e *receiver.Event) time.Duration {
	seconds, _ := strconv.ParseInt(e.Header.Get(iorq.TimestampHeader), 10, 64)
	return time.Since(time.Unix(seconds, 0))
}

// tolerates trusts a right signature whose age meets a looser condition.
func tolerates(age func(time.Duration) bool) func(*Rig) {
	return trusts(func(r *Rig, e *receiver.Event) bool {
		verifier, _ := standardwebhooks.NewWebhook(r.Secret)
		return verifier.VerifyIgnoringTimestamp(e.Raw, e.Header) == nil && age(signedAgo(e))
	})
}

// gullible receivers accept a forgery.
func gullible() []Variant {
	return []Variant{
		{Name: "verifies nothing", Check: "forgery.wrong-key", Change: trusts(func(*Rig, *receiver.Event) bool { return true })},
		{Name: "verifies only when there is a header", Check: "forgery.no-signature", Change: trusts(func(_ *Rig, e *receiver.Event) bool { return signature(e) == "" })},
		{Name: "skips an empty header", Check: "forgery.empty-signature", Change: trusts(func(_ *Rig, e *receiver.Event) bool {
			return signature(e) == "" && len(e.Header.Values(qidtvm.SignatureHeader))+len(e.Header.Values(iorq.SignatureHeader)) > 0
		})},
		{Name: "also tries an unset previous secret", Provider: QI, Check: "forgery.empty-key", Change: trusts(func(r *Rig, e *receiver.Event) bool {
			return receiver.New(r.Provider, "\x00", nil).Verify(e) == nil
		})},
		{Name: "swallows the parser's error", Provider: QI, Check: "forgery.garbled", Change: trusts(func(_ *Rig, e *receiver.Event) bool {
			return signature(e) != "" && strings.Count(signature(e), ".") != 2
		})},
		{Name: "compares a prefix", Provider: IORQ, Check: "forgery.truncated", Change: trusts(func(r *Rig, e *receiver.Event) bool {
			key, _ := iorq.Key(r.Secret)
			right := iorq.Signature(key, e.Header.Get(iorq.IDHeader), time.Now().Add(-signedAgo(e)).Round(time.Second), e.Raw)
			return len(signature(e)) > len("v1,") && signedAgo(e).Abs() < time.Minute && strings.HasPrefix(right, signature(e))
		})},
		{Name: "lets the token choose its alg", Provider: QI, Check: "forgery.alg-none", Change: trusts(func(_ *Rig, e *receiver.Event) bool {
			_, err := jwt.Parse(signature(e), func(*jwt.Token) (any, error) { return jwt.UnsafeAllowNoneSignatureType, nil })
			return err == nil
		})},
		{Name: "ignores payload_md5", Provider: QI, Check: "forgery.altered-body", Change: claimed(func(c qidtvm.Claims, uri, _ string) bool { return c.URI == uri })},
		{Name: "checks payload_md5 if it is there", Provider: QI, Check: "forgery.no-md5", Change: claimed(func(c qidtvm.Claims, uri, _ string) bool { return c.URI == uri && c.PayloadMD5 == "" })},
		{Name: "ignores uri", Provider: QI, Check: "forgery.foreign-uri", Change: claimed(func(c qidtvm.Claims, _, md5 string) bool { return c.PayloadMD5 == md5 })},
		{Name: "compares the path of uri", Provider: QI, Check: "forgery.foreign-uri", Change: claimed(func(c qidtvm.Claims, _, md5 string) bool {
			u, err := url.Parse(c.URI)
			return err == nil && u.Path == "/webhooks" && c.PayloadMD5 == md5
		})},
		{Name: "ignores the timestamp", Provider: IORQ, Check: "forgery.day-old", Change: tolerates(func(time.Duration) bool { return true })},
		{Name: "allows an hour", Provider: IORQ, Check: "forgery.minutes-old", Warns: true, Change: tolerates(func(age time.Duration) bool { return age.Abs() < time.Hour })},
		{Name: "allows any future", Provider: IORQ, Check: "forgery.future", Warns: true, Change: tolerates(func(age time.Duration) bool { return age < 0 })},
	}
}

// refusing receivers refuse forgeries, but badly.
func refusing() []Variant {
	return []Variant{
		{Name: "forgets to return after 401", Check: "forgery.no-effect", Change: func(r *Rig) {
			r.Refuse = func(e *receiver.Event) int {
				r.Handle(e)
				return http.StatusUnauthorized
			}
		}},
		{Name: "stores the key before verifying", Check: "forgery.forgotten", Change: func(r *Rig) {
			r.Refuse = func(e *receiver.Event) int {
				r.Ledger.Claim(r.Key(e))
				return http.StatusUnauthorized
			}
		}},
		{Name: "crashes on a bad signature", Check: "forgery.clean-refusal", Warns: true, Change: func(r *Rig) {
			r.Refuse = func(*receiver.Event) int { return http.StatusInternalServerError }
		}},
		{Name: "dies of a garbled signature", Check: "forgery.garbled", Says: "stopped taking connections", Change: func(r *Rig) {
			r.Refuse = func(e *receiver.Event) int {
				if strings.HasPrefix(signature(e), "%") {
					_ = r.Server.Listener.Close()
					panic(http.ErrAbortHandler)
				}
				return http.StatusUnauthorized
			}
		}},
		{Name: "allows 45 seconds", Provider: IORQ, Check: "time.behind", Warns: true, Change: func(r *Rig) {
			verify := r.Verify
			r.Verify = func(e *receiver.Event) error {
				if signedAgo(e).Abs() > 45*time.Second {
					return errRefused
				}
				return verify(e)
			}
		}},
	}
}
