package engine

import (
	"bytes"
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/hooksim/hooksim/internal/delivery"
	"github.com/hooksim/hooksim/internal/iorq"
	"github.com/hooksim/hooksim/internal/iorq/manager"
	"github.com/hooksim/hooksim/internal/payload"
	"github.com/hooksim/hooksim/internal/words"
)

// API calls IORQ's management API, checks its answer, and waits for what that sends.
type API struct {
	Method   string           `yaml:"method,omitempty" enum:"GET,POST,PATCH,PUT,DELETE" doc:"Default: GET, or POST with a body."`
	Path     payload.Value    `yaml:"path" is:"needed short" doc:"Such as /api/webhook/${me.webhook_id}."`
	Body     payload.Value    `yaml:"body,omitempty" doc:"The JSON to send."`
	Headers  delivery.Headers `yaml:"headers,omitempty" doc:"In place of the usual token and fund; an empty value leaves the header out."`
	ClientID string           `yaml:"client_id,omitempty" doc:"The credential that calls."`
	Status   []StatusPattern  `yaml:"status,omitempty" doc:"The status to expect. Default: 2xx."`
	Answer   payload.Edits    `yaml:"answer,omitempty" doc:"Values to expect in the answer, by path."`
	As       string           `yaml:"as,omitempty" doc:"A name for the answer, as in ${name.event_id}."`
}

func (s *API) check(c *checker) {
	if path := s.Path.Fill(c.resolver(&s.Path, false)); !strings.HasPrefix(path.Text, "/api/") && !c.Unread(s) {
		c.refuse(&s.Path, "a path of the management API starts with /api/")
	}
	s.Body.Fill(c.resolver(&s.Body, false))
	for _, want := range s.Answer {
		want.Value.Fill(c.resolver(&s.Answer, false))
	}
	c.define(&s.As, namesAnswer)
}

func (s *API) run(r *run) error {
	var request *http.Request
	var wanted payload.Edits
	err := r.locked(func() (err error) {
		vars := r.variables(r.courier.Clock.Now())
		request, err = s.request(vars)
		wanted = s.Answer.Fill(vars.get)
		return cmp.Or(vars.err, err)
	})
	if err != nil {
		return err
	}
	response := &apiAnswer{header: http.Header{}}
	r.api().ServeHTTP(response, request)
	answer, call := payload.Typed(response.String()), request.Method+" "+request.URL.Path
	_ = r.locked(func() error {
		r.side.remember(s.As, &handle{answer: answer})
		return nil
	})
	if err := r.courier.Settle(r.ctx); err != nil {
		return err
	}
	accepted := s.Status
	if accepted == nil {
		accepted = []StatusPattern{Success}
	}
	verdict := judged("status", "the status of "+call, anyOf(accepted), strconv.Itoa(response.status), matchesAny(accepted, response.status))
	if verdict.Outcome == Failed {
		verdict.Actual += " " + words.Excerpt(answer.Field("code").Text+" "+answer.Field("message").Text, 200)
	}
	err = r.judge(verdict)
	for i := 0; i < len(wanted) && err == nil; i++ {
		err = r.judge(compared("answer", fmt.Sprintf("%s in the answer to %s", wanted[i].Path, call), wanted[i].Value.String(), answer.Get(wanted[i].Path).String()))
	}
	return err
}

func (s *API) request(vars *variables) (*http.Request, error) {
	method, body := http.MethodGet, []byte(nil)
	if !s.Body.IsZero() {
		method, body = http.MethodPost, []byte(s.Body.Fill(vars.get).String())
	}
	path := s.Path.Fill(func(name string) payload.Value {
		return payload.Str(strings.ReplaceAll(url.QueryEscape(vars.get(name).Plain()), "+", "%20"))
	})
	request, err := http.NewRequestWithContext(vars.ctx, cmp.Or(s.Method, method), path.Text, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+manager.Grant{Client: cmp.Or(s.ClientID, iorq.DefaultClient)}.Token())
	request.Header.Set("iorq-fund-id", vars.side.target.Fund)
	for _, h := range s.Headers {
		if request.Header.Set(h.Name, h.Value); h.Value == "" {
			request.Header.Del(h.Name)
		}
	}
	return request, nil
}

// apiAnswer collects a response. httptest has one too, but would link package testing into the binary.
type apiAnswer struct {
	bytes.Buffer
	header http.Header
	status int
}

func (a *apiAnswer) Header() http.Header    { return a.header }
func (a *apiAnswer) WriteHeader(status int) { a.status = status }
