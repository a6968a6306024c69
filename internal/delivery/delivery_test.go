package delivery_test

import (
	"bufio"
	"context"
	"crypto/x509"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/hooksim/hooksim/internal/delivery"
	"github.com/hooksim/hooksim/internal/testkit"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// raw serves each connection with a function, and returns the URL.
func raw(t *testing.T, serve func(net.Conn)) string {
	listener := testkit.Must(net.Listen("tcp", "127.0.0.1:0"))
	var all sync.WaitGroup
	all.Go(func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			all.Go(func() {
				defer conn.Close()
				serve(conn)
			})
		}
	})
	t.Cleanup(func() {
		_ = listener.Close()
		all.Wait()
	})
	return "http://" + listener.Addr().String()
}

// answering reads a request, writes a text, and then does something else.
func answering(text string, then func(net.Conn)) func(net.Conn) {
	return func(conn net.Conn) {
		if request, err := http.ReadRequest(bufio.NewReader(conn)); err == nil {
			_, _ = io.Copy(io.Discard, request.Body)
		}
		if _, _ = io.WriteString(conn, text); then != nil {
			then(conn)
		}
	}
}

func stall(conn net.Conn) { _, _ = io.Copy(io.Discard, conn) }

func repeating(text string, pause time.Duration) func(net.Conn) {
	return func(conn net.Conn) {
		for _, err := io.WriteString(conn, text); err == nil; _, err = io.WriteString(conn, text) {
			time.Sleep(pause)
		}
	}
}

func descriptors() int {
	open, _ := os.ReadDir("/proc/self/fd") // where there is no such folder, goleak alone keeps watch
	return len(open)
}

func TestAHostileReceiverGetsTheProvidersOutcomeAndCostsNothing(t *testing.T) {
	const brief, long = 200 * time.Millisecond, time.Minute
	raw(t, stall) // the first use of the network opens the poller's own descriptors
	before := descriptors()
	for name, tc := range map[string]struct {
		serve    func(net.Conn)
		deadline time.Duration
		want     string
	}{
		"never answers":       {answering("", stall), brief, "0 no answer within 200ms"},
		"drips its headers":   {answering("HTTP/1.1 200 OK\r\nX: ", repeating("a", time.Millisecond)), brief, "0 no answer within 200ms"},
		"drips its body":      {answering("HTTP/1.1 200 OK\r\n\r\n", repeating("a", 20*time.Millisecond)), time.Second, "200 cut"},
		"has an endless body": {answering("HTTP/1.1 500 Oops\r\n\r\n", repeating(strings.Repeat("a", 4096), 0)), long, "500 cut"},
		"has endless headers": {answering("HTTP/1.1 200 OK\r\n", repeating("X: "+strings.Repeat("a", 4096)+"\r\n", 0)), long, "0 the headers of the answer did not end"},
		"says 100 for ever":   {answering("", repeating("HTTP/1.1 100 Continue\r\n\r\n", 0)), long, "0 the headers of the answer did not end"},
		"says 103 first":      {answering("HTTP/1.1 103 Early Hints\r\n\r\nHTTP/1.1 204 No Content\r\n\r\n", nil), long, "204 "},
		"closes":              {answering("", nil), long, "0 the receiver closed the connection"},
		"resets":              {answering("", func(conn net.Conn) { _ = conn.(*net.TCPConn).SetLinger(0) }), long, "0 the receiver closed the connection"},
		"speaks garbage":      {answering("-ERR \x1b[2J unknown\r\n", nil), long, "0 the answer was not HTTP"},
		"redirects":           {answering("HTTP/1.1 307 Go\r\nLocation: /\r\nContent-Length: 0\r\n\r\n", nil), long, "307 "},
	} {
		t.Run(name, func(t *testing.T) {
			result := new(delivery.Client).Send(t.Context(), delivery.Request{URL: raw(t, tc.serve), Body: []byte("{}")}, delivery.Options{Deadline: tc.deadline})
			got := fmt.Sprint(result.Status, " ", result.Failure, map[bool]string{true: "cut"}[result.Cut])
			if !strings.HasPrefix(got, tc.want) || len(result.Body) > delivery.MaxAnswer || strings.Contains(got, "\x1b") {
				t.Errorf("got %q with %d bytes, want %q", got, len(result.Body), tc.want)
			}
		})
	}
	testkit.Equal(t, "open descriptors", descriptors(), before)
}

func TestAnEarlyAnswerToALargeBodyIsRead(t *testing.T) {
	over := make(chan struct{})
	url := raw(t, func(conn net.Conn) {
		_, _ = io.WriteString(conn, "HTTP/1.1 413 Too Large\r\nContent-Length: 0\r\n\r\n")
		<-over
	})
	defer close(over)
	result := new(delivery.Client).Send(t.Context(), delivery.Request{URL: url, Body: make([]byte, 32<<20)}, delivery.Options{Deadline: time.Minute})
	testkit.Equal(t, "status", result.Status, 413)
}

func TestTheRequestGoesOutAsItIsSpelled(t *testing.T) {
	t.Setenv("HTTP_PROXY", "http://127.0.0.1:1")
	wire := make(chan string, 1)
	url := raw(t, func(conn net.Conn) { wire <- string(testkit.Must(io.ReadAll(conn))) })
	new(delivery.Client).Send(t.Context(), delivery.Request{
		URL: strings.Replace(url, "127.0.0.1", "app.localhost", 1) + "/a b?c=1", Body: []byte(`{"é":1}`),
		Headers: delivery.Headers{{Name: "webhook-id", Value: "1"}, {Name: "AGENT-KEY", Value: "2"}, {Name: "host", Value: "api.example.test"}},
	}, delivery.Options{Deadline: time.Minute, HangUp: true})
	testkit.Equal(t, "the bytes", <-wire, "POST /a%20b?c=1 HTTP/1.1\r\nHost: api.example.test\r\nwebhook-id: 1\r\nAGENT-KEY: 2\r\nContent-Length: 8\r\nConnection: close\r\n\r\n{\"é\":1}")
}

func TestASessionOutlivesClosedIdleConnections(t *testing.T) {
	session := testkit.Must(new(delivery.Client).Open(raw(t, answering("HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n", nil))))
	defer session.Close()
	for range 3 {
		testkit.Equal(t, "status", session.Send(t.Context(), delivery.Request{}, time.Minute).Status, 200)
	}
	testkit.Equal(t, "sent again", session.Resent, 2)
}

func TestCancellingEndsARequestAtOnce(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	url := raw(t, answering("", func(conn net.Conn) {
		cancel()
		stall(conn)
	}))
	testkit.Equal(t, "status", new(delivery.Client).Send(ctx, delivery.Request{URL: url}, delivery.Options{Deadline: time.Hour}).Status, 0)
}

func TestHTTPSNeedsATrustedCertificate(t *testing.T) {
	server := httptest.NewTLSServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer server.Close()
	roots := x509.NewCertPool()
	roots.AddCert(server.Certificate())
	send := func(client delivery.Client, url string) delivery.Result {
		return client.Send(t.Context(), delivery.Request{URL: url}, delivery.Options{Deadline: time.Minute})
	}
	testkit.Contains(t, send(delivery.Client{}, server.URL).Failure, "--ca FILE")
	testkit.Equal(t, "with --ca and with --insecure", []int{send(delivery.Client{Roots: roots}, server.URL).Status, send(delivery.Client{Insecure: true}, server.URL).Status}, []int{200, 200})
	plain := raw(t, func(conn net.Conn) {
		_, _ = io.WriteString(conn, "HTTP/1.1 400 Bad Request\r\n\r\n")
		stall(conn)
	})
	testkit.Contains(t, send(delivery.Client{}, strings.Replace(plain, "http", "https", 1)).Failure, "does not speak HTTPS")
}

// Nothing here touches the network: the dialer and the resolver are both replaced.
func TestTheGuardDecidesByNameBeforeAnyLookUp(t *testing.T) {
	for url, want := range map[string]string{
		"http://127.0.0.9:81": "dial 127.0.0.9:81", "http://[::1]": "dial [::1]:80", "https://API.localhost.": "dial 127.0.0.1:443,dial [::1]:443",
		"http://host.docker.internal": "look up host.docker.internal,dial 192.0.2.1:80", "http://App:3000": "look up app,dial 192.0.2.1:3000",
		"https://api.example.test/iorq": "dial 127.0.0.1:3000", "http://rebound": "look up rebound", "http://169.254.0.7": "",
		"https://api.example.test.other.example": "", "https://api.example.test@other.example": "", "http://localhost.example": "", "http://10.0.0.1": "", "http://2130706433": "",
	} {
		var did []string
		client := delivery.Client{
			Guard: delivery.Guard{Allowed: []string{"app", "rebound", "169.254.0.7"}, Forwards: []delivery.Forward{{From: "https://api.example.test", To: "http://127.0.0.1:3000"}}},
			Lookup: func(_ context.Context, host string) ([]netip.Addr, error) {
				did = append(did, "look up "+host)
				return []netip.Addr{netip.MustParseAddr(map[bool]string{false: "192.0.2.1", true: "::ffff:169.254.0.7"}[host == "rebound"])}, nil
			},
			Dial: func(_ context.Context, _, address string) (net.Conn, error) {
				did = append(did, "dial "+address)
				return nil, net.ErrClosed
			},
		}
		client.Send(t.Context(), delivery.Request{URL: url}, delivery.Options{Deadline: time.Minute})
		testkit.Equal(t, url, strings.Join(did, ","), want)
	}
}
