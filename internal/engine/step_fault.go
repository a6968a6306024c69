package engine

import (
	"cmp"
	"fmt"
	"reflect"
	"strconv"
	"time"

	"github.com/hooksim/hooksim/internal/clock"
	"github.com/hooksim/hooksim/internal/courier"
	"github.com/hooksim/hooksim/internal/iorq"
	"github.com/hooksim/hooksim/internal/payload"
	"github.com/hooksim/hooksim/internal/strict"
)

// Fault makes something go wrong from now on. What it leaves out stays as it is.
type Fault struct {
	To           string          `yaml:"to,omitempty" doc:"The destination. Default: every real one."`
	Clear        bool            `yaml:"clear,omitempty" doc:"End every fault first."`
	Outage       *Outage         `yaml:"outage,omitempty" doc:"Requests do not reach it: for a number of attempts, for a duration, or from true until false."`
	With         courier.Answer  `yaml:"with,omitempty" doc:"What the provider sees in an outage: a status, timeout or refused. Default: refused."`
	LoseResponse int             `yaml:"lose_response,omitempty" range:"1..1000000" doc:"It gets this many attempts, but the provider counts a timeout."`
	HangUp       int             `yaml:"hang_up,omitempty" range:"1..1000000" doc:"The sender closes this many connections right after the request."`
	SplitBody    int             `yaml:"split_body,omitempty" range:"1..1000000" doc:"This many bodies arrive in two writes, cut inside a character."`
	Duplicate    int             `yaml:"duplicate,omitempty" range:"1..1000" doc:"The next attempt is followed by this many copies."`
	Burst        int             `yaml:"burst,omitempty" range:"2..256" doc:"The next attempt is this many copies at the same moment."`
	Reorder      int             `yaml:"reorder,omitempty" range:"2..100000" doc:"This many next events are sent last first."`
	Style        []payload.Tweak `yaml:"style,omitempty" doc:"How the JSON of later events is spelled."`
	ExtraFields  *bool           `yaml:"extra_fields,omitempty" doc:"Later events have new fields of every JSON type."`
	ClockSkew    *clock.Offset   `yaml:"clock_skew,omitempty" doc:"Requests are signed this far from the wall clock, such as -60s."`
	API          string          `yaml:"api,omitempty" enum:"internal_error,auth_keys_unavailable,service_unavailable,webhook_concurrent_update" doc:"IORQ: the management API answers with this code."`
	Times        int             `yaml:"times,omitempty" range:"1..1000000" doc:"How many calls get that code. Default: 1."`
}

// onEndpoint reports whether the fault changes a destination, and not only the API.
func (s Fault) onEndpoint() bool {
	s.To, s.API, s.Times, s.Clear = "", "", 0, false
	return !reflect.ValueOf(s).IsZero()
}

func (s *Fault) check(c *checker) {
	c.onlyIORQ(s.API != "", &s.API, "api")
	if s.onEndpoint() || s.To != "" {
		c.destination(&s.To)
	}
	switch {
	case c.Unread(s):
	case !s.onEndpoint() && s.API == "" && !s.Clear:
		c.refuse(s, "this fault does nothing; add one such as outage: 1h or lose_response: 1")
	case s.With != 0 && s.Outage == nil:
		c.refuse(&s.With, "with says how an outage shows; add outage: true, a number of attempts or a duration")
	case s.With/100 == 2:
		c.refuse(&s.With, "an outage cannot succeed; use a status from 300 up, timeout or refused")
	case s.Times != 0 && s.API == "":
		c.refuse(&s.Times, "times goes with api; the other faults take their own counts, such as lose_response: 2")
	case s.To != "" && !s.onEndpoint() && !s.Clear:
		c.refuse(&s.To, "a fault of the API is not tied to a destination; leave out to")
	}
}

func (s *Fault) run(r *run) error {
	return r.act(func() (err error) {
		if s.Clear && s.To == "" && r.side.name == iorq.Name {
			r.api().Recover()
		}
		if s.API != "" {
			r.api().Fail(s.API, max(s.Times, 1))
		}
		var endpoints []*courier.Endpoint
		if s.onEndpoint() || s.To != "" {
			if endpoints, err = r.side.choose(s.To); err != nil {
				return err
			}
		}
		if s.Clear && s.To == "" {
			for _, e := range r.side.Endpoints() {
				(&Fault{Clear: true}).apply(r.courier, e)
			}
		}
		for _, e := range endpoints {
			s.apply(r.courier, e)
		}
		return nil
	})
}

func (s *Fault) apply(c *courier.Courier, e *courier.Endpoint) {
	f := &e.Faults
	if s.Clear {
		c.Unpark(e)
		*f = courier.Faults{}
	}
	if o := s.Outage; o != nil {
		f.Outage = courier.Outage{Attempts: o.Attempts, Endless: o.Endless, With: cmp.Or(s.With, courier.Refused)}
		if o.For > 0 {
			f.Outage.Until = c.Clock.Now().Add(o.For)
		}
	}
	f.LoseResponse, f.HangUp, f.SplitBody = cmp.Or(s.LoseResponse, f.LoseResponse), cmp.Or(s.HangUp, f.HangUp), cmp.Or(s.SplitBody, f.SplitBody)
	f.Duplicate, f.Burst, f.Reorder = cmp.Or(s.Duplicate, f.Duplicate), cmp.Or(s.Burst, f.Burst), cmp.Or(s.Reorder, f.Reorder)
	if s.Style != nil {
		f.Style = s.Style
	}
	if s.ExtraFields != nil {
		f.ExtraFields = *s.ExtraFields
	}
	if s.ClockSkew != nil {
		f.ClockSkew = time.Duration(*s.ClockSkew)
	}
	e.Changed()
}

// Outage is how long a destination is down. The zero Outage ends one.
type Outage struct {
	Attempts int
	For      time.Duration
	Endless  bool
}

// MarshalYAML writes a number, a duration, true or false.
func (o Outage) MarshalYAML() (any, error) {
	switch {
	case o.Attempts > 0:
		return o.Attempts, nil
	case o.For > 0:
		return clock.Duration(o.For), nil
	}
	return o.Endless, nil
}

// UnmarshalText reads a number, a duration, true or false.
func (o *Outage) UnmarshalText(text []byte) error {
	if n, err := strconv.Atoi(string(text)); err == nil && n >= 0 {
		o.Attempts = n
	} else if endless, ok := strict.Bool(string(text)); ok {
		o.Endless = endless
	} else if (*clock.Duration)(&o.For).UnmarshalText(text) != nil {
		return fmt.Errorf("%.40q is not a length; write a number of attempts, a duration such as 3h, true or false", text)
	}
	return nil
}
