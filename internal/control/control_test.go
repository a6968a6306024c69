package control_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/hooksim/hooksim/internal/control"
	"github.com/hooksim/hooksim/internal/courier"
	"github.com/hooksim/hooksim/internal/engine"
	"github.com/hooksim/hooksim/internal/scenario"
	"github.com/hooksim/hooksim/internal/testkit"
)

func withInbox(t *testing.T) (engine.Config, *testkit.Inbox) {
	var config engine.Config
	inbox := testkit.NewInbox(t, nil)
	config.IORQ.URL, config.QIDTVM.URL = inbox.URL, inbox.URL
	return config, inbox
}

func TestStepsAreAllCheckedBeforeAnyRuns(t *testing.T) {
	config, inbox := withInbox(t)
	s := serve(t, config)
	for steps, says := range map[string]string{
		`[{"emit": "charge.issued"},` + "\n" + ` {"expect": {"delivers": 1}}]`: `body:2:26: unknown key "delivers" in expect; did you mean "deliveries"?`,
		`[{"emit": {"body_file": "/etc/hostname"}}]`:                           "cannot read files",
		`[{"emit": {"type": "charge.issued", "ref": "${env.HOME}"}}]`:          "cannot read the environment",
		`[{"register": {"name": "x", "probe_cmd": "true"}}]`:                   "a command cannot come from a scenario or over HTTP",
		`[{"emit": "charge.issued"}, {"hook": "restart"}]`:                     "unknown hook",
		`[{"emit": "charge.issued"}, {"resend": {}}]`:                          "resend is a step for qidtvm",
		`{"emit": "charge.issued"}`:                                            "a list of steps",
		`[{"emit": `:                                                           "not valid JSON",
	} {
		testkit.Contains(t, s.must(http.StatusBadRequest, "POST", "/_sim/iorq/steps", steps).At("message"), says)
	}
	testkit.Equal(t, "requests", len(inbox.Letters()), 0)
	testkit.Contains(t, s.must(http.StatusNotFound, "POST", "/_sim/iroq/steps", "[]").At("message"), "iorq")
}

func TestAFailedExpectationSaysWhatWasDone(t *testing.T) {
	config, _ := withInbox(t)
	s := serve(t, config)
	s.steps(`[{"emit": {"type": "charge.issued", "as": "charge"}}]`)
	failed := s.must(http.StatusUnprocessableEntity, "POST", "/_sim/iorq/steps", `[{"advance": "1h"}, {"expect": {"event": "charge", "deliveries": 2}}, {"advance": "1h"}]`)
	testkit.Equal(t, "the answer", []string{failed.At("code"), failed.At("done"), failed.At("checks[0].actual")}, []string{"expectation_failed", "1", "1"})
}

func TestTheJournalFiltersAndPages(t *testing.T) {
	config, inbox := withInbox(t)
	s := serve(t, config)
	event := s.steps(`[{"fault": {"outage": 2, "with": 503}}, {"emit": {"type": "charge.issued", "as": "c", "ref": "L1"}}, {"advance": "idle"}, {"emit": "loan.approved"}]`).At("events[0].id")
	s.must(http.StatusOK, "POST", "/_sim/qidtvm/steps", `[{"emit": "composition.status_change"}, {"forge": "alg_none"}]`)
	for query, want := range map[string]int{
		"": 6, "provider=qidtvm": 2, "type=charge.*": 3, "ref=L1&outcome=failure": 2, "status=503": 2, "event=c": 3, "event=" + event: 3, "to=me": 6, "to=x": 0, "after=4": 2, "limit=4": 4,
	} {
		testkit.Equal(t, query, len(s.get("/_sim/deliveries?"+query).JSON.Field("deliveries").Members), want)
	}
	page := s.get("/_sim/deliveries?after=2&limit=1")
	testkit.Equal(t, "the exact body, and the next page", []string{page.At("deliveries[0].request.body"), page.At("next_after")}, []string{inbox.Letters()[0].Body, "3"})
	testkit.Contains(t, s.get("/_sim/deliveries/"+page.At("deliveries[0].id")).At("curl"), "webhook-signature")
	testkit.Contains(t, s.get("/_sim/events/"+event).At("forms.v1"), "LOAN_UPDATE")
	testkit.Equal(t, "unsent events", s.get("/_sim/events?outcome=unsent").At("events[0].lanes[0].marks[0].kind"), "forgery")
	testkit.Contains(t, s.must(http.StatusBadRequest, "GET", "/_sim/deliveries?provder=iorq", "").At("message"), `did you mean "provider"`)
	testkit.Contains(t, s.get("/_sim/qidtvm/catalog/"+s.get("/_sim/qidtvm/catalog").At("default")).At("body"), "fund_class_document_number")
}

func TestResetGoesBackToTheConfiguredStateWithFreshIds(t *testing.T) {
	config, inbox := withInbox(t)
	s := serve(t, config)
	s.register(inbox.URL+"2", `, "event_types": ["loan.*"]`)
	s.steps(`[{"emit": "charge.issued"}, {"fault": {"to": "me", "outage": true}}, {"advance": "300d"}]`)
	later := s.get("/_sim/health").At("now")
	if now := s.must(http.StatusOK, "POST", "/_sim/reset", "").At("now"); now >= later {
		t.Errorf("the clock is at %s", now)
	}
	testkit.Equal(t, "webhooks and events", []string{s.get("/api/webhook").At("count"), s.get("/_sim/state").At("events")}, []string{"1", "0"})
	s.steps(`[{"emit": "charge.issued"}]`)
	if first, second := <-inbox.Arrived, <-inbox.Arrived; first.At("idempotency_key") == second.At("idempotency_key") {
		t.Error("a receiver would take the event after the reset for a duplicate")
	}
}

func TestOtherSitesAndUnknownHostsAreRefused(t *testing.T) {
	s := serve(t, engine.Config{})
	for _, tc := range []struct {
		header, value string
		status        int
	}{
		{"Origin", "https://other.example", 403}, {"Origin", "null", 403}, {"Origin", s.base, 200}, {"Sec-Fetch-Site", "same-site", 403},
		{"Host", "rebound.example:8780", 403}, {"Host", "hooksim:8780", 200}, {"Host", "[::1]:8780", 200}, {"Host", "sim.localhost", 200},
	} {
		s.must(tc.status, "GET", "/_sim/state", "", tc.header, tc.value)
		s.must(tc.status, "POST", "/_sim/reset", "", tc.header, tc.value)
	}
	s.must(http.StatusOK, "GET", "/api/webhook", "", "Host", "manager.example")
	rebound := testkit.Call(t, "POST", s.base+"/api/webhook", "", "Host", "rebound.example", "Origin", "http://rebound.example")
	testkit.Equal(t, "a page under a rebound name", rebound.At("code"), "unknown_host")
}

func TestAReceiverMayCallTheAPIFromItsHandler(t *testing.T) {
	var s served
	var id string
	inbox := testkit.NewInbox(t, func(_ http.ResponseWriter, r *http.Request) {
		if s.get("/api/events/"+r.Header.Get("webhook-id")).At("payload.type") != "webhook.test" {
			s.must(http.StatusAccepted, "POST", "/api/webhook/"+id+"/test", "")
		}
	})
	s = serve(t, engine.Config{})
	id = s.register(inbox.URL, "")
	s.steps(`[{"fault": {"outage": 1}}, {"emit": "charge.issued"}, {"advance": "1m"}]`)
	testkit.Equal(t, "requests when advance answers", len(inbox.Letters()), 2)
}

func TestOnARunningClockASlowReceiverHoldsUpNobody(t *testing.T) {
	release := make(chan struct{})
	slow, fast := testkit.NewInbox(t, func(http.ResponseWriter, *http.Request) { <-release }), testkit.NewInbox(t, nil)
	defer close(release)
	s := serve(t, engine.Config{Speed: 10_000})
	s.register(slow.URL, "")
	id := s.register(fast.URL, "")
	s.steps(`[{"fault": {"to": "` + id + `", "lose_response": 2}}, {"emit": {"type": "charge.issued", "wait": false}}]`)
	<-slow.Arrived
	for range 3 { // the clock brings the two retries by itself
		<-fast.Arrived
	}
	testkit.Equal(t, "attempts of the slow one that are over", s.get("/_sim/deliveries?status=200&to="+s.get("/api/webhook").At("response[0].webhook_id")).At("deliveries"), "[]")
}

func TestConcurrentClientsLoseNothing(t *testing.T) {
	const clients, rounds = 8, 10
	for _, speed := range []float64{0, 1} {
		s, inbox := serve(t, engine.Config{Speed: speed}), testkit.NewInbox(t, nil)
		var all sync.WaitGroup
		for n := range clients {
			all.Go(func() {
				c := s.as(fmt.Sprintf(`{"client_id": "c%d"}`, n))
				id := c.register(inbox.URL, "")
				for range rounds {
					c.must(http.StatusAccepted, "POST", "/api/webhook/"+id+"/test", "")
					c.steps(`[{"emit": {"type": "charge.issued", "to": "` + id + `"}}, {"advance": "1m"}]`)
					c.must(http.StatusOK, "PATCH", "/api/webhook/"+id, `{"max_attempts": 5}`)
					c.get("/_sim/events?limit=3")
				}
				testkit.Equal(t, "events", c.get("/api/events/webhook/"+id+"?limit=200").At("count"), fmt.Sprint(2*rounds))
			})
		}
		all.Wait()
		s.steps(`[{"advance": "idle"}]`)
		testkit.Equal(t, "requests", len(inbox.Letters()), 2*clients*rounds)
	}
}

func TestTrimmingKeepsWhatIsPendingOrReplayable(t *testing.T) {
	config := engine.Config{History: 100}
	config.Setup.Webhooks = []engine.Webhook{{Endpoint: engine.Endpoint{Name: "me", Responds: []courier.Answer{500, 500, 200}}, Settings: engine.Settings{MaxAttempts: 1}}}
	s := serve(t, config)
	ran := s.steps(`[{"emit": "charge.issued"}, {"update": {"max_attempts": 2}}, {"emit": "charge.issued"}, {"emit": {"type": "charge.issued", "count": 1000}}]`)
	var state control.State
	if s.get("/_sim/state").Into(t, &state); state.Events > 110 || int(state.Trimmed.Events)+state.Events != 1002 {
		t.Errorf("%+v", state)
	}
	testkit.Equal(t, "the two oldest", []string{s.get("/_sim/events/" + ran.At("events[0].id")).At("outcome"), s.get("/_sim/events/" + ran.At("events[1].id")).At("outcome")}, []string{"failed", "pending"})
	s.must(http.StatusNotFound, "GET", "/_sim/events/"+ran.At("events[2].id"), "")
}

func TestASavedSessionRunsAgain(t *testing.T) {
	for _, speed := range []float64{0, 1} {
		config, inbox := withInbox(t)
		config.Speed = speed
		s := serve(t, config)
		s.must(http.StatusConflict, "GET", "/_sim/iorq/scenario", "")
		id := s.register(inbox.URL+"2", `, "contract_version": "v1"`)
		s.register("https://unreached.example.test", `, "max_attempts": 2`)
		s.must(http.StatusAccepted, "POST", "/api/webhook/"+id+"/test", "")
		s.steps(`[{"advance": "1s"}, {"fault": {"to": "` + id + `", "outage": true, "with": 500}}, {"emit": {"type": "charge.issued", "as": "x"}}]`)
		s.must(http.StatusOK, "POST", "/_sim/qidtvm/steps", `[{"fault": {"lose_response": 1}}, {"emit": {"type": "composition.status_change", "count": 2}}, {"advance": "3d"}]`)
		s.steps(`[{"emit": {"type": "loan.approved", "as": "x"}}, {"forge": {"kind": "wrong_key", "to": "me"}}, {"fault": {"clear": true}}]`)
		s.must(http.StatusOK, "PATCH", "/api/webhook/"+id, `{"status": "ACTIVE"}`)
		s.must(http.StatusAccepted, "POST", "/api/events/"+s.newest(id)+"/replay", "")
		s.must(http.StatusAccepted, "POST", "/api/events/webhook/"+id+"/replay", aPeriod)
		s.steps(`[{"advance": "1h"}]`)

		live := len(inbox.Letters())
		for _, provider := range engine.Providers() {
			text := s.get("/_sim/" + provider + "/scenario").Text
			scenarios, err := (&scenario.Loader{Config: config}).Parse("saved.yaml", []byte(text))
			if err != nil {
				t.Fatalf("%v\n%s", err, text)
			}
			config.Speed = 0
			if result := scenarios[0].Run(t.Context(), config); result.Err != nil || strings.Contains(text, id) || provider == "iorq" && len(result.Verdicts) < 7 {
				t.Errorf("speed %g: %v\n%s", speed, result.Err, text)
			}
		}
		testkit.Equal(t, "requests of the second time", len(inbox.Letters())-live, live)
	}
}
