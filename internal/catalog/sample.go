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
	if body.Field("data").IsZero() {
		return nil, strict.Problem{
			Place:   strict.Place{File: file, Line: 1, Column: 1},
			Message: `this is not a webhook body, since it has no "data"; save the whole body as the provider sent it`,
		}
	}
	return &Sample{file, text, body}, nil
}

// Style returns the style that the sample was sent in, or usual if that cannot be told.
func (s *Sample) Style(usual payload.Style) payload.Style {
	if s == nil {
		return usual
	}
	return payload.StyleOf(s.Text, s.Body, usual)
}
