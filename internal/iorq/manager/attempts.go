package manager

import (
	"encoding/json"
	"slices"

	"github.com/hooksim/hooksim/internal/iorq"
	"github.com/hooksim/hooksim/internal/journal"
)

// attemptOutcome is what the listing and the single attempt have in common.
type attemptOutcome struct {
	Status         string          `json:"status"`
	ResponseStatus int             `json:"response_status"`
	ResponseBody   string          `json:"response_body"`
	IsFinal        bool            `json:"is_final"`
	Payload        json.RawMessage `json:"payload"` // as sent
	CreatedAt      string          `json:"created_at"`
}

type listedAttempt struct {
	AttemptID     string `json:"attempt_id"`
	AttemptNumber int    `json:"attempt_number"`
	WebhookURL    string `json:"webhook_url"`
	attemptOutcome
}

type singleAttempt struct {
	WebhookID string `json:"webhook_id"`
	attemptOutcome
}

func outcomeOf(a *journal.Attempt, d *journal.Delivery) attemptOutcome {
	outcome := attemptOutcome{
		Status: "FAILED", ResponseStatus: a.Status, ResponseBody: a.AnswerBody,
		IsFinal: d.State != journal.Pending && a.Number == d.Made, Payload: json.RawMessage(a.Body), CreatedAt: iorq.UTC(a.At),
	}
	if a.OK() {
		outcome.Status = "SUCCESS"
	}
	if a.Status == 0 {
		outcome.ResponseBody = a.Failure
	}
	return outcome
}

// listAttempts goes from the oldest to the newest. Injected copies and forgeries are not IORQ's, and are left out.
func (a *API) listAttempts(c *call) (any, error) {
	p, err := c.paging(c.query(), "attempts")
	if err != nil {
		return nil, err
	}
	d, err := a.event(c)
	if err != nil {
		return nil, err
	}
	return pageOf(p, slices.All(d.Attempts), func(at *journal.Attempt) (int64, bool) { return at.Seq, at.Seq > p.after },
		func(at *journal.Attempt) listedAttempt {
			return listedAttempt{at.ID, at.Number, at.Registered, outcomeOf(at, d)}
		}), nil
}

func (a *API) getAttempt(c *call) (any, error) {
	at := a.courier.Journal.Attempt(c.id)
	if at == nil || at.Kind != journal.Scheduled || !c.owns(a.service.Webhook(at.To)) {
		return nil, notFound("Attempt")
	}
	return singleAttempt{at.To, outcomeOf(at, a.courier.Journal.Delivery(at.DeliveryID))}, nil
}
