// Package qidtvm is QI DTVM's webhook sender: its envelope, its SIGNATURE token, and its
// attempts, each of which covers every agent of the fund.
package qidtvm

import (
	"slices"
	"time"

	"github.com/hooksim/hooksim/internal/catalog"
	"github.com/hooksim/hooksim/internal/courier"
	"github.com/hooksim/hooksim/internal/delivery"
	"github.com/hooksim/hooksim/internal/journal"
	"github.com/hooksim/hooksim/internal/saved"
)

// What QI documents.
const (
	Name        = "qidtvm"
	MaxAttempts = 4
	Deadline    = 30 * time.Second
)

// Development defaults.
const (
	DefaultSecret   = "hooksim-development-signature-key"
	DefaultAgentKey = "6f1c2a9e-3b4d-4c58-9a70-1d2e3f4a5b6c"
	DefaultFund     = "0b9d6c52-7e41-4f3a-8c15-2a6e9d4b7f30"
	DefaultEvent    = "settlement.payment_batch_status_change"
)

const agentKind = "agent"

// Agent is one party with a webhook configuration: a manager, a consultant or an assignor.
type Agent struct {
	courier.Endpoint
	Role     string
	AgentKey string
}

// agentState is what a restart keeps of an agent; the rest comes from the configuration.
type agentState struct {
	Name   string           `json:"name"`
	Faults courier.Faults   `json:"faults"`
	Script []courier.Answer `json:"script,omitempty"`
}

// Service sends QI's webhooks. Its methods are called with the courier's lock held.
type Service struct {
	Catalog
	courier *courier.Courier
	agents  []*Agent
}

// New returns a service that delivers to the agents in this order, and takes up the
// retries that the courier's journal has pending.
func New(c *courier.Courier, events Catalog, agents []*Agent) (*Service, error) {
	s := &Service{Catalog: events, courier: c, agents: agents}
	for _, agent := range agents {
		agent.Key, agent.Changed = Name+"/"+agent.Name, s.storeAgents
	}
	if c.Store == nil {
		return s, nil
	}
	err := saved.Load(c.Store, agentKind, func(states *[]agentState) error {
		for _, state := range *states {
			if agent := s.agent(Name + "/" + state.Name); agent != nil {
				if agent.Faults = state.Faults; agent.StandIn() && state.Script != nil {
					agent.Script = state.Script
				}
			}
		}
		return nil
	})
	for _, fact := range c.Journal.AllFacts() {
		if fact.Provider == Name {
			s.resume(fact)
		}
	}
	return s, err
}

func (s *Service) storeAgents() {
	if s.courier.Store == nil {
		return
	}
	states := make([]agentState, len(s.agents))
	for i, agent := range s.agents {
		states[i] = agentState{agent.Name, agent.Faults, agent.Script}
	}
	s.courier.Changes.Put(agentKind, 0, states)
}

// Agents returns the agents in the order in which they are tried.
func (s *Service) Agents() []*Agent { return s.agents }

// Endpoints returns the agents' endpoints.
func (s *Service) Endpoints() []*courier.Endpoint {
	endpoints := make([]*courier.Endpoint, len(s.agents))
	for i, agent := range s.agents {
		endpoints[i] = &agent.Endpoint
	}
	return endpoints
}

func (s *Service) agent(key string) *Agent {
	if at := slices.IndexFunc(s.agents, func(a *Agent) bool { return a.Key == key }); at >= 0 {
		return s.agents[at]
	}
	return nil
}

// recipients returns the agents that get a fact.
func (s *Service) recipients(fact *journal.Fact) []*courier.Endpoint {
	event, _ := catalog.Find(s.All(), fact.Type)
	var recipients []*courier.Endpoint
	for _, agent := range s.agents {
		if fact.MayReach(agent.Key) && (event.Roles == nil || slices.Contains(event.Roles, agent.Role)) {
			recipients = append(recipients, &agent.Endpoint)
		}
	}
	return recipients
}

// Message returns a fact as it goes to an agent.
func (s *Service) Message(fact *journal.Fact, to *courier.Endpoint) courier.Message {
	agent := s.agent(to.Key)
	return courier.Message{Fact: fact, To: to, ID: to.Key, Deadline: Deadline, Sign: func(draft courier.Draft) (delivery.Headers, []byte) {
		return agent.sign([]byte(fact.Content.Body), draft)
	}}
}
