package simulator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/hooksim/hooksim/internal/control"
	"github.com/hooksim/hooksim/internal/delivery"
	"github.com/hooksim/hooksim/internal/engine"
	"github.com/hooksim/hooksim/internal/ident"
	"github.com/hooksim/hooksim/internal/iorq"
	"github.com/hooksim/hooksim/internal/loopback"
	"github.com/hooksim/hooksim/internal/probe"
	"github.com/hooksim/hooksim/internal/qidtvm"
)

// Options says what to simulate. The zero value is a simulator with no receiver.
type Options struct {
	QIDTVM, IORQ Receiver

	Production bool // IORQ remounts its envelopes, as it does in production
	V1         bool // the IORQ receiver has the v1 contract

	Seed  int64     // fixes the sample values and Explore's faults
	RunID string    // fixes ids, keys and references; default: fresh
	Start time.Time // the simulated date; default: now

	Samples []string // files with captured bodies, used as the templates of their types
	Catalog string   // a file with event types and assumed values to add or replace

	Timeout      time.Duration // replaces the providers' deadlines
	ProbeTimeout time.Duration // how long an effect may take to show; default: 10s
	Settle       time.Duration // how long to watch for an effect too many; default: 300ms
}

// Receiver is the code under test, for one provider.
type Receiver struct {
	// URL is where it listens. With a Handler, it is only the URL that the provider knows:
	// QI signs it, and the handler sees its host and path.
	URL     string
	Handler http.Handler
	// PublicURL is the URL that the provider knows, when a URL without a Handler differs from it.
	PublicURL string
	// Unregistered starts IORQ without a webhook, for an app that registers its URL itself.
	Unregistered bool

	Secret   string // default: QIDTVMSecret or IORQSecret
	Header   map[string]string
	Fund     string // the fund's UUID
	AgentKey string // QI's AGENT-KEY

	// Probe returns how many times the receiver has acted on a business reference.
	// It is called from other goroutines.
	Probe func(ref string) int
	// State, in place of Probe, returns a text such as the reference's status. It serves
	// Explore, and a scenario's "state".
	State func(ref string) string
	// Prepare gets each body before it is first sent, for a receiver that must know the loan.
	Prepare func(ref string, body []byte) error
}

func (o Options) config(t T) (config engine.Config, err error) {
	config = engine.Config{
		Seed: o.Seed, RunID: cmp.Or(o.RunID, ident.Fresh()), Start: o.Start, Timeout: o.Timeout, History: control.DefaultHistory, Client: &delivery.Client{},
		Patience: probe.Patience{Timeout: cmp.Or(o.ProbeTimeout, probe.DefaultTimeout), Settle: cmp.Or(o.Settle, probe.DefaultSettle)},
	}
	if o.Catalog != "" {
		config.Catalog, err = engine.ReadCatalog(o.Catalog)
	}
	for i, r := range []Receiver{o.QIDTVM, o.IORQ} {
		provider := engine.Providers()[i]
		if refused := r.aim(t, &config, provider); refused != nil {
			err = errors.Join(err, fmt.Errorf("the %s receiver: %w", provider, refused))
		}
	}
	for _, path := range o.Samples {
		_, refused := config.AddSample(path)
		err = errors.Join(err, refused)
	}
	if o.Production {
		config.IORQ.Environment = iorq.Production
	}
	if o.V1 {
		config.IORQ.Contract = iorq.V1
	}
	return config, err
}

// aim makes the receiver a provider's target, and serves its handler if it has one.
func (r Receiver) aim(t T, config *engine.Config, provider string) error {
	target := config.Target(provider)
	*target = engine.Target{URL: r.URL, PublicURL: r.PublicURL, Secret: r.Secret, AgentKey: r.AgentKey, Probe: r.probe()}
	for _, name := range slices.Sorted(maps.Keys(r.Header)) {
		target.Headers = append(target.Headers, delivery.Header{Name: name, Value: r.Header[name]})
	}
	if r.Prepare != nil {
		target.Prepare = func(_ context.Context, ref string, body []byte) error { return r.Prepare(ref, body) }
	}
	if err := r.check(provider, target); err != nil || r.Handler == nil {
		config.Client.Guard.Trust(r.URL)
		return err
	}
	known, _ := url.Parse(cmp.Or(r.PublicURL, r.URL)) // checked above
	server, err := loopback.Serve(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		request.Host = cmp.Or(known.Host, request.Host)
		r.Handler.ServeHTTP(w, request)
	}))
	if err != nil {
		return err
	}
	t.Cleanup(server.Close)
	if target.URL, target.PublicURL = server.URL+known.RequestURI(), known.String(); known.Host != "" {
		guard := &config.Client.Guard
		guard.Forwards = append(guard.Forwards, delivery.Forward{From: known.Scheme + "://" + known.Host, To: server.URL})
	}
	return nil
}

func (r Receiver) check(provider string, target *engine.Target) error {
	err := errors.Join(
		new(engine.URL).UnmarshalText([]byte(r.URL)), new(engine.URL).UnmarshalText([]byte(r.PublicURL)),
		engine.CheckSecret(provider, r.Secret), engine.CheckHeaders(provider, target.Headers), delivery.Header{Name: qidtvm.AgentKeyHeader, Value: r.AgentKey}.Check(),
	)
	if r.Fund != "" {
		err = errors.Join(err, (*engine.Fund)(&target.Fund).UnmarshalText([]byte(r.Fund)))
	}
	if r.Probe != nil && r.State != nil {
		err = errors.Join(err, errors.New("it has both Probe and State; set one of them"))
	}
	return err
}

func (r Receiver) probe() *probe.Probe {
	ask := r.State
	if r.Probe != nil {
		ask = func(ref string) string { return strconv.Itoa(r.Probe(ref)) }
	}
	if ask == nil {
		return nil
	}
	return &probe.Probe{Source: "a Go function", Ask: func(_ context.Context, ref string) (string, error) { return ask(ref), nil }}
}
