package scenario_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/hooksim/hooksim/internal/engine"
	"github.com/hooksim/hooksim/internal/journal"
	"github.com/hooksim/hooksim/internal/scenario"
	"github.com/hooksim/hooksim/internal/strict"
	"github.com/hooksim/hooksim/internal/testkit"
	"github.com/hooksim/hooksim/testdata/receivers"
)

// matchingBugs names, for each bundled scenario that judges the receiver, a receiver that it must fail.
var matchingBugs = map[string]string{
	"qidtvm/assignment-lifecycle":  "refuses the types that it does not handle",
	"qidtvm/body-styles":           "re-encodes as Python does",
	"qidtvm/concurrent-copies":     "checks and then inserts",
	"qidtvm/forgeries":             "ignores uri",
	"qidtvm/four-attempts":         "answers a duplicate with 409",
	"qidtvm/hang-up":               "works under the request's context",
	"qidtvm/happy-path":            "has another secret",
	"qidtvm/late-old-event":        "lets a late event overwrite the state",
	"qidtvm/lost-response":         "dedupes on the signature",
	"qidtvm/manager-and-assignor":  "does not dedupe",
	"qidtvm/new-fields":            "forbids unknown fields",
	"qidtvm/onboarding":            "parses one date format",
	"qidtvm/other-agent-outage":    "dedupes on the signature",
	"qidtvm/portfolio-to-manager":  "parses one date format",
	"qidtvm/reopened-batch":        "dedupes on the reference",
	"qidtvm/resend-by-support":     "drops old events",
	"qidtvm/same-second":           "dedupes on type and date",
	"qidtvm/settlement-lifecycle":  "takes data for an object",
	"qidtvm/stop-at-first-failure": "redirects",
	"iorq/body-styles":             "decodes chunk by chunk",
	"iorq/concurrent-copies":       "checks and then inserts",
	"iorq/cutover":                 "needs the loan's id",
	"iorq/event-filter":            "needs a loan in every event",
	"iorq/forgeries":               "ignores the timestamp",
	"iorq/hang-up":                 "works under the request's context",
	"iorq/happy-path":              "uses the secret undecoded",
	"iorq/lost-response":           "does not dedupe",
	"iorq/out-of-order":            "lets a late event overwrite the state",
	"iorq/production-omissions":    "routes by X-IORQ-Event-Type",
	"iorq/remounted-retry":         "dedupes on the envelope id",
	"iorq/replay":                  "dedupes on webhook-id",
	"iorq/retry-schedule":          "dedupes on the signature",
	"iorq/secret-rotation":         "reads the first signature",
	"iorq/suspension-and-recovery": "dedupes on webhook-id",
	"iorq/v1-and-v2-one-ledger":    "dedupes on the body",
	"iorq/v1-to-v2-in-place":       "speaks only v1",
}

func runBundled(t *testing.T, name string, v receivers.Variant) (*scenario.Result, engine.Config) {
	provider, _, _ := strings.Cut(name, "/")
	config := v.Start(t, provider)
	loader := scenario.Loader{Config: config, Defaults: scenario.Vars{"state_probe": strict.Quoted(receivers.StateProbe(config.Target(provider)))}}
	return testkit.Must(loader.Load(name))[0].Run(t.Context(), config), config
}

func TestEveryBundledScenarioPassesTheCorrectReceiverAndFailsItsBug(t *testing.T) {
	if n := len(scenario.Library()); n < 25 {
		t.Errorf("the library has %d scenarios", n)
	}
	for _, name := range scenario.Library() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			result, config := runBundled(t, name, receivers.Variant{})
			if result.Err != nil || len(result.Verdicts) == 0 || result.Count(engine.Passed) != len(result.Verdicts) || result.Scenario.Text[0] != '#' {
				t.Fatalf("%v: %+v", result.Err, result.Verdicts)
			}
			if len(result.Scenario.URLs(config)) == 0 && !slices.ContainsFunc(result.Attempts(), func(a *journal.Attempt) bool { return !a.Simulated }) {
				return // it shows the provider's side, with stand-ins
			}
			if result, _ = runBundled(t, name, receivers.Named(t, matchingBugs[name])); result.Failure() == nil {
				t.Errorf("a receiver that %s is not caught: %v", matchingBugs[name], result.Err)
			}
		})
	}
}
