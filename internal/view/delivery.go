// Package view is the JSON that shows what happened: in the control API, on the page and in reports.
package view

import (
	"encoding/base64"
	"strings"
	"time"

	"github.com/hooksim/hooksim/internal/delivery"
	"github.com/hooksim/hooksim/internal/engine"
	"github.com/hooksim/hooksim/internal/iorq"
	"github.com/hooksim/hooksim/internal/journal"
	"github.com/hooksim/hooksim/internal/payload"
	"github.com/hooksim/hooksim/internal/qidtvm"
)

// Delivery is one request with its outcome.
type Delivery struct {
	Seq         int64        `json:"seq"`
	ID          string       `json:"id"`
	Provider    string       `json:"provider"`
	Event       string       `json:"event"`
	IORQEventID string       `json:"iorq_event_id,omitempty"`
	Type        string       `json:"type"`
	Name        string       `json:"name,omitempty"`
	Ref         string       `json:"ref"`
	Kind        journal.Kind `json:"kind"`
	To          string       `json:"to"`
	Attempt     int          `json:"attempt,omitempty"`
	Of          int          `json:"of,omitempty"`
	At          time.Time    `json:"at"`
	OK          bool         `json:"ok"`
	Status      int          `json:"status"`
	Failure     string       `json:"failure,omitempty"`
	Fault       string       `json:"fault,omitempty"`
	Reached     bool         `json:"reached"`
	LatencyMS   float64      `json:"latency_ms"`
	Why         string       `json:"why,omitempty"`
	Next        string       `json:"next,omitempty"`
	Request     Request      `json:"request"`
	Response    *Response    `json:"response"`
}

// Request is what was sent, to the byte, but for masked header values.
type Request struct {
	URL     string        `json:"url"`
	Headers payload.Value `json:"headers"`
	Body    string        `json:"body"`
}

// Response is what the destination answered, even if the provider never saw it.
type Response struct {
	Status    int           `json:"status"`
	Headers   payload.Value `json:"headers"`
	Body      string        `json:"body"`
	Truncated bool          `json:"truncated"`
}

// DeliveryOf shows an attempt. It needs no lock.
func DeliveryOf(a *journal.Attempt) Delivery {
	d := BriefOf(a)
	if d.Request.Headers = headersOf(a.Headers); d.Response != nil {
		d.Response.Headers = headersOf(a.AnswerHeaders)
	}
	return d
}

// BriefOf is DeliveryOf without the headers.
func BriefOf(a *journal.Attempt) Delivery {
	f := a.Fact
	d := Delivery{
		Seq: a.Seq, ID: a.ID, Provider: f.Provider, Event: f.ID, Type: f.Type, Name: f.Name, Ref: f.Ref,
		Kind: a.Kind, To: a.ToName, Attempt: a.Number, Of: a.Of, At: a.At, OK: a.OK(), Status: a.Status,
		Failure: a.Failure, Fault: a.Fault, Reached: a.Reached, LatencyMS: Milliseconds(a.Latency), Why: a.Why, Next: a.Next,
		Request: Request{URL: a.URL, Body: a.Body},
	}
	if f.Provider == iorq.Name {
		d.IORQEventID = a.DeliveryID
	}
	if a.Answer != 0 {
		d.Response = &Response{Status: a.Answer, Body: a.AnswerBody, Truncated: a.AnswerCut}
	}
	return d
}

// Milliseconds returns a duration to the microsecond.
func Milliseconds(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }

func headersOf(headers delivery.Headers) payload.Value {
	object := payload.Obj()
	for _, h := range headers { // those with one name are next to each other
		if last := len(object.Members) - 1; last >= 0 && object.Members[last].Key == h.Name {
			object.Members[last].Value.Text += ", " + h.Value
		} else {
			object.Members = append(object.Members, payload.M(h.Name, payload.Str(h.Value)))
		}
	}
	return object
}

// Detail is a delivery with what helps to debug it.
type Detail struct {
	Delivery
	// JWTHeader and JWTClaims are QI's token, decoded. SignedContent is what IORQ's HMAC covers.
	JWTHeader     string `json:"jwt_header,omitempty"`
	JWTClaims     string `json:"jwt_claims,omitempty"`
	SignedContent string `json:"signed_content,omitempty"`
	Curl          string `json:"curl"`
}

// DetailOf shows an attempt in full. It needs no lock.
func DetailOf(a *journal.Attempt) Detail {
	d := Detail{Delivery: DeliveryOf(a), Curl: delivery.Request{URL: a.URL, Headers: a.Headers, Body: []byte(a.Body)}.Curl()}
	token, _ := a.Headers.Get(qidtvm.SignatureHeader)
	if parts := strings.Split(token, "."); a.Fact.Provider == qidtvm.Name && len(parts) == 3 {
		header, _ := base64.RawURLEncoding.DecodeString(parts[0]) // a forgery shows as far as it decodes
		claims, _ := base64.RawURLEncoding.DecodeString(parts[1])
		d.JWTHeader, d.JWTClaims = string(header), string(claims)
	}
	if id, sent := a.Headers.Get(iorq.IDHeader); sent && a.Fact.Provider == iorq.Name {
		timestamp, _ := a.Headers.Get(iorq.TimestampHeader)
		d.SignedContent = id + "." + timestamp + "." + a.Body
	}
	return d
}

// Check is one expectation, judged.
type Check struct {
	Outcome  engine.Outcome `json:"outcome"`
	Place    string         `json:"place,omitempty"`
	Subject  string         `json:"subject"`
	Expected string         `json:"expected"`
	Actual   string         `json:"actual"`
	Because  string         `json:"because,omitempty"`
	Delivery string         `json:"delivery,omitempty"`
}

// ChecksOf shows verdicts.
func ChecksOf(verdicts []engine.Verdict) []Check {
	checks := make([]Check, len(verdicts))
	for i, v := range verdicts {
		checks[i] = Check{v.Outcome, v.Place.String(), v.Subject, v.Expected, v.Actual, v.Because, ""}
		if v.Attempt != nil {
			checks[i].Delivery = v.Attempt.ID
		}
	}
	return checks
}
