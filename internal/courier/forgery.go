package courier

import (
	"bytes"
	"context"
	"regexp"
	"time"

	"github.com/hooksim/hooksim/internal/delivery"
)

// ForgeryKind names the one thing that is wrong with a forged request.
type ForgeryKind string

// The kinds that both providers have. Each provider adds its own.
const (
	NoSignature    ForgeryKind = "no_signature"
	EmptySignature ForgeryKind = "empty_signature"
	WrongKey       ForgeryKind = "wrong_key"
	EmptyKey       ForgeryKind = "empty_key"
	AlteredBody    ForgeryKind = "altered_body"

	TruncatedSignature ForgeryKind = "truncated_signature"
	GarbledSignature   ForgeryKind = "garbled_signature"
)

// ForgeryKinds lists the kinds that both providers have.
func ForgeryKinds() []ForgeryKind {
	return []ForgeryKind{NoSignature, EmptySignature, WrongKey, EmptyKey, AlteredBody, TruncatedSignature, GarbledSignature}
}

// Forgery is how a request is forged.
type Forgery struct {
	Kind ForgeryKind
	By   time.Duration // for the kinds that move the timestamp
}

// Key returns the key to sign with, given the genuine one.
func (f Forgery) Key(genuine []byte) []byte {
	switch f.Kind {
	case WrongKey:
		return []byte("a-key-that-the-provider-never-issued")
	case EmptyKey: // what a receiver verifies with when its secret is not set
		return []byte{0} // HMAC pads its key with zeros, so this is the empty key
	}
	return genuine
}

// Signature returns the value of the signature header, and whether to send it.
func (f Forgery) Signature(genuine string) (string, bool) {
	switch f.Kind {
	case EmptySignature:
		return "", true
	case TruncatedSignature:
		return genuine[:len(genuine)-20], true
	case GarbledSignature:
		return "%%% not-a-signature", true
	}
	return genuine, f.Kind != NoSignature
}

// Body returns the body to send, given the one that was signed. An altered body is as valid
// as the signed one and has the same reference, so that only the signature can tell.
func (f Forgery) Body(signed []byte) []byte {
	if f.Kind != AlteredBody {
		return signed
	}
	altered := bytes.Clone(signed)
	// It is the seconds of the first date that change, since every envelope has one.
	date := regexp.MustCompile(`\dT\d\d:\d\d:\d\d`).FindIndex(altered)
	if date == nil {
		return append(altered, ' ')
	}
	altered[date[1]-1] ^= 1
	return altered
}

// cosign returns the second signature that a forger could offer: that of another body, or none.
func (f Forgery) cosign(genuine Cosign) Cosign {
	switch {
	case f.Kind == "":
		return genuine
	case genuine == nil || f.Kind != WrongKey && f.Kind != AlteredBody:
		return nil
	}
	return func(ctx context.Context, body []byte) (delivery.Headers, error) {
		return genuine(ctx, append(bytes.Clone(body), '\n'))
	}
}
