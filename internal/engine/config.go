package engine

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/hooksim/hooksim/internal/catalog"
	"github.com/hooksim/hooksim/internal/courier"
	"github.com/hooksim/hooksim/internal/delivery"
	"github.com/hooksim/hooksim/internal/iorq"
	"github.com/hooksim/hooksim/internal/iorq/manager"
	"github.com/hooksim/hooksim/internal/payload"
	"github.com/hooksim/hooksim/internal/probe"
	"github.com/hooksim/hooksim/internal/qidtvm"
	"github.com/hooksim/hooksim/internal/saved"
	"github.com/hooksim/hooksim/internal/words"
)

// Providers lists the providers' names.
func Providers() []string { return []string{qidtvm.Name, iorq.Name} }

// CheckProvider explains a name that is not a provider's.
func CheckProvider(name string) error {
	if !slices.Contains(Providers(), name) {
		return fmt.Errorf("unknown provider %.40q; %s", name, words.Suggest(name, Providers()))
	}
	return nil
}

// Config is what an Engine is made from.
type Config struct {
	Seed  int64  // fixes the choices
	RunID string // fixes the identities
	// Scope keeps apart the identities of engines that share a RunID.
	Scope   string
	Start   time.Time // the present when it is zero
	Speed   float64
	Timeout time.Duration // replaces the providers' deadlines when it is not 0
	History int           // attempts to keep; 0 keeps all

	Client   *delivery.Client // one that reaches only this machine when it is nil
	Catalog  Catalog
	Setup    Setup
	Manager  manager.Config
	Store    saved.Store
	Hooks    map[string]probe.Command
	Patience probe.Patience
	// QIDTVM and IORQ are the receiver under test, for each provider.
	QIDTVM, IORQ Target

	// DeferEffects leaves expectations on effects in the Report, for the caller to judge.
	DeferEffects bool
	// KeepGoing lets steps go on when the receiver under test has never been reached.
	KeepGoing bool
	// Observe is told what happens, one call at a time. It must not call the engine.
	Observe func(Entry)
	// Record is told of each step that was run, and of each call to the management API as
	// the step that does the same. It is called like Observe.
	Record func(Recorded)
}

// Target is the receiver under test. Zero fields take the development defaults.
type Target struct {
	URL, PublicURL, Secret string
	Headers                delivery.Headers
	AgentKey, Fund         string
	Environment            iorq.Environment
	Contract               iorq.Contract
	NativeTypes            []Pattern

	Edits   payload.Edits     // made to every body
	Samples []*catalog.Sample // the templates of their types

	Probe   *probe.Probe
	Prepare probe.Prepare
	Cosign  courier.Cosign
}

// Target returns the address of a provider's target.
func (c *Config) Target(provider string) *Target {
	if provider == qidtvm.Name {
		return &c.QIDTVM
	}
	return &c.IORQ
}

// WithDefaults returns the configuration with what it leaves out filled in.
func (c Config) WithDefaults() Config {
	c.Client = cmp.Or(c.Client, &delivery.Client{})
	if c.Start.IsZero() {
		c.Start = time.Now().Truncate(time.Second)
	}
	q, i := &c.QIDTVM, &c.IORQ
	q.Secret, q.Fund, q.AgentKey = cmp.Or(q.Secret, qidtvm.DefaultSecret), cmp.Or(q.Fund, qidtvm.DefaultFund), cmp.Or(q.AgentKey, qidtvm.DefaultAgentKey)
	if i.Fund == "" && len(c.Manager.Funds) > 0 {
		i.Fund = c.Manager.Funds[0]
	}
	i.Secret, i.Fund = cmp.Or(i.Secret, iorq.DefaultSecret), cmp.Or(i.Fund, iorq.DefaultFund)
	i.Environment, i.Contract = cmp.Or(c.Setup.Environment, i.Environment, iorq.Sandbox), cmp.Or(i.Contract, iorq.V2)
	if c.Setup.NativeTypes != nil {
		i.NativeTypes = c.Setup.NativeTypes
	}
	c.Catalog.QIDTVM.Assume.StopAtFirstFailure = c.Catalog.QIDTVM.Assume.StopAtFirstFailure || c.Setup.StopAtFirstFailure
	return c
}
