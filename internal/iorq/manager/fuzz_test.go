package manager_test

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/hooksim/hooksim/internal/courier"
	"github.com/hooksim/hooksim/internal/engine"
	"github.com/hooksim/hooksim/internal/iorq"
	"github.com/hooksim/hooksim/internal/iorq/manager"
	"github.com/hooksim/hooksim/internal/testkit"
)

// api returns a caller of an API with two webhooks. No event is ever made, so nothing is sent.
func api(t testing.TB) func(method, path, body string) *httptest.ResponseRecorder {
	var config engine.Config
	for _, id := range []string{"a", "b"} {
		config.Setup.Webhooks = append(config.Setup.Webhooks, engine.Webhook{Endpoint: engine.Endpoint{Name: id, Responds: []courier.Answer{200}}, ID: id})
	}
	e := testkit.Must(engine.New(config))
	t.Cleanup(func() { _ = e.Close() })
	return func(method, path, body string) *httptest.ResponseRecorder {
		request, answer := httptest.NewRequestWithContext(context.Background(), method, path, strings.NewReader(body)), httptest.NewRecorder()
		request.Header.Set("Authorization", "Bearer "+manager.Grant{Client: iorq.DefaultClient}.Token())
		request.Header.Set("iorq-fund-id", iorq.DefaultFund)
		e.ManagementAPI().ServeHTTP(answer, request)
		return answer
	}
}

func FuzzAnyBodyGetsJSONAndNo5xx(f *testing.F) {
	f.Add(`{"message_type":"LOAN_UPDATE","webhook_url":"https://a.example","headers":{"a":"b"},"event_types":["*"],"max_attempts":3,"status":"INACTIVE"}`)
	f.Add(`{"date_from":"2026-01-01 00:00-0300","date_to":"2027-01-01T00:00:00.5Z","expires_in_hours":1e400}`)
	f.Fuzz(func(t *testing.T, body string) {
		call := api(t)
		for _, route := range []string{"POST /api/webhook", "PATCH /api/webhook/a", "POST /api/webhook/a/rotate-secret", "POST /api/events/webhook/a/replay"} {
			method, path, _ := strings.Cut(route, " ")
			if answer := call(method, path, body); answer.Code >= http.StatusInternalServerError || !json.Valid(answer.Body.Bytes()) {
				t.Errorf("%s: %d %s", route, answer.Code, answer.Body)
			}
		}
	})
}

func FuzzOnlyAnIssuedCursorIsAccepted(f *testing.F) {
	call := api(f)
	var page struct {
		Next string `json:"next_page_token"`
	}
	if err := json.Unmarshal(call("GET", "/api/webhook?limit=1", "").Body.Bytes(), &page); err != nil {
		f.Fatal(err)
	}
	for _, seed := range []string{page.Next, page.Next + "=", page.Next + "\n", page.Next[1:], ""} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, cursor string) {
		want := map[bool]int{true: http.StatusOK, false: http.StatusBadRequest}[cursor == page.Next || cursor == ""]
		testkit.Equal(t, cursor, call("GET", "/api/webhook?next_page_token="+url.QueryEscape(cursor), "").Code, want)
	})
}
