package payload

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/hooksim/hooksim/internal/words"
)

// Style is one way of spelling the same JSON. The zero Style is compact, with raw UTF-8.
type Style struct {
	Spaced  bool   `json:"spaced,omitempty"`  // a space after , and :
	Indent  string `json:"indent,omitempty"`  // one member per line, indented by this
	Escaped bool   `json:"escaped,omitempty"` // \u escapes for all that is not ASCII
	Slashes bool   `json:"slashes,omitempty"` // \/ for /
	Order   int    `json:"order,omitempty"`   // keys sorted up (1), down (-1) or as given (0)
	Newline bool   `json:"newline,omitempty"` // a line break at the end
}

// Tweak is a named change to a Style.
type Tweak string

// Tweaks lists the names of the changes.
func Tweaks() []string {
	return []string{"compact", "spaced", "pretty", "escaped", "raw", "sorted", "reversed", "slashes", "newline"}
}

// Choices lists the accepted words, for the schema.
func (Tweak) Choices() []string { return Tweaks() }

// UnmarshalText checks the name.
func (t *Tweak) UnmarshalText(text []byte) error {
	if *t = Tweak(text); !slices.Contains(Tweaks(), string(text)) {
		return fmt.Errorf("unknown style %.40q; %s", text, words.Suggest(string(text), Tweaks()))
	}
	return nil
}

// With returns s changed by each tweak in turn.
func (s Style) With(tweaks []Tweak) Style {
	for _, tweak := range tweaks {
		switch tweak {
		case "compact", "spaced":
			s.Spaced, s.Indent = tweak == "spaced", ""
		case "pretty":
			s.Indent = "  "
		case "escaped", "raw":
			s.Escaped = tweak == "escaped"
		case "sorted":
			s.Order = 1
		case "reversed":
			s.Order = -1
		case "slashes":
			s.Slashes = true
		case "newline":
			s.Newline = true
		}
	}
	return s
}

// StyleOf returns the style that text, which parsed as v, was written in. Text that is laid
// out over lines has been through an editor and says nothing about the sender's: it gives usual.
func StyleOf(text []byte, v Value, usual Style) Style {
	text = bytes.TrimSpace(text)
	for _, escaped := range []bool{usual.Escaped, !usual.Escaped} {
		for _, spaced := range []bool{false, true} {
			style := Style{Spaced: spaced, Escaped: escaped, Slashes: bytes.Contains(text, []byte(`\/`))}
			if bytes.Equal(v.Render(style), text) {
				return style
			}
		}
	}
	return usual
}

// Render returns v as JSON text.
func (v Value) Render(style Style) []byte {
	var scratch [2048]byte
	return bytes.Clone(style.appendWhole(scratch[:0], v))
}

// Styled is Render, as a string.
func (v Value) Styled(style Style) string {
	var scratch [2048]byte
	return string(style.appendWhole(scratch[:0], v))
}

func (s *Style) appendWhole(out []byte, v Value) []byte {
	if out = s.append(out, v, 0); s.Newline {
		return append(out, '\n')
	}
	return out
}

func (s *Style) append(out []byte, v Value, depth int) []byte {
	switch v.Kind {
	case Absent:
		return append(out, "null"...)
	case String:
		return s.appendString(out, v.Text)
	case Null, Bool, Number:
		return append(out, v.Text...)
	}
	brackets, members := "[]", v.Members
	if v.Kind == Object {
		brackets = "{}"
		if order := s.Order; order != 0 {
			members = slices.Clone(members)
			slices.SortStableFunc(members, func(a, b Member) int { return order * strings.Compare(a.Key, b.Key) })
		}
	}
	out = append(out, brackets[0])
	for i := range members {
		if i > 0 {
			out = append(out, ',')
			if s.Spaced && s.Indent == "" {
				out = append(out, ' ')
			}
		}
		out = s.appendLine(out, depth+1)
		if v.Kind == Object {
			out = append(s.appendString(out, members[i].Key), ':')
			if s.Spaced || s.Indent != "" {
				out = append(out, ' ')
			}
		}
		out = s.append(out, members[i].Value, depth+1)
	}
	if len(members) > 0 {
		out = s.appendLine(out, depth)
	}
	return append(out, brackets[1])
}

func (s *Style) appendLine(out []byte, depth int) []byte {
	if s.Indent == "" {
		return out
	}
	return append(append(out, '\n'), strings.Repeat(s.Indent, depth)...)
}

// isPlain marks the bytes that every style writes as they are. It never changes.
var isPlain = func() (plain [256]bool) {
	for b := ' '; b < 0x7f; b++ {
		plain[b] = !strings.ContainsRune(`"\/`, b)
	}
	return plain
}()

func (s *Style) appendString(out []byte, text string) []byte {
	const hex = "0123456789abcdef"
	out = append(out, '"')
	plain := 0
	for plain < len(text) && isPlain[text[plain]] {
		plain++
	}
	out = append(out, text[:plain]...)
	for _, r := range text[plain:] {
		switch {
		case r == '"' || r == '\\' || r == '/' && s.Slashes:
			out = append(out, '\\', byte(r))
		case r >= '\b' && r <= '\r' && r != '\v':
			out = append(out, '\\', "btn.fr"[r-'\b'])
		case r < ' ' || r >= 0x7f && s.Escaped:
			var units [2]uint16
			for _, u := range utf16.AppendRune(units[:0], r) {
				out = append(out, '\\', 'u', hex[u>>12], hex[u>>8&15], hex[u>>4&15], hex[u&15])
			}
		default:
			out = utf8.AppendRune(out, r)
		}
	}
	return append(out, '"')
}
