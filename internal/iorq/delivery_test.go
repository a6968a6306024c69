package iorq_test

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/hooksim/hooksim/internal/catalog"
	"github.com/hooksim/hooksim/internal/engine"
	"github.com/hooksim/hooksim/internal/iorq"
	"github.com/hooksim/hooksim/internal/testkit"
	"github.com/hooksim/hooksim/internal/testkit/play"
)

const (
	pageSigningSecret  = "whsec_K8nP3qR7sT2vW9xY1zA4bC6dE0fG5hJ"
	pageStandardSecret = "whsec_d2hzZWNfSzhuUDNxUjdzVDJ2Vzl4WTF6QTRiQzZkRTBmRzVoSg=="
)

func TestThePagesSecretGivesTheKnownSignature(t *testing.T) {
	testkit.Equal(t, "the secret", iorq.StandardSecret(pageSigningSecret), pageStandardSecret)
	testkit.Equal(t, "the signature", iorq.Signature(testkit.Must(iorq.Key(pageStandardSecret)), "msg_1", time.Unix(1778684400, 0), []byte(`{"nome":"Conceição"}`)),
		"v1,B96BzTQ+Ze0rgDHbH76ZVAYnpb8MjhZglcskeuh4Kss=")
}

func TestASecretInTheWrongFormIsExplained(t *testing.T) {
	for secret, says := range map[string]string{
		pageSigningSecret: "looks like the signing_secret", strings.TrimRight(pageStandardSecret, "="): "cut short",
		pageStandardSecret + "\n": "line break", "my-secret": "whsec_ followed by base64", "whsec_": "whsec_ followed by base64",
	} {
		_, err := iorq.Key(secret)
		testkit.Contains(t, fmt.Sprint(err), says)
	}
}

func TestElevenAttemptsTake70HoursAndAreSignedOnTheWallClock(t *testing.T) {
	inbox := testkit.NewInbox(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) })
	config, began := engine.Config{Start: time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)}, time.Now().Unix()
	config.IORQ.URL = inbox.URL
	attempts := play.Run(t, config, "provider: iorq\nsteps: [emit: installment.settled, advance: idle]").Attempts()
	testkit.Equal(t, "attempts and their span", fmt.Sprint(len(attempts), attempts[len(attempts)-1].At.Sub(attempts[0].At)), "11 70h36m10s")
	previous := began - 1
	for _, letter := range inbox.Letters() {
		signed := testkit.Must(strconv.ParseInt(letter.Header.Get("webhook-timestamp"), 10, 64))
		if signed <= previous || signed > time.Now().Unix()+30 {
			t.Errorf("signed at %d, after %d", signed, previous)
		}
		previous = signed
	}
}

func TestSigningNeverRunsMoreThan30SecondsAhead(t *testing.T) {
	letters := play.Letters(t, engine.Config{}, "provider: iorq\nsteps: [fault: {duplicate: 60}, emit: installment.settled]")
	if lead := testkit.Must(strconv.ParseInt(letters[60].Header.Get("webhook-timestamp"), 10, 64)) - time.Now().Unix(); lead > 30 {
		t.Errorf("%d s ahead", lead)
	}
}

func TestNativeAndRemountedEnvelopesDifferAsThePageSays(t *testing.T) {
	for environment, want := range map[string]string{
		"sandbox":    "loan id true, stable id true, X-IORQ headers 3, requests 2",
		"production": "loan id false, stable id false, X-IORQ headers 0, requests 3",
	} {
		got := play.Letters(t, engine.Config{}, `provider: iorq
			environment: `+environment+`
			webhooks: [{name: me, event_types: ["installment.*"]}]
			steps: [fault: {lose_response: 1}, emit: installment.settled, advance: idle, emit: charge.issued]`)
		own := 0
		for name := range got[0].Header {
			own += strings.Count(name, "X-Iorq-")
		}
		testkit.Equal(t, environment, fmt.Sprintf("loan id %t, stable id %t, X-IORQ headers %d, requests %d", got[0].At("data.loan.id") != "null", got[0].At("id") == got[1].At("id"), own, len(got)), want)
		stable := func(l testkit.Letter) []string {
			return []string{l.Header.Get("webhook-id"), l.At("idempotency_key"), l.At("data"), l.At("type"), l.At("occurred_at"), l.At("schema_version")}
		}
		testkit.Equal(t, "what a retry keeps", stable(got[1]), stable(got[0]))
		testkit.Lacks(t, strings.Join(stable(got[0]), ""), "absent")
	}
}

func TestV1AndV2ShareOneKey(t *testing.T) {
	got := play.Letters(t, engine.Config{Start: time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)}, `provider: iorq
		webhooks: [{name: new}, {name: old, contract_version: v1}, {name: oldest, contract_version: v1, v1_failure_status: shared_invalid}]
		steps: [emit: installment.settlement_failed, emit: prepayment.failed, emit: repurchase.failed]`)
	var statuses []string
	for fact := range slices.Chunk(got, 3) {
		testkit.Equal(t, "the key", fact[1].At("data.idempotency_key"), fact[0].At("idempotency_key"))
		statuses = append(statuses, fact[1].At("data.status")+fact[2].At("data.status"))
	}
	testkit.Equal(t, "statuses", statuses, []string{`"invalid_settlement""invalid"`, `"invalid_prepayment""invalid"`, `"invalid_repurchase""invalid"`})
	testkit.Equal(t, "the v1 envelope", got[1].At("event")+got[1].At("iorq_fund_id")+got[1].At("event_timestamp")+got[1].At("type"),
		`"LOAN_UPDATE""`+iorq.DefaultFund+`""2027-01-01T00:00:01.000000+00:00"absent`)
}

func TestAReplayByRangeTakesOnlyItsPeriodAndWhatASuspensionCutShort(t *testing.T) {
	play.Run(t, engine.Config{}, `provider: iorq
		webhooks: [{name: w, max_attempts: 1, responds: [500, 200, 500]}]
		steps:
		- emit: {type: charge.issued, as: long_ago}
		- emit: {type: charge.issued, as: delivered}
		- update: {max_attempts: 11}
		- emit: {type: charge.issued, as: cause}
		- advance: 70h
		- emit: {type: charge.issued, as: in_mid_retry}
		- advance: 10h
		- reactivate: w
		- replay: {date_from: -2h}
		- expect: {event: cause, attempts: 12}
		- expect: {event: in_mid_retry, outcome: pending}
		- expect: {event: long_ago, attempts: 1}
		- expect: {event: delivered, attempts: 1}`)
}

func TestTheCatalogueCoversTheEightResources(t *testing.T) {
	types := strings.Join(catalog.Types(iorq.Catalog{}.All()), " ")
	for _, resource := range strings.Fields("loan acquisition installment prepayment charge repurchase renegotiation webhook") {
		testkit.Contains(t, types, resource+".")
	}
	for _, event := range (iorq.Catalog{}).All() {
		if event.Assumed == "" {
			t.Errorf("%s is not marked as assumed", event.Type)
		}
	}
}

func TestAnEventThatNeedsAnAdministratorIsAbsentFromSandbox(t *testing.T) {
	var config engine.Config
	event := iorq.Catalog{}.All()[0]
	event.NeedsAdministrator = true
	config.Catalog.IORQ.Events = []iorq.Event{event}
	_, err := engine.Example(config, iorq.Name, event.Type)
	testkit.Contains(t, fmt.Sprint(err), "does not exist in sandbox")
	config.IORQ.Environment = iorq.Production
	testkit.Contains(t, testkit.Must(engine.Example(config, iorq.Name, event.Type)), event.Type)
}
