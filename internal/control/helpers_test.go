package control_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/getkin/kin-openapi/routers/gorillamux"
	"go.uber.org/goleak"

	"github.com/hooksim/hooksim/internal/control"
	"github.com/hooksim/hooksim/internal/engine"
	"github.com/hooksim/hooksim/internal/iorq"
	"github.com/hooksim/hooksim/internal/testkit"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const (
	fund      = iorq.DefaultFund
	otherFund = "11111111-2222-4333-8444-555555555555"
)

// served is a server under test. Every answer to its calls is validated against the OpenAPI
// documents that the server itself serves.
type served struct {
	t     *testing.T
	base  string
	token string
	stop  func()
}

var (
	documents  []routers.Router
	readRoutes sync.Once
)

func serve(t *testing.T, config engine.Config) served {
	t.Helper()
	server, err := control.New(control.Options{Engine: func() engine.Config { return config }})
	if err != nil {
		t.Fatal(err)
	}
	listening := httptest.NewServer(server)
	s := served{t: t, base: listening.URL, stop: sync.OnceFunc(func() {
		if err := server.Close(); err != nil {
			t.Error(err)
		}
		listening.Close()
	})}
	t.Cleanup(s.stop)
	readRoutes.Do(func() {
		for _, name := range []string{"iorq", "control"} {
			document := testkit.Must(openapi3.NewLoader().LoadFromData([]byte(testkit.Call(t, "GET", s.base+"/_sim/openapi/"+name+".yaml", "").Text)))
			if err := document.Validate(t.Context()); err != nil {
				t.Errorf("%s.yaml: %v", name, err)
			}
			documents = append(documents, testkit.Must(gorillamux.NewRouter(document)))
		}
	})
	return s.as("")
}

// as returns the server as seen with another token.
func (s served) as(tokenRequest string) served {
	s.token = s.call("POST", "/_sim/tokens", tokenRequest).At("access_token")
	return s
}

func (s served) call(method, path, body string, headers ...string) testkit.Answer {
	s.t.Helper()
	answer := testkit.Call(s.t, method, s.base+path, body, append([]string{"Authorization", "Bearer " + s.token, "iorq-fund-id", fund}, headers...)...)
	for _, router := range documents {
		route, parameters, err := router.FindRoute(answer.Request)
		if err != nil {
			continue
		}
		if err := openapi3filter.ValidateResponse(s.t.Context(), &openapi3filter.ResponseValidationInput{
			RequestValidationInput: &openapi3filter.RequestValidationInput{Request: answer.Request, PathParams: parameters, Route: route},
			Status:                 answer.StatusCode, Header: answer.Header, Body: io.NopCloser(strings.NewReader(answer.Text)),
		}); err != nil {
			s.t.Errorf("%s %s does not match its OpenAPI document: %v", method, path, err)
		}
		return answer
	}
	if answer.StatusCode != http.StatusNotFound && answer.StatusCode != http.StatusMethodNotAllowed {
		s.t.Errorf("%s %s is in no OpenAPI document", method, path)
	}
	return answer
}

// must is call for one that has to get a status.
func (s served) must(status int, method, path, body string, headers ...string) testkit.Answer {
	s.t.Helper()
	answer := s.call(method, path, body, headers...)
	if answer.StatusCode != status {
		s.t.Errorf("%s %s: got %d, want %d: %s", method, path, answer.StatusCode, status, answer.Text)
	}
	return answer
}

func (s served) get(path string) testkit.Answer {
	s.t.Helper()
	return s.must(http.StatusOK, "GET", path, "")
}

func (s served) steps(steps string) testkit.Answer {
	s.t.Helper()
	return s.must(http.StatusOK, "POST", "/_sim/iorq/steps", steps)
}

func registration(url, more string) string {
	return fmt.Sprintf(`{"message_type": "LOAN_UPDATE", "webhook_url": %q%s}`, url, more)
}

// register returns the new webhook's id.
func (s served) register(url, more string) string {
	s.t.Helper()
	return s.must(http.StatusOK, "POST", "/api/webhook", registration(url, more)).At("webhook_id")
}

// newest returns the id of a webhook's newest event.
func (s served) newest(id string) string {
	s.t.Helper()
	return s.get("/api/events/webhook/" + id).At("response[0].event_id")
}
