// Package loopback serves a handler on a free port of this machine.
package loopback

import (
	"net"
	"net/http"
)

// Server is a running server.
type Server struct {
	URL    string
	server *http.Server
	done   chan struct{}
}

// Serve serves on a free loopback port.
func Serve(handler http.Handler) (*Server, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	return On(listener, handler), nil
}

// On serves on a listener.
func On(listener net.Listener, handler http.Handler) *Server {
	bound := *listener.Addr().(*net.TCPAddr)
	if bound.IP.IsUnspecified() {
		bound.IP = net.IPv4(127, 0, 0, 1)
	}
	s := &Server{"http://" + bound.String(), &http.Server{Handler: handler}, make(chan struct{})}
	go func() {
		defer close(s.done)
		_ = s.server.Serve(listener) // it ends when it is closed
	}()
	return s
}

// Close stops the server, and drops its connections.
func (s *Server) Close() {
	_ = s.server.Close() // nothing is lost with a listener
	<-s.done
}
