package control_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/hooksim/hooksim/internal/engine"
	"github.com/hooksim/hooksim/internal/iorq/manager"
	"github.com/hooksim/hooksim/internal/testkit"
)

// fixture is a server with one webhook, which has a delivered event and a failed one.
type fixture struct {
	served
	url, hook, delivered, failed, attempt string
}

func newFixture(t *testing.T, config manager.Config) fixture {
	f := fixture{served: serve(t, engine.Config{Manager: config}), url: "https://app.example.test/hook"}
	if config.StrictURLs {
		return f
	}
	f.url = testkit.NewInbox(t, nil).URL
	id := f.register(f.url, `, "max_attempts": 1`)
	f.steps(`[{"emit": "charge.issued"}]`)
	f.hook, f.delivered = "/api/webhook/"+id, f.newest(id)
	f.steps(`[{"fault": {"outage": 1}}, {"emit": "charge.issued"}]`)
	f.failed, f.attempt = f.newest(id), f.get("/api/attempts/event/"+f.delivered).At("response[0].attempt_id")
	return f
}

func (f fixture) events() string { return strings.Replace(f.hook, "/api/", "/api/events/", 1) }

func (f fixture) cursor() string { return f.get(f.events() + "?limit=1").At("next_page_token") }

func (f fixture) suspend() {
	f.must(http.StatusOK, "PATCH", f.hook, `{"max_attempts": null}`)
	f.steps(`[{"fault": {"outage": true}}, {"emit": "charge.issued"}, {"advance": "3d"}, {"expect": {"webhook": "SUSPENDED"}}]`)
}

type row struct {
	condition string
	status    int
	code      string // or, for the gateway, its whole body
	says      string
	provoke   func(fixture) testkit.Answer
}

const aPeriod = `{"date_from": "2020-01-01T00:00:00Z", "date_to": "2090-01-01T00:00:00-03:00"}`

func accessRows() []row {
	list := func(headers ...string) func(fixture) testkit.Answer {
		return func(f fixture) testkit.Answer { return f.call("GET", "/api/webhook", "", headers...) }
	}
	const unauthorized, forbidden = `{"message":"Unauthorized"}`, `{"message":"Forbidden"}`
	return []row{
		{"no fund header", 400, "bad_request", "", list("iorq-fund-id", "")},
		{"a fund header that is not a UUID", 400, "bad_request", "", list("iorq-fund-id", "fund-1")},
		{"two fund headers that differ", 400, "bad_request", "", list("Fund-Id", otherFund)},
		{"an altered cursor", 400, "invalid_cursor", "", func(f fixture) testkit.Answer {
			return f.call("GET", f.events()+"?next_page_token=B"+f.cursor()[1:], "")
		}},
		{"a truncated cursor", 400, "invalid_cursor", "", func(f fixture) testkit.Answer {
			return f.call("GET", f.events()+"?next_page_token="+f.cursor()[:30], "")
		}},
		{"a made-up cursor", 400, "invalid_cursor", "", func(f fixture) testkit.Answer { return f.call("GET", "/api/webhook?next_page_token=2", "") }},
		{"another listing's cursor", 400, "invalid_request", "", func(f fixture) testkit.Answer { return f.call("GET", "/api/webhook?next_page_token="+f.cursor(), "") }},
		{"no Authorization", 401, unauthorized, "", list("Authorization", "")},
		{"no Authorization, before the fund header", 401, unauthorized, "", list("Authorization", "", "iorq-fund-id", "")},
		{"an invalid token", 403, forbidden, "", list("Authorization", "Bearer eyJhbGciOi...")},
		{"an expired token", 403, forbidden, "", func(f fixture) testkit.Answer {
			brief := f.as(`{"expires_in": "1h"}`)
			f.steps(`[{"advance": "59m59s"}]`)
			brief.get("/api/webhook")
			f.steps(`[{"advance": "1s"}]`)
			return brief.call("GET", "/api/webhook", "")
		}},
		{"a fund that does not exist", 403, "forbidden", "access to this fund", list("iorq-fund-id", "99999999-2222-4333-8444-555555555555")},
		{"another client's fund", 403, "forbidden", "access to this fund", func(f fixture) testkit.Answer {
			return f.as(`{"funds": ["`+otherFund+`"]}`).call("GET", "/api/webhook", "")
		}},
		{"no permission, before validation", 403, "forbidden", "User does not have required permission: wsm_replay_event", func(f fixture) testkit.Answer {
			return f.as(`{"permissions": []}`).call("POST", f.events()+"/replay", "{")
		}},
		{"an unknown webhook", 404, "webhook_not_found", "Webhook not found", func(f fixture) testkit.Answer { return f.call("GET", "/api/webhook/none", "") }},
		{"another credential's webhook", 404, "webhook_not_found", "", func(f fixture) testkit.Answer { return f.as(`{"client_id": "b"}`).call("PATCH", f.hook, "{}") }},
		{"a webhook of another fund", 404, "webhook_not_found", "", func(f fixture) testkit.Answer { return f.call("GET", f.events(), "", "iorq-fund-id", otherFund) }},
		{"an unknown event", 404, "event_not_found", "", func(f fixture) testkit.Answer { return f.call("GET", "/api/attempts/event/none", "") }},
		{"another credential's event", 404, "event_not_found", "", func(f fixture) testkit.Answer {
			return f.as(`{"client_id": "b"}`).call("GET", "/api/events/"+f.failed, "")
		}},
		{"an unknown attempt", 404, "attempt_not_found", "", func(f fixture) testkit.Answer { return f.call("GET", "/api/attempts/none", "") }},
		{"another credential's attempt", 404, "attempt_not_found", "", func(f fixture) testkit.Answer {
			return f.as(`{"client_id": "b"}`).call("GET", "/api/attempts/"+f.attempt, "")
		}},
	}
}

func stateRows() []row {
	replay := func(f fixture, id string) testkit.Answer { return f.call("POST", "/api/events/"+id+"/replay", "") }
	inactive := func(f fixture) { f.must(http.StatusOK, "PATCH", f.hook, `{"status": "INACTIVE"}`) }
	faulty := func(code, method, suffix string) func(fixture) testkit.Answer {
		return func(f fixture) testkit.Answer {
			f.steps(`[{"fault": {"api": "` + code + `"}}]`)
			defer f.must(http.StatusOK, method, f.hook+suffix, "{}") // it happens once
			return f.call(method, f.hook+suffix, "{}")
		}
	}
	fill := func(f fixture, n int) {
		for i := range n {
			f.register(fmt.Sprint(f.url, i), "")
		}
	}
	return []row{
		{"a URL registered twice", 409, "webhook_already_exists", "", func(f fixture) testkit.Answer { return f.call("POST", "/api/webhook", registration(f.url, "")) }},
		{"a PATCH to a registered URL", 409, "webhook_already_exists", "", func(f fixture) testkit.Answer {
			return f.call("PATCH", "/api/webhook/"+f.register(f.url+"2", ""), registration(f.url, ""))
		}},
		{"a replay of a delivered event", 409, "event_not_replayable", "", func(f fixture) testkit.Answer { return replay(f, f.delivered) }},
		{"a replay of an event in mid-retry", 409, "event_not_replayable", "", func(f fixture) testkit.Answer {
			id := f.register("https://unreached.example.test", "")
			f.steps(`[{"emit": "charge.issued"}]`)
			return replay(f, f.newest(id))
		}},
		{"a second replay", 409, "event_already_replayed", "", func(f fixture) testkit.Answer {
			first, second := replay(f, f.failed), replay(f, f.failed)
			testkit.Equal(f.t, "details", second.At("details"), `{"replayed_to_event_id":"`+first.At("event_id")+`"}`)
			return second
		}},
		{"a test event while INACTIVE", 409, "webhook_not_deliverable", "", func(f fixture) testkit.Answer { inactive(f); return f.call("POST", f.hook+"/test", "") }},
		{"a test event while SUSPENDED", 409, "webhook_not_deliverable", "", func(f fixture) testkit.Answer { f.suspend(); return f.call("POST", f.hook+"/test", "") }},
		{"a replay while INACTIVE", 409, "webhook_not_deliverable", "", func(f fixture) testkit.Answer { inactive(f); return replay(f, f.failed) }},
		{"a replay by range while SUSPENDED", 409, "webhook_not_deliverable", "", func(f fixture) testkit.Answer {
			f.suspend()
			return f.call("POST", f.events()+"/replay", aPeriod)
		}},
		{"a PATCH while the status changes", 409, "webhook_concurrent_update", "", faulty("webhook_concurrent_update", "PATCH", "")},
		{"a rotation while the status changes", 409, "webhook_concurrent_update", "", faulty("webhook_concurrent_update", "POST", "/rotate-secret")},
		{"an eleventh test event", 429, "webhook_test_rate_limited", "", func(f fixture) testkit.Answer {
			for range 10 {
				f.must(http.StatusAccepted, "POST", f.hook+"/test", "")
			}
			return f.call("POST", f.hook+"/test", "")
		}},
		{"a private address", 422, "webhook_destination_not_allowed", "", func(f fixture) testkit.Answer {
			return f.call("POST", "/api/webhook", registration("https://10.0.0.8/hook", ""))
		}},
		{"an eleventh active webhook", 422, "webhook_limit_reached", "", func(f fixture) testkit.Answer {
			fill(f, 9)
			return f.call("POST", "/api/webhook", registration(f.url+"last", ""))
		}},
		{"a reactivation past the limit", 422, "webhook_limit_reached", "", func(f fixture) testkit.Answer {
			inactive(f)
			fill(f, 10)
			return f.call("PATCH", f.hook, `{"status": "ACTIVE"}`)
		}},
		{"a failure of the service", 500, "internal_error", "", faulty("internal_error", "GET", "")},
		{"no keys to check tokens with", 503, "auth_keys_unavailable", "", faulty("auth_keys_unavailable", "GET", "")},
		{"a dependency that is down", 503, "service_unavailable", "", faulty("service_unavailable", "GET", "")},
	}
}

// In these rows the text "zzz", and the number 777, mark the values that must not be echoed.
func validationRows() []row {
	invalid := func(condition, says string, provoke func(fixture) testkit.Answer) row {
		return row{condition, 422, "validation_error", says, provoke}
	}
	post := func(condition, body, says string) row {
		return invalid(condition, says, func(f fixture) testkit.Answer { return f.call("POST", "/api/webhook", body) })
	}
	with := func(field, says string) row {
		return post(field[:min(len(field), 60)], registration("https://a.example.test", ", "+field), says)
	}
	period := func(condition, from, to, says string) row {
		return invalid(condition, says, func(f fixture) testkit.Answer {
			return f.call("POST", f.events()+"/replay", fmt.Sprintf(`{"date_from": %q, "date_to": %q}`, from, to))
		})
	}
	var many []string
	for i := range 33 {
		many = append(many, fmt.Sprintf(`"X-%d": "zzz"`, i))
	}
	rows := []row{
		post("required fields", `{}`, `[{"loc":["body","message_type"],"msg":"Field required","type":"missing"},{"loc":["body","webhook_url"],"msg":"Field required","type":"missing"}]`),
		post("no body", ``, `"loc":["body"]`), post("malformed JSON", `{"zzz`, "json_invalid"), post("a list for a body", `["zzz"]`, `"loc":["body"]`),
		post("an oversized body", `{"a": "`+strings.Repeat("z", manager.MaxBody)+`"}`, "too_long"),
		post("http://", registration("http://zzz.example.test", ""), "https://"), post("not a URL", registration("zzz", ""), "https://"),
		post("another message_type", `{"message_type": "zzz", "webhook_url": "https://a.example.test"}`, "'LOAN_UPDATE'"),
		with(`"contract_version": "zzz"`, "'v1' or 'v2'"), with(`"contract_version": 777`, "'v1' or 'v2'"),
		with(`"v1_failure_status": "zzz"`, "'per_context' or 'shared_invalid'"),
		with(`"event_types": []`, "renegotiation"), with(`"event_types": ["zzz.*"]`, "renegotiation"), with(`"event_types": "zzz"`, "list"), with(`"event_types": [777]`, "loan"),
		with(`"max_attempts": 0`, "1 to 30"), with(`"max_attempts": 31`, "1 to 30"), with(`"max_attempts": 777`, "1 to 30"), with(`"max_attempts": "zzz"`, "1 to 30"), with(`"max_attempts": 1.5`, "1 to 30"),
		with(`"headers": {`+strings.Join(many, ",")+`}`, "32"), with(`"headers": {"zzz zzz": "a"}`, "RFC 9110"), with(`"headers": {"X-A": "zzz\n"}`, "control"),
		with(`"headers": {"X-A": "`+strings.Repeat("z", 4097)+`"}`, "4096"), with(`"headers": {"X-A": 777}`, "string"), with(`"headers": ["zzz"]`, "object"),
		invalid("SUSPENDED in a PATCH", "'ACTIVE' or 'INACTIVE'", func(f fixture) testkit.Answer { return f.call("PATCH", f.hook, `{"status": "SUSPENDED"}`) }),
		invalid("validation, before existence", "1 to 30", func(f fixture) testkit.Answer { return f.call("PATCH", "/api/webhook/none", `{"max_attempts": 777}`) }),
		invalid("a listing's date", `["query","date_from"]`, func(f fixture) testkit.Answer { return f.call("GET", f.events()+"?date_from=zzz", "") }),
		period("a date without a zone", "2026-01-01T00:00:00", "2026-01-02T00:00:00Z", "timezone_aware"),
		period("a date that is not ISO-8601", "2026-01-01T00:00:00Z", "zzz", "ISO-8601"),
		period("date_to before date_from", "2026-01-02T00:00:00Z", "2026-01-01T00:00:00Z", "later than date_from"),
		period("date_to equal to date_from", "2026-01-01T03:00:00Z", "2026-01-01T00:00:00-03:00", "later than date_from"),
	}
	for _, name := range strings.Fields("Host content-length Transfer-Encoding CONNECTION Keep-Alive TE Trailer Upgrade Content-Type Webhook-Id webhook-timestamp webhook-signature Proxy-zzz x-iorq-zzz") {
		rows = append(rows, with(`"headers": {"`+name+`": "zzz"}`, "must not be Host"))
	}
	for _, hours := range []string{"0", "73"} {
		rows = append(rows, invalid("expires_in_hours "+hours, "1 to 72", func(f fixture) testkit.Answer {
			return f.call("POST", f.hook+"/rotate-secret", `{"expires_in_hours": `+hours+`}`)
		}))
	}
	for _, limit := range []string{"0", "201", "zzz"} {
		for i, name := range []string{"webhooks", "events", "attempts"} {
			rows = append(rows, invalid("limit "+limit+" on "+name, "1 to 200", func(f fixture) testkit.Answer {
				return f.call("GET", []string{"/api/webhook", f.events(), "/api/attempts/event/" + f.failed}[i]+"?limit="+limit, "")
			}))
		}
	}
	return rows
}

func TestEveryDocumentedErrorConditionGetsItsAnswer(t *testing.T) {
	codes := map[string]bool{}
	for _, row := range slices.Concat(accessRows(), stateRows(), validationRows()) {
		codes[row.code] = true
		t.Run(row.condition, func(t *testing.T) {
			answer := row.provoke(newFixture(t, manager.Config{Funds: []string{fund, otherFund}}))
			got := answer.At("code")
			if row.code[0] == '{' {
				got = answer.JSON.String()
			} else if row.code != "validation_error" && row.code != "event_already_replayed" {
				testkit.Equal(t, "details", answer.At("details"), "null")
			}
			testkit.Equal(t, "status and code", fmt.Sprint(answer.StatusCode, " ", got), fmt.Sprint(row.status, " ", row.code))
			testkit.Contains(t, answer.Text, row.says)
			if row.code == "validation_error" {
				testkit.Lacks(t, answer.Text, "zzz", "777")
			}
		})
	}
	testkit.Equal(t, "service codes and gateway bodies covered", len(codes), 19+2)
}

func TestStrictURLsRestoreIORQsAnswers(t *testing.T) {
	f := newFixture(t, manager.Config{StrictURLs: true})
	for url, code := range map[string]string{
		"http://localhost:3000/hook": "validation_error", "https://localhost:3000/hook": "webhook_destination_not_allowed",
		"https://127.0.0.1/hook": "webhook_destination_not_allowed", "https://[::1]/hook": "webhook_destination_not_allowed",
		"https://app/hook": "webhook_destination_not_allowed", "https://host.docker.internal/hook": "webhook_destination_not_allowed",
	} {
		testkit.Equal(t, url, f.must(http.StatusUnprocessableEntity, "POST", "/api/webhook", registration(url, "")).At("code"), code)
	}
	f.register(f.url, "")
}
