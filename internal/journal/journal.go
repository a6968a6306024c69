package journal

import (
	"fmt"
	"slices"
	"sort"

	"github.com/hooksim/hooksim/internal/payload"
	"github.com/hooksim/hooksim/internal/saved"
)

const (
	factKind    = "fact"
	attemptKind = "attempt"
)

// Counters is the part of a journal that outlives its trimmed records.
type Counters struct {
	Facts           int64 `json:"facts"`
	Deliveries      int64 `json:"deliveries"`
	Attempts        int64 `json:"attempts"`
	TrimmedFacts    int64 `json:"trimmed_facts"`
	TrimmedAttempts int64 `json:"trimmed_attempts"`
}

// Journal is the records in the order they were made, with their indexes.
// It is not safe for concurrent use.
type Journal struct {
	Counters
	// Limit is the history to keep, in units of weight; 0 keeps everything.
	Limit int
	// Revision grows with every change.
	Revision int64

	facts      []*Fact
	attempts   []*Attempt
	factByID   map[string]*Fact
	firstByRef map[string]*Fact
	deliveries map[string]*Delivery
	attemptIDs map[string]*Attempt
	byTarget   map[string][]*Delivery
	weight     int
	sweepAt    int64 // the Revision before which Trim does nothing
	log        *saved.Log
}

// New returns an empty journal that notes its changes in log.
func New(limit int, log *saved.Log) *Journal {
	return &Journal{
		Limit: limit, log: log,
		factByID: map[string]*Fact{}, firstByRef: map[string]*Fact{}, deliveries: map[string]*Delivery{},
		attemptIDs: map[string]*Attempt{}, byTarget: map[string][]*Delivery{},
	}
}

// AddFact records a fact, whose Seq is the next of Facts.
func (j *Journal) AddFact(f *Fact) {
	j.Facts, f.Content.Tree = f.Seq, payload.Value{}
	j.indexFact(f)
	j.Touch(f)
}

// AddDelivery records a new delivery of d.Fact.
func (j *Journal) AddDelivery(d *Delivery) {
	j.Deliveries++
	d.Seq = j.Deliveries
	d.Fact.Deliveries = append(d.Fact.Deliveries, d)
	j.indexDelivery(d)
	j.Touch(d.Fact)
}

// AddAttempt records a request that is over.
func (j *Journal) AddAttempt(a *Attempt) {
	j.Attempts++
	if j.factByID[a.Fact.ID] != a.Fact { // trimmed while this copy was on its way
		j.TrimmedAttempts++
		return
	}
	a.Seq, a.FactSeq = j.Attempts, a.Fact.Seq
	j.indexAttempt(a)
	j.log.Put(attemptKind, a.Seq, a)
	j.Touch(a.Fact)
}

// Touch notes that a fact, or one of its deliveries, has changed.
func (j *Journal) Touch(f *Fact) {
	if j.Revision++; j.factByID[f.ID] == f {
		j.log.Put(factKind, f.Seq, f)
	}
}

func (j *Journal) indexFact(f *Fact) {
	j.facts, j.factByID[f.ID] = append(j.facts, f), f
	if j.firstByRef[f.Ref] == nil {
		j.firstByRef[f.Ref] = f
	}
}

func (j *Journal) indexDelivery(d *Delivery) {
	j.deliveries[d.ID], j.byTarget[d.To] = d, append(j.byTarget[d.To], d)
}

func (j *Journal) indexAttempt(a *Attempt) {
	j.attempts, j.attemptIDs[a.ID] = append(j.attempts, a), a
	a.Fact.Attempts = append(a.Fact.Attempts, a)
	if d := j.deliveries[a.DeliveryID]; d != nil && a.Kind == Scheduled {
		d.Attempts = append(d.Attempts, a)
	}
	j.weight += a.weight()
}

// AllFacts returns the facts, oldest first. The caller does not change the slice.
func (j *Journal) AllFacts() []*Fact { return j.facts }

// AllAttempts returns the attempts, oldest first. The caller does not change the slice.
func (j *Journal) AllAttempts() []*Attempt { return j.attempts }

// To returns a destination's deliveries, oldest first. The caller does not change the slice.
func (j *Journal) To(key string) []*Delivery { return j.byTarget[key] }

// Fact returns the fact with this id, or nil.
func (j *Journal) Fact(id string) *Fact { return j.factByID[id] }

// FirstAbout returns the oldest fact with this reference, or nil.
func (j *Journal) FirstAbout(ref string) *Fact { return j.firstByRef[ref] }

// Delivery returns the delivery with this id, or nil.
func (j *Journal) Delivery(id string) *Delivery { return j.deliveries[id] }

// Attempt returns the attempt with this id, or nil.
func (j *Journal) Attempt(id string) *Attempt { return j.attemptIDs[id] }

// Restore fills an empty journal from a store.
func (j *Journal) Restore(store saved.Store) error {
	var deliveries []*Delivery
	err := saved.Load(store, factKind, func(f *Fact) error {
		j.indexFact(f)
		for _, d := range f.Deliveries {
			d.Fact = f
		}
		deliveries = append(deliveries, f.Deliveries...)
		return nil
	})
	if err != nil {
		return err
	}
	slices.SortFunc(deliveries, func(a, b *Delivery) int { return int(a.Seq - b.Seq) })
	for _, d := range deliveries {
		j.indexDelivery(d)
	}
	return saved.Load(store, attemptKind, func(a *Attempt) error {
		at := sort.Search(len(j.facts), func(i int) bool { return j.facts[i].Seq >= a.FactSeq })
		if at == len(j.facts) || j.facts[at].Seq != a.FactSeq {
			return fmt.Errorf("attempt %s belongs to an event that is missing", a.ID)
		}
		a.Fact = j.facts[at]
		j.indexAttempt(a)
		return nil
	})
}
