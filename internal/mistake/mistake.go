// Package mistake lists the usual ways of getting a signature wrong, so that a refusal can be
// diagnosed by trying each of them.
package mistake

import (
	"cmp"
	"encoding/base64"
	"encoding/hex"
	"net/url"
	"slices"
	"strings"

	"github.com/hooksim/hooksim/internal/iorq"
	"github.com/hooksim/hooksim/internal/payload"
	"github.com/hooksim/hooksim/internal/qidtvm"
)

// Guess is a wrong value, and what makes it so.
type Guess struct{ Value, What string }

// distinct leaves out the guesses that are empty, right after all, or repeated.
func distinct(right string, guesses []Guess) []Guess {
	seen := map[string]bool{"": true, right: true}
	return slices.DeleteFunc(guesses, func(g Guess) bool {
		known := seen[g.Value]
		seen[g.Value] = true
		return known
	})
}

// lenient decodes base64 as Node and Python do: either alphabet, and no care for padding.
func lenient(text string) string {
	text = strings.NewReplacer("-", "+", "_", "/", "=", "").Replace(text)
	decoded, _ := base64.RawStdEncoding.DecodeString(text) // it returns what it decoded before the error, as they do
	return string(decoded)
}

// Keys returns the HMAC keys that are mistakenly made from a secret.
func Keys(provider, secret string) []Guess {
	if provider == qidtvm.Name {
		fromHex, _ := hex.DecodeString(strings.ReplaceAll(secret, "-", "")) // what is not hex is no guess
		return distinct(secret, []Guess{
			{lenient(secret), "the Signature Key decoded from base64"},
			{string(fromHex), "the Signature Key decoded from hex"},
			{base64.StdEncoding.EncodeToString([]byte(secret)), "the Signature Key encoded as base64"},
			{secret + "\n", "the Signature Key with a line break after it"},
			{`"` + secret + `"`, "the Signature Key with quotes around it"},
			{qidtvm.DefaultSecret, "hooksim's development key, not the one given"},
		})
	}
	const prefix = "whsec_"
	key, _ := iorq.Key(secret) // checked when it was given
	development, _ := iorq.Key(iorq.DefaultSecret)
	signing := strings.TrimPrefix(string(key), prefix)
	return distinct(string(key), []Guess{
		{secret, "the text of the secret, not decoded from base64 (which is right only if the secret given is the signing_secret)"},
		{strings.TrimPrefix(secret, prefix), "the text after whsec_, not decoded from base64"},
		{lenient(secret), "the secret decoded from base64 with its whsec_ still on"},
		{signing, "the signing_secret without its whsec_"},
		{lenient(signing), "the signing_secret, decoded as if it were the standard_webhooks_secret"},
		{string(development), "hooksim's development secret, not the one given"},
	})
}

// URIs returns what a receiver mistakenly compares QI's uri claim with.
func URIs(registered, dialled string) []Guess {
	public, errPublic := url.Parse(registered)
	local, errLocal := url.Parse(dialled)
	if errPublic != nil || errLocal != nil {
		return nil
	}
	with := func(u url.URL, change func(*url.URL)) string {
		change(&u)
		return u.String()
	}
	other := map[string]string{"http": "https", "https": "http", "localhost": "127.0.0.1", "127.0.0.1": "localhost"}
	return distinct(registered, []Guess{
		{dialled, "the address behind the proxy"},
		{with(*public, func(u *url.URL) { u.Scheme = other[u.Scheme] }), "the URL with another scheme"},
		{with(*local, func(u *url.URL) { u.Scheme = other[u.Scheme] }), "the address behind the proxy, with another scheme"},
		{with(*public, func(u *url.URL) { u.RawQuery = "" }), "the URL without its query"},
		{with(*public, func(u *url.URL) { u.Path += "/" }), "the URL with a final slash"},
		{with(*public, func(u *url.URL) { u.Path = strings.TrimSuffix(u.Path, "/") }), "the URL without its final slash"},
		{with(*public, func(u *url.URL) { u.Host = u.Hostname() }), "the URL without its port"},
		{with(*local, func(u *url.URL) {
			u.Host = strings.Replace(u.Host, u.Hostname(), cmp.Or(other[u.Hostname()], u.Hostname()), 1)
		}), "another name of this machine"},
		{public.RequestURI(), "the path alone"},
		{local.Path, "the path alone"},
	})
}

// Styles returns the ways in which the usual libraries write JSON.
func Styles() [][]payload.Tweak {
	var styles [][]payload.Tweak
	for _, order := range [][]payload.Tweak{nil, {"sorted"}} {
		for _, layout := range []payload.Tweak{"compact", "spaced", "pretty"} {
			styles = append(styles, append([]payload.Tweak{layout, "raw"}, order...), append([]payload.Tweak{layout, "escaped"}, order...))
		}
	}
	return append(styles, []payload.Tweak{"compact", "escaped", "slashes"})
}
