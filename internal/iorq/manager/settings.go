package manager

import (
	"fmt"
	"net/http"
	"net/netip"
	"slices"
	"strings"

	"github.com/hooksim/hooksim/internal/delivery"
	"github.com/hooksim/hooksim/internal/iorq"
	"github.com/hooksim/hooksim/internal/payload"
)

// maxURL is the longest webhook_url.
const maxURL = 2083

// settings reads what registration and PATCH have in common.
func (a *API) settings(in *input) (iorq.Patch, error) {
	in.oneOf("message_type", iorq.MessageType)
	url, reachable := a.destination(in)
	patch := iorq.Patch{
		URL:           url,
		Contract:      iorq.Contract(in.oneOf("contract_version", string(iorq.V1), string(iorq.V2))),
		EventTypes:    eventTypes(in),
		Headers:       headers(in),
		FailureStatus: iorq.FailureStatus(in.oneOf("v1_failure_status", string(iorq.PerContext), string(iorq.SharedInvalid))),
	}
	if !in.fields.Field("max_attempts").IsZero() { // null goes back to IORQ's policy
		patch.MaxAttempts = new(in.whole("max_attempts", iorq.MostAttempts))
	}
	if err := in.err(); err != nil || reachable {
		return patch, err
	}
	return patch, refuse(http.StatusUnprocessableEntity, "webhook_destination_not_allowed", "Webhook destination must be a public address")
}

// destination reads webhook_url. Unless URLs are strict, one that hooksim would deliver to
// is accepted whatever IORQ would say.
func (a *API) destination(in *input) (url string, allowed bool) {
	v, ok := in.given("webhook_url")
	if !ok {
		return "", true
	}
	u, err := delivery.ParseURL(v.Text)
	if err == nil && len(v.Text) <= maxURL {
		if _, err := a.courier.Client.Guard.Route(v.Text); err == nil && !a.StrictURLs {
			return v.Text, true
		}
		if u.Scheme == "https" {
			return v.Text, isPublic(u.Hostname())
		}
	}
	in.refuse("webhook_url", "url_scheme", fmt.Sprintf("Input should be an absolute URL that starts with https://, of at most %d characters", maxURL))
	return "", true
}

// isPublic judges a host by its name alone, since hooksim looks up no name that it may not connect to.
func isPublic(host string) bool {
	host = strings.ToLower(strings.TrimSuffix(host, "."))
	if addr, err := netip.ParseAddr(host); err == nil {
		addr = addr.Unmap()
		return addr.IsGlobalUnicast() && !addr.IsPrivate() && !netip.MustParsePrefix("100.64.0.0/10").Contains(addr)
	}
	dot := strings.LastIndexByte(host, '.')
	last := host[dot+1:]
	return dot > 0 && strings.Trim(last, "0123456789") != "" && !slices.Contains([]string{"localhost", "local", "internal", "lan", "arpa"}, last)
}

func eventTypes(in *input) []string {
	v, ok := in.given("event_types")
	if !ok {
		return nil
	}
	accepted := "'*', '<resource>.*' or '<resource>.<name>', where <resource> is one of " + strings.Join(iorq.Resources(), ", ")
	if v.Kind != payload.Array {
		in.refuse("event_types", "list_type", "Input should be a list of "+accepted)
		return nil
	}
	if len(v.Members) == 0 {
		in.refuse("event_types", "too_short", "List should have at least 1 item: "+accepted)
	}
	patterns := make([]string, len(v.Members))
	for i, item := range v.Members {
		if patterns[i] = item.Value.Text; iorq.CheckPattern(patterns[i]) != nil {
			in.refuse("event_types", "value_error", "Each item should be "+accepted)
			return nil
		}
	}
	return patterns
}

// headers returns nil when the field is absent, and an empty set when it is null.
func headers(in *input) *delivery.Headers {
	v := in.fields.Field("headers")
	switch {
	case v.IsZero():
		return nil
	case v.Kind != payload.Object && v.Kind != payload.Null:
		in.refuse("headers", "dict_type", "Input should be an object of header names and values")
		return nil
	case len(v.Members) > iorq.MaxHeaders:
		in.refuse("headers", "too_long", fmt.Sprintf("Input should have at most %d headers", iorq.MaxHeaders))
		return nil
	}
	var set delivery.Headers
	for _, m := range v.Members {
		h := delivery.Header{Name: m.Key, Value: m.Value.Text}
		if m.Value.Kind != payload.String {
			in.refuse("headers", "string_type", "Each header value should be a string")
			return nil
		}
		if err := iorq.CheckHeader(h); err != nil {
			in.refuse("headers", "value_error", "Value error, "+err.Error())
			return nil
		}
		set = set.With(h)
	}
	return &set
}
