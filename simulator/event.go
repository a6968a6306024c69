package simulator

import (
	"net/http"
	"time"

	"github.com/hooksim/hooksim/internal/delivery"
	"github.com/hooksim/hooksim/internal/engine"
)

// Event is a fact that was emitted.
type Event struct {
	ID  string // hooksim's own, which Provider.Steps takes as the event's name
	Ref string // the business reference, which a probe is asked about

	provider *Provider
	name     string
}

// Delivery is one request, and what came of it.
type Delivery struct {
	Provider, Type, Ref string
	To                  string    // the destination's name
	Attempt             int       // from 1
	At                  time.Time // simulated
	Header              http.Header
	Body                []byte

	Reached      bool // the receiver got it
	Status       int  // as the provider saw it: 0 for no answer
	Answered     int  // as the receiver gave it, even if that was lost
	ResponseBody []byte
	Failure      string // why Status is 0
	Latency      time.Duration
}

// Deliveries returns the requests that have carried the event, oldest first.
func (e Event) Deliveries() []Delivery {
	e.provider.sim.t.Helper()
	return e.provider.sim.deliveries(e.ID)
}

// ExpectEffects fails the test unless the receiver has acted n times on the event's
// reference since it was emitted. It waits for a receiver that works after it answers.
func (e Event) ExpectEffects(n int) {
	e.provider.sim.t.Helper()
	e.provider.run(engine.Source{}, engine.Step{Expect: &engine.Expect{Event: e.name, Effects: &n}})
}

func (s *Simulator) deliveries(eventID string) (deliveries []Delivery) {
	s.t.Helper()
	e := s.server.Engine()
	s.must(e.Settle(s.ctx))
	s.must(e.Inspect(func(state engine.State) {
		attempts := state.Journal.AllAttempts()
		if fact := state.Journal.Fact(eventID); fact != nil {
			attempts = fact.Attempts
		} else if eventID != "" {
			attempts = nil
		}
		for _, a := range attempts {
			deliveries = append(deliveries, Delivery{
				Provider: a.Fact.Provider, Type: a.Fact.Type, Ref: a.Fact.Ref, To: a.ToName, Attempt: a.Number, At: a.At,
				Header: headerOf(a.Headers), Body: []byte(a.Body), Reached: a.Reached, Status: a.Status, Answered: a.Answer,
				ResponseBody: []byte(a.AnswerBody), Failure: a.Failure, Latency: a.Latency,
			})
		}
	}))
	return deliveries
}

func headerOf(headers delivery.Headers) http.Header {
	header := http.Header{}
	for _, h := range headers {
		header.Add(h.Name, h.Value)
	}
	return header
}
