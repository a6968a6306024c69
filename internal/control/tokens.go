package control

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/hooksim/hooksim/internal/clock"
	"github.com/hooksim/hooksim/internal/engine"
	"github.com/hooksim/hooksim/internal/iorq"
	"github.com/hooksim/hooksim/internal/iorq/manager"
	"github.com/hooksim/hooksim/internal/strict"
	"github.com/hooksim/hooksim/internal/words"
)

// Access is what a credential may do.
type Access struct {
	ClientID    string        `yaml:"client_id" doc:"The credential, which owns the webhooks that it registers."`
	Funds       []engine.Fund `yaml:"funds" doc:"The funds that it can reach. Default: all."`
	Permissions []Permission  `yaml:"permissions" doc:"Default: the role wsm_client_webhook, which covers every route."`
}

// Credential is one that the configuration file declares.
type Credential struct {
	Access `yaml:",inline"`
	Token  string `yaml:"token" doc:"A fixed bearer token for it."`
}

// Permission is one of the management API's.
type Permission string

// Choices lists the accepted words, for the schema.
func (Permission) Choices() []string { return manager.Permissions() }

// UnmarshalText checks the name.
func (p *Permission) UnmarshalText(text []byte) error {
	if *p = Permission(text); !slices.Contains(p.Choices(), string(text)) {
		return fmt.Errorf("unknown permission %.60q; %s", text, words.Suggest(string(text), p.Choices()))
	}
	return nil
}

// Grant returns what a token for the access holds. An empty list stays empty, and allows nothing.
func (a Access) Grant() manager.Grant {
	return manager.Grant{Client: cmp.Or(a.ClientID, iorq.DefaultClient), Funds: words.Convert[string](a.Funds), Permissions: words.Convert[string](a.Permissions)}
}

// TokenRequest asks for a token. What it leaves out is that of the declared credential, if there is one.
type TokenRequest struct {
	Access    `yaml:",inline"`
	ExpiresIn *clock.Offset `yaml:"expires_in"`
}

// Token mints a token for the management API.
func (s *Server) Token(request TokenRequest) string {
	for _, declared := range s.options.Credentials {
		if request.ClientID = cmp.Or(request.ClientID, declared.ClientID); declared.ClientID != request.ClientID {
			continue
		}
		if request.Funds == nil {
			request.Funds = declared.Funds
		}
		if request.Permissions == nil {
			request.Permissions = declared.Permissions
		}
	}
	grant := request.Grant()
	if request.ExpiresIn != nil {
		grant.ExpireAt(s.Engine().Now().Add(time.Duration(*request.ExpiresIn)))
	}
	return grant.Token()
}

type tokenAnswer struct {
	AccessToken string `json:"access_token"`
}

func (s *Server) token(r *http.Request) (any, error) {
	body, err := bodyOf(r)
	if err != nil {
		return nil, err
	}
	var request TokenRequest
	d := strict.Decoder{File: bodyName}
	if d.Decode(body, &request, "the request"); d.Err() != nil {
		return nil, invalid(d.Err())
	}
	return tokenAnswer{s.Token(request)}, nil
}
