package receivers

import (
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/hooksim/hooksim/internal/iorq"
	"github.com/hooksim/hooksim/internal/payload"
	"github.com/hooksim/hooksim/internal/qidtvm"
	"github.com/hooksim/hooksim/internal/receiver"
)

// work stands for a database's round trip.
func work() { time.Sleep(3 * time.Millisecond) }

func doesNotDedupe(r *Rig) {
	r.Handle = func(e *receiver.Event) int {
		r.Ledger.Book(e)
		return http.StatusOK
	}
}

// remembersLast dedupes against only the last key within a scope.
func remembersLast(scope func(*receiver.Event) string) func(*Rig) {
	return func(r *Rig) {
		var last sync.Map
		r.Handle = func(e *receiver.Event) int {
			if previous, _ := last.Swap(scope(e), r.Key(e)); previous != r.Key(e) {
				r.Ledger.Book(e)
			}
			return http.StatusOK
		}
	}
}

func answersDuplicate(status int) func(*Rig) {
	return func(r *Rig) {
		r.Handle = func(e *receiver.Event) int {
			if !r.Ledger.Claim(r.Key(e)) {
				return status
			}
			r.Ledger.Book(e)
			return http.StatusOK
		}
	}
}

// duplicating receivers book a fact twice, or never.
func duplicating() []Variant {
	return []Variant{
		{Name: "does not dedupe", Check: "dedupe.retry", Change: doesNotDedupe},
		{Name: "dedupes on the signature", Check: "dedupe.retry", Change: keyedBy(signature)},
		{Name: "dedupes on the envelope id", Provider: IORQ, Check: "dedupe.remounted", Change: keyedBy(func(e *receiver.Event) string { return e.JSON.Field("id").Text })},
		{Name: "dedupes on the body", Provider: IORQ, Check: "dedupe.remounted", Change: keyedBy(func(e *receiver.Event) string { return string(e.Raw) })},
		{Name: "dedupes on webhook-id", Provider: IORQ, Check: "dedupe.replay", Change: keyedBy(header(iorq.IDHeader))},
		{Name: "dedupes v1 on webhook-id", Provider: IORQ, Contract: iorq.V1, Check: "dedupe.replay", Change: keyedBy(header(iorq.IDHeader))},
		{Name: "dedupes on X-IORQ-Event-Id", Provider: IORQ, Check: "production.no-headers", Change: keyedBy(header("X-IORQ-Event-Id"))},
		{Name: "dedupes on type and date", Check: "dedupe.same-second", Change: keyedBy(func(e *receiver.Event) string { return eventType(e) + e.At.String() })},
		{Name: "dedupes on the reference", Check: "dedupe.same-reference", Warns: true, Change: keyedBy(firstRef)},
		{Name: "remembers only the last key", Check: "dedupe.late", Change: remembersLast(func(*receiver.Event) string { return "" })},
		{Name: "answers a duplicate with 409", Check: "duplicate.retry", Change: answersDuplicate(http.StatusConflict)},
		{Name: "answers a duplicate with 500", Check: "duplicate.retry", Change: answersDuplicate(http.StatusInternalServerError)},
		{Name: "calls a remounted retry a conflict", Provider: IORQ, Check: "duplicate.remounted", Change: func(r *Rig) {
			var bodies sync.Map
			refuses(http.StatusConflict, func(e *receiver.Event) bool {
				first, _ := bodies.LoadOrStore(r.Key(e), string(e.Raw))
				return first != string(e.Raw)
			})(r)
		}},
		{Name: "checks and then inserts", Check: "dedupe.concurrent", Change: func(r *Rig) {
			r.Handle = func(e *receiver.Event) int {
				if !r.Ledger.Seen(r.Key(e)) {
					work()
					r.Ledger.Claim(r.Key(e))
					r.Ledger.Book(e)
				}
				return http.StatusOK
			}
		}},
		{Name: "works under the request's context", Check: "dedupe.hang-up", Change: func(r *Rig) {
			r.Handle = func(e *receiver.Event) int {
				if r.Ledger.Claim(r.Key(e)) {
					select {
					case <-e.Context().Done():
					case <-time.After(15 * time.Millisecond):
						r.Ledger.Book(e)
					}
				}
				return http.StatusOK
			}
		}},
		{Name: "doubles from a slow queue", Check: "dedupe.retry", Change: func(r *Rig) {
			doesNotDedupe(r)
			queued(r)
		}},
	}
}

// strict receivers expect too much of what arrives.
func strict() []Variant {
	const bad, crash = http.StatusBadRequest, http.StatusInternalServerError
	status := func(e *receiver.Event) string { return e.JSON.Field("data").Field("status").Text }
	limit := func(n int64) func(*Rig) {
		return readsAs(func(body io.Reader) []byte {
			text, _ := io.ReadAll(io.LimitReader(body, n))
			return text
		})
	}
	return []Variant{
		{Name: "forbids unknown fields", Provider: QI, Check: "fields.new", Change: refuses(bad, func(e *receiver.Event) bool {
			return len(e.JSON.Members) > 3 || eventType(e) == qidtvm.DefaultEvent && len(e.JSON.Field("data").Members) > 3
		})},
		{Name: "forbids unknown envelope fields", Provider: IORQ, Check: "fields.new", Warns: true, Change: refuses(bad, func(e *receiver.Event) bool { return len(e.JSON.Members) > 7 })},
		{Name: "refuses the types that it does not handle", Check: "types.others", Change: refuses(bad, func(e *receiver.Event) bool {
			return eventType(e) != qidtvm.DefaultEvent && eventType(e) != iorq.DefaultEvent
		})},
		{Name: "takes data for an object", Provider: QI, Check: "types.list", Change: refuses(crash, func(e *receiver.Event) bool { return e.JSON.Field("data").Kind != payload.Object })},
		{Name: "parses one date format", Provider: QI, Check: "types.dates", Change: refuses(bad, func(e *receiver.Event) bool {
			return len(e.JSON.Field("webhook_datetime").Text) != len("2026-10-07T14:32:10Z")
		})},
		{Name: "knows only paid", Provider: QI, Check: "types.statuses", Change: refuses(bad, func(e *receiver.Event) bool { return eventType(e) == qidtvm.DefaultEvent && status(e) != "paid" })},
		{Name: "has an enum of types", Check: "types.unknown", Warns: true, Change: refuses(bad, func(e *receiver.Event) bool { return strings.Contains(eventType(e), "new") })},
		{Name: "needs a loan in every event", Provider: IORQ, Check: "types.test-event", Change: refuses(crash, func(e *receiver.Event) bool { return e.JSON.Find("loan").IsZero() })},
		{Name: "needs the loan's id", Provider: IORQ, Check: "production.null-loan-id", Change: refuses(crash, func(e *receiver.Event) bool { return e.JSON.Find("loan").Field("id").Kind == payload.Null })},
		{Name: "routes by X-IORQ-Event-Type", Provider: IORQ, Check: "production.no-headers", Change: refuses(http.StatusOK, func(e *receiver.Event) bool { return e.Header.Get("X-IORQ-Event-Type") == "" })},
		{Name: "knows only invalid", Provider: IORQ, Contract: iorq.V1, Check: "v1.per-context", Change: refuses(bad, func(e *receiver.Event) bool { return slices.Contains(iorq.FailureStatuses(), status(e)) })},
		{Name: "does not know invalid", Provider: IORQ, Contract: iorq.V1, Check: "v1.shared-invalid", Change: refuses(bad, func(e *receiver.Event) bool { return status(e) == "invalid" })},
		{Name: "speaks only v1", Provider: IORQ, Check: "genuine.accepted", Says: "--contract v1", Change: refuses(bad, func(e *receiver.Event) bool { return !iorq.IsLegacy(e.JSON) })},
		{Name: "needs a field that the catalogue lacks", Check: "genuine.accepted", Says: "--sample", Change: refuses(http.StatusUnprocessableEntity, func(*receiver.Event) bool { return true })},
		{Name: "drops old events", Check: "time.old-event", Change: refuses(bad, func(e *receiver.Event) bool { return time.Since(e.At) > time.Hour })},
		{Name: "reads 100 kB", Check: "body.150kb", Warns: true, Change: limit(100_000)},
		{Name: "reads 512 kB", Check: "body.1mb", Warns: true, Change: limit(512_000)},
		{Name: "redirects", Check: "genuine.accepted", Says: "redirects to /webhooks/", Change: func(r *Rig) { r.Handler = http.RedirectHandler("/webhooks/", http.StatusPermanentRedirect) }},
		{Name: "works before it answers", Check: "genuine.accepted", Says: "too late", Change: func(r *Rig) {
			r.Config.Timeout = 50 * time.Millisecond
			r.before(func(e *receiver.Event) int {
				<-e.Context().Done()
				return 0
			})
		}},
	}
}
