// Package receivers is the collection that hooksim is tested against: receivers with one bug
// each, and correct ones that differ from one another.
package receivers

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hooksim/hooksim/internal/engine"
	"github.com/hooksim/hooksim/internal/ident"
	"github.com/hooksim/hooksim/internal/iorq"
	"github.com/hooksim/hooksim/internal/probe"
	"github.com/hooksim/hooksim/internal/qidtvm"
	"github.com/hooksim/hooksim/internal/receiver"
)

// The providers that a receiver is for.
const (
	QI   = qidtvm.Name
	IORQ = iorq.Name
	Both = ""
)

// Variant is the built-in receiver with something changed.
type Variant struct {
	Name     string
	Provider string
	Contract iorq.Contract
	// Check is the check that is meant to catch it, and Says is in that check's finding.
	Check, Says string
	Warns       bool
	Change      func(*Rig)
}

// Providers returns the providers that the variant is for.
func (v Variant) Providers() []string {
	if v.Provider == Both {
		return engine.Providers()
	}
	return []string{v.Provider}
}

// Rig is a receiver about to be started.
type Rig struct {
	*receiver.Receiver
	T       testing.TB
	Config  *engine.Config
	Handler http.Handler
	Server  *httptest.Server
}

// Start starts a variant, and returns the configuration that points at it and its probe.
func (v Variant) Start(t testing.TB, provider string) engine.Config {
	t.Helper()
	config := engine.Config{RunID: ident.Fresh(), Patience: probe.Patience{Timeout: 2 * time.Second, Settle: 10 * time.Millisecond}}.WithDefaults()
	config.Start, config.IORQ.Environment, config.IORQ.Contract = time.Time{}, "", v.Contract
	mux := http.NewServeMux()
	rig := &Rig{Receiver: receiver.New(provider, config.Target(provider).Secret, &receiver.Ledger{}), T: t, Config: &config, Server: httptest.NewServer(mux)}
	rig.Handler = rig.Receiver
	rig.Ledger.Probes(mux)
	if rig.aim(); v.Change != nil {
		v.Change(rig)
	}
	t.Cleanup(rig.Server.Close)
	mux.Handle("/webhooks", rig.Handler)
	return config
}

// Named returns the variant with a name, from any of the lists.
func Named(t testing.TB, name string) Variant {
	t.Helper()
	all := slices.Concat(Faulty(), Correct(), Subtle())
	at := slices.IndexFunc(all, func(v Variant) bool { return v.Name == name })
	if at < 0 {
		t.Fatalf("there is no receiver called %q", name)
	}
	return all[at]
}

func (r *Rig) aim() {
	target := r.Config.Target(r.Provider)
	target.URL, target.Probe = r.Server.URL+"/webhooks", probe.URL(r.Config.Client, r.Server.URL+receiver.EffectsPath, nil)
}

// StateProbe returns the URL of the probe that answers a reference's status, for a started variant.
func StateProbe(target *engine.Target) string {
	return strings.TrimSuffix(target.URL, "/webhooks") + receiver.StatePath
}

// before lets a function answer an event first; 0 leaves it to the receiver.
func (r *Rig) before(answer func(*receiver.Event) int) {
	handle := r.Handle
	r.Handle = func(e *receiver.Event) int {
		if status := answer(e); status != 0 {
			return status
		}
		return handle(e)
	}
}

// refuses answers some genuine events with a status.
func refuses(status int, these func(*receiver.Event) bool) func(*Rig) {
	return func(r *Rig) {
		r.before(func(e *receiver.Event) int {
			if these(e) {
				return status
			}
			return 0
		})
	}
}

// trusts skips verification for some requests.
func trusts(these func(*Rig, *receiver.Event) bool) func(*Rig) {
	return func(r *Rig) {
		verify := r.Verify
		r.Verify = func(e *receiver.Event) error {
			if these(r, e) {
				return nil
			}
			return verify(e)
		}
	}
}

// verifiesAs verifies a changed copy of each request.
func verifiesAs(change func(*receiver.Event)) func(*Rig) {
	return func(r *Rig) {
		verify := r.Verify
		r.Verify = func(e *receiver.Event) error {
			changed := *e
			changed.Request = e.Clone(e.Context())
			change(&changed)
			return verify(&changed)
		}
	}
}

// readsAs reads each body in its own way.
func readsAs(read func(io.Reader) []byte) func(*Rig) {
	return func(r *Rig) {
		r.Handler = http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
			request.Body = io.NopCloser(bytes.NewReader(read(request.Body)))
			r.ServeHTTP(w, request)
		})
	}
}

func keyedBy(key func(*receiver.Event) string) func(*Rig) { return func(r *Rig) { r.Key = key } }

func header(name string) func(*receiver.Event) string {
	return func(e *receiver.Event) string { return e.Header.Get(name) }
}

func signature(e *receiver.Event) string {
	return e.Header.Get(qidtvm.SignatureHeader) + e.Header.Get(iorq.SignatureHeader)
}

func eventType(e *receiver.Event) string {
	return e.JSON.Field("webhook_type").Text + e.JSON.Field("type").Text
}

func firstRef(e *receiver.Event) string {
	for ref := range e.Subjects {
		return ref
	}
	return ""
}
