package engine

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hooksim/hooksim/internal/clock"
	"github.com/hooksim/hooksim/internal/courier"
	"github.com/hooksim/hooksim/internal/iorq"
	"github.com/hooksim/hooksim/internal/journal"
	"github.com/hooksim/hooksim/internal/payload"
	"github.com/hooksim/hooksim/internal/words"
)

// Traffic is what is expected of the requests that carried an event to a destination.
type Traffic struct {
	Deliveries *int            `yaml:"deliveries,omitempty" range:"0..100000000" doc:"How many requests reached it."`
	Attempts   *int            `yaml:"attempts,omitempty" range:"0..100000000" doc:"How many attempts the provider made, reached or not."`
	Status     []StatusPattern `yaml:"status,omitempty" doc:"What every answer that it gave must be: 200, 2xx, not 2xx, or a list to choose from."`
	LastStatus []StatusPattern `yaml:"last_status,omitempty" doc:"Like status, for its last answer."`
	Statuses   []StatusPattern `yaml:"statuses,omitempty" doc:"What the provider saw, attempt by attempt; none is no answer."`
	Within     clock.Duration  `yaml:"within,omitempty" doc:"The longest that any answer may take, in real time."`
	Outcome    journal.State   `yaml:"outcome,omitempty" enum:"delivered,pending,failed,stopped,none" doc:"Where the provider's latest delivery stands; none if it made none."`
	Request    payload.Edits   `yaml:"request,omitempty" doc:"Values in the last request, by body path or header.NAME."`
	Absent     []payload.Path  `yaml:"absent,omitempty" doc:"Body paths or header.NAME that the last request lacks."`
	Same       []payload.Path  `yaml:"same,omitempty" doc:"Body paths, header.NAME or body that are alike in every request."`
	Differs    []payload.Path  `yaml:"differs,omitempty" doc:"Body paths, header.NAME or body that no two requests share."`
	Signatures int             `yaml:"signatures,omitempty" range:"1..2" doc:"IORQ: how many signatures the last request has."`
}

// traffic is the requests of one fact to one destination.
type traffic struct {
	all      []*journal.Attempt
	reached  []*journal.Attempt
	answered []*journal.Attempt // those whose outcome was the destination's own doing
	made     []*journal.Attempt // those of the provider's schedule, or all that a step sent aside
}

func trafficOf(h *handle, fact *journal.Fact, to *courier.Endpoint) (t traffic) {
	attempts := fact.Attempts
	if h.requests != nil {
		attempts = h.requests
	}
	for _, a := range attempts {
		if a.To != to.Key || a.Fact != fact || a.Kind == journal.Forgery && h.requests == nil {
			continue
		}
		if t.all = append(t.all, a); a.Reached {
			t.reached = append(t.reached, a)
		}
		if a.Fault != journal.Outage && a.Fault != journal.HungUp {
			t.answered = append(t.answered, a)
		}
		if a.Kind == journal.Scheduled || h.requests != nil {
			t.made = append(t.made, a)
		}
	}
	return t
}

func last(attempts []*journal.Attempt) *journal.Attempt {
	if len(attempts) == 0 {
		return nil
	}
	return attempts[len(attempts)-1]
}

func (s *Traffic) judge(h *handle, to *courier.Endpoint) (verdicts []Verdict) {
	for _, fact := range h.facts {
		t := trafficOf(h, fact, to)
		for _, v := range slices.Concat(s.counts(t, fact, to), s.answers(t), s.contents(t)) {
			v.about, v.Subject = v.Subject, fmt.Sprintf("%s of %s to %s", v.Subject, h.labelOf(fact, v), to.Name)
			if v.Attempt == nil {
				v.Attempt = last(t.all)
			}
			verdicts = append(verdicts, v)
		}
		verdicts = firstMisses(verdicts)
	}
	return verdicts
}

func (s *Traffic) counts(t traffic, fact *journal.Fact, to *courier.Endpoint) (verdicts []Verdict) {
	if s.Deliveries != nil {
		verdicts = append(verdicts, compared("deliveries", "deliveries", strconv.Itoa(*s.Deliveries), strconv.Itoa(len(t.reached))))
	}
	if s.Attempts != nil {
		verdicts = append(verdicts, compared("attempts", "attempts", strconv.Itoa(*s.Attempts), strconv.Itoa(len(t.made))))
	}
	if s.Outcome != "" {
		state := journal.State("none")
		for _, d := range fact.Deliveries {
			if d.To == to.Key {
				state = d.State
			}
		}
		verdicts = append(verdicts, compared("outcome", "outcome", string(s.Outcome), string(state)))
	}
	return verdicts
}

func (s *Traffic) answers(t traffic) (verdicts []Verdict) {
	// every judges each of some answers, and shows the first that is wrong.
	every := func(key, subject, expected string, attempts []*journal.Attempt, actual func(*journal.Attempt) (string, bool)) {
		v := judged(key, subject, expected, "no request", false)
		for _, a := range attempts {
			text, holds := actual(a)
			if a.Answer == 0 {
				text = "no answer (" + a.Failure + ")"
			}
			v = judged(key, subject, expected, text, holds)
			if v.Attempt = a; !holds {
				break
			}
		}
		verdicts = append(verdicts, v)
	}
	oneOf := func(patterns []StatusPattern) func(*journal.Attempt) (string, bool) {
		return func(a *journal.Attempt) (string, bool) { return statusText(a.Answer), matchesAny(patterns, a.Answer) }
	}
	if s.Status != nil {
		every("status", "status", anyOf(s.Status), t.answered, oneOf(s.Status))
	}
	if s.LastStatus != nil {
		every("last_status", "last status", anyOf(s.LastStatus), t.answered[max(0, len(t.answered)-1):], oneOf(s.LastStatus))
	}
	if limit := time.Duration(s.Within); limit > 0 {
		every("within", "time to answer", "at most "+s.Within.String(), t.answered, func(a *journal.Attempt) (string, bool) {
			return a.Latency.Round(10 * time.Microsecond).String(), a.Answer != 0 && a.Latency <= limit
		})
	}
	if s.Statuses != nil {
		seen := make([]string, len(t.made))
		for i, a := range t.made {
			seen[i] = statusText(a.Status)
		}
		holds := slices.EqualFunc(s.Statuses, t.made, func(p StatusPattern, a *journal.Attempt) bool { return p.matches(a.Status) })
		verdicts = append(verdicts, judged("statuses", "statuses", fmt.Sprint(s.Statuses), fmt.Sprint(seen), holds))
	}
	return verdicts
}

func (s *Traffic) contents(t traffic) (verdicts []Verdict) {
	inLast := func(key string, path payload.Path, expected payload.Value) {
		actual := "no request"
		if a := last(t.all); a != nil {
			actual = part(a, path).String()
		}
		if isHeader(path) && !expected.IsZero() {
			expected = payload.Str(expected.Plain())
		}
		verdicts = append(verdicts, compared(key, path.String(), expected.String(), actual))
	}
	for _, want := range s.Request {
		inLast("request", want.Path, want.Value)
	}
	for _, path := range s.Absent {
		inLast("absent", path, payload.Value{})
	}
	for _, path := range s.Same {
		verdicts = append(verdicts, variety("same", path, t.all, "one value in every request", 1))
	}
	for _, path := range s.Differs {
		verdicts = append(verdicts, variety("differs", path, t.all, "a new value in every request", len(t.all)))
	}
	if s.Signatures > 0 {
		header := ""
		if a := last(t.all); a != nil {
			header, _ = a.Headers.Get(iorq.SignatureHeader)
		}
		verdicts = append(verdicts, compared("signatures", "signatures", strconv.Itoa(s.Signatures), strconv.Itoa(len(strings.Fields(header)))))
	}
	return verdicts
}

// variety counts the values of a part. It needs two requests, and the part in each, or it could not fail.
func variety(key string, path payload.Path, attempts []*journal.Attempt, expected string, want int) Verdict {
	values := map[string]bool{}
	for _, a := range attempts {
		value := part(a, path)
		if value.IsZero() {
			return judged(key, path.String(), expected, "a request without it", false)
		}
		values[value.String()] = true
	}
	actual := words.Count(len(values), "value") + " in " + words.Count(len(attempts), "request")
	return judged(key, path.String(), expected, actual, len(attempts) > 1 && len(values) == want)
}

func isHeader(path payload.Path) bool { return len(path) == 2 && path[0].Key == "header" }

// part returns a header, the whole body, or a field of the body.
func part(a *journal.Attempt, path payload.Path) payload.Value {
	switch {
	case isHeader(path):
		if value, sent := a.Headers.Get(path[1].Key); sent {
			return payload.Str(value)
		}
		return payload.Value{}
	case len(path) == 1 && path[0].Key == "body":
		return payload.Str(a.Body)
	}
	return payload.Typed(a.Body).Get(path)
}
