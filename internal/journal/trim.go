package journal

import "slices"

// weight counts an attempt once, and once more for every 4 KiB of its bodies.
func (a *Attempt) weight() int { return 1 + (len(a.Body)+len(a.AnswerBody))/4096 }

func (f *Fact) weight() (total int) {
	for _, a := range f.Attempts {
		total += a.weight()
	}
	return total
}

// settled reports whether nothing more can be sent for the fact, by schedule or on request.
func (f *Fact) settled() bool {
	return !f.Held && !slices.ContainsFunc(f.Deliveries, func(d *Delivery) bool { return d.State == Pending || d.Replayable() })
}

// Trim drops the oldest settled facts, with their attempts, and returns how many. A sweep
// waits for the history to outgrow its limit by a tenth, and for enough changes since the
// last one to pay for it, since it may find that nothing can go.
func (j *Journal) Trim() int {
	size := func(facts int) int { return max(j.weight, facts) }
	if j.Limit == 0 || size(len(j.facts)) <= j.Limit+j.Limit/10 || j.Revision < j.sweepAt {
		return 0
	}
	dropped := 0
	for _, f := range j.facts {
		if size(len(j.facts)-dropped) <= j.Limit {
			break
		}
		if f.settled() {
			j.forget(f)
			dropped++
		}
	}
	gone := func(f *Fact) bool { return j.factByID[f.ID] != f }
	j.facts = slices.DeleteFunc(j.facts, gone)
	j.attempts = slices.DeleteFunc(j.attempts, func(a *Attempt) bool { return gone(a.Fact) })
	for key, deliveries := range j.byTarget {
		j.byTarget[key] = slices.DeleteFunc(deliveries, func(d *Delivery) bool { return gone(d.Fact) })
	}
	j.Revision++
	j.sweepAt = j.Revision + int64(max(len(j.facts), len(j.attempts))/10)
	return dropped
}

func (j *Journal) forget(f *Fact) {
	delete(j.factByID, f.ID)
	if j.firstByRef[f.Ref] == f {
		delete(j.firstByRef, f.Ref)
	}
	for _, d := range f.Deliveries {
		delete(j.deliveries, d.ID)
	}
	for _, a := range f.Attempts {
		delete(j.attemptIDs, a.ID)
		j.log.Put(attemptKind, a.Seq, nil)
	}
	j.log.Put(factKind, f.Seq, nil)
	j.weight -= f.weight()
	j.TrimmedFacts++
	j.TrimmedAttempts += int64(len(f.Attempts))
}
