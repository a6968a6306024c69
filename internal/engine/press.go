package engine

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/hooksim/hooksim/internal/courier"
	"github.com/hooksim/hooksim/internal/delivery"
	"github.com/hooksim/hooksim/internal/journal"
)

// Press makes any number of distinct messages from one recipe, by the code that an emit uses,
// but keeps no record and sends nothing. It is safe for concurrent use.
type Press struct {
	run    run
	recipe Recipe
	to     []*courier.Endpoint
}

// NewPress returns a press for the receiver under test.
func NewPress(config Config, provider string, recipe Recipe) (*Press, error) {
	config.Setup, config.Store, config.Observe, config.Record, config.Speed = Setup{Environment: config.Setup.Environment}, nil, nil, nil, 0
	if target := config.Target(provider); target.URL == "" {
		target.URL = "http://localhost/webhooks"
	}
	steps := []Step{{Emit: &Emit{Recipe: recipe}}}
	if err := Validate(config, &config.Setup, provider, steps, Source{}); err != nil {
		return nil, err
	}
	e, err := New(config) // with no store, schedule or request, it needs no closing
	if err != nil {
		return nil, err
	}
	side := e.sides[provider]
	return &Press{run{Engine: e, side: side}, steps[0].Emit.Recipe, side.Endpoints()}, nil
}

// Printed is one fact from a Press.
type Printed struct {
	courier.Message
	press *Press
}

// Print returns the nth fact, dated at. One n and date always give one fact.
func (p *Press) Print(n int64, at time.Time) (Printed, error) {
	fact := &journal.Fact{Seq: n, Provider: p.run.side.name, At: at}
	if err := p.run.compose(fact, &p.recipe, nil, int(n), func(string) *journal.Fact { return nil }); err != nil {
		return Printed{}, err
	}
	return Printed{p.run.side.Message(fact, p.to[0]), p}, nil
}

// Distinct reports whether the target's edits leave each fact a reference and a key of its own.
func (p *Press) Distinct() error {
	one, errOne := p.Print(1, p.run.config.Start)
	two, errTwo := p.Print(2, p.run.config.Start)
	if err := cmp.Or(errOne, errTwo); err != nil {
		return err
	}
	key := func(m Printed) string { return cmp.Or(eventValue(m.Fact, "idempotency_key").Text, m.Fact.Content.Body) }
	if one.Fact.Ref == two.Fact.Ref || key(one) == key(two) {
		return errors.New("--set fixes the reference or the idempotency_key, and each event needs its own; leave that out, and use --prepare if the receiver must know the loan")
	}
	return nil
}

// Body returns the fact's body, as its first request will have it but for a remounted id.
func (m Printed) Body() []byte {
	_, body := m.Sign(courier.Draft{At: m.Fact.At})
	return body
}

// Signed returns the fact as a request, signed now or, for a later copy, a second later each.
func (m Printed) Signed(ctx context.Context) (delivery.Request, error) {
	return m.Cosigned(ctx, m.Request(m.press.run.courier.Draft(m.Message, m.Fact.At)))
}

// SignedRequest returns one request, as the receiver under test would get it.
func SignedRequest(ctx context.Context, config Config, provider string, recipe Recipe) (delivery.Request, error) {
	config = config.WithDefaults()
	press, err := NewPress(config, provider, recipe)
	if err != nil {
		return delivery.Request{}, err
	}
	printed, err := press.Print(1, config.Start)
	if err != nil {
		return delivery.Request{}, err
	}
	return printed.Signed(ctx)
}

// Example returns the body of an event type.
func Example(config Config, provider, eventType string) (string, error) {
	config.IORQ.Cosign = nil
	request, err := SignedRequest(context.Background(), config, provider, Recipe{Type: eventType})
	return string(request.Body), err
}
