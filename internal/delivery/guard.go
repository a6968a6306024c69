package delivery

import (
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// Guard decides, from the name alone, which hosts may be connected to: signed payment
// events must never reach a real system by accident. The zero Guard allows only this machine.
type Guard struct {
	Allowed  []string
	Forwards []Forward
}

// Forward delivers every URL under From to the same place under To.
type Forward struct{ From, To string }

// UnmarshalText reads "FROM=TO".
func (f *Forward) UnmarshalText(text []byte) error {
	from, to, found := strings.Cut(string(text), "=http")
	if !found {
		return errors.New("write FROM=TO, such as https://api.example.test=http://localhost:3000")
	}
	*f = Forward{from, "http" + to}
	_, fromErr := ParseURL(f.From)
	_, toErr := ParseURL(f.To)
	return errors.Join(fromErr, toErr)
}

// ParseURL reads an absolute http or https URL.
func ParseURL(text string) (*url.URL, error) {
	u, err := url.Parse(text)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" || strings.ContainsRune(u.RawQuery, ' ') {
		return nil, fmt.Errorf("%.200q is not a URL to send to; write it in full, such as http://localhost:3000/webhooks", Redact(text))
	}
	if port, err := strconv.ParseUint(u.Port(), 10, 16); u.Port() != "" && (err != nil || port == 0) {
		return nil, fmt.Errorf("%s has no such port; use one from 1 to 65535", Redact(text))
	}
	return u, nil
}

// Redact hides the password in a URL.
func Redact(text string) string {
	if !strings.Contains(text, "@") {
		return text
	}
	if u, err := url.Parse(text); err == nil && u.User != nil {
		return u.Redacted()
	}
	return text
}

// Trust allows the host of a URL that the user named. Anything else is ignored.
func (g *Guard) Trust(text string) {
	if u, err := url.Parse(text); err == nil && u.Hostname() != "" {
		g.Allowed = append(g.Allowed, u.Hostname())
	}
}

// Route returns the URL to connect to for a registered one, or why there is none.
func (g Guard) Route(text string) (*url.URL, error) {
	var best Forward
	for _, f := range g.Forwards {
		from := strings.TrimSuffix(f.From, "/")
		rest, under := strings.CutPrefix(text, from)
		if under && (rest == "" || rest[0] == '/' || rest[0] == '?') && len(from) > len(best.From) {
			best = Forward{from, strings.TrimSuffix(f.To, "/") + rest}
		}
	}
	if best.From != "" {
		return ParseURL(best.To)
	}
	u, err := ParseURL(text)
	if err == nil && !g.Allows(u.Hostname()) {
		return nil, fmt.Errorf("hooksim does not connect to %s unless told to; pass --allow-host %[1]s, or deliver locally with --forward %s://%s=http://localhost:3000",
			u.Hostname(), u.Scheme, u.Host)
	}
	return u, err
}

// Allows reports whether host is this machine or was named by the user.
func (g Guard) Allows(host string) bool {
	host = canonical(host)
	addr, err := netip.ParseAddr(host)
	return err == nil && addr.IsLoopback() || isLocalhost(host) || host == "host.docker.internal" ||
		slices.ContainsFunc(g.Allowed, func(allowed string) bool { return canonical(allowed) == host })
}

func canonical(host string) string {
	return strings.ToLower(strings.Trim(strings.TrimSuffix(host, "."), "[]"))
}

func isLocalhost(host string) bool {
	return host == "localhost" || strings.HasSuffix(host, ".localhost")
}
