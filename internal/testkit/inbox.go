package testkit

import (
	"flag"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/hooksim/hooksim/internal/payload"
)

// Letter is a request that an Inbox got.
type Letter struct {
	*http.Request
	Body string
}

// At returns the JSON at a path of the body.
func (l Letter) At(path string) string {
	return payload.Typed(l.Body).Get(Must(payload.ParsePath(path))).String()
}

// Inbox is a receiver that keeps what it gets.
type Inbox struct {
	URL string
	// Arrived gets each request as it comes, while there is room.
	Arrived chan Letter

	mu      sync.Mutex
	letters []Letter
}

// NewInbox starts an inbox that answers through a handler, or with 200 if it is nil.
func NewInbox(t testing.TB, answer http.HandlerFunc) *Inbox {
	in := &Inbox{Arrived: make(chan Letter, 1000)}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // what did arrive is what the test sees
		letter := Letter{r, string(body)}
		in.mu.Lock()
		in.letters = append(in.letters, letter)
		in.mu.Unlock()
		select {
		case in.Arrived <- letter:
		default:
		}
		if answer != nil {
			answer(w, r)
		}
	}))
	t.Cleanup(server.Close)
	in.URL = server.URL + "/hook"
	return in
}

// Letters returns the requests so far.
func (in *Inbox) Letters() []Letter {
	in.mu.Lock()
	defer in.mu.Unlock()
	return slices.Clone(in.letters)
}

// Equal fails the test unless two values are the same.
func Equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// Contains fails the test unless a text holds each part.
func Contains(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%.1200s", part, text)
		}
	}
}

// Lacks fails the test if a text holds any of the parts.
func Lacks(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%q should not be in:\n%.1200s", part, text)
		}
	}
}

// Property checks a property on the same inputs every time, unless -rapid.seed gives others.
func Property(t *testing.T, holds func(*rapid.T)) {
	t.Helper()
	if flag.Lookup("rapid.seed").Value.String() == "0" {
		_, _ = flag.Set("rapid.seed", "1"), flag.Set("rapid.nofailfile", "true") // rapid defines both
	}
	rapid.Check(t, holds)
}
