package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/hooksim/hooksim/internal/engine"
	"github.com/hooksim/hooksim/internal/words"
)

// Markdown writes the run for a CI job's summary page.
func (r *Run) Markdown(w io.Writer) error {
	var out strings.Builder
	fmt.Fprintf(&out, "## hooksim %s\n\n**%s** (seed %d)\n\n", r.Command, r.Totals(), r.Seed)
	for _, note := range r.Notes {
		fmt.Fprintf(&out, "> %s\n\n", inert(note))
	}
	for _, c := range r.Cases {
		if c.Outcome != engine.Passed && c.Outcome != engine.Unverified {
			// An indented block has no closing fence that a receiver's answer could imitate.
			fmt.Fprintf(&out, "### %s: %s\n\n    %s\n\n", Label(c.Outcome), inert(c.ID), strings.ReplaceAll(words.Printable(c.Text()), "\n", "\n    "))
		}
	}
	fmt.Fprintf(&out, "| Outcome | Id | What it shows |\n|---|---|---|\n")
	for _, c := range r.Cases {
		text := c.Name
		if c.Outcome == engine.Unverified {
			text += " (" + c.Summary + ")"
		}
		fmt.Fprintf(&out, "| %s | %s | %s |\n", Label(c.Outcome), inert(c.ID), inert(text))
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// inert makes text stay text on one line of Markdown.
func inert(text string) string {
	var out strings.Builder
	for _, r := range words.Excerpt(text, 600) {
		if strings.ContainsRune("\\`*_[]<>|&~$!", r) {
			out.WriteByte('\\')
		}
		out.WriteRune(r)
	}
	return out.String()
}
