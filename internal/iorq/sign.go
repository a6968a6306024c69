package iorq

import (
	"cmp"
	"encoding/base64"
	"errors"
	"strconv"
	"strings"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/hooksim/hooksim/internal/courier"
	"github.com/hooksim/hooksim/internal/delivery"
	"github.com/hooksim/hooksim/internal/ident"
)

// The Standard Webhooks headers.
const (
	IDHeader        = standardwebhooks.HeaderWebhookID
	TimestampHeader = standardwebhooks.HeaderWebhookTimestamp
	SignatureHeader = standardwebhooks.HeaderWebhookSignature
)

const secretPrefix = "whsec_"

// IORQ's own kinds of forgery.
const (
	AlteredID        courier.ForgeryKind = "altered_id"
	AlteredTimestamp courier.ForgeryKind = "altered_timestamp"
	StaleTimestamp   courier.ForgeryKind = "stale_timestamp"
	FutureTimestamp  courier.ForgeryKind = "future_timestamp"
	GarbledTimestamp courier.ForgeryKind = "garbled_timestamp"
	BareVersion      courier.ForgeryKind = "bare_version"
	OtherVersion     courier.ForgeryKind = "other_version"
	NoHeaders        courier.ForgeryKind = "no_headers"
)

// ForgeryKinds lists the ways in which an IORQ request can be forged.
func ForgeryKinds() []courier.ForgeryKind {
	return append(courier.ForgeryKinds(), AlteredID, AlteredTimestamp, StaleTimestamp, FutureTimestamp, GarbledTimestamp, BareVersion, OtherVersion, NoHeaders)
}

// StandardSecret returns the standard_webhooks_secret of a signing_secret: the whole of it,
// prefix included, is the HMAC key.
func StandardSecret(signingSecret string) string {
	return secretPrefix + base64.StdEncoding.EncodeToString([]byte(signingSecret))
}

// Key returns the HMAC key of a standard_webhooks_secret, or explains a wrong form of it.
func Key(secret string) ([]byte, error) {
	encoded, prefixed := strings.CutPrefix(secret, secretPrefix)
	key, err := base64.StdEncoding.DecodeString(encoded)
	unpadded, _ := base64.RawStdEncoding.DecodeString(encoded)
	const cure = "; give the standard_webhooks_secret of the registration answer: whsec_ followed by base64"
	switch {
	case secret != strings.Trim(secret, " \t\r\n\"'"):
		return nil, errors.New("the secret has spaces, a line break or quotes around it; paste the secret alone")
	case err == nil && len(key) > 0:
		return key, nil
	case strings.HasPrefix(string(unpadded), secretPrefix):
		return nil, errors.New("the secret is cut short; copy it whole, with the = signs at its end")
	case prefixed && encoded != "" && strings.Trim(encoded, ident.Mixed) == "":
		return nil, errors.New("this looks like the signing_secret, which is for the legacy signature" + cure + " of the whole signing_secret")
	}
	return nil, errors.New("this is not an IORQ secret" + cure)
}

// Signature returns one "v1,..." signature.
func Signature(key []byte, id string, at time.Time, body []byte) string {
	signer, _ := standardwebhooks.NewWebhookRaw(key) // refuses only an empty key, and Key returns none
	signature, _ := signer.Sign(id, at, body)        // cannot fail
	return signature
}

// sign returns the three headers, with one signature for each secret, and the body to send.
func sign(secrets []string, id string, body []byte, draft courier.Draft) (delivery.Headers, []byte) {
	forgery, at := draft.Forgery, draft.SignedAt
	switch forgery.Kind {
	case StaleTimestamp:
		at = at.Add(-cmp.Or(forgery.By, 24*time.Hour))
	case FutureTimestamp:
		at = at.Add(cmp.Or(forgery.By, 24*time.Hour))
	case NoHeaders:
		return nil, body
	}
	signatures := make([]string, len(secrets))
	for i, secret := range secrets {
		key, _ := Key(secret) // checked when it was set
		signatures[i] = Signature(forgery.Key(key), id, at, body)
	}
	signature, timestamp := strings.Join(signatures, " "), strconv.FormatInt(at.Unix(), 10)
	switch forgery.Kind {
	case AlteredID:
		id = draft.IDs.With("forged").ULID(draft.At)
	case AlteredTimestamp:
		timestamp = strconv.FormatInt(at.Unix()-1, 10)
	case GarbledTimestamp:
		timestamp = "ontem"
	case BareVersion:
		signature = "v1,"
	case OtherVersion:
		signature = "v2," + base64.StdEncoding.EncodeToString(draft.IDs[:])
	case courier.TruncatedSignature:
		signature = signatures[0] // or the other would still hold
	}
	headers := append(make(delivery.Headers, 0, 6), delivery.Header{Name: IDHeader, Value: id}, delivery.Header{Name: TimestampHeader, Value: timestamp})
	if value, send := forgery.Signature(signature); send {
		headers = append(headers, delivery.Header{Name: SignatureHeader, Value: value})
	}
	return headers, forgery.Body(body)
}
