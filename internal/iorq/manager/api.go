// Package manager is IORQ's webhook-sender-manager: the REST API over an iorq.Service.
package manager

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/gorilla/mux"

	"github.com/hooksim/hooksim/internal/courier"
	"github.com/hooksim/hooksim/internal/iorq"
)

// MaxBody is the largest request body that the API reads.
const MaxBody = 1 << 20

// The routes that IORQ does not publish, unless the catalogue gives others.
const (
	DefaultRotatePath      = "/api/webhook/{webhook_id}/rotate-secret"
	DefaultReplayRangePath = "/api/events/webhook/{webhook_id}/replay"
)

// Config is what an API is made from.
type Config struct {
	Funds      []string         // the funds that exist; nil means any
	Tokens     map[string]Grant // fixed tokens, besides those that Grant.Token mints
	StrictURLs bool             // refuse local and http:// URLs, as IORQ does
}

// API answers the management routes.
type API struct {
	Config
	service  *iorq.Service
	courier  *courier.Courier
	router   *mux.Router
	verified map[string]*Grant
	shown    map[*iorq.Webhook]shown
	faults   map[string]int // how many more times each code is to be answered
}

// call is one request that has passed the gateway. Handlers run with the courier's lock held.
type call struct {
	*http.Request
	id    string // the route's one parameter
	body  []byte // nil when it is too large
	grant *Grant
	fund  string
	now   time.Time
}

type route struct {
	method, path, permission string
	status                   int
	handle                   func(*call) (any, error)
	assumed                  bool
}

// New returns the API of a service.
func New(service *iorq.Service, c *courier.Courier, config Config) *API {
	a := &API{Config: config, service: service, courier: c, router: mux.NewRouter(), verified: map[string]*Grant{}, faults: map[string]int{}, shown: map[*iorq.Webhook]shown{}}
	const get, post, patch, ok, accepted = http.MethodGet, http.MethodPost, http.MethodPatch, http.StatusOK, http.StatusAccepted
	rotate, replayRange := service.Assume.RotatePath, service.Assume.ReplayRangePath
	for _, r := range []route{
		{get, "/api/webhook/{webhook_id}", canRead, ok, a.getWebhook, false},
		{get, "/api/webhook", canRead, ok, a.listWebhooks, false},
		{post, "/api/webhook", canCreate, ok, a.register, false},
		{patch, "/api/webhook/{webhook_id}", canUpdate, ok, a.update, false},
		{post, "/api/webhook/{webhook_id}/test", canTest, accepted, a.sendTest, false},
		{post, cmp.Or(rotate, DefaultRotatePath), canRotate, ok, a.rotate, rotate == ""},
		{get, "/api/events/webhook/{webhook_id}", canReadEvent, ok, a.listEvents, false},
		{post, cmp.Or(replayRange, DefaultReplayRangePath), canReplay, accepted, a.replayRange, replayRange == ""},
		{get, "/api/events/{event_id}", canReadEvent, ok, a.getEvent, false},
		{post, "/api/events/{event_id}/replay", canReplay, accepted, a.replay, false},
		{get, "/api/attempts/event/{event_id}", canReadTry, ok, a.listAttempts, false},
		{get, "/api/attempts/{attempt_id}", canReadTry, ok, a.getAttempt, false},
	} {
		path := pathOf(r.path)
		a.router.Methods(r.method).MatcherFunc(path.matches).Handler(a.endpoint(r, path))
	}
	a.router.NotFoundHandler = a.always(refuse(http.StatusNotFound, "not_found", "Not Found"))
	a.router.MethodNotAllowedHandler = a.always(refuse(http.StatusMethodNotAllowed, "method_not_allowed", "Method Not Allowed"))
	return a
}

// Fail makes the next calls answer with an error code. It is called with the courier's lock held.
func (a *API) Fail(code string, times int) { a.faults[code] = times }

// Recover ends every Fail. It is called with the courier's lock held.
func (a *API) Recover() { clear(a.faults) }

// injected returns the first of these faults that is pending, and uses it up.
func (a *API) injected(codes ...string) error {
	for _, code := range codes {
		if a.faults[code] > 0 {
			a.faults[code]--
			return provoked(code)
		}
	}
	return nil
}

// ServeHTTP routes without mux's own ServeHTTP, which copies the request twice.
func (a *API) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var match mux.RouteMatch
	a.router.Match(r, &match)
	match.Handler.ServeHTTP(w, r)
}

// path is a route's path, around its one parameter if it has one. Matching it so takes a
// third off the cost of a GET, against mux's regular expressions.
type path struct {
	before, after string
	parameter     bool
}

func pathOf(template string) (p path) {
	p.before, p.after, p.parameter = strings.Cut(template, "{")
	_, p.after, _ = strings.Cut(p.after, "}")
	return p
}

func (p path) id(r *http.Request) (id string, ok bool) {
	id, starts := strings.CutPrefix(r.URL.Path, p.before)
	id, ends := strings.CutSuffix(id, p.after)
	return id, starts && ends && (id != "") == p.parameter && !strings.Contains(id, "/")
}

func (p path) matches(r *http.Request, _ *mux.RouteMatch) bool {
	_, ok := p.id(r)
	return ok
}

func (a *API) always(r *refusal) http.Handler {
	return a.endpoint(route{handle: func(*call) (any, error) { return nil, r }}, path{})
}

func (a *API) endpoint(rt route, p path) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		id, _ := p.id(r)
		c := &call{Request: r, id: id, body: []byte{}}
		if r.Method != http.MethodGet {
			var err error
			if c.body, err = io.ReadAll(http.MaxBytesReader(w, r.Body, MaxBody)); err != nil {
				c.body = nil
			}
		}
		answer, err := a.serve(rt, c)
		// Nothing is acknowledged, or even shown, before it is stored.
		if err = cmp.Or(a.courier.Sync(), err); err != nil {
			refused := refusalOf(err)
			write(w, refused.status, refused.body(c.now))
			return
		}
		write(w, rt.status, answer)
	}
}

// serve refuses in IORQ's order: gateway, fund header, access, and then whatever the route does.
func (a *API) serve(rt route, c *call) (answer any, err error) {
	a.courier.Lock()
	defer a.courier.Unlock()
	c.now = a.courier.Clock.Now()
	if c.grant, err = a.authenticate(c.Request, c.now); err != nil {
		return nil, err
	}
	if a.courier.Err() != nil {
		return nil, provoked("service_unavailable")
	}
	if rt.permission == "" {
		return rt.handle(c)
	}
	if err = a.injected("auth_keys_unavailable", "service_unavailable", "internal_error"); err != nil {
		return nil, err
	}
	if c.fund, err = fundOf(c.Request); err != nil {
		return nil, err
	}
	if err = a.authorize(c, rt.permission); err != nil {
		return nil, err
	}
	if rt.assumed {
		a.courier.NoteOnce("the path of POST " + rt.path + " is assumed, since IORQ does not publish it; --catalog can change it")
	}
	defer a.courier.Launch()
	return rt.handle(c)
}

func write(w http.ResponseWriter, status int, body any) {
	w.Header()["Content-Type"] = []string{"application/json"}
	w.WriteHeader(status)
	_, _ = w.Write(encode(body)) // the client has gone
}

// encoded is an answer that is already JSON.
type encoded []byte

func encode(body any) encoded {
	if text, done := body.(encoded); done {
		return text
	}
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(body) // the views hold only what JSON can
	return out.Bytes()
}
