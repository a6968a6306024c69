package receivers

import (
	"net/http"
	"sync"
	"time"

	"github.com/hooksim/hooksim/internal/receiver"
)

// Subtle returns receivers that pass check, since their bug needs several events about one
// reference in a certain order. explore must find it. Says is "state" if only a probe that
// answers the status can show it.
func Subtle() []Variant {
	return []Variant{
		{Name: "lets a late event overwrite the state", Says: "state", Change: func(r *Rig) {
			r.before(func(e *receiver.Event) int {
				e.At = time.Time{}
				return 0
			})
		}},
		{Name: "remembers only the last key of each reference", Change: remembersLast(firstRef)},
		{Name: "sets the state before it dedupes", Says: "state", Change: func(r *Rig) {
			r.before(func(e *receiver.Event) int {
				if r.Ledger.Seen(r.Key(e)) {
					r.Ledger.Change(e, func(entry *receiver.Entry, state string) { entry.State = state })
				}
				return 0
			})
		}},
		{Name: "refuses an event older than the state", Change: func(r *Rig) {
			refuses(http.StatusConflict, func(e *receiver.Event) bool { return e.At.Before(r.Ledger.Entry(firstRef(e)).At) })(r)
		}},
		{Name: "drops an event older than the state", Change: func(r *Rig) {
			refuses(http.StatusOK, func(e *receiver.Event) bool { return e.At.Before(r.Ledger.Entry(firstRef(e)).At) })(r)
		}},
		{Name: "looks for a duplicate of a second event outside its transaction", Change: func(r *Rig) {
			var first sync.Map
			r.before(func(e *receiver.Event) int {
				if key, _ := first.LoadOrStore(firstRef(e), r.Key(e)); key == r.Key(e) || r.Ledger.Seen(r.Key(e)) {
					return 0
				}
				work()
				r.Ledger.Claim(r.Key(e))
				r.Ledger.Book(e)
				return http.StatusOK
			})
		}},
	}
}
