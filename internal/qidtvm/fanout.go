package qidtvm

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hooksim/hooksim/internal/clock"
	"github.com/hooksim/hooksim/internal/courier"
	"github.com/hooksim/hooksim/internal/journal"
	"github.com/hooksim/hooksim/internal/words"
)

const defaultWait = 5 * time.Minute

// round is one event's deliveries, one for each agent. They are attempted together, and so
// succeed, repeat and fail together.
type round []*journal.Delivery

// Publish readies a fact's first attempt.
func (s *Service) Publish(fact *journal.Fact) {
	if len(s.agents) == 0 {
		s.courier.Notef("%s goes to nobody: there is no agent", fact.Type)
	} else if !s.open(fact, nil) {
		s.courier.Notef("%s goes to nobody: no agent has a role that gets this type", fact.Type)
	}
}

// open starts a round, which repeats an earlier one when failed is not empty.
func (s *Service) open(fact *journal.Fact, failed round) bool {
	recipients, now := s.recipients(fact), s.courier.Clock.Now()
	var r round
	for _, to := range recipients {
		id := s.courier.IDs.Nth(fact.Seq).With("delivery").Nth(int64(len(fact.Deliveries))).ULID(now)
		d := &journal.Delivery{ID: id, Fact: fact, To: to.Key, At: now, State: journal.Pending, Due: now}
		if len(failed) > 0 {
			d.ReplayOf, d.Why = failed[0].ID, "resent by QI's support"
		}
		s.courier.Journal.AddDelivery(d)
		r = append(r, d)
	}
	if len(r) == 0 {
		return false
	}
	for _, d := range failed {
		d.ReplayedBy = r[0].ID
	}
	s.courier.Enqueue(s.job(r), recipients...)
	return true
}

func (s *Service) job(r round) courier.Job {
	return courier.Job{For: r[0], Run: func(at time.Time) { s.attempt(r, at) }}
}

// attempt tries each agent in turn. If any fails, the whole attempt is made again.
func (s *Service) attempt(r round, at time.Time) {
	var failures []string
	for i, over := 0, false; !over; i++ {
		d, agent := r[i], s.agent(r[i].To)
		sent := s.courier.Deliver(s.Message(d.Fact, &agent.Endpoint), d, MaxAttempts, at, func(a *journal.Attempt) string {
			if !a.OK() {
				failures = append(failures, s.called(agent)+" "+a.Outcome())
			}
			if over = i == len(r)-1 || !a.OK() && s.Assume.StopAtFirstFailure; !over {
				return ""
			}
			return s.conclude(r, at, failures)
		})
		over = over || !sent
	}
}

func (s *Service) called(agent *Agent) string {
	switch {
	case len(s.agents) == 1:
		return "the receiver"
	case agent.Name == agent.Role:
		return "the " + agent.Role
	}
	return fmt.Sprintf("the %s (%s)", agent.Role, agent.Name)
}

// conclude decides what follows an attempt, and says it.
func (s *Service) conclude(r round, at time.Time, failures []string) string {
	made := r[0].Made + 1
	state, due, why, next := journal.Delivered, time.Time{}, "", "delivered"
	switch {
	case len(failures) == 0:
	case made == MaxAttempts:
		state, next = journal.Failed, "marked failed after "+words.Count(made, "attempt")+"; only QI's support can resend it"
	default:
		wait := courier.Wait(s.Assume.RetryWaits, made, defaultWait)
		state, due = journal.Pending, at.Add(wait)
		why, next = "sent again because "+strings.Join(failures, " and "), "next attempt in "+clock.Format(wait)
		if len(r) > 1 {
			next += ", for every agent"
		}
	}
	for _, d := range r {
		d.Made, d.State, d.Due, d.Why = made, state, due, why
	}
	if state == journal.Pending {
		s.courier.Schedule(s.job(r))
	}
	return next
}

// resume schedules a stored fact's pending round, without the agents that are now gone.
func (s *Service) resume(fact *journal.Fact) {
	var r round
	for _, d := range fact.Deliveries {
		switch {
		case d.State != journal.Pending:
		case s.agent(d.To) == nil:
			d.State, d.Due = journal.Stopped, time.Time{}
			s.courier.Journal.Touch(fact)
		default:
			r = append(r, d)
		}
	}
	if len(r) > 0 {
		s.courier.Schedule(s.job(r))
	}
}

// Resend does what QI's support does on request: it sends again, with the same bytes, the
// failed events of a period and of one type, or of any if eventType is "". It returns them.
func (s *Service) Resend(eventType string, from, to time.Time) []*journal.Fact {
	var resent []*journal.Fact
	for _, fact := range s.courier.Journal.AllFacts() {
		if fact.Provider != Name || fact.Type != cmp.Or(eventType, fact.Type) || fact.At.Before(from) || fact.At.After(to) {
			continue
		}
		failed := slices.DeleteFunc(slices.Clone(fact.Deliveries), func(d *journal.Delivery) bool { return d.State != journal.Failed || !d.Replayable() })
		if len(failed) > 0 && s.open(fact, failed) {
			resent = append(resent, fact)
		}
	}
	return resent
}
