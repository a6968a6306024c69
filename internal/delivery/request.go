package delivery

import (
	"cmp"
	"encoding/base64"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/hooksim/hooksim/internal/words"
)

// Request is what is to be sent.
type Request struct {
	Method  string // POST when empty
	URL     string
	Headers Headers
	Body    []byte
}

// Lines returns every header line that goes out with the request when it is sent to u.
func (r Request) Lines(u *url.URL, keepAlive bool) Headers {
	lines := append(make(Headers, 0, len(r.Headers)+4), Header{"Host", u.Host})
	for _, h := range r.Headers {
		if strings.EqualFold(h.Name, "Host") {
			lines[0].Value = h.Value
		} else {
			lines = append(lines, h)
		}
	}
	if _, given := r.Headers.Get("Authorization"); !given && u.User != nil {
		password, _ := u.User.Password()
		lines = append(lines, Header{"Authorization", "Basic " + base64.StdEncoding.EncodeToString([]byte(u.User.Username()+":"+password))})
	}
	if r.Method != http.MethodGet {
		lines = append(lines, Header{"Content-Length", strconv.Itoa(len(r.Body))})
	}
	if !keepAlive {
		lines = append(lines, Header{"Connection", "close"})
	}
	return lines
}

// appendWire appends the request's bytes. net/http would reorder and respell the headers.
func (r Request) appendWire(out []byte, u *url.URL, lines Headers) []byte {
	out = append(append(out, cmp.Or(r.Method, "POST")...), ' ')
	out = append(append(out, u.RequestURI()...), " HTTP/1.1\r\n"...)
	for _, h := range lines {
		out = append(append(append(append(out, h.Name...), ": "...), h.Value...), "\r\n"...)
	}
	return append(append(out, "\r\n"...), r.Body...)
}

// Curl returns a POSIX shell command that sends the same headers and body.
func (r Request) Curl() string {
	var out strings.Builder
	// The body goes through printf, since curl reads an argument that starts with @ as a file.
	out.WriteString("printf %s " + words.Shell(string(r.Body)) + " |\n  curl -sS -i --globoff " + words.Shell(r.URL))
	for _, h := range r.Headers.Without("Content-Length", "Connection") {
		line := h.Name + ": " + h.Value
		if h.Value == "" {
			line = h.Name + ";" // curl's spelling of an empty header
		}
		out.WriteString(" \\\n  -H " + words.Shell(line))
	}
	return out.String() + " \\\n  --data-binary @-"
}
