package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hooksim/hooksim/internal/clock"
	"github.com/hooksim/hooksim/internal/engine"
	"github.com/hooksim/hooksim/internal/journal"
	"github.com/hooksim/hooksim/internal/view"
	"github.com/hooksim/hooksim/internal/words"
)

// Ink is a way of marking text.
type Ink int

// The inks.
const (
	Strong Ink = iota
	Aside
	Good
	Doubtful
	Bad
	Remark
)

// Palette marks text. A nil Palette leaves it plain.
type Palette func(Ink, string) string

func (p Palette) paint(ink Ink, text string) string {
	if p == nil {
		return text
	}
	return p(ink, text)
}

// Bold makes a heading.
func (p Palette) Bold(text string) string { return p.paint(Strong, text) }

// Faint makes an aside.
func (p Palette) Faint(text string) string { return p.paint(Aside, text) }

// Outcome colours text as an outcome.
func (p Palette) Outcome(outcome engine.Outcome, text string) string {
	switch outcome {
	case engine.Passed:
		return p.paint(Good, text)
	case engine.Warning, engine.Unverified:
		return p.paint(Doubtful, text)
	}
	return p.paint(Bad, text)
}

// Offset writes a simulated time by its distance from the start.
func Offset(at, start time.Time) string {
	return "+" + clock.Format(at.Sub(start).Round(time.Millisecond))
}

// Entry writes one line of a timeline, without its time.
func (p Palette) Entry(e engine.Entry) string {
	switch {
	case e.Emitted != nil:
		text := "emit " + words.Excerpt(e.Emitted.Type, 100)
		if e.Emitted.Name != "" {
			text += " as " + words.Excerpt(e.Emitted.Name, 60)
		}
		return p.Bold(text) + p.Faint("  ref "+words.Excerpt(e.Emitted.Ref, 80))
	case e.Attempt != nil:
		return p.Delivery(view.BriefOf(e.Attempt))
	case e.Verdict != nil:
		return p.verdict(e.Verdict)
	}
	return p.paint(Remark, words.Excerpt(e.Note, 400))
}

func (p Palette) verdict(v *engine.Verdict) string {
	text := fmt.Sprintf("%s: expected %s, got %s", v.Subject, v.Expected, v.Actual)
	switch v.Outcome {
	case engine.Passed, engine.Unverified:
		text = v.Subject + ": " + v.Actual
	case engine.Warning:
		text = strings.TrimSuffix("warning: "+text+"; "+v.Because, "; ")
	}
	return p.Mark(v.Outcome) + " " + words.Excerpt(text, 400)
}

// Mark returns the sign of an outcome.
func (p Palette) Mark(outcome engine.Outcome) string {
	return p.Outcome(outcome, cmp.Or(map[engine.Outcome]string{engine.Passed: "✓", engine.Unverified: "?", engine.Warning: "!"}[outcome], "✗"))
}

// Delivery writes one request on a line: what went where, what came back, and what follows.
func (p Palette) Delivery(d view.Delivery) string {
	what, outcome, result := string(d.Kind), engine.Failed, "no answer"
	if d.Kind == journal.Scheduled {
		what = fmt.Sprintf("attempt %d of %d", d.Attempt, d.Of)
	}
	if d.Status != 0 {
		result = fmt.Sprint(d.Status)
	}
	if d.OK != (d.Kind == journal.Forgery) {
		outcome = engine.Passed
	}
	latency := fmt.Sprintf("%.1fms", d.LatencyMS)
	var remarks []string
	switch {
	case d.Fault == journal.Outage || d.Fault == journal.Scripted:
		latency, remarks = d.Fault, []string{d.Failure}
	case d.Status == 0 && d.Response != nil:
		remarks = []string{fmt.Sprintf("its %d was lost", d.Response.Status)}
	case d.Fault == journal.HungUp:
		remarks = []string{d.Failure}
	default:
		remarks = []string{d.Fault, d.Failure}
	}
	remarks = slices.DeleteFunc(append(append([]string{d.Why}, remarks...), d.Next), func(s string) bool { return s == "" })
	route := words.Excerpt(d.To, 40)
	if d.Name != "" {
		route = words.Excerpt(d.Name, 40) + " → " + route
	} else {
		route = "→ " + route
	}
	return strings.TrimRight(fmt.Sprintf("  %-16s %-16s %s %8s  %s",
		route, what, p.Outcome(outcome, fmt.Sprintf("%-9s", result)), latency, p.Faint(words.Excerpt(strings.Join(remarks, "; "), 500))), " ")
}

// exchange writes a request and its answer in full, indented.
func exchange(a *journal.Attempt) string {
	lines := []string{"> POST " + a.URL}
	for _, h := range a.Headers {
		lines = append(lines, "> "+h.Name+": "+h.Value)
	}
	for line := range strings.Lines(a.Body) {
		lines = append(lines, "> "+line)
	}
	var out strings.Builder
	for _, line := range append(lines, "< "+Answer(a)) {
		fmt.Fprintf(&out, "%19s%s\n", "", words.Excerpt(line, 4000))
	}
	return out.String()
}
