package control_test

import (
	"context"
	"encoding/base64"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/hooksim/hooksim/internal/delivery"
	"github.com/hooksim/hooksim/internal/engine"
	"github.com/hooksim/hooksim/internal/iorq"
	"github.com/hooksim/hooksim/internal/iorq/manager"
	"github.com/hooksim/hooksim/internal/testkit"
)

func startingAt(text string) engine.Config {
	return engine.Config{Start: testkit.Must(time.Parse(time.RFC3339, text))}
}

func signedWith(secret string, letter testkit.Letter) bool {
	return testkit.Must(standardwebhooks.NewWebhook(secret)).Verify([]byte(letter.Body), letter.Header) == nil
}

// The request and the answer are those of IORQ's page, but for the generated values.
func TestRegistrationAnswersAsThePageShows(t *testing.T) {
	s := serve(t, startingAt("2026-05-13T15:00:00.73438Z")).as(`{"client_id": "3k9f2a7b1c4d8e6f0g5h2j7k1m"}`)
	answer := s.must(http.StatusOK, "POST", "/api/webhook", `{"message_type": "LOAN_UPDATE", "webhook_url": "https://api.meudominio.com/iorq-webhooks",
		"contract_version": "v2", "event_types": ["installment.*", "charge.issued"], "headers": {"X-My-Auth": "meu-token"}}`)
	id, signing := answer.At("webhook_id"), answer.At("signing_secret")
	public := `{"webhook_id":"` + id + `","fund_id":"374485cf-f6df-467c-b91d-9f14082c6f36","user_id":"3k9f2a7b1c4d8e6f0g5h2j7k1m","message_type":"LOAN_UPDATE",` +
		`"webhook_url":"https://api.meudominio.com/iorq-webhooks","status":"ACTIVE","header_names":["X-My-Auth"],"max_attempts":11,"suspended_at":null,` +
		`"suspension_reason":null,"contract_version":"v2","event_types":["installment.*","charge.issued"],"v1_failure_status":"per_context",` +
		`"previous_secret_expires_at":null,"failing_since":null,"created_at":"2026-05-13T12:00:00.734380","updated_at":"2026-05-13T12:00:00.734380"`
	testkit.Equal(t, "the answer", answer.JSON.String(),
		public+`,"signing_secret":"`+signing+`","standard_webhooks_secret":"whsec_`+base64.StdEncoding.EncodeToString([]byte(signing))+`"}`)
	testkit.Equal(t, "lengths", []int{len(id), len(signing)}, []int{26, len("whsec_K8nP3qR7sT2vW9xY1zA4bC6dE0fG5hJ")})
	testkit.Equal(t, "GET", s.get("/api/webhook/"+id).JSON.String(), public+"}")
	testkit.Equal(t, "the listing", s.get("/api/webhook").JSON.String(), `{"response":[`+public+`}],"count":1,"next_page_token":null}`)
	s.must(http.StatusOK, "GET", "/api/webhook/"+id, "", "iorq-fund-id", "", "Fund-Id", strings.ToUpper(fund))
	s.must(http.StatusMethodNotAllowed, "DELETE", "/api/webhook/"+id, "")
}

func TestTheTestEventArrivesSignedAndIgnoresTheFilter(t *testing.T) {
	config := engine.Config{}
	config.IORQ.Environment = iorq.Production
	s := serve(t, config)
	for contract, want := range map[string][2]string{"v2": {"type", `"webhook.test"`}, "v1": {"data.status", `"test"`}} {
		inbox := testkit.NewInbox(t, nil)
		registered := s.must(http.StatusOK, "POST", "/api/webhook", registration(inbox.URL, `, "event_types": ["installment.*"], "contract_version": "`+contract+`"`))
		event := s.must(http.StatusAccepted, "POST", "/api/webhook/"+registered.At("webhook_id")+"/test", "").At("event_id")
		letter := <-inbox.Arrived
		testkit.Equal(t, "signed", signedWith(registered.At("standard_webhooks_secret"), letter), true)
		testkit.Equal(t, "webhook-id and type", []string{letter.Header.Get("webhook-id"), letter.At(want[0])}, []string{event, want[1]})
		stored := s.get("/api/events/" + event)
		testkit.Equal(t, "stored as", []string{stored.At("schema_version"), stored.At("payload.type")}, []string{"2026-10-01", "webhook.test"})
	}
}

func TestHeadersAreWriteOnlyAndPatchedAsASet(t *testing.T) {
	s := serve(t, engine.Config{})
	inbox := testkit.NewInbox(t, func(w http.ResponseWriter, r *http.Request) { _ = r.Header.Write(w) })
	id := s.register(inbox.URL, `, "headers": {"X-Zeta": "private-z", "a-lpha": "Bearer private-a"}`)
	for _, step := range []struct{ patch, names, sent string }{
		{`{"max_attempts": 3}`, `["a-lpha","X-Zeta"]`, "private-z,Bearer private-a"},
		{`{"headers": {"X-Zeta": "private-y"}}`, `["X-Zeta"]`, "private-y,"},
		{`{"headers": null}`, `[]`, ","},
	} {
		patched := s.must(http.StatusOK, "PATCH", "/api/webhook/"+id, step.patch)
		s.steps(`[{"emit": "charge.issued"}]`)
		letter := <-inbox.Arrived
		testkit.Equal(t, step.patch, []string{patched.At("header_names"), letter.Header.Get("X-Zeta") + "," + letter.Header.Get("a-lpha")}, []string{step.names, step.sent})
		testkit.Lacks(t, patched.Text+s.get("/api/attempts/event/"+s.newest(id)).Text+s.get("/_sim/deliveries").Text+s.get("/_sim/iorq/scenario").Text, "private-", "whsec_")
	}
}

func TestEachCredentialGetsItsOwnDeliveryWithinTheFund(t *testing.T) {
	a, inbox := serve(t, engine.Config{}), testkit.NewInbox(t, nil)
	b := a.as(`{"client_id": "b"}`)
	a.register(inbox.URL, "")
	b.register(inbox.URL, "")
	elsewhere := a.must(http.StatusOK, "POST", "/api/webhook", registration(inbox.URL, ""), "iorq-fund-id", otherFund).At("webhook_id")
	a.steps(`[{"emit": "installment.settled"}, {"emit": {"type": "charge.issued", "fund_id": "` + otherFund + `"}}]`)
	got := inbox.Letters()
	if len(got) != 3 || got[0].At("idempotency_key") != got[1].At("idempotency_key") || got[0].Header.Get("webhook-id") == got[1].Header.Get("webhook-id") {
		t.Fatalf("got %v", got)
	}
	testkit.Equal(t, "the third's fund", got[2].At("fund_id"), `"`+otherFund+`"`)
	testkit.Equal(t, "b's webhooks", b.get("/api/webhook").At("count"), "1")
	testkit.Equal(t, "the other fund's events", a.must(http.StatusOK, "GET", "/api/events/webhook/"+elsewhere, "", "iorq-fund-id", otherFund).At("count"), "1")
}

func TestAnEventShowsWhatWasStoredAndAnAttemptWhatWasSent(t *testing.T) {
	config := startingAt("2027-03-01T12:00:00Z")
	config.IORQ.Environment = iorq.Production
	s, inbox := serve(t, config), testkit.NewInbox(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "obrigado") })
	id := s.register(inbox.URL, "")
	s.steps(`[{"fault": {"outage": 1}}, {"emit": {"type": "installment.settled", "ref": "CCB-1", "data": {"fee": 10.50}}}]`)
	event := s.get("/api/events/" + s.newest(id))
	testkit.Equal(t, "the event", []string{event.At("schema_version"), event.At("external_id"), event.At("payload.event"), event.At("payload.iorq_fund_id"), event.At("payload.event_timestamp"), event.At("created_at")},
		[]string{"null", "CCB-1", "LOAN_UPDATE", "absent", "absent", "2027-03-01T12:00:01.000000+00:00"})
	testkit.Equal(t, "failing_since", s.get("/api/webhook/"+id).At("failing_since"), "2027-03-01T12:00:01.000000+00:00")
	s.steps(`[{"advance": "idle"}]`)
	attempts := s.get("/api/attempts/event/" + event.At("event_id"))
	for i, want := range []string{"1 FAILED 0 connection refused false", "2 SUCCESS 200 obrigado true"} {
		at := func(key string) string { return attempts.At(fmt.Sprintf("response[%d].%s", i, key)) }
		testkit.Equal(t, "an attempt", strings.Join([]string{at("attempt_number"), at("status"), at("response_status"), at("response_body"), at("is_final")}, " "), want)
	}
	single := s.get("/api/attempts/" + attempts.At("response[1].attempt_id"))
	testkit.Contains(t, single.Text, inbox.Letters()[0].Body, `"fee":10.50`, id)
	testkit.Equal(t, "failing_since", s.get("/api/webhook/"+id).At("failing_since"), "null")
}

func TestCursorsHoldWhileNewEventsArrive(t *testing.T) {
	s := serve(t, startingAt("2027-03-01T12:00:00Z"))
	id := s.register(testkit.NewInbox(t, nil).URL, "")
	var want, got []string
	for i := range 25 {
		s.steps(fmt.Sprintf(`[{"emit": {"type": "charge.issued", "ref": "L%d"}}]`, i))
		want = slices.Insert(want, 0, fmt.Sprint("L", i))
	}
	refs := func(page testkit.Answer) (refs []string) {
		for _, item := range page.JSON.Field("response").Members {
			refs = append(refs, item.Value.Field("external_id").Text)
		}
		return refs
	}
	for query, pages := "", 0; query != "?next_page_token=null"; pages++ {
		page := s.get("/api/events/webhook/" + id + query)
		testkit.Equal(t, "count", page.At("count"), []string{"10", "10", "5"}[pages])
		got, query = append(got, refs(page)...), "?next_page_token="+page.At("next_page_token")
		s.steps(`[{"emit": "loan.approved"}]`)
	}
	testkit.Equal(t, "all pages", got, want)
	period := url.Values{"date_from": {"2027-03-01T09:00:03-03:00"}, "date_to": {"2027-03-01T12:00:05+00:00"}}
	testkit.Equal(t, "a period", refs(s.get("/api/events/webhook/"+id+"?"+period.Encode())), []string{"L4", "L3", "L2"})
}

func TestThreeRulesTurnAtMidnightInSaoPaulo(t *testing.T) {
	s := serve(t, startingAt("2026-10-19T23:59:59-03:00"))
	inbox := testkit.NewInbox(t, nil)
	contract := func(id string) string { return s.get("/api/webhook/" + id).At("contract_version") }
	old := s.register(inbox.URL, "")
	s.steps(`[{"advance": "1s"}]`)
	testkit.Equal(t, "default contracts", []string{contract(old), contract(s.register(inbox.URL+"2", ""))}, []string{"v1", "v2"})

	s.steps(`[{"advance": "21d23h59m59s"}]`)
	const missing = `{"code":"webhook_not_found","message":"Webhook not found","details":null`
	testkit.Equal(t, "on 10 November", s.call("GET", "/api/webhook/x", "").JSON.String(), missing+`,"error_code":"WEBHOOK_NOT_FOUND","status":404}`)
	s.steps(`[{"advance": "1s"}]`)
	testkit.Equal(t, "on 11 November", s.call("GET", "/api/webhook/x", "").JSON.String(), missing+"}")

	before := s.as(`{"permissions": ["wsm_create_event"]}`)
	s.steps(`[{"advance": "23h59m59s"}]`)
	before.must(http.StatusAccepted, "POST", "/api/webhook/"+old+"/test", "")
	s.steps(`[{"advance": "1s"}]`)
	testkit.Contains(t, before.must(http.StatusForbidden, "POST", "/api/webhook/"+old+"/test", "").Text, "wsm_send_test_event")
	s.as(`{"permissions": ["wsm_send_test_event"]}`).must(http.StatusAccepted, "POST", "/api/webhook/"+old+"/test", "")
}

func TestARotationSignsWithBothSecretsUntilTheOldExpires(t *testing.T) {
	s, inbox := serve(t, startingAt("2027-03-01T12:00:00Z")), testkit.NewInbox(t, nil)
	registered := s.must(http.StatusOK, "POST", "/api/webhook", registration(inbox.URL, ""))
	rotated := s.must(http.StatusOK, "POST", "/api/webhook/"+registered.At("webhook_id")+"/rotate-secret", "")
	old, fresh := registered.At("standard_webhooks_secret"), rotated.At("standard_webhooks_secret")
	testkit.Equal(t, "expiry", rotated.At("previous_secret_expires_at"), "2027-03-02T12:00:00.000000+00:00")
	s.steps(`[{"emit": "charge.issued"}, {"advance": "24h"}, {"emit": "charge.issued"}]`)
	during, after := <-inbox.Arrived, <-inbox.Arrived
	testkit.Equal(t, "old and new, during and after", []bool{signedWith(old, during), signedWith(fresh, during), signedWith(old, after), signedWith(fresh, after)}, []bool{true, true, false, true})
	during.Header.Set("webhook-signature", strings.Fields(during.Header.Get("webhook-signature"))[0])
	testkit.Equal(t, "the new one is first", signedWith(fresh, during), true)
}

func TestOnlyAChangeOfStatusClearsFailingSince(t *testing.T) {
	f := newFixture(t, manager.Config{})
	whole := f.get(f.hook)
	testkit.Equal(t, "after the whole object is sent back", f.must(http.StatusOK, "PATCH", f.hook, whole.Text).At("failing_since"), whole.At("failing_since"))
	testkit.Lacks(t, whole.At("failing_since"), "null")
	f.suspend()
	active := f.must(http.StatusOK, "PATCH", f.hook, `{"status": "ACTIVE"}`)
	testkit.Equal(t, "after reactivation", active.At("failing_since")+active.At("suspended_at")+active.At("suspension_reason"), "nullnullnull")
	replayed := f.must(http.StatusAccepted, "POST", f.events()+"/replay", aPeriod)
	testkit.Equal(t, "the first replay's original", f.get("/api/events/"+replayed.At("event_ids[0]")).At("replayed_from_event_id"), f.failed)
	testkit.Equal(t, "counts", []string{replayed.At("count"), f.must(http.StatusAccepted, "POST", f.events()+"/replay", aPeriod).At("count")}, []string{"2", "0"})
}

func TestAnUnknownDestinationRegistersButIsNeverDialled(t *testing.T) {
	inbox := testkit.NewInbox(t, nil)
	s := serve(t, engine.Config{Client: &delivery.Client{
		Guard: delivery.Guard{Forwards: []delivery.Forward{{From: "https://api.example.test", To: inbox.URL}}},
		Lookup: func(_ context.Context, host string) ([]netip.Addr, error) {
			t.Errorf("%s was looked up", host)
			return nil, net.ErrClosed
		},
	}})
	stranger, forwarded := s.register("https://api.example.test.other.example/iorq", ""), s.register("https://api.example.test/iorq?a=1", "")
	s.steps(`[{"emit": "charge.issued"}]`)
	refused := s.get("/api/attempts/event/" + s.newest(stranger))
	testkit.Equal(t, "response_status", refused.At("response[0].response_status"), "0")
	testkit.Contains(t, refused.At("response[0].response_body"), "--allow-host", "--forward")
	testkit.Equal(t, "where the other went", (<-inbox.Arrived).RequestURI, "/hook/iorq?a=1")
	testkit.Equal(t, "its URL", s.get("/api/attempts/event/"+s.newest(forwarded)).At("response[0].webhook_url"), "https://api.example.test/iorq?a=1")
}

func TestTheAssumedRoutesCanBeMoved(t *testing.T) {
	var notes []string
	config := engine.Config{Observe: func(e engine.Entry) { notes = append(notes, e.Note) }}
	config.Catalog.IORQ.Assume.RotatePath = "/api/webhook/{webhook_id}/secret"
	s := serve(t, config)
	id := s.register("https://a.example.test", "")
	moved := testkit.Call(t, "POST", s.base+"/api/webhook/"+id+"/secret", "", "Authorization", "Bearer "+s.token, "iorq-fund-id", fund)
	testkit.Equal(t, "status", moved.StatusCode, http.StatusOK)
	testkit.Contains(t, s.get("/_sim/openapi/iorq.yaml").Text, "/api/webhook/{webhook_id}/secret:")
	for range 2 {
		s.must(http.StatusAccepted, "POST", "/api/events/webhook/"+id+"/replay", aPeriod)
	}
	s.stop()
	testkit.Equal(t, "notes that a path is assumed", strings.Count(strings.Join(notes, "\n"), "is assumed"), 1)
}
