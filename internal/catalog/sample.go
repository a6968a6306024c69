package catalog

import (
	"github.com/hooksim/hooksim/internal/payload"
	"github.com/hooksim/hooksim/internal/strict"
)

// Sample is a whole body that came from the user.
type Sample struct {
	File string
	Text []byte
	Body payload.Value
}

// ParseSample reads a body.
func ParseSample(file string, text []byte) (*Sample, error) {
	body, err := payload.Parse(file, text)
	if err != nil {
		return nil, err
	}
	sample := &Sample{file, text, body}
	if body.Field("data").IsZero() {
		return nil, sample.Problem(`this is not a webhook body, since it has no "data"; save the whole body as the provider sent it`)
	}
	return sample, nil
}

// Style returns the style that the sample was sent in, or usual if that cannot be told.
func (s *Sample) Style(usual payload.Style) payload.Style {
	if s == nil {
		return usual
	}
	return payload.StyleOf(s.Text, s.Body, usual)
}

// ReadSample reads a body from a file.
func ReadSample(path string) (*Sample, error) {
	text, err := strict.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return ParseSample(path, text)
}

// Problem places a message at the start of the sample.
func (s *Sample) Problem(message string) error {
	return strict.Problem{Place: strict.Place{File: s.File, Line: 1, Column: 1}, Message: message}
}
