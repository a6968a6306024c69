package delivery

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"slices"
	"sync"
	"time"
	"unicode/utf8"
)

const (
	maxHead = 256 << 10
	// smallRequest fits in any socket buffer, so writing it cannot block on a receiver
	// that answers without reading.
	smallRequest = 16 << 10
	// splitPause lets the receiver read the first part of a split body by itself.
	splitPause = 15 * time.Millisecond
	// hangUpPause lets the receiver notice the hang-up before a compressed retry arrives.
	hangUpPause = 25 * time.Millisecond
)

var (
	errHeadTooLong = errors.New("the headers of the answer did not end within 256 KiB")
	errHungUp      = errors.New("hung up before the answer")
)

// connection is one open connection, which closes when its context ends.
type connection struct {
	net.Conn
	out     []byte
	limited io.LimitedReader
	in      *bufio.Reader
	unwatch func() bool
	writers sync.WaitGroup
}

func newConnection(ctx context.Context, conn net.Conn) *connection {
	c := &connection{Conn: conn, limited: io.LimitedReader{R: conn}}
	c.in = bufio.NewReaderSize(&c.limited, 1024)
	c.unwatch = context.AfterFunc(ctx, func() { _ = conn.Close() })
	return c
}

func (c *connection) close() {
	c.unwatch()
	_ = c.Close()
	c.writers.Wait()
}

// silent reports whether not one byte of the last answer arrived.
func (c *connection) silent() bool { return c != nil && c.limited.N == maxHead }

// write starts sending c.out, and returns a function that tells whether all of it has gone.
// A failed write is no outcome: the receiver may have answered early, and the read will tell.
func (c *connection) write(bodySize int, options Options) (written func() bool) {
	if len(c.out) <= smallRequest {
		ok := c.writeParts(bodySize, options) == nil
		return func() bool { return ok }
	}
	done := make(chan error, 1)
	c.writers.Go(func() { done <- c.writeParts(bodySize, options) })
	return func() bool { return len(done) == 1 && <-done == nil }
}

func (c *connection) writeParts(bodySize int, options Options) error {
	rest := c.out
	writeUpTo := func(n int) error {
		_, err := c.Write(rest[:n])
		rest = rest[n:]
		return err
	}
	if options.Split && bodySize > 1 {
		body := rest[len(rest)-bodySize:]
		at := slices.IndexFunc(body, func(b byte) bool { return !utf8.RuneStart(b) })
		if at < 0 {
			at = bodySize / 2
		}
		if err := writeUpTo(len(rest) - bodySize + at); err != nil {
			return err
		}
		time.Sleep(splitPause)
	}
	if options.Gate != nil {
		if err := writeUpTo(len(rest) - 1); err != nil {
			return err
		}
		options.Gate.wait()
	}
	return writeUpTo(len(rest))
}

func (c *connection) hangUp(bodySize int, options Options) error {
	if err := c.writeParts(bodySize, options); err != nil {
		return err
	}
	_ = c.Close()
	time.Sleep(hangUpPause)
	return errHungUp
}

// read reads the answer. Its status decides: a body that is endless or late is only cut.
func (c *connection) read(start time.Time, result *Result, keepHeaders bool) (reusable bool, err error) {
	c.limited.N = maxHead
	var response *http.Response
	for response == nil || response.StatusCode/100 == 1 && response.StatusCode != http.StatusSwitchingProtocols {
		if response, err = http.ReadResponse(c.in, nil); err != nil { //nolint:bodyclose // closing would drain an endless body
			if c.limited.N == 0 {
				err = errHeadTooLong
			}
			return false, err
		}
	}
	result.Status, result.Latency = response.StatusCode, time.Since(start)
	if keepHeaders {
		result.Headers = headersOf(response.Header)
	}
	if response.ContentLength != 0 {
		c.limited.N = maxHead + 8*MaxAnswer // room for the framing of small chunks
		body, err := io.ReadAll(io.LimitReader(response.Body, MaxAnswer+1))
		result.Body, result.Cut = body[:min(len(body), MaxAnswer)], err != nil || len(body) > MaxAnswer
	}
	return !response.Close && !result.Cut && c.in.Buffered() == 0, nil
}
