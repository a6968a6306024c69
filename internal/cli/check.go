package cli

import (
	"fmt"

	"github.com/hooksim/hooksim/internal/check"
	"github.com/hooksim/hooksim/internal/engine"
	"github.com/hooksim/hooksim/internal/report"
)

func checkCommand() command {
	return command{
		use: "check PROVIDER", group: testing, least: 1, most: 1,
		flags: receiverFlags + probeFlags + "event only skip strict export " + networkFlags + reportFlags,
		short: "Find what a receiver gets wrong, with no scenario to write",
		long: "For IORQ it covers sandbox and production both, unless --env names one. Without a probe,\n" +
			"idempotency is not verified. hooksim list checks shows the checks.",
		examples: []string{
			"hooksim check iorq --to http://localhost:3000/webhooks/iorq --probe 'http://localhost:3000/effects?ref={ref}'",
			"hooksim check qidtvm --to http://localhost:3000/webhooks/qidtvm --only forgery --junit report.xml",
			"hooksim check iorq --export dedupe.replay",
		},
		complete: completeProvider, run: runCheck,
	}
}

func runCheck(in *invocation) error {
	provider, eventType, config, err := in.single(in.Event, in.Export == "")
	if err != nil {
		return err
	}
	var advance func(int64)
	suite, err := check.New(config, check.Options{
		Provider: provider, Event: eventType, Only: in.Only, Skip: in.Skip, Strict: in.Strict,
		Reproduce: func(id string) string { return in.again(config.Seed, "only skip", provider, "--only", id) },
		Progress:  func(done int) { advance(int64(done)) },
	})
	if err != nil {
		return err
	}
	if in.Export != "" {
		text, err := suite.Export(in.Export)
		if err == nil {
			_, err = in.Stdout.Write(text)
		}
		return err
	}
	out, err := in.open("check", config)
	if err != nil {
		return err
	}
	out.Printf("%s\n\n", out.Bold(fmt.Sprintf("Checking %s with %s's %s", in.destination(provider), provider, eventType)))
	if err := in.await(config, provider, config.Target(provider).URL); err != nil {
		out.fail(provider, err)
		return out.close()
	}
	advance, clearBar := in.progress(int64(suite.Len()), "checks")
	suite.Run(in.ctx, &out.Run)
	clearBar()
	out.List(out.Cases)
	for _, c := range out.Cases {
		if c.Outcome == engine.Failed || c.Outcome == engine.Warning || c.Outcome == report.Errored {
			out.End(c, c.ID)
		}
	}
	return out.close()
}
