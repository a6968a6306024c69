package cli

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"gopkg.in/yaml.v3"

	"github.com/hooksim/hooksim/internal/control"
	"github.com/hooksim/hooksim/internal/delivery"
	"github.com/hooksim/hooksim/internal/engine"
	"github.com/hooksim/hooksim/internal/payload"
	"github.com/hooksim/hooksim/internal/probe"
	"github.com/hooksim/hooksim/internal/report"
	"github.com/hooksim/hooksim/internal/strict"
	"github.com/hooksim/hooksim/internal/view"
)

func healthCommand() command {
	return command{
		use: "health", group: authoring, flags: "server wait", examples: []string{"hooksim health --server http://127.0.0.1:8780 --wait 10s"},
		short: "Ask a running hooksim serve whether it is ready",
		long:  "It exits with 0 if it is, and with 1 if not, as a container's health check needs.",
		run: func(in *invocation) error {
			var health control.Health
			var last error
			if ready, _ := (probe.Patience{Timeout: time.Duration(in.Wait)}).Poll(in.ctx, func() (bool, error) {
				last = in.call(http.MethodGet, "/_sim/health", nil, &health)
				return last == nil, nil
			}); !ready {
				fmt.Fprintln(in.Stderr, last)
				return exit(engine.Failure)
			}
			fmt.Fprintln(in.Stdout, health.Status)
			return nil
		},
	}
}

// call calls the control API of the server that the settings name.
func (in *invocation) call(method, path string, body []byte, answer any) error {
	base := strings.TrimSuffix(cmp.Or(string(in.Server), "http://"+defaultListen), "/")
	request, err := http.NewRequestWithContext(in.ctx, method, base+path, bytes.NewReader(body))
	if err != nil {
		return err
	}
	client := http.Client{Transport: &http.Transport{DisableKeepAlives: true}, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if err != nil {
		return cmp.Or[error](in.ctx.Err(), &probe.Error{Unreachable: true, Cause: fmt.Sprintf("no hooksim answers at %s (%v); start one with hooksim serve", delivery.Redact(base), errors.Unwrap(err))})
	}
	defer response.Body.Close()
	var refused struct{ Message string }
	if response.StatusCode != http.StatusOK {
		answer = &refused
	}
	if err := json.NewDecoder(response.Body).Decode(answer); err != nil || response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s answered %d: %s", delivery.Redact(base), response.StatusCode, cmp.Or(refused.Message, "is it a hooksim serve?"))
	}
	return nil
}

// triggerRemote emits into a running server, and shows the first attempts.
func (in *invocation) triggerRemote(config engine.Config, provider string, recipe engine.Recipe) error {
	for name := range in.sources.Given {
		if !slices.Contains(strings.Fields("server set sample fund ref body "+reportFlags), name) {
			return in.Problem(name, "with --server, the server's own settings decide this; remove the flag")
		}
	}
	target := config.Target(provider)
	recipe.Set, recipe.FundID = target.Edits, engine.Fund(target.Fund)
	if sample := engine.SampleFor(config.Catalog.Of(provider), target.Samples, recipe.Type); sample != nil && recipe.Body.IsZero() {
		recipe.Template = payload.Str(strict.Escape(string(sample.Text)))
	}
	var node yaml.Node
	if err := node.Encode([]engine.Step{{Emit: &engine.Emit{Recipe: recipe}}}); err != nil {
		return err
	}
	var steps payload.Value
	steps.UnmarshalNode(&strict.Decoder{}, &node)
	out, err := in.open("event", config)
	if err != nil {
		return err
	}
	var ran control.Ran
	var page control.Deliveries
	if err = in.call(http.MethodPost, "/_sim/"+provider+"/steps", []byte(steps.String()), &ran); err == nil && len(ran.Events) == 1 {
		err = in.call(http.MethodGet, "/_sim/deliveries?event="+ran.Events[0].ID, nil, &page)
	}
	if err != nil || len(ran.Events) != 1 {
		out.fail(provider, cmp.Or(err, errors.New("the server made no event; is it a hooksim serve?")))
		return out.close()
	}
	out.Printf("%s\n", out.Entry(engine.Entry{Emitted: &ran.Events[0]}))
	for _, note := range ran.Notes {
		out.Printf("  %s\n", out.Entry(engine.Entry{Note: note}))
	}
	c := report.Case{ID: provider, Name: ran.Events[0].Type, Provider: provider, Outcome: engine.Passed, Summary: "delivered"}
	for _, d := range page.Deliveries {
		out.Printf("%s\n", out.Delivery(d))
	}
	if len(page.Deliveries) == 0 || slices.ContainsFunc(page.Deliveries, func(d view.Delivery) bool { return !d.OK }) {
		c.Outcome, c.Summary, out.Status = engine.Failed, "not delivered; any retries follow the server's clock", engine.Failure
	}
	out.Cases = append(out.Cases, c)
	out.End(c, "")
	return out.write()
}
