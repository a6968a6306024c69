package cli

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/hooksim/hooksim/internal/clock"
	"github.com/hooksim/hooksim/internal/delivery"
	"github.com/hooksim/hooksim/internal/engine"
	"github.com/hooksim/hooksim/internal/probe"
	"github.com/hooksim/hooksim/internal/receiver"
	"github.com/hooksim/hooksim/internal/scenario"
	"github.com/hooksim/hooksim/internal/settings"
	"github.com/hooksim/hooksim/internal/strict"
)

// configure returns the engine's configuration, and starts the built-in receivers that it names.
func (in *invocation) configure() (engine.Config, error) {
	config, err := in.Engine()
	if err != nil {
		return config, err
	}
	var builtin *receiver.Server
	for _, provider := range engine.Providers() {
		to, target := in.For(provider).To, config.Target(provider)
		if !to.IsBuiltin() {
			continue
		}
		if builtin == nil {
			if builtin, err = receiver.Start(); err != nil {
				return config, err
			}
			in.cleanups = append(in.cleanups, builtin.Close)
			in.Vars = withDefault(in.Vars, "state_probe", builtin.URL+receiver.StatePath)
		}
		r := builtin.Attach(&config, provider)
		if r.URL = target.PublicURL; to == settings.BuiltinNaive {
			r.Naive()
		}
	}
	if in.QIDTVM.To.IsBuiltin() && in.IORQ.To.IsBuiltin() && in.Settle == nil {
		config.Patience = probe.Patience{} // it has acted by the time it answers
	}
	return config, nil
}

func withDefault(vars scenario.Vars, name, value string) scenario.Vars {
	if vars == nil {
		vars = scenario.Vars{}
	}
	vars[name] = cmp.Or(vars[name], strict.Quoted(value))
	return vars
}

// single is configure for a command whose first argument is a provider. It returns the event type to send.
func (in *invocation) single(chosenType string, needsURL bool) (provider, eventType string, config engine.Config, err error) {
	if provider, err = in.provider(); err != nil {
		return "", "", config, err
	}
	if err = in.Usable(provider); err != nil {
		return "", "", config, err
	}
	if config, err = in.configure(); err != nil {
		return "", "", config, err
	}
	if needsURL && config.Target(provider).URL == "" {
		return "", "", config, errors.New("there is no receiver to send to; pass --to URL, or --to builtin to try hooksim's own")
	}
	eventType = config.EventType(provider, chosenType)
	return provider, eventType, config, in.samplesUsed(config, map[string][]string{provider: {eventType}})
}

// samplesUsed refuses a --sample that none of the types to be sent, by provider, would use.
func (in *invocation) samplesUsed(config engine.Config, sent map[string][]string) error {
	for _, provider := range engine.Providers() {
		for _, sample := range config.Target(provider).Samples {
			eventType := config.Catalog.Of(provider).TypeOf(sample.Body)
			if in.OnCommandLine("sample") && !slices.Contains(sent[provider], eventType) {
				return sample.Problem(fmt.Sprintf("this is a sample of %s's %s, and no such event is to be sent; send that type, or leave out --sample", provider, eventType))
			}
		}
	}
	return nil
}

// destination names the receiver under test for a heading.
func (in *invocation) destination(provider string) string {
	if to := in.For(provider).To; to.IsBuiltin() {
		return "hooksim's own receiver (" + string(to) + ")"
	}
	return delivery.Redact(string(in.For(provider).To))
}

// await waits for --wait until each URL answers. A proxy that answers for a receiver that
// is not up yet does not count. It asks with GET, which no receiver acts on.
func (in *invocation) await(config engine.Config, provider string, urls ...string) error {
	patience := probe.Patience{Timeout: time.Duration(in.Wait)}
	for i := 0; i < len(urls) && in.Wait > 0; i++ {
		request := delivery.Request{Method: http.MethodGet, URL: urls[i]}
		if target := config.Target(provider); urls[i] == target.URL {
			request.Headers = target.Headers
		}
		var last delivery.Result
		up, err := patience.Poll(in.ctx, func() (bool, error) {
			last = config.Client.Send(in.ctx, request, delivery.Options{Deadline: min(patience.Timeout, 2*time.Second)})
			return last.Status != 0 && (last.Status < http.StatusBadGateway || last.Status > http.StatusGatewayTimeout), nil
		})
		if err != nil {
			return err
		}
		if !up {
			cause := cmp.Or(last.Failure, fmt.Sprintf("it still answers %d", last.Status))
			return &engine.UnreachableError{URL: urls[i], Cause: cause + ", after a wait of " + clock.Format(patience.Timeout)}
		}
	}
	return nil
}
