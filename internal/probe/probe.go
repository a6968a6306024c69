// Package probe asks a receiver what it did, since a status cannot show a payment booked twice.
package probe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/hooksim/hooksim/internal/delivery"
	"github.com/hooksim/hooksim/internal/words"
)

// Defaults of Patience.
const (
	DefaultTimeout = 10 * time.Second
	DefaultSettle  = 300 * time.Millisecond
)

// callLimit is how long one call of a probe, a prepare or a signing command may take.
const callLimit = 30 * time.Second

// Probe answers for a business reference: how many times the receiver acted on it, or a
// text such as its present status.
type Probe struct {
	// Source tells probes apart: those with the same Source answer alike.
	Source string
	Ask    func(ctx context.Context, ref string) (string, error)
}

// Error is a probe that gave no usable answer.
type Error struct {
	Unreachable bool
	Cause       string
}

func (e *Error) Error() string { return e.Cause }

// CheckURL reports whether a probe URL can tell references apart.
func CheckURL(text string) error {
	if !strings.Contains(text, "{ref}") {
		return errors.New("a probe URL needs {ref} in it, such as http://localhost:3000/effects?ref={ref}")
	}
	_, err := delivery.ParseURL(expand(text, "x"))
	return err
}

func expand(template, ref string) string {
	return strings.ReplaceAll(template, "{ref}", strings.ReplaceAll(url.QueryEscape(ref), "+", "%20"))
}

// URL returns the probe that gets a URL in which {ref} is replaced.
func URL(client *delivery.Client, template string, headers delivery.Headers) *Probe {
	return &Probe{template, func(ctx context.Context, ref string) (string, error) {
		answer, err := call(ctx, client, "the probe", delivery.Request{Method: "GET", URL: expand(template, ref), Headers: headers})
		return string(answer), err
	}}
}

func call(ctx context.Context, client *delivery.Client, what string, request delivery.Request) ([]byte, error) {
	result := client.Send(ctx, request, delivery.Options{Deadline: callLimit})
	switch where := what + " at " + delivery.Redact(request.URL); {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case result.Status == 0:
		return nil, &Error{!result.Connected, where + " could not be reached: " + result.Failure}
	case !result.OK():
		return nil, &Error{false, fmt.Sprintf("%s answered %d; it must answer 200, also for a reference that it does not know", where, result.Status)}
	}
	return result.Body, nil
}

// Shell returns the probe that runs a command, which reads $HOOKSIM_REF.
func Shell(command Command) *Probe {
	return &Probe{string(command), func(ctx context.Context, ref string) (string, error) {
		output, err := command.Run(ctx, callLimit, nil, "HOOKSIM_REF="+ref)
		if err != nil {
			return "", cmp.Or[error](ctx.Err(), &Error{true, "the probe could not be run: " + err.Error()})
		}
		return string(output), nil
	}}
}

// Read returns the probe's answer without the white space around it.
func (p *Probe) Read(ctx context.Context, ref string) (string, error) {
	answer, err := p.Ask(ctx, ref)
	return strings.TrimSpace(answer), err
}

// Count reads an answer as a number of effects.
func Count(answer string) (int, error) {
	n, err := strconv.Atoi(answer)
	if err != nil || n < 0 {
		return 0, &Error{false, fmt.Sprintf("the probe answered %q; it must answer one whole number, 0 for a reference that it does not know", words.Excerpt(answer, 80))}
	}
	return n, nil
}

// Patience is how long a receiver that answers first and works later is waited for.
type Patience struct {
	Timeout time.Duration // for an effect to show
	Settle  time.Duration // for one that should not be there
}

// Poll asks until reached says yes or the timeout passes, and reports which.
func (p Patience) Poll(ctx context.Context, reached func() (bool, error)) (bool, error) {
	deadline := time.Now().Add(p.Timeout)
	for pause := time.Millisecond; ; pause = min(2*pause, 100*time.Millisecond) {
		if ok, err := reached(); ok || err != nil || time.Now().After(deadline) {
			return ok, err
		}
		if err := Sleep(ctx, pause); err != nil {
			return false, err
		}
	}
}

// Sleep waits in real time, or until ctx ends.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
