package iorq

import (
	"fmt"
	"net/http"
	"time"
)

const (
	// quietLimit is how long without a failure makes the next one start a new count.
	quietLimit = 36 * time.Hour
	// patience is how long a webhook may go without a 2xx, whatever it answers.
	patience = 72 * time.Hour
	// leastOutage is how long an endpoint must have been failing for a spent schedule to suspend it.
	leastOutage = 24 * time.Hour
)

// Health is a webhook's record of failure.
type Health struct {
	FailingSince time.Time `json:"failing_since,omitzero"`
	LastFailure  time.Time `json:"last_failure,omitzero"`
}

// Outcome is what one attempt means for a webhook's health.
type Outcome struct {
	Status    int  // 0 when there was no answer
	Exhausted bool // it was its event's last attempt
	Recovered bool // the webhook has answered 2xx since that event's first attempt
}

// Judge returns a webhook's health after an attempt, and why it is suspended, if it is.
func Judge(h Health, o Outcome, at time.Time) (_ Health, suspension string) {
	if o.Status/100 == 2 {
		return Health{}, ""
	}
	if h.FailingSince.IsZero() || at.Sub(h.LastFailure) > quietLimit {
		h.FailingSince = at
	}
	if at.After(h.LastFailure) {
		h.LastFailure = at
	}
	switch failing := at.Sub(h.FailingSince); {
	case failing >= patience:
		return h, "3 dias sem entrega bem-sucedida"
	case o.Exhausted && !o.Recovered && failing >= leastOutage && unavailable(o.Status):
		return h, fmt.Sprintf("agenda de reentrega esgotada sem entrega bem-sucedida (%d h)", failing.Round(time.Hour)/time.Hour)
	}
	return h, ""
}

// unavailable tells an endpoint that is down from one that is up and refuses a body.
func unavailable(status int) bool {
	return status/100 != 4 || status == http.StatusRequestTimeout || status == http.StatusTooManyRequests
}
