package iorq

import (
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/hooksim/hooksim/internal/clock"
	"github.com/hooksim/hooksim/internal/ident"
	"github.com/hooksim/hooksim/internal/journal"
	"github.com/hooksim/hooksim/internal/payload"
)

// Form is one of the shapes in which a fact can arrive.
type Form string

// The forms.
const (
	NativeV2    Form = "native"
	RemountedV2 Form = "remounted"
	LegacyV1    Form = "v1"
)

// UTC writes a time as the service does everywhere but in a webhook's own two dates.
func UTC(t time.Time) string { return clock.Microseconds(t.UTC()) + "+00:00" }

// Body returns a fact's body in a form. request is unique to the request that carries it.
func Body(fact *journal.Fact, form Form, failures FailureStatus, request ident.Source, at time.Time) []byte {
	content := fact.Content
	if form == NativeV2 || content.Verbatim {
		return []byte(content.Body)
	}
	body := content.Tree
	if body.IsZero() {
		body = payload.Reparse(content.Body)
	}
	if form == RemountedV2 {
		body = remount(body, request, at)
	} else {
		body = legacyBody(content, body, fact.Fund, fact.At, failures)
	}
	return without(body, content.Removed).Render(content.Style)
}

// Stored returns the message as IORQ keeps it, and its schema version: an envelope, or the
// v1 message, which has none.
func Stored(fact *journal.Fact) (message, schemaVersion string) {
	content := fact.Content
	if content.Native {
		return content.Body, SchemaVersion
	}
	body := without(legacyBody(content, payload.Reparse(content.Body), fact.Fund, fact.At, PerContext), content.Removed)
	return without(body, []payload.Path{payload.Keys("iorq_fund_id"), payload.Keys("event_timestamp")}).String(), ""
}

// remount is the envelope that production builds at each delivery of a v1 message:
// its id is new, and the loan's id is unknown.
func remount(envelope payload.Value, request ident.Source, at time.Time) payload.Value {
	return envelope.Map(func(m payload.Member) payload.Value {
		switch loan := m.Value.Field("loan"); {
		case m.Key == "id":
			return payload.Str(freshID(m.Value.Text, request.With("envelope"), at))
		case m.Key == "data" && loan.Kind == payload.Object:
			return m.Value.With("loan", loan.With("id", payload.Nil()))
		}
		return m.Value
	})
}

// legacyBody is a fact as a v1 webhook gets it.
func legacyBody(content journal.Content, envelope payload.Value, fund string, at time.Time, failures FailureStatus) payload.Value {
	var body payload.Value
	if content.Legacy != "" {
		body = payload.Reparse(content.Legacy)
	} else {
		body = toLegacy(envelope, content.LegacyStatus, fund, at)
	}
	data := body.Field("data")
	if failures == SharedInvalid && slices.Contains(FailureStatuses(), data.Field("status").Text) {
		body = body.With("data", data.With("status", payload.Str("invalid")))
	}
	return body
}

// FailureStatuses lists the v1 statuses that shared_invalid turns into "invalid".
func FailureStatuses() []string {
	return []string{"invalid_settlement", "invalid_prepayment", "invalid_repurchase"}
}

func toLegacy(envelope payload.Value, status, fund string, at time.Time) payload.Value {
	or := func(v payload.Value, otherwise string) payload.Value { return payload.Str(otherwise).Merge(v) }
	data := payload.Obj(payload.M("status", payload.Str(status)), payload.M("idempotency_key", envelope.Field("idempotency_key")))
	if data.Members[1].Value.IsZero() {
		data.Members = data.Members[:1]
	}
	body := payload.Obj(
		payload.M("event", payload.Str(MessageType)),
		payload.M("data", data.Merge(without(envelope.Field("data"), []payload.Path{payload.Keys("loan", "id")}))),
		payload.M("iorq_fund_id", or(envelope.Field("fund_id"), fund)),
		payload.M("event_timestamp", or(envelope.Field("occurred_at"), UTC(at))),
	)
	for _, m := range envelope.Members { // what the user added
		if !slices.Contains([]string{"id", "type", "schema_version", "occurred_at", "fund_id", "idempotency_key", "data"}, m.Key) {
			body = body.With(m.Key, m.Value)
		}
	}
	return body
}

// freshID returns a new id that looks like an old one.
func freshID(like string, source ident.Source, at time.Time) string {
	const ulidLength = 26
	if len(like) != ulidLength && uuid.Validate(like) == nil {
		return source.UUID()
	}
	return like[:max(0, len(like)-ulidLength)] + source.ULID(at)
}

// without removes those of the paths that the body has.
func without(body payload.Value, paths []payload.Path) payload.Value {
	for _, path := range paths {
		if !body.Get(path).IsZero() {
			body, _ = body.Set(path, payload.Value{}) // it is there
		}
	}
	return body
}
