package courier

import (
	"slices"
	"strings"

	"github.com/hooksim/hooksim/internal/delivery"
	"github.com/hooksim/hooksim/internal/journal"
)

// Masked stands in for a secret.
const Masked = "***"

// shortestSecret keeps a header such as "X-Version: 2" from blanking digits in every answer.
const shortestSecret = 4

// mask hides an endpoint's secrets in what is recorded, a receiver's echo of them included.
type mask struct {
	headers delivery.Headers
	secrets []string
}

func maskFor(e *Endpoint) mask {
	m := mask{e.Headers, append([]string{strings.TrimPrefix(e.Secret, "whsec_")}, e.Aliases...)}
	for _, h := range e.Headers {
		if !strings.EqualFold(h.Name, "Host") {
			m.secrets = append(m.secrets, h.Value, h.Value[strings.LastIndexByte(h.Value, ' ')+1:])
		}
	}
	return m
}

func (m mask) apply(a *journal.Attempt) {
	for i, h := range a.Headers {
		if _, custom := m.headers.Get(h.Name); custom && h.Name != "Host" || h.Name == "Authorization" {
			m.secrets = append(m.secrets, h.Value)
			a.Headers[i].Value = Masked
		}
	}
	m.secrets = slices.DeleteFunc(m.secrets, func(s string) bool { return len(s) < shortestSecret })
	slices.SortFunc(m.secrets, func(a, b string) int { return len(b) - len(a) })
	a.AnswerBody, a.Failure = m.text(a.AnswerBody), m.text(a.Failure)
	for i, h := range a.AnswerHeaders {
		a.AnswerHeaders[i].Value = m.text(h.Value)
	}
}

func (m mask) text(text string) string {
	for _, secret := range m.secrets {
		text = strings.ReplaceAll(text, secret, Masked)
	}
	return text
}
