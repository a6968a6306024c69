package manager

import (
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/google/uuid"

	"github.com/hooksim/hooksim/internal/iorq"
)

// signingKey signs tokens and cursors. It is fixed, so that a token outlives a restart, and
// guards nothing: anyone who can reach the port can mint a token.
const signingKey = "hooksim signs its own tokens and cursors with this"

// Role covers every route.
const Role = "wsm_client_webhook"

// The permissions. The first three are published, and the rest are assumed.
const (
	canTest       = "wsm_send_test_event"
	canTestBefore = "wsm_create_event" // accepted for the test event up to 2026-11-11
	canReplay     = "wsm_replay_event"
	canCreate     = "wsm_create_webhook"
	canRead       = "wsm_read_webhook"
	canUpdate     = "wsm_update_webhook"
	canRotate     = "wsm_rotate_secret"
	canReadEvent  = "wsm_read_event"
	canReadTry    = "wsm_read_attempt"
)

// Permissions lists what a credential can hold.
func Permissions() []string {
	return []string{Role, canCreate, canRead, canUpdate, canRotate, canTest, canTestBefore, canReplay, canReadEvent, canReadTry}
}

// Grant is what a token allows. Nil Funds means every fund, and nil Permissions the full role.
type Grant struct {
	Client      string   `json:"client_id"`
	Funds       []string `json:"funds"`
	Permissions []string `json:"permissions"`
	Expires     float64  `json:"exp,omitempty"` // simulated seconds since 1970

	jwt.RegisteredClaims `json:"-"`
}

// ExpireAt sets the simulated time from which the grant is void.
func (g *Grant) ExpireAt(t time.Time) { g.Expires = seconds(t) }

func seconds(t time.Time) float64 { return float64(t.UnixMicro()) / 1e6 }

// Token returns the bearer token of a grant.
func (g Grant) Token() string {
	token, _ := jwt.NewWithClaims(jwt.SigningMethodHS256, g).SignedString([]byte(signingKey)) // cannot fail: the key suits the method
	return token
}

// rememberedTokens bounds the cache of verified tokens.
const rememberedTokens = 1024

// authenticate is the gateway.
func (a *API) authenticate(r *http.Request, now time.Time) (*Grant, error) {
	header := r.Header.Get("Authorization")
	if header == "" {
		return nil, unauthorized()
	}
	scheme, token, _ := strings.Cut(header, " ")
	grant := a.grantOf(token)
	if !strings.EqualFold(scheme, "Bearer") || grant == nil || grant.Expires != 0 && seconds(now) >= grant.Expires {
		return nil, badToken()
	}
	return grant, nil
}

func (a *API) grantOf(token string) *Grant {
	if grant := a.verified[token]; grant != nil {
		return grant
	}
	if grant, fixed := a.Tokens[token]; fixed {
		return &grant
	}
	grant := new(Grant)
	_, err := jwt.ParseWithClaims(token, grant, func(*jwt.Token) (any, error) { return []byte(signingKey), nil },
		jwt.WithValidMethods([]string{"HS256"}), jwt.WithStrictDecoding())
	if err != nil {
		return nil
	}
	if len(a.verified) >= rememberedTokens {
		clear(a.verified)
	}
	a.verified[token] = grant
	return grant
}

// ParseFund reads a fund's UUID and returns it in lower case.
func ParseFund(text string) (string, bool) {
	return strings.ToLower(text), len(text) == len(iorq.DefaultFund) && uuid.Validate(text) == nil
}

// fundOf reads iorq-fund-id, or else its legacy name. Two different values are never chosen between.
func fundOf(r *http.Request) (string, error) {
	given := slices.Concat(r.Header["Iorq-Fund-Id"], r.Header["Fund-Id"])
	if len(given) == 0 {
		return "", badRequest("Header iorq-fund-id is required")
	}
	fund, valid := ParseFund(given[0])
	switch {
	case slices.ContainsFunc(given, func(other string) bool { return !strings.EqualFold(other, fund) }):
		return "", badRequest("Headers iorq-fund-id and Fund-Id have different values")
	case !valid:
		return "", badRequest("Header iorq-fund-id must be a UUID")
	}
	return fund, nil
}

// authorize checks the fund, without telling a missing one from another client's, and the permission.
func (a *API) authorize(c *call, permission string) error {
	within := func(funds []string) bool { return funds == nil || slices.Contains(funds, c.fund) }
	if !within(a.Funds) || !within(c.grant.Funds) {
		return forbidden("User does not have access to this fund")
	}
	holds := func(name string) bool { return slices.Contains(c.grant.Permissions, name) }
	if c.grant.Permissions == nil || holds(Role) || holds(permission) ||
		permission == canTest && holds(canTestBefore) && c.now.Before(iorq.Midnight(2026, time.November, 12)) {
		return nil
	}
	return forbidden("User does not have required permission: " + permission)
}
