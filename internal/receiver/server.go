package receiver

import (
	"net/http"

	"github.com/hooksim/hooksim/internal/engine"
	"github.com/hooksim/hooksim/internal/loopback"
	"github.com/hooksim/hooksim/internal/probe"
)

// Server is receivers on a loopback port, which share a ledger and its probes.
type Server struct {
	*loopback.Server
	Ledger Ledger
	Mux    *http.ServeMux
}

// Start starts a server with no receiver yet.
func Start() (_ *Server, err error) {
	s := &Server{Mux: http.NewServeMux()}
	s.Ledger.Probes(s.Mux)
	s.Server, err = loopback.Serve(s.Mux)
	return s, err
}

// Attach adds a correct receiver for a provider, and makes it the configuration's target.
// It may be changed until the first request.
func (s *Server) Attach(config *engine.Config, provider string) *Receiver {
	filled := config.WithDefaults()
	r := New(provider, filled.Target(provider).Secret, &s.Ledger)
	r.Catalog = config.Catalog.QIDTVM
	s.Mux.Handle("POST /webhooks/"+provider, r)
	target := config.Target(provider)
	target.URL, target.Probe = s.URL+"/webhooks/"+provider, probe.URL(filled.Client, s.URL+EffectsPath, nil)
	return r
}
