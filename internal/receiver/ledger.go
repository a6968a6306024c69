package receiver

import (
	"fmt"
	"net/http"
	"sync"
	"time"
)

// Ledger is a receiver's database: the events that it has seen, and what it did about them.
// The zero Ledger is empty, and safe for concurrent use.
type Ledger struct {
	mu      sync.Mutex
	seen    map[string]bool
	entries map[string]Entry
}

// Entry is what a ledger holds about one business reference.
type Entry struct {
	Effects int
	State   string
	At      time.Time // of the event that set State
}

// Claim stores a key, and reports whether it is new.
func (l *Ledger) Claim(key string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.seen == nil {
		l.seen = map[string]bool{}
	}
	known := l.seen[key]
	l.seen[key] = true
	return !known
}

// Seen reports whether a key has been claimed.
func (l *Ledger) Seen(key string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.seen[key]
}

// Book acts on an event. Its status is kept only if no later event has set one.
func (l *Ledger) Book(e *Event) {
	l.Change(e, func(entry *Entry, state string) {
		if entry.Effects++; !e.At.Before(entry.At) {
			entry.State, entry.At = state, e.At
		}
	})
}

// Change changes the entry of each reference that an event is about.
func (l *Ledger) Change(e *Event, change func(entry *Entry, state string)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.entries == nil {
		l.entries = map[string]Entry{}
	}
	for ref, state := range e.Subjects {
		entry := l.entries[ref]
		change(&entry, state)
		l.entries[ref] = entry
	}
}

// Entry returns what is known of a reference.
func (l *Ledger) Entry(ref string) Entry {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.entries[ref]
}

// The ledger's probes.
const (
	EffectsPath = "/effects?ref={ref}"
	StatePath   = "/state?ref={ref}"
)

// Probes adds the two probes to a mux.
func (l *Ledger) Probes(mux *http.ServeMux) {
	answer := func(of func(Entry) any) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Type", "text/plain; charset=utf-8")
			fmt.Fprintln(w, of(l.Entry(r.URL.Query().Get("ref"))))
		}
	}
	mux.Handle("GET /effects", answer(func(e Entry) any { return e.Effects }))
	mux.Handle("GET /state", answer(func(e Entry) any { return e.State }))
}
