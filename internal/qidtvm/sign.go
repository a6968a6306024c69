package qidtvm

import (
	"crypto/md5"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"errors"
	"net/url"
	"strings"

	"github.com/golang-jwt/jwt/v5"

	"github.com/hooksim/hooksim/internal/courier"
	"github.com/hooksim/hooksim/internal/delivery"
)

// The headers, as QI spells them.
const (
	SignatureHeader = "SIGNATURE"
	AgentKeyHeader  = "AGENT-KEY"
)

// TimestampLayout is that of the timestamp claim: UTC, with no fraction and no zone.
const TimestampLayout = "2006-01-02T15:04:05"

// QI's own kinds of forgery.
const (
	AlgNone    courier.ForgeryKind = "alg_none"
	ForeignURI courier.ForgeryKind = "foreign_uri"
	LongerURI  courier.ForgeryKind = "longer_uri"
	NoMD5      courier.ForgeryKind = "no_payload_md5"
)

// ForgeryKinds lists the ways in which a QI request can be forged.
func ForgeryKinds() []courier.ForgeryKind {
	return append(courier.ForgeryKinds(), AlgNone, ForeignURI, LongerURI, NoMD5)
}

// Claims are the four claims of the SIGNATURE token.
type Claims struct {
	PayloadMD5 string `json:"payload_md5,omitempty"`
	Timestamp  string `json:"timestamp"`
	Method     string `json:"method"`
	URI        string `json:"uri"`

	jwt.RegisteredClaims `json:"-"` // QI sends none of them
}

// MD5 returns the payload_md5 of a body.
func MD5(body []byte) string {
	sum := md5.Sum(body)
	return hex.EncodeToString(sum[:])
}

// CheckSecret explains a Signature Key that was pasted in the wrong form.
func CheckSecret(secret string) error {
	switch {
	case secret != strings.Trim(secret, " \t\r\n\"'"):
		return errors.New("the Signature Key has spaces, a line break or quotes around it; paste the key alone")
	case strings.HasPrefix(secret, "eyJ") && strings.Count(secret, ".") == 2:
		return errors.New("this is a JWT, like the value of a SIGNATURE header; give the Signature Key that QI signs it with")
	}
	return nil
}

func (a *Agent) sign(body []byte, draft courier.Draft) (delivery.Headers, []byte) {
	forgery := draft.Forgery
	claims := Claims{PayloadMD5: MD5(body), Timestamp: draft.SignedAt.UTC().Format(TimestampLayout), Method: "POST", URI: a.URL}
	var method jwt.SigningMethod = jwt.SigningMethodHS256
	var key any = forgery.Key([]byte(a.Secret))
	switch forgery.Kind {
	case AlgNone:
		method, key = jwt.SigningMethodNone, jwt.UnsafeAllowNoneSignatureType
	case ForeignURI:
		own, _ := url.Parse(a.URL) // checked when it was declared
		claims.URI = "https://outra-empresa.example" + own.RequestURI()
	case LongerURI:
		claims.URI += "-outro"
	case NoMD5:
		claims.PayloadMD5 = ""
	}
	// jwt.Token would encode the same header from a map for every request.
	encode := base64.RawURLEncoding.EncodeToString
	text, _ := json.Marshal(claims) // four strings
	token := encode([]byte(`{"alg":"`+method.Alg()+`","typ":"JWT"}`)) + "." + encode(text)
	signature, _ := method.Sign(token, key) // cannot fail: the key suits the method
	token += "." + encode(signature)
	headers := make(delivery.Headers, 0, 2)
	if value, send := forgery.Signature(token); send {
		headers = append(headers, delivery.Header{Name: SignatureHeader, Value: value})
	}
	return append(headers, delivery.Header{Name: AgentKeyHeader, Value: a.AgentKey}), forgery.Body(body)
}
