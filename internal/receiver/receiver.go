// Package receiver is hooksim's built-in receiver. It is correct as New makes it, and each of
// its stages can be replaced, which is how the demo and the tests give it a bug.
package receiver

import (
	"cmp"
	"errors"
	"io"
	"net/http"
	"time"

	"github.com/golang-jwt/jwt/v5"
	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/hooksim/hooksim/internal/iorq"
	"github.com/hooksim/hooksim/internal/payload"
	"github.com/hooksim/hooksim/internal/qidtvm"
)

const maxBody = 32 << 20

// Event is a request, read and parsed.
type Event struct {
	*http.Request
	Raw      []byte
	JSON     payload.Value
	At       time.Time
	Subjects map[string]string // the state that it gives each business reference
}

// Receiver takes one provider's webhooks.
type Receiver struct {
	Provider string
	Secret   string
	URL      string // as registered with QI; when empty, where the request arrived
	Catalog  qidtvm.Catalog
	Ledger   *Ledger

	// Verify refuses what the provider did not sign.
	Verify func(*Event) error
	// Key is the same for every copy of one fact, and for no other.
	Key func(*Event) string
	// Handle acts on a verified event, and returns the status to answer.
	Handle func(*Event) int
	// Refuse returns the status for an event that Verify refused.
	Refuse func(*Event) int
}

// New returns a correct receiver.
func New(provider, secret string, ledger *Ledger) *Receiver {
	r := &Receiver{Provider: provider, Secret: secret, Ledger: ledger}
	r.Refuse = func(*Event) int { return http.StatusUnauthorized }
	r.Handle = func(e *Event) int {
		if r.Ledger.Claim(r.Key(e)) {
			r.Ledger.Book(e)
		}
		return http.StatusOK
	}
	if provider == qidtvm.Name {
		r.Verify, r.Key = r.verifyQI, func(e *Event) string { return qidtvm.MD5(e.Raw) }
	} else {
		r.Verify, r.Key = r.verifyIORQ, func(e *Event) string { return cmp.Or(e.JSON.Find("idempotency_key").Text, string(e.Raw)) }
	}
	return r
}

// Naive makes the mistakes that look right in a sandbox: it takes QI's token, and IORQ's
// envelope id, for the identity of a fact.
func (r *Receiver) Naive() {
	r.Key = func(e *Event) string {
		return cmp.Or(e.Header.Get(qidtvm.SignatureHeader), e.JSON.Field("id").Text, e.Header.Get(iorq.IDHeader))
	}
}

// Registered returns the URL that QI should have signed.
func (r *Receiver) Registered(e *Event) string { return cmp.Or(r.URL, "http://"+e.Host+e.RequestURI) }

// Claims returns the claims of QI's token, if the secret signed it.
func (r *Receiver) Claims(e *Event) (claims qidtvm.Claims, err error) {
	_, err = jwt.ParseWithClaims(e.Header.Get(qidtvm.SignatureHeader), &claims,
		func(*jwt.Token) (any, error) { return []byte(r.Secret), nil }, jwt.WithValidMethods([]string{"HS256"}))
	return claims, err
}

func (r *Receiver) verifyQI(e *Event) error {
	claims, err := r.Claims(e)
	if err == nil && (claims.URI != r.Registered(e) || claims.PayloadMD5 != qidtvm.MD5(e.Raw)) {
		return errors.New("the token is for another request")
	}
	return err
}

func (r *Receiver) verifyIORQ(e *Event) error {
	verifier, err := standardwebhooks.NewWebhook(r.Secret)
	if err != nil {
		return err
	}
	return verifier.Verify(e.Raw, e.Header)
}

func (r *Receiver) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	raw, err := io.ReadAll(http.MaxBytesReader(w, request.Body, maxBody))
	if err != nil {
		http.Error(w, "the body cannot be read", http.StatusBadRequest)
		return
	}
	e := &Event{Request: request, Raw: raw, JSON: payload.Typed(string(raw))}
	at := e.JSON.Field("webhook_datetime")
	if r.Provider == qidtvm.Name {
		e.Subjects = r.Catalog.Subjects(e.JSON)
	} else {
		at = e.JSON.Field("event_timestamp").Merge(e.JSON.Field("occurred_at"))
		state := e.JSON.Field("data").Field("status").Merge(e.JSON.Field("type"))
		e.Subjects = map[string]string{e.JSON.Find("originator_code").Text: state.Text}
	}
	e.At, _ = time.Parse(time.RFC3339, at.Text) // an event without a date is the oldest
	if err := r.Verify(e); err != nil {
		http.Error(w, "invalid signature", r.Refuse(e))
		return
	}
	w.WriteHeader(r.Handle(e))
}
