// Package web is the inspector: one HTML document, which reads the control API when it is
// served, and the data written into it when it is a report.
package web

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"net/http"
	"strings"
	"sync"
)

//go:embed static
var static embed.FS

func asset(names ...string) string {
	var joined strings.Builder
	for _, name := range names {
		text, _ := static.ReadFile("static/" + name) // compiled in
		joined.Write(text)
	}
	return strings.ReplaceAll(joined.String(), "\r\n", "\n") // as a browser does before it hashes
}

// document returns the page around some JSON. Its policy lets nothing run or load but its own
// script and style, so even markup that slipped through as HTML would be inert.
func document(data string) string {
	style := asset("style.css")
	script := asset("dom.js", "json.js", "source.js", "timeline.js", "sidebar.js", "list.js", "request.js", "detail.js", "dialogs.js", "main.js")
	hash := func(text string) string {
		sum := sha256.Sum256([]byte(text))
		return base64.StdEncoding.EncodeToString(sum[:])
	}
	policy := fmt.Sprintf("default-src 'none'; script-src 'sha256-%s'; style-src 'sha256-%s'; connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'", hash(script), hash(style))
	return strings.NewReplacer("{{policy}}", policy, "{{style}}", style, "{{data}}", data, "{{script}}", script).Replace(asset("index.html"))
}

// Page serves the inspector at /.
func Page() http.Handler {
	page := sync.OnceValue(func() string { return document("null") })
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/" {
			http.NotFound(w, r)
			return
		}
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.Header().Set("Content-Security-Policy", "frame-ancestors 'none'")
		w.Header().Set("Cache-Control", "no-cache")
		fmt.Fprint(w, page())
	})
}
