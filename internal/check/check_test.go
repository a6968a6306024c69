package check_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hooksim/hooksim/internal/check"
	"github.com/hooksim/hooksim/internal/engine"
	"github.com/hooksim/hooksim/internal/ident"
	"github.com/hooksim/hooksim/internal/iorq"
	"github.com/hooksim/hooksim/internal/probe"
	"github.com/hooksim/hooksim/internal/receiver"
	"github.com/hooksim/hooksim/internal/report"
	"github.com/hooksim/hooksim/internal/scenario"
	"github.com/hooksim/hooksim/testdata/receivers"
)

func run(t testing.TB, config engine.Config, options check.Options) *report.Run {
	t.Helper()
	config.RunID = ident.Fresh()
	suite, err := check.New(config, options)
	if err != nil {
		t.Fatal(err)
	}
	result := &report.Run{Noun: "check"}
	suite.Run(t.Context(), result)
	return result
}

func findings(r *report.Run) (cases []report.Case, text string) {
	for _, c := range r.Cases {
		if c.Outcome != engine.Passed && c.Outcome != engine.Unverified {
			cases, text = append(cases, c), fmt.Sprintf("%s\n%s %s: %s", text, c.Outcome, c.ID, c.Text())
		}
	}
	return cases, text
}

func caseOf(t *testing.T, r *report.Run, id string) report.Case {
	t.Helper()
	at := slices.IndexFunc(r.Cases, func(c report.Case) bool { return c.ID == id })
	if at < 0 {
		t.Fatalf("%s was not run", id)
	}
	return r.Cases[at]
}

func each(t *testing.T, variants []receivers.Variant, test func(*testing.T, receivers.Variant, string)) {
	for _, v := range variants {
		for _, provider := range v.Providers() {
			t.Run(provider+" "+v.Name, func(t *testing.T) {
				t.Parallel()
				test(t, v, provider)
			})
		}
	}
}

func TestEachBugGivesOneFindingFromItsOwnCheck(t *testing.T) {
	each(t, receivers.Faulty(), func(t *testing.T, v receivers.Variant, provider string) {
		result := run(t, v.Start(t, provider), check.Options{Provider: provider})
		found, text := findings(result)
		outcome, status := engine.Failed, engine.Failure
		if v.Warns {
			outcome, status = engine.Warning, engine.OK
		}
		if len(found) != 1 || found[0].ID != v.Check || found[0].Outcome != outcome || !strings.Contains(text, v.Says) || result.Status != status {
			t.Fatalf("want one %s of %s saying %q, and status %d; got status %d and:%s", outcome, v.Check, v.Says, status, result.Status, text)
		}
		for _, label := range []string{"sent", "answer", "rule", "cost", "fix"} {
			if !slices.ContainsFunc(found[0].Details, func(d report.Detail) bool { return d.Label == label }) {
				t.Errorf("the finding has no %s:%s", label, text)
			}
		}
	})
}

// The receivers keep their ledgers from one run to the next.
func TestCorrectReceiversRaiseNoAlarmIn50Runs(t *testing.T) {
	runs := 50
	if testing.Short() {
		runs = 2
	}
	var all sync.WaitGroup // a run is mostly waiting, so more go at once than t.Parallel allows
	for _, v := range receivers.Correct() {
		for _, provider := range v.Providers() {
			config := v.Start(t, provider)
			all.Go(func() {
				t.Run(provider+" "+v.Name, func(t *testing.T) {
					for config.Seed = range int64(runs) {
						result := run(t, config, check.Options{Provider: provider, Strict: true})
						if _, text := findings(result); result.Count(engine.Passed) != len(result.Cases) {
							t.Fatalf("seed %d: %s%s", config.Seed, result.Totals(), text)
						}
					}
				})
			})
		}
	}
	all.Wait()
}

func TestSubtleBugsAreLeftToExplore(t *testing.T) {
	each(t, receivers.Subtle(), func(t *testing.T, v receivers.Variant, provider string) {
		if _, text := findings(run(t, v.Start(t, provider), check.Options{Provider: provider})); text != "" {
			t.Fatal(text)
		}
	})
}

func TestWithoutAProbeIdempotencyIsNotVerified(t *testing.T) {
	config := receivers.Named(t, "does not dedupe").Start(t, iorq.Name)
	config.IORQ.Probe = nil
	result := run(t, config, check.Options{Provider: iorq.Name})
	if c := caseOf(t, result, "dedupe.retry"); c.Outcome != engine.Unverified || result.Status != engine.OK {
		t.Errorf("dedupe.retry is %s, and the status %d", c.Outcome, result.Status)
	}
	if notes := strings.Join(result.Notes, ""); !strings.Contains(notes, "Idempotency was NOT verified") || !strings.Contains(notes, "--probe") {
		t.Errorf("notes: %q", notes)
	}
}

func TestAForgeryAnswered2xxWithoutAProbe(t *testing.T) {
	for _, tc := range []struct {
		provider string
		strict   bool
		want     engine.Outcome
	}{{receivers.QI, false, engine.Warning}, {receivers.QI, true, engine.Failed}, {receivers.IORQ, false, engine.Failed}} {
		config := receivers.Named(t, "verifies nothing").Start(t, tc.provider)
		config.Target(tc.provider).Probe = nil
		found, text := findings(run(t, config, check.Options{Provider: tc.provider, Strict: tc.strict}))
		if len(found) != 1 || found[0].Outcome != tc.want {
			t.Errorf("%+v:%s", tc, text)
		}
	}
}

func TestABrokenProbeIsReportedAndFailsTheRun(t *testing.T) {
	var calls atomic.Int64
	for name, tc := range map[string]struct {
		ask    func() (string, error)
		says   string
		status engine.Status
	}{
		"always 0": {func() (string, error) { return "0", nil }, "always answers the same", engine.Failure},
		"always 1": {func() (string, error) { return "1", nil }, "always answers the same", engine.Failure},
		"a page":   {func() (string, error) { return "<html>", nil }, "one whole number", engine.Failure},
		"counts its calls": {
			func() (string, error) { return strconv.FormatInt(calls.Add(1), 10), nil }, "genuine.effect", engine.Failure,
		},
		"unreachable": {
			func() (string, error) { return "", &probe.Error{Unreachable: true, Cause: "refused"} }, "refused", engine.Unreachable,
		},
	} {
		t.Run(name, func(t *testing.T) {
			config := receivers.Variant{}.Start(t, iorq.Name)

			config.Patience.Timeout = 20 * time.Millisecond
			config.IORQ.Probe = &probe.Probe{Source: name, Ask: func(context.Context, string) (string, error) { return tc.ask() }}
			result := run(t, config, check.Options{Provider: iorq.Name, Only: []string{"dedupe", "forgery.no-effect"}})
			found, text := findings(result)
			if len(found) != 1 || !strings.Contains(text, tc.says) || result.Status != tc.status || result.Count(engine.Passed) != 1 {
				t.Errorf("status %d, %s%s", result.Status, result.Totals(), text)
			}
		})
	}
}

func TestAProbeThatIgnoresTheReferenceIsReported(t *testing.T) {
	var total atomic.Int64
	config := receivers.Variant{Change: func(r *receivers.Rig) {
		r.Handle = func(*receiver.Event) int {
			total.Add(1)
			return 200
		}
	}}.Start(t, iorq.Name)
	config.IORQ.Probe = &probe.Probe{Ask: func(context.Context, string) (string, error) { return strconv.FormatInt(total.Load(), 10), nil }}
	if found, text := findings(run(t, config, check.Options{Provider: iorq.Name})); len(found) != 1 || !strings.Contains(text, "does not go by the reference") {
		t.Error(text)
	}
}

func TestOnlyAndSkipSelect(t *testing.T) {
	checks, err := check.Select(check.V2, []string{"signature", "body.*b"}, []string{"body.1mb", "types.list"})
	var ids []string
	for _, c := range checks {
		ids = append(ids, c.ID)
	}
	if want := []string{"genuine.accepted", "body.150kb", "signature.second", "signature.first"}; err != nil || !slices.Equal(ids, want) {
		t.Errorf("got %v, %v; want %v", ids, err, want)
	}
	if _, err := check.Select(check.QI, []string{"dedupe.retri"}, nil); err == nil || !strings.Contains(err.Error(), `"dedupe.retry"`) {
		t.Errorf("got %v", err)
	}
}

func TestEveryCheckExportsAsAScenarioThatRuns(t *testing.T) {
	each(t, []receivers.Variant{{Name: "v2"}, receivers.Named(t, "speaks v1")}, func(t *testing.T, v receivers.Variant, provider string) {
		config := v.Start(t, provider)
		suite, err := check.New(config, check.Options{Provider: provider})
		checks, errSelect := check.Select(check.AudienceOf(provider, v.Contract), nil, nil)
		if err = errors.Join(err, errSelect); err != nil {
			t.Fatal(err)
		}
		for _, c := range checks {
			if result := runExported(t, suite, config, c.ID); result.Err != nil || result.Count(engine.Passed) != len(result.Verdicts) || len(result.Verdicts) == 0 {
				t.Errorf("%s: %v, %+v", c.ID, result.Err, result.Verdicts)
			}
		}
	})
}

func TestAnExportedCheckStillCatchesItsBug(t *testing.T) {
	config := receivers.Named(t, "dedupes on webhook-id").Start(t, iorq.Name)
	suite, err := check.New(config, check.Options{Provider: iorq.Name})
	if err != nil {
		t.Fatal(err)
	}
	if failure := runExported(t, suite, config, "dedupe.replay").Failure(); failure == nil || failure.Actual != "2" {
		t.Errorf("got %v", failure)
	}
}

func runExported(t *testing.T, suite *check.Suite, config engine.Config, id string) *scenario.Result {
	t.Helper()
	text, err := suite.Export(id)
	if err != nil {
		t.Fatal(err)
	}
	scenarios, err := (&scenario.Loader{Config: config}).Parse(id, text)
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	return scenarios[0].Run(t.Context(), config)
}
