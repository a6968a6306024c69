package simulator

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"time"

	"github.com/hooksim/hooksim/internal/courier"
	"github.com/hooksim/hooksim/internal/engine"
	"github.com/hooksim/hooksim/internal/payload"
	"github.com/hooksim/hooksim/internal/report"
	"github.com/hooksim/hooksim/internal/scenario"
	"github.com/hooksim/hooksim/internal/strict"
)

// Provider is QI DTVM or IORQ, within one Simulator.
type Provider struct {
	sim  *Simulator
	name string
}

// run checks steps and runs them. What would not be verified fails too, since a test has no other way to say so.
func (p *Provider) run(source engine.Source, steps ...engine.Step) engine.Report {
	s, e := p.sim, p.sim.server.Engine()
	s.t.Helper()
	s.must(e.Check(p.name, steps, source))
	ran, err := e.Run(s.ctx, p.name, steps)
	for _, v := range ran.Verdicts {
		switch {
		case v.Outcome == engine.Unverified:
			s.t.Fatalf("hooksim: %s cannot be verified; give the Receiver a Probe", v.Subject)
		case v.Outcome == engine.Failed && v.Attempt != nil:
			s.t.Fatalf("hooksim: %v\nthe answer was %s", &v, report.Answer(v.Attempt))
		}
	}
	s.must(err)
	return ran
}

// Change is a change to an event's body.
type Change struct{ apply func(*engine.Recipe) error }

// Set gives the field at a path, such as "data.status", a value that encoding/json can write.
// nil is null, and json.Number("10.50") keeps its spelling.
func Set(path string, value any) Change {
	return Change{func(r *engine.Recipe) error {
		text, err := json.Marshal(value)
		if err != nil {
			return fmt.Errorf("the value of %s: %w", path, err)
		}
		parsed, err := payload.ParsePath(path)
		r.Set = append(r.Set, payload.Edit{Path: parsed, Value: payload.Typed(string(text)).Literal()})
		return err
	}}
}

// Remove leaves out the field at a path.
func Remove(path string) Change {
	return Change{func(r *engine.Recipe) error {
		parsed, err := payload.ParsePath(path)
		r.Remove = append(r.Remove, parsed)
		return err
	}}
}

// Ref sets the business reference: the loan's originator_code, or the batch's id.
func Ref(ref string) Change {
	return Change{func(r *engine.Recipe) error {
		r.Ref = payload.Str(ref).Literal()
		return nil
	}}
}

// Body sends these bytes, freshly signed, in place of the catalogue's.
func Body(body []byte) Change {
	return Change{func(r *engine.Recipe) error {
		r.Body = payload.Str(string(body)).Literal()
		return nil
	}}
}

func (p *Provider) recipe(eventType string, changes []Change) engine.Recipe {
	p.sim.t.Helper()
	recipe := engine.Recipe{Type: eventType}
	for _, change := range changes {
		p.sim.must(change.apply(&recipe))
	}
	return recipe
}

// Emit makes an event, and returns when its first attempt is over.
func (p *Provider) Emit(eventType string, changes ...Change) Event {
	p.sim.t.Helper()
	name := fmt.Sprint("event_", p.sim.runs.Add(1))
	ran := p.run(engine.Source{}, engine.Step{Emit: &engine.Emit{Recipe: p.recipe(eventType, changes), As: name}})
	if len(ran.Notes) > 0 && !p.hasDestination() {
		p.sim.t.Fatalf("hooksim: %s; give Options a Receiver, or register a webhook first", ran.Notes[len(ran.Notes)-1])
	}
	emitted := ran.Emitted[0]
	return Event{ID: emitted.ID, Ref: emitted.Ref, provider: p, name: name}
}

func (p *Provider) hasDestination() (has bool) {
	p.sim.must(p.sim.server.Engine().Inspect(func(state engine.State) {
		has = p == p.sim.QIDTVM && len(state.Agents) > 0 || p == p.sim.IORQ && len(state.Webhooks) > 0
	}))
	return has
}

// Request returns one signed request for a new event, and sends nothing. It can be given to
// a handler's ServeHTTP, or to a client.
func (p *Provider) Request(eventType string, changes ...Change) *http.Request {
	s := p.sim
	s.t.Helper()
	config := s.apart()
	config.Start = s.Now()
	target := config.Target(p.name)
	target.URL = cmp.Or(target.PublicURL, target.URL)
	signed, err := engine.SignedRequest(s.ctx, config, p.name, p.recipe(eventType, changes))
	s.must(err)
	request, err := http.NewRequestWithContext(s.ctx, http.MethodPost, signed.URL, bytes.NewReader(signed.Body))
	s.must(err)
	request.Header = headerOf(signed.Headers)
	request.Host = cmp.Or(request.Header.Get("Host"), request.Host)
	return request
}

// Fault is what goes wrong with the receiver from now on. Counts are of attempts to come.
type Fault struct {
	Outage       time.Duration // requests do not reach it for this long
	OutageStatus int           // what the provider sees meanwhile; default: a refused connection
	LoseResponse int           // it gets them, but the provider counts a timeout
	HangUp       int           // the provider closes the connection right after the request
	Duplicate    int           // copies follow the next attempt
	Burst        int           // the next attempt is this many copies at the same moment
	Reorder      int           // this many next events are sent last first
	Clear        bool          // end the earlier faults first
}

// Fault injects a fault. [Provider.Steps] has more kinds.
func (p *Provider) Fault(f Fault) {
	p.sim.t.Helper()
	if min(f.LoseResponse, f.HangUp, f.Duplicate, f.Burst, f.Reorder, int(f.Outage)) < 0 || f.Burst > courier.MaxTogether {
		p.sim.t.Fatalf("hooksim: a fault's counts cannot be negative, and a burst has at most %d copies: %+v", courier.MaxTogether, f)
	}
	fault := engine.Fault{
		With: courier.Answer(f.OutageStatus), LoseResponse: f.LoseResponse, HangUp: f.HangUp, Duplicate: f.Duplicate, Burst: f.Burst, Reorder: f.Reorder, Clear: f.Clear,
	}
	if f.Outage > 0 {
		fault.Outage = &engine.Outage{For: f.Outage}
	}
	p.run(engine.Source{}, engine.Step{Fault: &fault})
}

// Steps runs a YAML list of a scenario's steps, and fails the test if an expectation fails.
func (p *Provider) Steps(yaml string) {
	p.sim.t.Helper()
	d := &strict.Decoder{File: "steps"}
	documents, err := strict.Documents(d.File, []byte(dedent(yaml)))
	p.sim.must(err)
	if len(documents) != 1 {
		p.sim.t.Fatalf("hooksim: Steps takes one YAML list, such as \"- advance: 1h\"")
	}
	var steps []engine.Step
	d.Decode(documents[0], &steps, "steps")
	p.run(engine.Source{Decoder: d, ReadFile: scenario.Besides(".")}, steps...)
}

// dedent removes the tabs that Go source puts before each line of a raw string, which YAML forbids.
func dedent(text string) string { return regexp.MustCompile(`(?m)^\t+`).ReplaceAllString(text, "") }
