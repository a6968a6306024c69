// Package control is the server of hooksim serve: IORQ's management API under /api, and
// under /_sim the control API, through which any language drives the engine.
package control

import (
	"cmp"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/gorilla/mux"

	"github.com/hooksim/hooksim/internal/engine"
	"github.com/hooksim/hooksim/internal/ident"
)

// DefaultHistory is how many attempts a server keeps.
const DefaultHistory = 200_000

// Options is what a Server is made from.
type Options struct {
	// Engine returns the configuration to start from, and to go back to on a reset.
	// An empty RunID is fresh each time, or a receiver would drop the new events as duplicates.
	Engine func() engine.Config
	// Credentials fill in what a request for a token leaves out.
	Credentials []Credential
	Version     string
	// Page serves every other path. It may be nil.
	Page http.Handler
}

// Server is an http.Handler around one engine at a time.
type Server struct {
	options   Options
	router    func() http.Handler
	resetting sync.Mutex
	session   atomic.Pointer[session]
}

// session is an engine, from one reset to the next.
type session struct {
	*engine.Engine
	id       string
	recorder *recorder
}

// New returns a server with a running engine.
func New(options Options) (*Server, error) {
	s := &Server{options: options}
	s.router = sync.OnceValue(s.routes)
	return s, s.begin()
}

func (s *Server) begin() (err error) {
	next := &session{id: ident.Fresh(), recorder: &recorder{}}
	config := s.options.Engine()
	config.RunID, config.Record, config.KeepGoing = cmp.Or(config.RunID, next.id), next.recorder.add, true
	if next.Engine, err = engine.New(config); err != nil {
		return err
	}
	s.session.Store(next)
	return next.Inspect(func(state engine.State) { next.recorder.begin(next.Config(), state) })
}

// Engine returns the present engine.
func (s *Server) Engine() *engine.Engine { return s.session.Load().Engine }

// Reset goes back to the configured state.
func (s *Server) Reset() error {
	s.resetting.Lock()
	defer s.resetting.Unlock()
	old := s.Engine()
	_ = old.Close() // what it could not store is about to be cleared
	if store := old.Config().Store; store != nil {
		if err := store.Clear(); err != nil {
			return cmp.Or(s.begin(), err)
		}
	}
	return s.begin()
}

// Close stops the engine, and stores what is unsaved.
func (s *Server) Close() error {
	s.resetting.Lock()
	defer s.resetting.Unlock()
	return s.Engine().Close()
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	// The management API answers to any name, unless a browser is calling: its tokens are no secret.
	if strings.HasPrefix(r.URL.Path, "/api/") && (r.Header["Origin"] == nil || s.knownHost(r)) {
		s.Engine().ManagementAPI().ServeHTTP(w, r)
		return
	}
	if err := s.admit(r); err != nil {
		writeJSON(w, err.status, err)
		return
	}
	w.Header().Set("X-Content-Type-Options", "nosniff")
	s.router().ServeHTTP(w, r)
}

func (s *Server) routes() http.Handler {
	router := mux.NewRouter()
	for _, route := range []struct {
		method, path string
		handle       endpoint
	}{
		{"GET", "/_sim/health", s.health},
		{"POST", "/_sim/reset", s.reset},
		{"POST", "/_sim/tokens", s.token},
		{"POST", "/_sim/{provider}/steps", s.steps},
		{"GET", "/_sim/deliveries", s.deliveries},
		{"GET", "/_sim/deliveries/{id}", s.delivery},
		{"GET", "/_sim/events", s.events},
		{"GET", "/_sim/events/{id}", s.event},
		{"GET", "/_sim/state", s.state},
		{"GET", "/_sim/{provider}/catalog", s.catalog},
		{"GET", "/_sim/{provider}/catalog/{type}", s.example},
		{"GET", "/_sim/{provider}/scenario", s.scenario},
		{"GET", "/_sim/openapi/{api}.yaml", s.openAPI},
	} {
		router.Methods(route.method).Path(route.path).Handler(route.handle)
	}
	missing := endpoint(func(r *http.Request) (any, error) {
		return nil, refuse(http.StatusNotFound, "not_found", "there is no %s %s; /_sim/openapi/control.yaml lists the routes", r.Method, r.URL.Path)
	})
	router.NotFoundHandler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if s.options.Page == nil || strings.HasPrefix(r.URL.Path, "/_sim/") {
			missing.ServeHTTP(w, r)
		} else {
			s.options.Page.ServeHTTP(w, r)
		}
	})
	router.MethodNotAllowedHandler = endpoint(func(r *http.Request) (any, error) {
		return nil, refuse(http.StatusMethodNotAllowed, "method_not_allowed", "%s does not take %s; /_sim/openapi/control.yaml lists the routes", r.URL.Path, r.Method)
	})
	return router
}

// knownHost accepts an address, a name with one label as Compose gives, and an allowed host.
func (s *Server) knownHost(r *http.Request) bool {
	host := (&url.URL{Host: r.Host}).Hostname()
	_, notIP := netip.ParseAddr(host)
	return notIP == nil || !strings.Contains(host, ".") || s.Engine().Client().Guard.Allows(host)
}

// admit keeps out other sites' pages, which could otherwise send signed events through a
// developer's browser: directly, or under a name of their own that resolves to this machine.
func (s *Server) admit(r *http.Request) *problem {
	if !s.knownHost(r) {
		return refuse(http.StatusForbidden, "unknown_host", "hooksim does not answer to the name %.100q; start it with --allow-host", r.Host)
	}
	origin, err := url.Parse(r.Header.Get("Origin"))
	foreignOrigin := r.Header.Get("Origin") != "" && (err != nil || origin.Host != r.Host)
	site := r.Header.Get("Sec-Fetch-Site")
	followedLink := r.Method == http.MethodGet && r.URL.Path == "/" && r.Header.Get("Sec-Fetch-Dest") == "document"
	if foreignOrigin || (site == "cross-site" || site == "same-site") && !followedLink {
		return refuse(http.StatusForbidden, "cross_origin", "the control API does not take requests from another site's page; call it from a test or a terminal")
	}
	return nil
}
