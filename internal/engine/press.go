package engine

import (
	"context"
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

// Signed returns the fact as a request, signed now or, for a later copy, a second later each.
func (m Printed) Signed(ctx context.Context) (delivery.Request, error) {
	return m.Cosigned(ctx, m.Request(m.press.run.courier.Draft(m.Message, m.Fact.At)))
}

// Example returns the body of an event type, as the receiver under test would get it.
func Example(config Config, provider, eventType string) (string, error) {
	config = config.WithDefaults()
	config.IORQ.Cosign = nil
	press, err := NewPress(config, provider, Recipe{Type: eventType})
	if err != nil {
		return "", err
	}
	printed, err := press.Print(1, config.Start)
	if err != nil {
		return "", err
	}
	request, err := printed.Signed(context.Background())
	return string(request.Body), err
}
