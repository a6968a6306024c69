package delivery

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"net"
	"os"
	"strings"
	"time"

	"github.com/hooksim/hooksim/internal/clock"
	"github.com/hooksim/hooksim/internal/words"
)

// explain puts a network error in plain words.
func explain(err error, host string, deadline time.Duration, connected bool) string {
	text := err.Error()
	switch {
	case is[*net.DNSError](err):
		return "the name " + host + " was not found; check its spelling"
	case timedOut(err) && connected:
		return "no answer within " + clock.Format(deadline)
	case timedOut(err):
		return "could not connect to " + host + " within " + clock.Format(deadline)
	case strings.Contains(text, "refused"): // the number of this error differs between systems
		return "connection refused: nothing is listening on " + host
	case is[x509.UnknownAuthorityError](err):
		return "the certificate of " + host + " is not from a trusted authority; pass --ca FILE, or --insecure"
	case is[*tls.CertificateVerificationError](err):
		return "the certificate of " + host + " is not valid (" + strings.TrimPrefix(errors.Unwrap(err).Error(), "x509: ") + "); replace it, or pass --insecure"
	case is[tls.RecordHeaderError](err):
		return host + " does not speak HTTPS; use http:// in the URL"
	case errors.Is(err, errHeadTooLong):
		return text
	case dropped(err):
		return "the receiver closed the connection without answering"
	case strings.Contains(text, "malformed"):
		return "the answer was not HTTP (" + words.Excerpt(text, 80) + ")"
	}
	return words.Excerpt(text, 200)
}

func is[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}

func timedOut(err error) bool {
	return errors.Is(err, os.ErrDeadlineExceeded) || errors.Is(err, context.DeadlineExceeded)
}

// dropped reports whether the other side closed or reset the connection.
func dropped(err error) bool {
	op, isOp := errors.AsType[*net.OpError](err)
	return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || isOp && op.Op != "dial" && !timedOut(err)
}
