package iorq

import "net/http"

// Refusal is an operation that IORQ turns down, with the status and code of its API.
type Refusal struct {
	Status        int
	Code, Message string
}

func (r Refusal) Error() string { return r.Code + " (" + r.Message + ")" }

// The refusals.
var (
	ErrAlreadyExists   = Refusal{http.StatusConflict, "webhook_already_exists", "A webhook with this URL already exists"}
	ErrNotDeliverable  = Refusal{http.StatusConflict, "webhook_not_deliverable", "Webhook is not ACTIVE"}
	ErrNotReplayable   = Refusal{http.StatusConflict, "event_not_replayable", "Event was delivered or is still being retried"}
	ErrAlreadyReplayed = Refusal{http.StatusConflict, "event_already_replayed", "Event was already replayed"}
	ErrLimitReached    = Refusal{http.StatusUnprocessableEntity, "webhook_limit_reached", "Active webhook limit reached"}
	ErrTestRateLimited = Refusal{http.StatusTooManyRequests, "webhook_test_rate_limited", "At most 10 test events per webhook per hour"}
)
