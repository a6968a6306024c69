// Package words holds the small pieces that hooksim's messages are made of.
package words

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// Suggest returns the cure for an unknown name: the closest known one, or the choices.
func Suggest(got string, known []string) string {
	if best := Closest(got, known); best != "" {
		return fmt.Sprintf("did you mean %q?", best)
	}
	const most = 24
	switch {
	case len(known) == 0:
		return "there are none to choose from"
	case len(known) > most:
		return "use one of " + strings.Join(known[:most], ", ") + ", ..."
	}
	return "use one of " + strings.Join(known, ", ")
}

// Closest returns the known name that got is most likely a slip for, or "".
func Closest(got string, known []string) string {
	if got == "" || len(got) > 200 {
		return ""
	}
	got = strings.ToLower(got)
	best, bestDistance := "", len(got)/4+2
	for _, name := range known {
		if d := levenshtein.ComputeDistance(got, strings.ToLower(name)); d < bestDistance && d < len(got) {
			best, bestDistance = name, d
		}
	}
	if best != "" || len(got) < 4 {
		return best
	}
	for _, name := range known {
		if strings.Contains(strings.ToLower(name), got) || len(name) >= 4 && strings.HasPrefix(got, name) {
			return name
		}
	}
	return ""
}

// Excerpt returns the start of someone else's text as one line that is safe on a terminal.
func Excerpt(text string, most int) string {
	line := strings.Join(strings.Fields(text[:min(len(text), 8*most)]), " ")
	if len(line) > most && utf8.RuneCountInString(line) > most {
		line = string([]rune(line)[:most]) + "…"
	}
	return Printable(line)
}

// Printable spells out the characters, other than a line break, that a terminal would act on.
func Printable(text string) string {
	unsafe := func(r rune) bool { return r != '\n' && r != '\t' && !unicode.IsGraphic(r) || r == utf8.RuneError }
	if !strings.ContainsFunc(text, unsafe) {
		return text
	}
	var out strings.Builder
	for _, r := range text {
		if unsafe(r) {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// Variable returns a name in the form of an environment variable's.
func Variable(name string) string {
	return strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			return '_'
		}
		return unicode.ToUpper(r)
	}, name)
}

// Count writes a number with its noun: "1 attempt", "2 deliveries".
func Count[N int | int64](n N, noun string) string {
	switch stem, endsInY := strings.CutSuffix(noun, "y"); {
	case n == 1:
	case endsInY && !strings.HasSuffix(stem, "a"):
		noun = stem + "ies"
	default:
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// Shell quotes text as one word of a POSIX shell command.
func Shell(text string) string {
	special := func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("@%+=:,./_-", r)
	}
	if text != "" && !strings.ContainsFunc(text, special) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// Convert returns a list of one kind of string as another. Nil stays nil, and empty stays empty.
func Convert[To, From ~string](list []From) []To {
	if list == nil {
		return nil
	}
	converted := make([]To, len(list))
	for i, item := range list {
		converted[i] = To(item)
	}
	return converted
}
