package manager

import (
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/hooksim/hooksim/internal/iorq"
)

// refusal is an error answer. One without a code comes from the gateway.
type refusal struct {
	status  int
	code    string
	message string
	details any // []refusedField or replayedTo
}

func (r *refusal) Error() string { return r.message }

func refuse(status int, code, message string) *refusal {
	return &refusal{status: status, code: code, message: message}
}

func unauthorized() *refusal { return refuse(http.StatusUnauthorized, "", "Unauthorized") }
func badToken() *refusal     { return refuse(http.StatusForbidden, "", "Forbidden") }

func badRequest(message string) *refusal {
	return refuse(http.StatusBadRequest, "bad_request", message)
}
func forbidden(message string) *refusal { return refuse(http.StatusForbidden, "forbidden", message) }

func notFound(what string) *refusal {
	return refuse(http.StatusNotFound, strings.ToLower(what)+"_not_found", what+" not found")
}

// ConcurrentUpdate is the fault that only a PATCH or a rotation meets.
const ConcurrentUpdate = "webhook_concurrent_update"

// provoked returns the error that a fault step asked for.
func provoked(code string) *refusal {
	switch code {
	case ConcurrentUpdate:
		return refuse(http.StatusConflict, code, "Webhook status changed during the update; retry")
	case "auth_keys_unavailable":
		return refuse(http.StatusServiceUnavailable, code, "Authentication keys are unavailable")
	case "service_unavailable":
		return refuse(http.StatusServiceUnavailable, code, "Service unavailable")
	}
	return refuse(http.StatusInternalServerError, "internal_error", "Internal server error")
}

type replayedTo struct {
	EventID string `json:"replayed_to_event_id"`
}

// refusalOf words any error as the service would.
func refusalOf(err error) *refusal {
	if r, ok := errors.AsType[*refusal](err); ok {
		return r
	}
	if r, ok := errors.AsType[iorq.Refusal](err); ok {
		return refuse(r.Status, r.Code, r.Message)
	}
	return provoked("")
}

type gatewayBody struct {
	Message string `json:"message"`
}

type serviceBody struct {
	Code    string `json:"code"`
	Message string `json:"message"`
	Details any    `json:"details"`
	// These two are gone from 2026-11-11.
	ErrorCode string `json:"error_code,omitempty"`
	Status    int    `json:"status,omitempty"`
}

func (r *refusal) body(now time.Time) any {
	if r.code == "" {
		return gatewayBody{r.message}
	}
	body := serviceBody{Code: r.code, Message: r.message, Details: r.details}
	if now.Before(iorq.Midnight(2026, time.November, 11)) {
		body.ErrorCode, body.Status = strings.ToUpper(r.code), r.status
	}
	return body
}
