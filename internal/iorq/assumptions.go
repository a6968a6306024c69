package iorq

import "github.com/hooksim/hooksim/internal/catalog"

// Assumptions lists what hooksim decides because IORQ's page does not.
func Assumptions() []catalog.Assumption {
	assumed := func(point, decision, override string) catalog.Assumption {
		return catalog.Assumption{Point: point, Decision: decision, Override: override}
	}
	return []catalog.Assumption{
		assumed("Waits between attempts", "10s, 1m, 5m, 30m, 1h, 3h, 6h, 12h, and then 24h each, with no jitter: 70h36m10s over 11 attempts.", "assume.retry_waits"),
		assumed("The v2 envelope", "id, type, schema_version, occurred_at, fund_id, idempotency_key and data.", "--sample"),
		assumed("Event types and fields", "Only installment.settled, charge.issued and webhook.test are published names. Of the fields, only data.loan.id and data.loan.originator_code are.", "--sample, or events"),
		assumed("The v1 body", "event is LOAN_UPDATE. data holds status, idempotency_key and the v2 data without loan.id. Statuses other than test, completed and the four invalid ones are made up.", "--sample, or v1_status"),
		assumed("Body bytes", "Compact JSON, with accents as UTF-8.", "assume.style"),
		assumed("Ids", "ULIDs. webhook-id is the event's id: kept by a retry, new on a replay. X-IORQ-Event-Id is the envelope's id, and X-IORQ-Delivery-Id the attempt's.", ""),
		assumed("The legacy signature", "It is not sent, since its header and algorithm are unpublished.", "--sign-cmd"),
		assumed("Events that need an administrator", "No bundled type is marked as absent from sandbox.", "needs_administrator"),
		assumed("The deadline", "The status and headers must arrive in time. A body that is endless or late is cut, and changes nothing.", "--timeout"),
		assumed("Rotation", "POST /api/webhook/{webhook_id}/rotate-secret. For 24 hours by default, deliveries carry the new signature and then the old.", "assume.rotate_path, assume.rotation_hours"),
		assumed("Replay of one event", "202 with the new event's id. An event that was delivered, or is still being retried, is not replayable.", ""),
		assumed("Replay by range", "POST /api/events/webhook/{webhook_id}/replay, with both ends included. It also takes the events cut short by a suspension that overlaps the range.", "assume.replay_range_path"),
		assumed("While not ACTIVE", "An INACTIVE webhook gets no events. Leaving ACTIVE stops pending retries.", ""),
		assumed("Suspension", "The hours in the second reason are rounded. When both rules hold, the three-day one is given.", ""),
		assumed("Active webhooks", "At most 10 for one credential and fund, on reactivation too.", "assume.active_webhook_limit"),
		assumed("Permissions", "Those other than wsm_send_test_event, wsm_create_event and wsm_replay_event are named in their style.", ""),
		assumed("Order of refusals", "Gateway, fund header, access, validation, existence, state, and then rate.", ""),
		assumed("Error texts", "Every message but the published ones, the statuses of the 5xx codes, and the answers for an unknown route or method.", ""),
		assumed("Requests", "Unknown fields are ignored. A null max_attempts goes back to the policy. A listing's date without a zone is UTC. A body may have 1 MiB.", ""),
		assumed("Listings", "Webhooks and attempts come oldest first. external_id is the originator_code. With no answer, response_body holds the reason.", ""),
		assumed("Dates", "UTC is written +00:00. The three dated rules turn at midnight in São Paulo.", "--start"),
		assumed("Tokens", "IORQ's token route is unpublished, so the control API mints them.", "credentials"),
	}
}
