package qidtvm

import (
	"cmp"
	_ "embed"
	"sync"
	"time"

	"github.com/hooksim/hooksim/internal/catalog"
	"github.com/hooksim/hooksim/internal/clock"
	"github.com/hooksim/hooksim/internal/payload"
	"github.com/hooksim/hooksim/internal/strict"
)

//go:embed events.yaml
var eventsYAML []byte

var bundled = sync.OnceValue(func() *Catalog { return catalog.Bundled[Catalog](eventsYAML) })

// Catalog is QI's event types and assumed values. The zero Catalog is the bundled one;
// what it holds is laid over that.
type Catalog struct {
	Assume Assumed `yaml:"assume" doc:"Values that QI does not publish."`
	Events []Event `yaml:"events" doc:"Event types to add or replace."`
}

// Assumed holds the values that QI's pages leave open.
type Assumed struct {
	RetryWaits         []clock.Duration `yaml:"retry_waits" doc:"The waits between attempts; the last repeats. Default: 5m."`
	StopAtFirstFailure bool             `yaml:"stop_at_first_failure" doc:"Skip the later agents of an attempt once one has failed."`
	Style              []payload.Tweak  `yaml:"style" doc:"Changes to the body style, which is spaced and escaped."`
}

// Event is one event type.
type Event struct {
	catalog.Entry `yaml:",inline"`
	Status        string   `yaml:"status" doc:"The key of data that holds the status."`
	Statuses      []string `yaml:"statuses" doc:"The statuses known to send a webhook."`
	DataFirst     bool     `yaml:"data_first" doc:"data comes first in the envelope, not last."`
	Datetime      string   `yaml:"datetime" enum:"seconds,milliseconds,microseconds" doc:"The format of webhook_datetime. Default: seconds."`
	Roles         []string `yaml:"roles" enum:"manager,consultant,assignor" doc:"The agents that get it. Default: all."`
}

// All returns the event types.
func (c Catalog) All() []Event {
	if len(c.Events) == 0 {
		return bundled().Events
	}
	return catalog.Overlay(bundled().Events, c.Events)
}

// Check records the problems of a user's catalogue in d.
func (c *Catalog) Check(d *strict.Decoder) {
	for i := range c.Events {
		e := &c.Events[i]
		if e.Check(d); e.Ref == nil {
			d.Refuse(`this event needs the key "ref": the path of the id that a probe is asked about, such as data.external_id`, &e.Ref, e)
		}
	}
}

// Datetimes returns at in each format that QI's pages show for webhook_datetime.
func Datetimes(at time.Time) []string {
	return []string{datetime(at, "seconds"), datetime(at, "milliseconds"), datetime(at, "microseconds")}
}

func datetime(at time.Time, format string) string {
	layout := ""
	switch format {
	case "milliseconds":
		layout = "2006-01-02T15:04:05.000Z"
	case "microseconds":
		layout = "2006-01-02T15:04:05.000000-07:00"
	}
	return at.UTC().Format(cmp.Or(layout, "2006-01-02T15:04:05Z"))
}
