package cli

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/hooksim/hooksim/internal/catalog"
	"github.com/hooksim/hooksim/internal/engine"
	"github.com/hooksim/hooksim/internal/journal"
	"github.com/hooksim/hooksim/internal/payload"
	"github.com/hooksim/hooksim/internal/scenario"
	"github.com/hooksim/hooksim/internal/strict"
)

func triggerCommand() command {
	return command{
		use: "trigger PROVIDER [TYPE]", group: testing, least: 1, most: 2,
		flags: receiverFlags + "ref body print server " + probeFlags + networkFlags + reportFlags,
		short: "Emit one event and follow it through its retries",
		long: "It exits with 0 if the event was delivered. TYPE may be left out with --sample or --body.\n" +
			"With --server, the event goes to that server's destinations, and its retries stay on that server's clock.",
		examples: []string{
			"hooksim trigger iorq installment.settled --to http://localhost:3000/webhooks/iorq",
			"hooksim trigger qidtvm settlement.payment_batch_status_change --set data.status=completed --to http://localhost:3000/webhooks/qidtvm",
			"hooksim trigger iorq charge.issued --env production --to http://localhost:3000/webhooks/iorq --print curl",
		},
		complete: func(args []string) ([]string, cobra.ShellCompDirective) {
			if len(args) == 1 && slices.Contains(engine.Providers(), args[0]) {
				return catalog.Types(engine.Catalog{}.Entries(args[0])), cobra.ShellCompDirectiveNoFileComp
			}
			return completeProvider(args)
		},
		run: trigger,
	}
}

func trigger(in *invocation) error {
	chosen := ""
	if len(in.args) > 1 {
		chosen = in.args[1]
	}
	if in.OnCommandLine("to") && !in.OnCommandLine("server") {
		in.Server = ""
	}
	provider, eventType, config, err := in.single(chosen, in.Server == "" && in.Print == "")
	if err != nil {
		return err
	}
	recipe := engine.Recipe{Type: eventType}
	if in.Ref != "" {
		recipe.Ref = payload.Str(strict.Escape(in.Ref))
	}
	if in.Body != "" {
		text, err := in.readText(in.Body)
		if err != nil {
			return err
		}
		if _, err := catalog.ParseSample(string(in.Body), text); err != nil {
			return err
		}
		recipe.Type, recipe.Body = chosen, payload.Str(strict.Escape(string(text)))
	}
	switch {
	case in.Print != "":
		return in.print(config, provider, recipe)
	case in.Server != "":
		return in.triggerRemote(config, provider, recipe)
	}
	expect := &engine.Expect{Traffic: engine.Traffic{Outcome: journal.Delivered}}
	if in.OnCommandLine("probe") || in.OnCommandLine("probe-cmd") {
		expect.Effects = new(1)
	}
	s := &scenario.Scenario{
		ID: provider, Name: "One event, through its retries", Provider: provider,
		Steps: []engine.Step{{Emit: &engine.Emit{Recipe: recipe}}, {Advance: new(engine.Idle)}, {Expect: expect}},
	}
	if err := s.Validate(config); err != nil {
		return err
	}
	out, err := in.open("event", config)
	if err != nil {
		return err
	}
	if err := in.await(config, provider, config.Target(provider).URL); err != nil {
		out.fail(provider, err)
	} else {
		in.play(out, s, config, in.again(config.Seed, "", in.args...))
	}
	return out.close()
}

// print shows the signed request. Its custom headers are in it, since it is meant to be sent.
func (in *invocation) print(config engine.Config, provider string, recipe engine.Recipe) error {
	request, err := engine.SignedRequest(in.ctx, config, provider, recipe)
	switch {
	case err != nil:
		return err
	case in.Print == "body":
		_, err = in.Stdout.Write(request.Body)
	default:
		if config.Target(provider).URL == "" {
			fmt.Fprintln(in.Stderr, "There is no --to, so the request is for", request.URL)
		}
		_, err = fmt.Fprintln(in.Stdout, request.Curl())
	}
	return err
}
