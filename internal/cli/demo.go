package cli

import (
	"fmt"

	"github.com/hooksim/hooksim/internal/engine"
	"github.com/hooksim/hooksim/internal/report"
	"github.com/hooksim/hooksim/internal/settings"
)

func demoCommand() command {
	return command{
		use: "demo", group: testing, examples: []string{"hooksim demo"}, run: demo,
		short: "See both providers at work, against a correct receiver and a naive one",
		long:  "It needs no set-up, reads no configuration, and sends only to receivers of its own.",
	}
}

func demo(in *invocation) error {
	for _, act := range []struct {
		to        settings.To
		heading   string
		scenarios []string
		want      engine.Status
	}{
		{settings.Builtin, "1. A correct receiver", []string{"qidtvm/other-agent-outage", "iorq/remounted-retry", "iorq/retry-schedule"}, engine.OK},
		{
			settings.BuiltinNaive, "2. A naive receiver, which dedupes on QI's token and on IORQ's envelope id. It answers 200 every time.",
			[]string{"qidtvm/other-agent-outage", "iorq/remounted-retry"}, engine.Failure,
		},
	} {
		in.Settings = &settings.Settings{QIDTVM: settings.Receiver{To: act.to}, IORQ: settings.Receiver{To: act.to}}
		config, err := in.configure()
		if err != nil {
			return err
		}
		scenarios, err := in.load(config, act.scenarios...)
		if err != nil {
			return err
		}
		out := &output{Terminal: report.Terminal{Out: in.Stdout, Palette: in.palette()}}
		out.Printf("%s\n\n", out.Bold(act.heading))
		for _, s := range scenarios {
			result := in.play(out, s, config, fmt.Sprintf("hooksim run %s --to %s --seed %d", s.ID, act.to, config.Seed))
			if result.Status() != act.want {
				return exit(max(result.Status(), engine.Failure))
			}
		}
	}
	fmt.Fprint(in.Stdout, "Those two failures are the point: the naive receiver booked each payment three times, and only the probe could tell.\n\n",
		"Now try yours:\n  hooksim check iorq --to http://localhost:3000/webhooks/iorq --secret whsec_...\n",
		"  hooksim check qidtvm --to http://localhost:3000/webhooks/qidtvm --secret ...\n")
	return nil
}
