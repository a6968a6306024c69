// Package capture reads a delivery that someone captured, and says whether its signature holds.
package capture

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/hooksim/hooksim/internal/delivery"
	"github.com/hooksim/hooksim/internal/payload"
	"github.com/hooksim/hooksim/internal/strict"
)

// Headers reads headers as logs and tools show them: "Name: value" lines, with or without
// a request line, or a JSON object.
func Headers(file string, text []byte) (headers delivery.Headers, _ error) {
	if bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")) {
		object, err := payload.Parse(file, text)
		for _, m := range object.Members {
			value := m.Value
			if value.Kind == payload.Array && len(value.Members) > 0 {
				value = value.Members[0].Value
			}
			headers = append(headers, delivery.Header{Name: m.Key, Value: value.Text})
		}
		return headers, err
	}
	requestLine := regexp.MustCompile(`^[A-Z]+ \S+( HTTP/\S+)?$`)
	for n, line := range strings.Split(string(text), "\n") {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' || requestLine.MatchString(line) {
			continue
		}
		h, err := delivery.ParseHeader(line)
		if err != nil {
			return nil, strict.Problem{Place: strict.Place{File: file, Line: n + 1, Column: 1}, Message: err.Error()}
		}
		headers = append(headers, h)
	}
	return headers, nil
}

// Request reads a whole HTTP request: headers, an empty line and the body.
func Request(file string, text []byte) (delivery.Headers, []byte, error) {
	text = bytes.TrimLeft(text, "\r\n")
	gap := regexp.MustCompile(`\r?\n\r?\n`).FindIndex(text)
	if gap == nil {
		return nil, nil, fmt.Errorf("%s: %w", file, errors.New("there is no empty line between the headers and the body; add one, or use --headers and --body"))
	}
	headers, err := Headers(file, text[:gap[0]])
	body := text[gap[1]:]
	length, _ := headers.Get("Content-Length")
	if n, err := strconv.Atoi(length); err == nil && n >= 0 && n < len(body) && len(bytes.TrimSpace(body[n:])) == 0 {
		body = body[:n] // the rest is the editor's final line break
	}
	return headers, body, err
}
