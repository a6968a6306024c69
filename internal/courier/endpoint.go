package courier

import (
	"cmp"
	"fmt"
	"strconv"
	"time"

	"github.com/hooksim/hooksim/internal/delivery"
	"github.com/hooksim/hooksim/internal/payload"
)

// Endpoint is a destination: one of QI's agents, or one of IORQ's webhooks.
type Endpoint struct {
	Key     string           `json:"key"` // unique across both providers
	Name    string           `json:"name"`
	URL     string           `json:"url"`            // as registered with the provider
	Dial    string           `json:"dial,omitempty"` // where it is really sent, when that differs
	Secret  string           `json:"secret"`
	Headers delivery.Headers `json:"headers,omitempty"`
	Script  []Answer         `json:"script,omitempty"` // what a stand-in has yet to answer; the last repeats
	Faults  Faults           `json:"faults"`

	// Aliases are other secrets to mask: other spellings of Secret, and its predecessor.
	Aliases []string `json:"aliases,omitempty"`

	// Changed tells the owner to store the endpoint again.
	Changed func() `json:"-"`
	// Connected says that a request has reached it; until then, Unreachable says why none did.
	Connected   bool   `json:"-"`
	Unreachable string `json:"-"`

	parked []*Job
	slots  chan struct{}
}

// Address returns the URL that requests are sent to.
func (e *Endpoint) Address() string { return cmp.Or(e.Dial, e.URL) }

// StandIn reports whether a script answers in place of a real receiver.
func (e *Endpoint) StandIn() bool { return len(e.Script) > 0 }

// Answer is a simulated outcome: an HTTP status, Timeout or Refused.
type Answer int

// The outcomes without a status.
const (
	Timeout Answer = -1
	Refused Answer = -2
)

// MarshalText writes the status or the word.
func (a Answer) MarshalText() ([]byte, error) {
	switch a {
	case Timeout:
		return []byte("timeout"), nil
	case Refused:
		return []byte("refused"), nil
	}
	return strconv.AppendInt(nil, int64(a), 10), nil
}

// MarshalYAML writes a status as a number.
func (a Answer) MarshalYAML() (any, error) {
	if a > 0 {
		return int(a), nil
	}
	text, err := a.MarshalText()
	return string(text), err
}

// UnmarshalText reads the status or the word.
func (a *Answer) UnmarshalText(text []byte) error {
	status, _ := strconv.Atoi(string(text))
	switch {
	case string(text) == "timeout":
		*a = Timeout
	case string(text) == "refused":
		*a = Refused
	case status >= 200 && status <= 599:
		*a = Answer(status)
	default:
		return fmt.Errorf("%.40q is not an answer; use a status from 200 to 599, timeout or refused", text)
	}
	return nil
}

// Faults is what is to go wrong with an endpoint. Counts are of attempts still to come.
type Faults struct {
	Outage       Outage `json:"outage,omitzero"`
	LoseResponse int    `json:"lose_response,omitempty"`
	HangUp       int    `json:"hang_up,omitempty"`
	SplitBody    int    `json:"split_body,omitempty"`
	Duplicate    int    `json:"duplicate,omitempty"` // copies that follow the next attempt
	Burst        int    `json:"burst,omitempty"`     // requests that the next attempt is made of
	Reorder      int    `json:"reorder,omitempty"`

	Style       []payload.Tweak `json:"style,omitempty"`
	ExtraFields bool            `json:"extra_fields,omitempty"`
	ClockSkew   time.Duration   `json:"clock_skew,omitempty"`
}

// Outage is a time during which requests do not reach the endpoint.
type Outage struct {
	Attempts int       `json:"attempts,omitempty"`
	Until    time.Time `json:"until,omitzero"`
	Endless  bool      `json:"endless,omitempty"`
	With     Answer    `json:"with,omitempty"`
}

// plan is what happens to one request.
type plan struct {
	answer        Answer // when it is not 0, the network is not used
	outage        bool
	lose          bool
	options       delivery.Options
	copies, burst int
}

// nextPlan uses up one attempt's worth of faults. An outage leaves the others for later.
func (e *Endpoint) nextPlan(at time.Time) (p plan) {
	f := &e.Faults
	take := func(count *int, n int) int {
		n = min(n, *count)
		if *count -= n; n > 0 {
			e.Changed()
		}
		return n
	}
	if take(&f.Outage.Attempts, 1) > 0 || f.Outage.Endless || at.Before(f.Outage.Until) {
		return plan{answer: f.Outage.With, outage: true}
	}
	p.options.HangUp = take(&f.HangUp, 1) > 0
	p.lose = !p.options.HangUp && take(&f.LoseResponse, 1) > 0
	p.options.Split = take(&f.SplitBody, 1) > 0
	p.copies, p.burst = take(&f.Duplicate, f.Duplicate), take(&f.Burst, f.Burst)
	if p.answer = e.scripted(); len(e.Script) > 1 {
		e.Script = e.Script[1:]
		e.Changed()
	}
	return p
}

func (e *Endpoint) scripted() Answer {
	if e.StandIn() {
		return e.Script[0]
	}
	return 0
}
