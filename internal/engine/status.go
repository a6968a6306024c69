package engine

import (
	"context"
	"errors"

	"github.com/hooksim/hooksim/internal/courier"
	"github.com/hooksim/hooksim/internal/probe"
)

// isOutcome tells the errors that are results of a run from those of a step that cannot be done.
func isOutcome(err error) bool {
	_, verdict := errors.AsType[*Verdict](err)
	_, probed := errors.AsType[*probe.Error](err)
	return verdict || probed || errors.Is(err, courier.ErrClosed)
}

// Status is how a run ended. Its value is the exit code.
type Status int

// The statuses.
const (
	OK          Status = 0
	Failure     Status = 1 // the receiver failed an expectation
	BadInput    Status = 2
	Unreachable Status = 3 // the receiver under test, or its probe
	Interrupted Status = 130
)

// StatusOf classifies the error of a run.
func StatusOf(err error) Status {
	_, verdict := errors.AsType[*Verdict](err)
	_, unreachable := errors.AsType[*UnreachableError](err)
	broken, probed := errors.AsType[*probe.Error](err)
	switch {
	case err == nil:
		return OK
	case errors.Is(err, context.Canceled):
		return Interrupted
	case unreachable || probed && broken.Unreachable:
		return Unreachable
	case verdict || probed:
		return Failure
	}
	return BadInput
}
