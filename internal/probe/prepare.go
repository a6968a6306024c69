package probe

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/hooksim/hooksim/internal/delivery"
)

// Prepare gives a receiver a fact's body before it is first sent, so that it can make the
// loan that it must already know.
type Prepare func(ctx context.Context, ref string, body []byte) error

// PrepareURL posts the body to a URL, in which {ref} is replaced.
func PrepareURL(client *delivery.Client, template string, headers delivery.Headers) Prepare {
	headers = headers.With(delivery.Header{Name: "Content-Type", Value: "application/json"})
	return func(ctx context.Context, ref string, body []byte) error {
		_, err := call(ctx, client, "--prepare", delivery.Request{URL: expand(template, ref), Headers: headers, Body: body})
		return err
	}
}

// PrepareShell runs a command with the body on its standard input and $HOOKSIM_REF set.
func PrepareShell(command Command) Prepare {
	return func(ctx context.Context, ref string, body []byte) error {
		if _, err := command.Run(ctx, callLimit, body, "HOOKSIM_REF="+ref); err != nil {
			return cmp.Or[error](ctx.Err(), &Error{true, "--prepare-cmd: " + err.Error()})
		}
		return nil
	}
}

// SignShell runs a command that reads a body and prints headers, one "Name: value" a line.
func SignShell(command Command) func(context.Context, []byte) (delivery.Headers, error) {
	return func(ctx context.Context, body []byte) (headers delivery.Headers, err error) {
		output, err := command.Run(ctx, callLimit, body)
		if err != nil {
			return nil, fmt.Errorf("--sign-cmd: %w", err)
		}
		for line := range strings.Lines(strings.TrimSpace(string(output))) {
			h, err := delivery.ParseHeader(line)
			if err != nil {
				return nil, fmt.Errorf("--sign-cmd must print one header a line: %w", err)
			}
			headers = append(headers, h)
		}
		return headers, nil
	}
}
