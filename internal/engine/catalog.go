package engine

import (
	"time"

	"github.com/hooksim/hooksim/internal/catalog"
	"github.com/hooksim/hooksim/internal/iorq"
	"github.com/hooksim/hooksim/internal/qidtvm"
	"github.com/hooksim/hooksim/internal/strict"
)

// Catalog is what a user's catalogue file adds to both providers' own.
type Catalog struct {
	QIDTVM qidtvm.Catalog `yaml:"qidtvm" doc:"QI DTVM's event types and assumed values."`
	IORQ   iorq.Catalog   `yaml:"iorq" doc:"IORQ's event types and assumed values."`
}

// ReadCatalog reads a catalogue file.
func ReadCatalog(path string) (c Catalog, _ error) {
	d := &strict.Decoder{File: path}
	if err := d.DecodeFile(&c, "a catalogue"); err != nil {
		return c, err
	}
	c.QIDTVM.Check(d)
	c.IORQ.Check(d)
	return c, d.Err()
}

// Entries returns a provider's event types.
func (c Catalog) Entries(provider string) []catalog.Entry {
	if provider == qidtvm.Name {
		return catalog.Entries(c.QIDTVM.All())
	}
	return catalog.Entries(c.IORQ.All())
}

// Of returns a provider's catalogue.
func (c Catalog) Of(provider string) Composer {
	if provider == qidtvm.Name {
		return c.QIDTVM
	}
	return c.IORQ
}

// DefaultEvent returns the type that stands for a provider's events when none is chosen.
func DefaultEvent(provider string) string {
	if provider == qidtvm.Name {
		return qidtvm.DefaultEvent
	}
	return iorq.DefaultEvent
}

// AddSample reads a captured body and makes it the template of its type, for the provider
// that it comes from, which it returns.
func (c *Config) AddSample(path string) (provider string, _ error) {
	sample, err := catalog.ReadSample(path)
	if err != nil {
		return "", err
	}
	for _, provider := range Providers() {
		composer, target := c.Catalog.Of(provider), c.Target(provider)
		eventType := composer.TypeOf(sample.Body)
		if other := SampleFor(composer, target.Samples, eventType); other != nil {
			return "", sample.Problem(other.File + " is already the sample of " + eventType + "; give one for each type")
		}
		if eventType != "" {
			target.Samples = append(target.Samples, sample)
			return provider, nil
		}
	}
	return "", sample.Problem(`this body names no event type; QI's have "webhook_type", and IORQ's have "type" or "event"`)
}

// EventType returns the type to send: the one chosen, that of the first sample, or the default.
func (c *Config) EventType(provider, chosen string) string {
	if samples := c.Target(provider).Samples; chosen == "" && len(samples) > 0 {
		return c.Catalog.Of(provider).TypeOf(samples[0].Body)
	}
	if chosen == "" {
		return DefaultEvent(provider)
	}
	return chosen
}

// Deadline returns how long a provider waits for an answer.
func Deadline(provider string) time.Duration {
	if provider == qidtvm.Name {
		return qidtvm.Deadline
	}
	return iorq.Deadline
}
