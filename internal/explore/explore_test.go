package explore_test

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hooksim/hooksim/internal/engine"
	"github.com/hooksim/hooksim/internal/explore"
	"github.com/hooksim/hooksim/internal/ident"
	"github.com/hooksim/hooksim/internal/probe"
	"github.com/hooksim/hooksim/internal/receiver"
	"github.com/hooksim/hooksim/internal/testkit"
	"github.com/hooksim/hooksim/internal/testkit/play"
	"github.com/hooksim/hooksim/testdata/receivers"
)

var stories = map[string]string{
	receivers.QI: `provider: qidtvm
		x-batch: &batch {type: trade_receivables.assignment_status_change, ref: LOTE-1}
		steps:
		- emit: {<<: *batch, data: {assignment_new_status: pending_assets_insertion}}
		- emit: {type: trade_receivables.asset_creation, count: 2, data: {assignment_external_id: LOTE-1}}
		- emit: {<<: *batch, data: {assignment_new_status: pending_manager_approval}}
		- advance: 1d
		- emit: {<<: *batch, data: {assignment_new_status: pending_payment}}
		- emit: composition.status_change
		- emit: {<<: *batch, data: {assignment_new_status: completed}}
		- expect: {deliveries: 1}`,
	receivers.IORQ: `provider: iorq
		steps:
		- emit: {type: loan.approved, as: approved}
		- emit: {type: acquisition.completed, ref: "${approved.ref}"}
		- emit: {type: loan.rejected, data: {loan: {originator_code: CCB-2}}}
		- advance: 30h
		- emit: {type: charge.issued, ref: "${approved.ref}"}
		- emit: {type: installment.settled, ref: "${approved.ref}"}`,
}

func start(t testing.TB, v receivers.Variant, provider string) engine.Config {
	config := v.Start(t, provider)
	if target := config.Target(provider); v.Says == "state" {
		target.Probe = probe.URL(config.Client, receivers.StateProbe(target), nil)
	}
	return config
}

func TestASubtleBugIsFoundShrunkAndReproduced(t *testing.T) {
	for _, v := range append(receivers.Subtle(), receivers.Named(t, "remembers only the last key")) {
		for _, provider := range v.Providers() {
			t.Run(provider+" "+v.Name, func(t *testing.T) {
				t.Parallel()
				config := start(t, v, provider)
				outcome, err := explore.Run(t.Context(), config, play.Parse(t, config, stories[provider]), explore.Options{})
				found := outcome.Found
				if err != nil || found == nil {
					t.Fatalf("nothing in %d runs: %v", outcome.Runs, err)
				}
				if found.Size.Events > 3 || found.Size.Faults > 2 {
					t.Errorf("it shrank to %s:\n%s", found.Size, found.Text)
				}
				testkit.Contains(t, string(found.Text), "# Found by hooksim explore", "# The probe must answer")
				for variant, fails := range map[*receivers.Variant]bool{&v: true, {Says: v.Says}: false} {
					config := start(t, *variant, provider)
					if result := play.Parse(t, config, string(found.Text)).Run(t.Context(), config); (result.Failure() != nil) != fails {
						t.Errorf("against %q: %v\n%s", variant.Name, result.Err, found.Text)
					}
				}
			})
		}
	}
}

func TestCorrectReceiversSurvive1000Runs(t *testing.T) {
	runs := 1000
	if testing.Short() {
		runs = 50
	}
	for _, v := range []receivers.Variant{{Name: "counts"}, {Name: "state", Says: "state"}, receivers.Named(t, "works from a queue"), receivers.Named(t, "runs on one thread")} {
		for _, provider := range v.Providers() {
			t.Run(provider+" "+v.Name, func(t *testing.T) {
				t.Parallel()
				config := start(t, v, provider)
				outcome, err := explore.Run(t.Context(), config, play.Parse(t, config, stories[provider]), explore.Options{Runs: runs, Concurrency: 8})
				if outcome.Found != nil {
					t.Fatalf("a false alarm:\n%s", outcome.Found.Text)
				}
				testkit.Equal(t, "runs and error", fmt.Sprint(outcome.Runs, err), fmt.Sprint(runs, nil))
			})
		}
	}
}

func TestARareRaceIsKeptAndRepeated(t *testing.T) {
	var duplicates atomic.Int64
	config := receivers.Variant{Change: func(r *receivers.Rig) {
		r.Handle = func(e *receiver.Event) int {
			if r.Ledger.Claim(r.Key(e)) || duplicates.Add(1)%4 == 0 {
				r.Ledger.Book(e)
			}
			return 200
		}
	}}.Start(t, receivers.IORQ)
	found := testkit.Must(explore.Run(t.Context(), config, play.Parse(t, config, stories[receivers.IORQ]), explore.Options{})).Found
	testkit.Equal(t, "size", found.Size, explore.Size{Events: 1, Faults: 1})
	testkit.Contains(t, string(found.Text), "repeat: ")
	if play.Parse(t, config, string(found.Text)).Run(t.Context(), config).Failure() == nil {
		t.Errorf("it does not fail again:\n%s", found.Text)
	}
}

func TestAWrittenReferenceGetsOneSuffixInEveryField(t *testing.T) {
	inbox := testkit.NewInbox(t, nil)
	config := engine.Config{RunID: ident.Fresh(), Patience: probe.Patience{Timeout: time.Second}}
	config.QIDTVM.URL = inbox.URL
	config.QIDTVM.Probe = &probe.Probe{Ask: func(_ context.Context, ref string) (string, error) {
		return fmt.Sprint(slices.ContainsFunc(inbox.Letters(), func(l testkit.Letter) bool { return strings.Contains(l.Body, ref) })), nil
	}}
	testkit.Must(explore.Run(t.Context(), config, play.Parse(t, config, stories[receivers.QI]), explore.Options{Runs: 3}))
	types := map[string]map[string]bool{}
	for _, letter := range inbox.Letters() {
		if ref := regexp.MustCompile(`LOTE-1[^"]*`).FindString(letter.Body); ref != "" {
			if types[ref] == nil {
				types[ref] = map[string]bool{}
			}
			types[ref][letter.At("webhook_type")] = true
		}
	}
	testkit.Equal(t, "references, of the clean run, three others and the sentinel", len(types), 5)
	for ref, seen := range types {
		if ref == "LOTE-1" || len(seen) != 2 {
			t.Errorf("%s is in %v", ref, seen)
		}
	}
}

func TestExploreRefusesAProbeThatCannotTell(t *testing.T) {
	for says, p := range map[string]*probe.Probe{
		"needs a probe":           nil,
		"always answers the same": {Ask: func(context.Context, string) (string, error) { return "1", nil }},
		"never stops changing":    {Ask: func(context.Context, string) (string, error) { return ident.Fresh(), nil }},
	} {
		config := receivers.Variant{}.Start(t, receivers.IORQ)
		config.IORQ.Probe, config.Patience.Timeout = p, 20*time.Millisecond
		_, err := explore.Run(t.Context(), config, play.Parse(t, config, stories[receivers.IORQ]), explore.Options{})
		testkit.Contains(t, fmt.Sprint(err), says)
	}
}
