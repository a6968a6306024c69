// Package delivery sends one HTTP/1.1 request and reports what came of it: no redirect is
// followed, no proxy is used and nothing is sent twice.
package delivery

import (
	"context"
	"crypto/x509"
	"net"
	"net/netip"
	"net/url"
	"time"
)

// MaxAnswer is how much of a response body is read; the rest is left unread.
const MaxAnswer = 64 << 10

// Client sends requests to the destinations that its Guard passes.
type Client struct {
	Guard    Guard
	Roots    *x509.CertPool // the system's when nil
	Insecure bool
	// Dial and Lookup replace the network.
	Dial   func(ctx context.Context, network, address string) (net.Conn, error)
	Lookup func(ctx context.Context, host string) ([]netip.Addr, error)
}

// Options say how one request is sent.
type Options struct {
	Deadline time.Duration // for the status and headers of the answer
	HangUp   bool          // close the connection once the request is written
	Split    bool          // pause inside a multi-byte character of the body
	Gate     *Gate         // hold back the last byte until the other copies are ready
}

// Result is what came of a request.
type Result struct {
	URL       string  // where it went, after any forward
	Sent      Headers // every header line that went out
	Connected bool
	Status    int // 0 when there was no answer
	Headers   Headers
	Body      []byte
	Cut       bool   // the body was longer than MaxAnswer, or did not end in time
	Failure   string // why there was no answer, in plain words
	TimedOut  bool
	Latency   time.Duration // until the status and headers had arrived
}

// OK reports whether the answer was a 2xx.
func (r Result) OK() bool { return r.Status/100 == 2 }

// Send makes one request on a fresh connection.
func (c *Client) Send(ctx context.Context, request Request, options Options) Result {

	session, err := c.Open(request.URL)
	if err != nil {
		return Result{Failure: err.Error()}
	}
	session.keepAlive = false
	defer session.Close()
	return session.send(ctx, request, options)
}

// Session sends requests to one URL over a connection that it keeps open between them.
type Session struct {
	client    *Client
	url       *url.URL
	address   string
	keepAlive bool
	conn      *connection
	// Resent counts the requests that went out again, because the receiver closed the kept
	// connection as they were sent. The providers open fresh connections and never meet this.
	Resent int
}

// Open returns a Session for a URL.
func (c *Client) Open(to string) (*Session, error) {
	u, err := c.Guard.Route(to)
	if err != nil {
		return nil, err
	}
	return &Session{client: c, url: u, address: u.String(), keepAlive: true}, nil
}

// Send makes one request, to the session's URL.
func (s *Session) Send(ctx context.Context, request Request, deadline time.Duration) Result {
	return s.send(ctx, request, Options{Deadline: deadline})
}

// Close closes the kept connection.
func (s *Session) Close() {
	if s.conn != nil {
		s.conn.close()
		s.conn = nil
	}
}

func (s *Session) send(ctx context.Context, request Request, options Options) Result {
	start := time.Now()
	result := Result{URL: s.address, Sent: request.Lines(s.url, s.keepAlive)}
	reused := s.conn != nil
	err := s.exchange(ctx, request, options, start, &result)
	if err != nil && reused && dropped(err) && s.conn.silent() && ctx.Err() == nil {
		s.Close()
		s.Resent++
		err = s.exchange(ctx, request, options, start, &result)
	}
	if err != nil {
		result.Latency, result.TimedOut = time.Since(start), timedOut(err)
		result.Failure = explain(err, s.url.Host, options.Deadline, result.Connected)
		s.Close()
	}
	return result
}

func (s *Session) exchange(ctx context.Context, request Request, options Options, start time.Time, result *Result) error {
	deadline := start.Add(options.Deadline)
	if result.Connected = s.conn != nil; !result.Connected {
		dialing, stop := context.WithDeadline(ctx, deadline)
		conn, err := s.client.connect(dialing, s.url)
		if stop(); err != nil {
			return err
		}
		s.conn, result.Connected = newConnection(ctx, conn), true
	}
	c := s.conn
	_ = c.SetDeadline(deadline) // fails only on a closed connection, and so will the write
	c.out = request.appendWire(c.out[:0], s.url, result.Sent)
	if options.HangUp {
		return c.hangUp(len(request.Body), options)
	}
	written := c.write(len(request.Body), options)
	reusable, err := c.read(start, result, !s.keepAlive)
	if err != nil {
		return err
	}
	if !reusable || !written() {
		s.Close()
	}
	return nil
}
