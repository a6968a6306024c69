package view

import (
	"cmp"
	"slices"
	"time"

	"github.com/hooksim/hooksim/internal/engine"
	"github.com/hooksim/hooksim/internal/ident"
	"github.com/hooksim/hooksim/internal/iorq"
	"github.com/hooksim/hooksim/internal/journal"
)

// Event is one fact, with a lane of requests for each destination.
type Event struct {
	Seq      int64     `json:"seq"`
	ID       string    `json:"id"`
	Provider string    `json:"provider"`
	Type     string    `json:"type"`
	Name     string    `json:"name,omitempty"`
	Ref      string    `json:"ref"`
	At       time.Time `json:"at"`
	Outcome  string    `json:"outcome"`
	Requests int       `json:"requests"`
	Lanes    []Lane    `json:"lanes"`
	// Forms shows one of IORQ's facts under each contract. Only EventInFull fills it in.
	Forms map[iorq.Form]string `json:"forms,omitempty"`
}

// Lane is a fact's requests to one destination.
type Lane struct {
	To         string        `json:"to"`
	State      journal.State `json:"state,omitempty"`
	Due        time.Time     `json:"due,omitzero"`
	Replayable bool          `json:"replayable"`
	Marks      []Mark        `json:"marks"`

	key string
}

// Mark is a request, in brief.
type Mark struct {
	Seq     int64        `json:"seq"`
	ID      string       `json:"id"`
	Kind    journal.Kind `json:"kind"`
	Attempt int          `json:"attempt,omitempty"`
	At      time.Time    `json:"at"`
	Status  int          `json:"status"`
	Answer  int          `json:"answer"`
	Reached bool         `json:"reached"`
	Fault   string       `json:"fault,omitempty"`
}

// OutcomeOf sums up a fact by its deliveries that no replay has replaced: the one that most needs attention.
func OutcomeOf(f *journal.Fact) string {
	for _, state := range [...]journal.State{journal.Failed, journal.Stopped, journal.Pending, journal.Delivered} {
		for _, d := range f.Deliveries {
			if d.State == state && d.ReplayedBy == "" {
				return string(state)
			}
		}
	}
	return "unsent"
}

// briefMarks is how many of a lane's requests a list shows.
const briefMarks = 64

// EventOf shows a fact for a list.
func EventOf(f *journal.Fact, state engine.State) Event { return eventOf(f, state, briefMarks) }

// EventInFull shows a fact with every request, and its forms.
func EventInFull(f *journal.Fact, state engine.State) Event {
	e := eventOf(f, state, len(f.Attempts))
	if f.Provider == iorq.Name {
		e.Forms = map[iorq.Form]string{}
		for _, form := range []iorq.Form{iorq.NativeV2, iorq.RemountedV2, iorq.LegacyV1} {
			if form == iorq.LegacyV1 || !f.Content.LegacyOnly {
				e.Forms[form] = string(iorq.Body(f, form, iorq.PerContext, ident.New(f.ID), f.At))
			}
		}
	}
	return e
}

func eventOf(f *journal.Fact, state engine.State, most int) Event {
	e := Event{f.Seq, f.ID, f.Provider, f.Type, f.Name, f.Ref, f.At, OutcomeOf(f), len(f.Attempts), []Lane{}, nil}
	lane := func(key string) *Lane {
		at := slices.IndexFunc(e.Lanes, func(l Lane) bool { return l.key == key })
		if at < 0 {
			at, e.Lanes = len(e.Lanes), append(e.Lanes, Lane{To: cmp.Or(state.NameOf(key), key), Marks: []Mark{}, key: key})
		}
		return &e.Lanes[at]
	}
	for _, d := range f.Deliveries {
		l := lane(d.To)
		l.State, l.Due, l.Replayable = d.State, d.Due, d.Replayable()
	}
	for _, a := range f.Attempts {
		if l := lane(a.To); len(l.Marks) < most {
			l.Marks = append(l.Marks, Mark{a.Seq, a.ID, a.Kind, a.Number, a.At, a.Status, a.Answer, a.Reached, a.Fault})
		}
	}
	return e
}
