package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/hooksim/hooksim/internal/engine"
	"github.com/hooksim/hooksim/internal/explore"
	"github.com/hooksim/hooksim/internal/report"
	"github.com/hooksim/hooksim/internal/scenario"
	"github.com/hooksim/hooksim/internal/words"
)

func exploreCommand() command {
	return command{
		use: "explore SCENARIO", group: testing, least: 1, most: 1, flags: "runs duration concurrency out " + scenarioFlags + reportFlags,
		short: "Rerun a happy path under random faults, and shrink what breaks",
		long: "After the faults, the probe must answer as it does without them, and every genuine delivery must\n" +
			"have been accepted. The probe may answer a count, or a text such as a status. 4 runs go at once by default.",
		examples: []string{
			"hooksim explore qidtvm/settlement-lifecycle --to http://localhost:3000/webhooks/qidtvm --probe 'http://localhost:3000/effects?ref={ref}' --runs 50",
			"hooksim explore iorq/happy-path --to builtin --duration 1s",
		},
		complete: completeScenario, run: runExplore,
	}
}

func runExplore(in *invocation) error {
	config, err := in.configure()
	if err != nil {
		return err
	}
	scenarios, err := in.load(config, in.args[0])
	if err != nil {
		return err
	}
	if _, err := os.Stat(string(in.Out)); err == nil {
		return in.Problem("out", string(in.Out)+" already exists; give another name, or remove it")
	}
	out, err := in.open("exploration", config)
	if err != nil {
		return err
	}
	for i := 0; i < len(scenarios) && in.ctx.Err() == nil; i++ {
		s := scenarios[i]
		out.Printf("%s\n", out.Bold("Exploring "+words.Excerpt(s.Name, 200)))
		if err := in.await(config, s.Provider, s.URLs(config)...); err != nil {
			out.fail(s.ID, err)
			continue
		}
		c, status := in.explore(out, config, s)
		out.Cases = append(out.Cases, c)
		out.Worsen(status)
		out.End(c, "")
	}
	return out.close()
}

func (in *invocation) explore(out *output, config engine.Config, s *scenario.Scenario) (report.Case, engine.Status) {
	began := time.Now()
	options := explore.Options{Runs: in.Runs, Duration: time.Duration(in.Duration), Concurrency: in.Concurrency}
	advance, clearBar := in.progress(int64(options.Limit()), "runs")
	options.Progress = func(runs int) { advance(int64(runs)) }
	outcome, err := explore.Run(in.ctx, config, s, options)
	clearBar()
	for _, note := range outcome.Notes {
		out.Printf("%s\n", out.Faint(note))
	}
	c := report.Case{
		ID: s.ID, Name: s.Name, Provider: s.Provider, Outcome: engine.Passed, Took: time.Since(began),
		Summary: words.Count(outcome.Runs, "run") + " with faults all ended as the clean run did",
	}
	if status := engine.StatusOf(err); err != nil {
		c.Outcome, c.Summary = report.Errored, report.Explain(err)
		if status == engine.Failure {
			c.Outcome = engine.Failed
		}
		return c, status
	}
	found := outcome.Found
	if found == nil {
		return c, engine.OK
	}
	out.Printf("Run %d went wrong, with %s. It shrinks to %s:\n\n", outcome.Runs, found.From, found.Size)
	out.Begin("The shrunk run", in.destination(s.Provider), found.Result.Start)
	for _, entry := range found.Result.Timeline {
		if entry.Verdict == nil || entry.Verdict.Outcome != engine.Passed {
			out.Observe(entry)
		}
	}
	failure := found.Result.Failure()
	c.Outcome, c.Summary, c.Results = engine.Failed, failure.Subject+", with "+found.Size.String(), []*scenario.Result{found.Result}
	c.Add("expected", failure.Expected)
	c.Add("actual", failure.Actual)
	c.Add("answer", report.Answer(failure.Attempt))
	c.Add("again", fmt.Sprintf("it failed in %d of %d more runs", found.Failures, found.Of))
	path, err := saveNew(cmp.Or(string(in.Out), strings.TrimSuffix(filepath.Base(s.ID), filepath.Ext(s.ID))+"-regression.yaml"), found.Text)
	if err != nil {
		c.Add("scenario", fmt.Sprintf("it could not be saved (%v), so here it is:\n%s", err, found.Text))
		return c, engine.Failure
	}
	c.Add("scenario", path)
	asRun := *in
	asRun.command = "run"
	c.Add("reproduce", asRun.again(config.Seed, "runs duration concurrency out var", path))
	return c, engine.Failure
}

// saveNew writes a file without replacing any: if the name is taken, it adds a number.
func saveNew(path string, text []byte) (string, error) {
	extension := filepath.Ext(path)
	for n, name := 2, path; ; n++ {
		if err := createNew(name, text); !errors.Is(err, fs.ErrExist) {
			return name, err
		}
		name = fmt.Sprintf("%s-%d%s", strings.TrimSuffix(path, extension), n, extension)
	}
}

// createNew writes a file that does not exist yet, and its folder.
func createNew(path string, text []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = file.Write(text)
	return errors.Join(err, file.Close())
}
