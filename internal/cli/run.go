package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/hooksim/hooksim/internal/engine"
	"github.com/hooksim/hooksim/internal/report"
	"github.com/hooksim/hooksim/internal/scenario"
	"github.com/hooksim/hooksim/internal/strict"
)

const scenarioFlags = receiverFlags + "var stop-at-first-failure " + probeFlags + networkFlags

func runCommand() command {
	return command{
		use: "run FILE|DIR|NAME...", group: testing, least: 1, most: -1, flags: scenarioFlags + reportFlags,
		short: "Run scenarios: files, folders, or bundled ones by name",
		long:  "Every scenario is checked before anything is sent. The names qidtvm, iorq and all stand for the bundled library.",
		examples: []string{
			"hooksim run iorq/lost-response --to http://localhost:3000/webhooks/iorq",
			"hooksim run qidtvm --to http://localhost:3000/webhooks/qidtvm --junit report.xml",
			"hooksim run all --to builtin --quiet",
		},
		complete: completeScenario, run: run,
	}
}

func completeScenario([]string) ([]string, cobra.ShellCompDirective) {
	return append(scenario.Library(), scenario.All), cobra.ShellCompDirectiveDefault
}

// load reads the scenarios that the arguments name, and checks the settings that they need.
func (in *invocation) load(config engine.Config, args ...string) ([]*scenario.Scenario, error) {
	loader := scenario.Loader{Config: config, Vars: scenario.Vars{}, Defaults: in.Vars, Env: in.System.Env, Skip: []string{in.File, string(in.Catalog)}}
	for _, v := range in.Var {
		loader.Vars[v.Name] = strict.Scalar(strict.Escape(v.Value))
	}
	scenarios, err := loader.Load(args...)
	if err != nil {
		return nil, err
	}
	if unused := loader.Unused(); len(unused) > 0 && in.OnCommandLine("var") {
		return nil, in.Problem("var", fmt.Sprintf("no scenario uses ${%s}; check its spelling, or leave it out", unused[0]))
	}
	sent := map[string][]string{}
	for _, s := range scenarios {
		sent[s.Provider] = append(sent[s.Provider], s.Types()...)
	}
	for _, provider := range engine.Providers() {
		if _, used := sent[provider]; used {
			err = cmp.Or(err, in.Usable(provider))
		}
	}
	return scenarios, cmp.Or(err, in.samplesUsed(config, sent))
}

func run(in *invocation) error {
	config, err := in.configure()
	if err != nil {
		return err
	}
	scenarios, err := in.load(config, in.args...)
	if err != nil {
		return err
	}
	out, err := in.open("scenario", config)
	if err != nil {
		return err
	}
	down := map[string]bool{}
	for _, s := range scenarios {
		urls := s.URLs(config)
		if in.ctx.Err() != nil || slices.ContainsFunc(urls, func(url string) bool { return down[url] }) {
			out.Cases = append(out.Cases, report.Case{ID: s.ID, Name: s.Name, Provider: s.Provider, Outcome: engine.Unverified, Summary: "not run"})
			continue
		}
		if err = in.await(config, s.Provider, urls...); err != nil {
			out.fail(s.ID, err)
		} else {
			err = in.play(out, s, config, in.again(config.Seed, "", s.ID)).Err
		}
		if unreachable, ok := errors.AsType[*engine.UnreachableError](err); ok {
			down[unreachable.URL] = true
		}
	}
	out.Worsen(engine.StatusOf(in.ctx.Err()))
	if slices.ContainsFunc(out.Cases, func(c report.Case) bool { return len(c.Results) > 0 && c.Results[0].Count(engine.Unverified) > 0 }) {
		out.Notes = append(out.Notes, "Some effects were not verified: a status cannot show an event booked twice. Add --probe URL or --probe-cmd CMD.")
	}
	return out.close()
}

// play runs one scenario, with its timeline.
func (in *invocation) play(out *output, s *scenario.Scenario, config engine.Config, reproduce string) *scenario.Result {
	config = s.Started(config)
	origin := s.ID
	if slices.Contains(s.URLs(config), config.Target(s.Provider).URL) {
		origin += " to " + in.destination(s.Provider)
	}
	out.Begin(s.Name, origin, config.Start)
	config.Observe = out.Observe
	result := s.Run(in.ctx, config)
	c := report.FromResult(result, reproduce)
	out.Cases = append(out.Cases, c)
	out.Worsen(result.Status())
	label := ""
	if out.Quiet {
		label = s.Name
	}
	out.End(c, label)
	return result
}
