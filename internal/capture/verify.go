package capture

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/hooksim/hooksim/internal/clock"
	"github.com/hooksim/hooksim/internal/delivery"
	"github.com/hooksim/hooksim/internal/engine"
	"github.com/hooksim/hooksim/internal/iorq"
	"github.com/hooksim/hooksim/internal/mistake"
	"github.com/hooksim/hooksim/internal/payload"
	"github.com/hooksim/hooksim/internal/qidtvm"
	"github.com/hooksim/hooksim/internal/words"
)

// Delivery is a captured request, and what its receiver knows.
type Delivery struct {
	Headers delivery.Headers
	Body    []byte
	Secret  string
	URL     string // as registered with QI; "" leaves the uri claim unverified
}

// Step is one step of a verification.
type Step struct {
	Outcome engine.Outcome
	Text    string
}

type steps []Step

// check adds a step, and reports whether it holds.
func (s *steps) check(holds bool, passed, failed string) bool {
	if holds {
		*s = append(*s, Step{engine.Passed, passed})
	} else {
		*s = append(*s, Step{engine.Failed, failed})
	}
	return holds
}

func (s *steps) age(signed, now time.Time) {
	*s = append(*s, Step{engine.Unverified, fmt.Sprintf("its age is not judged: it was signed at %s, %s ago",
		signed.UTC().Format(time.RFC3339), clock.Format(now.Sub(signed).Round(time.Second)))})
}

// Verify takes a delivery through its provider's steps, up to the first that breaks.
func Verify(provider string, d Delivery, now time.Time) []Step {
	var s steps
	if provider == qidtvm.Name {
		s.qidtvm(d, now)
	} else {
		s.iorq(d, now)
	}
	return s
}

func (s *steps) qidtvm(d Delivery, now time.Time) {
	text, _ := d.Headers.Get(qidtvm.SignatureHeader)
	if !s.check(text != "", "the SIGNATURE header is there", "there is no SIGNATURE header") {
		return
	}
	var claims qidtvm.Claims
	token, _, err := jwt.NewParser().ParseUnverified(text, &claims)
	if !s.check(err == nil, "it is a JWT", "it is not a JWT of three base64url parts; copy it whole, with no prefix") ||
		!s.check(token.Method == jwt.SigningMethodHS256, "its alg is HS256", fmt.Sprintf("its alg is %.20q, and QI uses HS256", token.Method.Alg())) {
		return
	}
	signedWith := func(key string) bool {
		_, err := jwt.NewParser(jwt.WithoutClaimsValidation()).Parse(text, func(*jwt.Token) (any, error) { return []byte(key), nil })
		return err == nil
	}
	if !s.check(signedWith(d.Secret), "the secret signed the token",
		"the secret did not sign the token"+cmp.Or(otherKey(qidtvm.Name, d.Secret, signedWith), "; is it the Signature Key of this agent and environment?")) {
		return
	}
	if d.URL == "" {
		*s = append(*s, Step{engine.Unverified, fmt.Sprintf("uri is %s; pass --public-url to compare it", claims.URI)})
	} else if !s.check(claims.URI == d.URL, "uri is the registered URL", fmt.Sprintf("uri is %s, not %s", claims.URI, d.URL)) {
		return
	}
	hashed := func(body []byte) bool { return qidtvm.MD5(body) == claims.PayloadMD5 }
	if !s.check(hashed(d.Body), "payload_md5 is the MD5 of the body",
		fmt.Sprintf("payload_md5 is %q, and the body's MD5 is %q", claims.PayloadMD5, qidtvm.MD5(d.Body))+cmp.Or(otherBody(d.Body, hashed), "; the body was changed, or is another request's")) {
		return
	}
	if signed, err := time.Parse(qidtvm.TimestampLayout, claims.Timestamp); err == nil {
		s.age(signed, now)
	}
}

func (s *steps) iorq(d Delivery, now time.Time) {
	var values []string
	for _, name := range []string{iorq.IDHeader, iorq.TimestampHeader, iorq.SignatureHeader} {
		value, _ := d.Headers.Get(name)
		if values = append(values, value); !s.check(value != "", "the "+name+" header is there", "there is no "+name+" header") {
			return
		}
	}
	seconds, err := strconv.ParseInt(values[1], 10, 64)
	signatures := strings.Fields(values[2])
	if !s.check(err == nil, "webhook-timestamp is a whole number of seconds", "webhook-timestamp is not a whole number of seconds") ||
		!s.check(slices.ContainsFunc(signatures, func(one string) bool { return strings.HasPrefix(one, "v1,") }),
			"webhook-signature lists "+words.Count(len(signatures), "signature"), `webhook-signature has no entry that starts with "v1,"`) {
		return
	}
	key, _ := iorq.Key(d.Secret) // checked when it was given
	holds := func(key, body []byte) bool {
		return slices.Contains(signatures, iorq.Signature(key, values[0], time.Unix(seconds, 0), body))
	}
	cause := cmp.Or(
		otherKey(iorq.Name, d.Secret, func(other string) bool { return holds([]byte(other), d.Body) }),
		otherBody(d.Body, func(body []byte) bool { return holds(key, body) }),
		"; the secret is another webhook's or environment's, or the id, the timestamp or the body was changed")
	if s.check(holds(key, d.Body), "a signature is the HMAC-SHA256 of id.timestamp.body", "no signature is the HMAC-SHA256 of id.timestamp.body"+cause) {
		s.age(time.Unix(seconds, 0), now)
	}
}

func otherKey(provider, secret string, holds func(key string) bool) string {
	for _, guess := range mistake.Keys(provider, secret) {
		if holds(guess.Value) {
			return "; it holds if the key is " + guess.What
		}
	}
	return ""
}

// otherBody names what happened to a body after it was signed, if that can be found.
func otherBody(body []byte, holds func([]byte) bool) string {
	unix := bytes.ReplaceAll(body, []byte("\r\n"), []byte("\n"))
	switch {
	case holds(bytes.TrimSpace(body)):
		return "; it holds without the line break or spaces at the ends of the file, which an editor adds"
	case holds(append(bytes.Clone(body), '\n')):
		return "; it holds with a line break at the end, which was trimmed"
	case holds(unix) || holds(bytes.TrimSpace(unix)):
		return "; it holds with LF line endings, and the file has CRLF"
	}
	if v, err := payload.Parse("", body); err == nil {
		for _, style := range mistake.Styles() {
			if holds(v.Render(payload.Style{}.With(style))) {
				return "; the body was re-encoded after it arrived: it holds when written " + strings.Join(words.Convert[string](style), ", ")
			}
		}
	}
	return ""
}
