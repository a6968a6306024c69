package iorq

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hooksim/hooksim/internal/catalog"
	"github.com/hooksim/hooksim/internal/clock"
	"github.com/hooksim/hooksim/internal/delivery"
	"github.com/hooksim/hooksim/internal/ident"
	"github.com/hooksim/hooksim/internal/journal"
)

// Operation is something that was done to a webhook. One of its other fields is set.
type Operation struct {
	Webhook    *Webhook
	Registered bool
	Patch      *Patch
	Rotation   time.Duration // how long the old secret lasts
	Test       *journal.Fact
	Replayed   *journal.Delivery
	Range      []time.Time // the two ends of a replay by range
}

func (s *Service) tell(op Operation) {
	if op.Webhook.Changed(); s.OnChange != nil {
		s.OnChange(op)
	}
}

// Midnight returns the start of a day in São Paulo, which is when the dated rules turn.
func Midnight(year int, month time.Month, day int) time.Time {
	return time.Date(year, month, day, 0, 0, 0, 0, clock.SaoPaulo())
}

// defaultContract is v1 up to 2026-10-19, and v2 after.
func defaultContract(now time.Time) Contract {
	if now.Before(Midnight(2026, time.October, 20)) {
		return V1
	}
	return V2
}

// Register adds a webhook for a credential, if IORQ would.
func (s *Service) Register(w *Webhook) error {
	if err := cmp.Or(s.urlFree(w, w.URL), s.roomFor(w)); err != nil {
		return err
	}
	s.Add(w)
	s.tell(Operation{Webhook: w, Registered: true})
	return nil
}

// Add adds a webhook unconditionally, and fills in what it leaves out.
func (s *Service) Add(w *Webhook) {
	now := s.courier.Clock.Now()
	w.Seq = int64(len(s.webhooks) + 1)
	w.ID = cmp.Or(w.ID, s.courier.IDs.With("webhook").Nth(w.Seq).ULID(now))
	w.Key, w.Name = w.ID, cmp.Or(w.Name, w.ID)
	w.Status, w.Created, w.Updated = Active, now, now
	s.index(w)
	s.complete(w, w.Secret)
}

// Redeclare gives a stored webhook the settings of a changed declaration, and keeps its history.
func (s *Service) Redeclare(w, declared *Webhook) {
	w.Name, w.URL, w.Dial, w.Headers, w.Script = declared.Name, declared.URL, declared.Dial, declared.Headers, declared.Script
	w.Fund, w.Client, w.Declared, w.Updated = declared.Fund, declared.Client, declared.Declared, s.courier.Clock.Now()
	w.Contract, w.EventTypes, w.MaxAttempts, w.FailureStatus = declared.Contract, declared.EventTypes, declared.MaxAttempts, declared.FailureStatus
	s.complete(w, declared.Secret)
}

// complete fills in the settings that a webhook leaves out.
func (s *Service) complete(w *Webhook, secret string) {
	w.Contract, w.FailureStatus = cmp.Or(w.Contract, defaultContract(w.Created)), cmp.Or(w.FailureStatus, PerContext)
	if w.EventTypes == nil {
		w.EventTypes = []string{"*"}
	}
	s.setSecret(w, secret)
	s.noteUnknown(w.EventTypes)
	w.Changed()
}

// setSecret gives a webhook a secret, or a new one of IORQ's making if it is "".
func (s *Service) setSecret(w *Webhook, secret string) {
	if secret == "" {
		source := s.courier.IDs.With("secret").With(w.ID).With(w.Secret)
		secret = StandardSecret(secretPrefix + source.Text(ident.Mixed, 31))
	}
	w.Secret = secret
	w.Aliases = []string{strings.TrimPrefix(w.SigningSecret(), secretPrefix), strings.TrimPrefix(w.PreviousSecret, secretPrefix)}
}

func (s *Service) noteUnknown(patterns []string) {
	for _, pattern := range patterns {
		if WellFormed(pattern) && !slices.Contains(catalog.Types(s.All()), pattern) {
			s.courier.NoteOnce(fmt.Sprintf("the event type %s is not in hooksim's catalogue; it is accepted, since IORQ's own list is unpublished", pattern))
		}
	}
}

// siblings counts the other webhooks of w's credential and fund that meet a condition.
func (s *Service) siblings(w *Webhook, meets func(*Webhook) bool) (n int) {
	for _, other := range s.webhooks {
		if other != w && other.Client == w.Client && other.Fund == w.Fund && meets(other) {
			n++
		}
	}
	return n
}

func (s *Service) urlFree(w *Webhook, url string) error {
	if s.siblings(w, func(other *Webhook) bool { return other.URL == url }) > 0 {
		return ErrAlreadyExists
	}
	return nil
}

func (s *Service) roomFor(w *Webhook) error {
	if s.siblings(w, func(other *Webhook) bool { return other.Status == Active }) >= cmp.Or(s.Assume.ActiveWebhookLimit, 10) {
		return ErrLimitReached
	}
	return nil
}

// Patch is a change to a webhook. Zero and nil fields are left as they are.
type Patch struct {
	URL           string
	Status        Status
	Contract      Contract
	EventTypes    []string
	MaxAttempts   *int // 0 goes back to IORQ's policy
	FailureStatus FailureStatus
	Headers       *delivery.Headers // replaces the whole set
}

// Apply copies a patch's settings, all but its status, to the webhook.
func (w *Webhook) Apply(p Patch) {
	if p.URL != "" && p.URL != w.URL {
		w.URL, w.Dial = p.URL, ""
	}
	w.Contract, w.FailureStatus = cmp.Or(p.Contract, w.Contract), cmp.Or(p.FailureStatus, w.FailureStatus)
	if p.EventTypes != nil {
		w.EventTypes = p.EventTypes
	}
	if p.Headers != nil {
		w.Headers = *p.Headers
	}
	if p.MaxAttempts != nil {
		w.MaxAttempts = *p.MaxAttempts
	}
}

// Update changes a webhook, wholly or not at all.
func (s *Service) Update(w *Webhook, p Patch) (err error) {
	if p.URL != "" && p.URL != w.URL {
		err = s.urlFree(w, p.URL)
	}
	if p.Status == Active && w.Status != Active {
		err = cmp.Or(err, s.roomFor(w))
	}
	if err != nil {
		return err
	}
	w.Apply(p)
	s.noteUnknown(p.EventTypes)
	if p.MaxAttempts != nil {
		s.endPending(w, func(d *journal.Delivery) {
			if d.Made >= w.Attempts() {
				d.State = journal.Failed
			}
		})
	}
	if w.Updated = s.courier.Clock.Now(); p.Status != "" && p.Status != w.Status {
		s.setStatus(w, p.Status)
	}
	s.tell(Operation{Webhook: w, Patch: &p})
	return nil
}

// setStatus makes a user's change of status, which also clears the record of failure.
func (s *Service) setStatus(w *Webhook, status Status) {
	if w.Status == Suspended {
		w.Suspensions[len(w.Suspensions)-1].Until = w.Updated
	}
	w.Status, w.Health = status, Health{}
	s.endPending(w, func(d *journal.Delivery) { d.State = journal.Stopped })
	s.courier.Notef("webhook %s is now %s", w.Name, status)
}

// endPending lets end take each pending delivery of a webhook out of its schedule.
func (s *Service) endPending(w *Webhook, end func(*journal.Delivery)) {
	for _, d := range s.courier.Journal.To(w.Key) {
		if d.State != journal.Pending {
			continue
		}
		if end(d); d.State != journal.Pending {
			d.Due = time.Time{}
			s.courier.Journal.Touch(d.Fact)
		}
	}
}

// Rotate gives a webhook a secret, as setSecret does. For some hours, or the default number
// if 0, deliveries are signed with the old one too.
func (s *Service) Rotate(w *Webhook, secret string, hours int) {
	grace := time.Duration(cmp.Or(hours, s.Assume.RotationHours, 24)) * time.Hour
	w.Updated = s.courier.Clock.Now()
	w.PreviousSecret, w.PreviousExpires = w.Secret, w.Updated.Add(grace)
	s.setSecret(w, secret)
	s.courier.Notef("webhook %s has a new secret; for %s it is signed with the old one too", w.Name, clock.Format(grace))
	s.tell(Operation{Webhook: w, Rotation: grace})
}
