package engine_test

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/hooksim/hooksim/internal/catalog"
	"github.com/hooksim/hooksim/internal/engine"
	"github.com/hooksim/hooksim/internal/loopback"
	"github.com/hooksim/hooksim/internal/probe"
	"github.com/hooksim/hooksim/internal/testkit"
	"github.com/hooksim/hooksim/internal/testkit/play"
	"github.com/hooksim/hooksim/testdata/receivers"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestSeedRunIDAndStartRepeatARunExactly(t *testing.T) {
	trace := func(seed int64, runID string) (ids, names string) {
		config := engine.Config{Seed: seed, RunID: runID, Start: time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)}
		for _, letter := range play.Letters(t, config, `provider: iorq
			environment: production
			webhooks: [{name: a}, {name: b, contract_version: v1}]
			steps: [fault: {to: a, lose_response: 4, reorder: 3}, emit: {type: charge.issued, count: 5}, test_event: b, advance: idle]`) {
			ids += letter.Header.Get("webhook-id") + letter.Body
			names += letter.At("data.loan.borrower_document")
		}
		return ids, names
	}
	ids, names := trace(1, "a")
	for _, tc := range []struct {
		seed  int64
		runID string
		want  [2]bool
	}{{1, "a", [2]bool{true, true}}, {1, "b", [2]bool{false, true}}, {2, "a", [2]bool{false, false}}} {
		otherIDs, otherNames := trace(tc.seed, tc.runID)
		testkit.Equal(t, fmt.Sprint("the same bytes, and the same sample values, for ", tc), [2]bool{otherIDs == ids, otherNames == names}, tc.want)
	}
}

func refs(letters []testkit.Letter) (all string) {
	for _, letter := range letters {
		all += strings.Trim(letter.At("data.loan.originator_code"), `"`)
	}
	return all
}

func TestFaultsDecideWhatArrivesAndInWhatOrder(t *testing.T) {
	for fault, want := range map[string]string{
		"outage: 1": "BCA", "outage: 2500ms": "CAB", "outage: true": "", "lose_response: 2": "ABCAB", "duplicate: 2": "AAABC", "burst: 3": "AAABC",
		"reorder: 2": "BAC", "reorder: 9": "CBA", "outage: 1, lose_response: 1": "BCAB",
	} {
		testkit.Equal(t, fault, refs(play.Letters(t, engine.Config{}, "provider: iorq\nsteps: [fault: {"+fault+"}, "+
			"emit: {type: charge.issued, ref: A}, emit: {type: charge.issued, ref: B}, emit: {type: charge.issued, ref: C}, advance: 1h]")), want)
	}
}

func TestRequestsThatGoTogetherOverlap(t *testing.T) {
	for _, steps := range []string{
		"fault: {burst: 3}, emit: charge.issued", "emit_together: [charge.issued, {type: loan.approved, count: 2}]",
		"emit: {type: charge.issued, wait: false}, emit: {type: charge.issued, wait: false}, emit: charge.issued",
	} {
		var arrived sync.WaitGroup
		arrived.Add(3)
		var config engine.Config
		config.IORQ.URL = testkit.NewInbox(t, func(http.ResponseWriter, *http.Request) {
			arrived.Done()
			arrived.Wait() // none is answered until all three are in
		}).URL
		play.Run(t, config, "provider: iorq\nsteps: ["+steps+", expect: {status: 200}]")
	}
}

func TestAnyFieldCanBeSetRemovedOrNulled(t *testing.T) {
	got := play.Letters(t, engine.Config{}, `provider: iorq
		webhooks: [{name: new}, {name: old, contract_version: v1}]
		steps:
		- emit: {type: charge.issued, data: {charge: {amount: 10.50}}, set: {data.loan.id: null, big: 12345678901234567890}, remove: [schema_version, iorq_fund_id]}
		- emit: {type: loan.something_else, data: {mine: "0012"}}`)
	for i, want := range []string{"10.50 null 12345678901234567890 absent absent", "10.50 absent 12345678901234567890 absent absent"} {
		testkit.Equal(t, "the fields", strings.Join([]string{got[i].At("data.charge.amount"), got[i].At("data.loan.id"), got[i].At("big"), got[i].At("schema_version"), got[i].At("iorq_fund_id")}, " "), want)
	}
	testkit.Contains(t, got[2].Body, `"type":"loan.something_else"`, `"mine":"0012"`, "originator_code")
}

func TestEventsAboutOneReferenceAgreeOnTheRest(t *testing.T) {
	got := play.Letters(t, engine.Config{}, `provider: iorq
		steps: [emit: {type: loan.approved, as: first}, emit: {type: installment.settled, ref: "${first.ref}"}, emit: installment.settled]`)
	testkit.Equal(t, "the same loan id", []bool{got[0].At("data.loan.id") == got[1].At("data.loan.id"), got[0].At("data.loan.id") == got[2].At("data.loan.id")}, []bool{true, false})
}

func TestACapturedBodyGoesOutUnchanged(t *testing.T) {
	const body = "{ \"id\":\"e1\",\t\"type\":\"charge.issued\", \"idempotency_key\":\"k\", \"data\":{\"a\":\"\\/${x}\"}}\n"
	file := filepath.Join(t.TempDir(), "body.json")
	if err := os.WriteFile(file, []byte(body), 0o600); err != nil {
		t.Fatal(err)
	}
	got := play.Letters(t, engine.Config{}, fmt.Sprintf("provider: iorq\nenvironment: production\nsteps: [emit: {body_file: %q, message_id: msg_1}]", file))
	testkit.Equal(t, "body and id", []string{got[0].Body, got[0].Header.Get("webhook-id")}, []string{body, "msg_1"})
}

func TestASampleChangesOnlyInItsIdsKeysAndReference(t *testing.T) {
	for _, tc := range []struct{ provider, more, sample string }{
		{"qidtvm", "", `{"webhook_datetime":"x","data":[{"settlement_external_id":"REF","v":1.10},{"settlement_external_id":"REF"}],"webhook_type":"settlement.settlement_status_change"}`},
		{"iorq", "", `{"type": "installment.settled", "id": "REF", "idempotency_key": "REF", "data": {"z": "\u00e9", "loan": {"originator_code": "REF"}}}`},
		{"iorq", "webhooks: [{name: me, contract_version: v1}]", `{"event":"LOAN_UPDATE","data":{"originator_code":"REF","status":"odd","idempotency_key":"REF"},"iorq_fund_id":"f"}`},
	} {
		var config engine.Config
		config.Target(tc.provider).Samples = []*catalog.Sample{testkit.Must(catalog.ParseSample("sample.json", []byte(tc.sample)))}
		got := play.Letters(t, config, fmt.Sprintf("provider: %s\n%s\nsteps: [emit: {type: %s, count: 2}]", tc.provider, tc.more, config.EventType(tc.provider, "")))
		pattern, seen := regexp.MustCompile("^"+strings.ReplaceAll(regexp.QuoteMeta(tc.sample), "REF", `([\w-]{10,})`)+"$"), map[string]bool{}
		for _, letter := range got {
			for _, value := range pattern.FindStringSubmatch(letter.Body) {
				seen[value] = true
			}
		}
		testkit.Equal(t, "new values in "+got[0].Body, len(seen), 2*(1+strings.Count(tc.sample, "REF")))
	}
}

func TestEveryExpectationCanFail(t *testing.T) {
	for expectation, actual := range map[string]string{
		"deliveries: 1": "2", "attempts: 1": "3", "status: 204": "200", "status: not 2xx": "200", "last_status: 4xx": "200", "statuses: [503, 200, 200]": "[503 none 200]",
		"outcome: failed": "delivered", "request: {type: x}": `"installment.settled"`, "absent: header.x-iorq-event-type": `"installment.settled"`, "signatures: 2": "1",
		"same: header.webhook-signature": "3 values in 3 requests", "differs: body": "1 value in 3 requests", "same: nothing": "a request without it",
		"effects: 0": "1", "effects: 2": "1", "state: x": `"1"`, "webhook: SUSPENDED": "ACTIVE", "webhook: {failing: true}": "false",
		"webhook: {failing_for: 1h}": "not failing", "webhook: {suspension_reason: x}": `""`, "within: 1ns": "",
	} {
		config := receivers.Variant{}.Start(t, "iorq")
		config.Patience = probe.Patience{}
		failure := play.Parse(t, config, "provider: iorq\nsteps:\n- fault: {outage: 1, with: 503, lose_response: 1}\n- emit: installment.settled\n- advance: idle\n- expect: {"+expectation+"}").Run(t.Context(), config).Failure()
		if failure == nil || actual != "" && failure.Actual != actual || failure.Place.Line != 6 {
			t.Errorf("%s: got %v, want %s", expectation, failure, actual)
		}
	}
}

func TestEffectsAreCountedFromAReadingAfterPrepare(t *testing.T) {
	var calls []string
	answers := []string{"7", "7", "8"}
	config := engine.Config{Patience: probe.Patience{Timeout: time.Minute}}
	config.IORQ.Prepare = func(_ context.Context, ref string, body []byte) error {
		calls = append(calls, fmt.Sprint("prepare ", strings.Contains(string(body), ref)))
		return nil
	}
	config.IORQ.Probe = &probe.Probe{Ask: func(context.Context, string) (string, error) {
		calls = append(calls, "probe")
		return answers[min(len(calls)-2, 2)] + "\n", nil
	}}
	play.Letters(t, config, "provider: iorq\nsteps: [fault: {lose_response: 1}, emit: charge.issued, advance: idle, expect: {effects: 1}]")
	testkit.Equal(t, "calls", calls, []string{"prepare true", "probe", "probe", "probe", "probe"})
}

func TestAReferenceStaysTextInAProbe(t *testing.T) {
	const ref = `a b/&?#'"$(echo x);é`
	inbox := testkit.NewInbox(t, nil)
	testkit.Must(probe.URL(new(engine.Config).WithDefaults().Client, inbox.URL+"/{ref}?r={ref}", nil).Read(t.Context(), ref))
	asked := <-inbox.Arrived
	printed := testkit.Must(probe.Shell(`printf %s "$HOOKSIM_REF"`).Read(t.Context(), ref))
	testkit.Equal(t, "path, query and command", []string{asked.URL.Path, asked.URL.Query().Get("r"), printed}, []string{"/hook/" + ref, ref, ref})
}

func TestAReceiverThatRestartsGetsItsRetry(t *testing.T) {
	serve := func(address string) *loopback.Server {
		return loopback.On(testkit.Must(net.Listen("tcp", address)), http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	}
	server := serve("127.0.0.1:0")
	var config engine.Config
	config.IORQ.URL = server.URL
	e := testkit.Must(engine.New(config))
	defer e.Close()
	run := func(steps string) {
		testkit.Must(e.Run(t.Context(), "iorq", play.Parse(t, config, "provider: iorq\nsteps: ["+steps+"]").Steps))
	}
	run("emit: charge.issued")
	server.Close()
	run("emit: charge.issued")
	defer serve(strings.TrimPrefix(server.URL, "http://")).Close()
	run("emit: {type: charge.issued, hold: true}, advance: idle")
	_ = e.Inspect(func(s engine.State) {
		var got []int
		for _, a := range s.Journal.AllAttempts() {
			got = append(got, a.Status)
		}
		testkit.Equal(t, "statuses", got, []int{200, 0, 200})
	})
}
