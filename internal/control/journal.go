package control

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"sort"
	"strings"

	"github.com/gorilla/mux"

	"github.com/hooksim/hooksim/internal/engine"
	"github.com/hooksim/hooksim/internal/journal"
	"github.com/hooksim/hooksim/internal/view"
)

const defaultLimit = 100

// filter is what both listings can be narrowed by.
type filter struct {
	Provider string `yaml:"provider" enum:"qidtvm,iorq"`
	Type     string `yaml:"type"`
	Ref      string `yaml:"ref"`
	Event    string `yaml:"event"`
	To       string `yaml:"to"`
	Limit    int    `yaml:"limit" range:"1..10000"`
}

func (f *filter) matches(fact *journal.Fact) bool {
	prefix, wild := strings.CutSuffix(f.Type, "*")
	is := func(wanted, actual string) bool { return wanted == "" || wanted == actual }
	return is(f.Provider, fact.Provider) && is(f.Ref, fact.Ref) && (is(f.Type, fact.Type) || wild && strings.HasPrefix(fact.Type, prefix)) &&
		(is(f.Event, fact.ID) || f.Event == fact.Name || slices.ContainsFunc(fact.Deliveries, func(d *journal.Delivery) bool { return d.ID == f.Event }))
}

// Deliveries is a page of the journal, oldest first.
type Deliveries struct {
	Deliveries []view.Delivery `json:"deliveries"`
	NextAfter  *int64          `json:"next_after"`
	Trimmed    view.Trimmed    `json:"trimmed"`
}

type deliveryQuery struct {
	filter  `yaml:",inline"`
	Outcome string `yaml:"outcome" enum:"success,failure"`
	Status  *int   `yaml:"status" range:"0..599"`
	After   int64  `yaml:"after"`
}

func (q *deliveryQuery) wants(a *journal.Attempt) bool {
	return a.Seq > q.After && (q.To == "" || q.To == a.ToName || q.To == a.To) && (q.Status == nil || *q.Status == a.Status) &&
		(q.Outcome == "" || (q.Outcome == "success") == a.OK()) && q.matches(a.Fact)
}

func (s *Server) deliveries(r *http.Request) (any, error) {
	var q deliveryQuery
	if err := readQuery(r, &q); err != nil {
		return nil, err
	}
	page := Deliveries{Deliveries: []view.Delivery{}}
	return &page, s.Engine().Inspect(func(state engine.State) {
		attempts := state.Journal.AllAttempts()
		if fact := state.Journal.Fact(q.Event); fact != nil {
			attempts = fact.Attempts
		}
		page.Trimmed = view.TrimmedOf(state)
		for _, a := range attempts[sort.Search(len(attempts), func(i int) bool { return attempts[i].Seq > q.After }):] {
			if !q.wants(a) {
				continue
			}
			if n := len(page.Deliveries); n == cmp.Or(q.Limit, defaultLimit) {
				page.NextAfter = &page.Deliveries[n-1].Seq
				return
			}
			page.Deliveries = append(page.Deliveries, view.DeliveryOf(a))
		}
	})
}

// Events is a page of events, newest first.
type Events struct {
	Events     []view.Event `json:"events"`
	NextBefore *int64       `json:"next_before"`
}

type eventQuery struct {
	filter  `yaml:",inline"`
	Outcome string `yaml:"outcome" enum:"delivered,pending,failed,stopped,unsent"`
	Before  int64  `yaml:"before"`
}

func (s *Server) events(r *http.Request) (any, error) {
	var q eventQuery
	if err := readQuery(r, &q); err != nil {
		return nil, err
	}
	page := Events{Events: []view.Event{}}
	return &page, s.Engine().Inspect(func(state engine.State) {
		facts, keys := state.Journal.AllFacts(), state.KeysOf(q.To)
		wentTo := func(d *journal.Delivery) bool { return slices.Contains(keys, d.To) }
		for _, fact := range slices.Backward(facts[:sort.Search(len(facts), func(i int) bool { return q.Before > 0 && facts[i].Seq >= q.Before })]) {
			if !q.matches(fact) || q.To != "" && !slices.ContainsFunc(fact.Deliveries, wentTo) || q.Outcome != "" && q.Outcome != view.OutcomeOf(fact) {
				continue
			}
			if n := len(page.Events); n == cmp.Or(q.Limit, defaultLimit) {
				page.NextBefore = &page.Events[n-1].Seq
				return
			}
			page.Events = append(page.Events, view.EventOf(fact, state))
		}
	})
}

// found answers with what look finds for the id in the route, which is nil if there is nothing.
func (s *Server) found(r *http.Request, what string, look func(state engine.State, id string) any) (answer any, err error) {
	id := mux.Vars(r)["id"]
	if err = s.Engine().Inspect(func(state engine.State) { answer = look(state, id) }); err == nil && answer == nil {
		err = refuse(http.StatusNotFound, "not_found", "there is no %s %.60q; it may be from before a reset, or trimmed from the history", what, id)
	}
	return answer, err
}

func (s *Server) event(r *http.Request) (any, error) {
	return s.found(r, "event", func(state engine.State, id string) any {
		if fact := state.Journal.Fact(id); fact != nil {
			return view.EventInFull(fact, state)
		}
		return nil
	})
}

func (s *Server) delivery(r *http.Request) (any, error) {
	return s.found(r, "delivery", func(state engine.State, id string) any {
		if a := state.Journal.Attempt(id); a != nil {
			return view.DetailOf(a)
		}
		return nil
	})
}

// State is view.State, with what a live page needs.
type State struct {
	view.State
	// Revision changes whenever anything but the time does.
	Revision string  `json:"revision"`
	Speed    float64 `json:"speed"`
	Seed     int64   `json:"seed"`
	RunID    string  `json:"run_id"`
}

func (s *Server) state(*http.Request) (any, error) {
	session := s.session.Load()
	config := session.Config()
	answer := State{Speed: config.Speed, Seed: config.Seed, RunID: config.RunID}
	return &answer, session.Inspect(func(state engine.State) {
		answer.State, answer.Revision = view.StateOf(state), fmt.Sprintf("%s-%d", session.id, state.Journal.Revision)
	})
}
