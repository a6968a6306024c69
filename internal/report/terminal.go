package report

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/hooksim/hooksim/internal/engine"
	"github.com/hooksim/hooksim/internal/words"
)

// mostLines is how much of one timeline is printed unless all of it is asked for.
const mostLines = 200

// Terminal prints a run for a person, as it happens.
type Terminal struct {
	Out io.Writer
	Palette
	Quiet, Verbose bool

	start  time.Time
	lines  int
	hidden int
}

// Printf prints unless the terminal is quiet.
func (t *Terminal) Printf(format string, args ...any) {
	if !t.Quiet {
		fmt.Fprintf(t.Out, format, args...)
	}
}

// Begin starts a timeline, at a simulated time.
func (t *Terminal) Begin(name, origin string, start time.Time) {
	t.start, t.lines = start, 0
	t.Printf("%s\n%s\n", t.Bold(words.Excerpt(name, 200)), t.Faint(words.Excerpt(origin, 300)+", from "+start.UTC().Format(time.RFC3339)))
}

// Observe prints one line of the timeline.
func (t *Terminal) Observe(e engine.Entry) {
	if t.lines++; t.Quiet || t.lines > mostLines && !t.Verbose && (e.Verdict == nil || e.Verdict.Outcome == engine.Passed) {
		t.hidden++
		return
	}
	t.flush()
	when := Offset(e.At, t.start)
	if e.Verdict != nil {
		when = ""
	}
	t.Printf("%s  %s\n", t.Faint(fmt.Sprintf("%11s", when)), t.Entry(e))
	if t.Verbose && e.Attempt != nil {
		t.Printf("%s", t.Faint(exchange(e.Attempt)))
	}
}

func (t *Terminal) flush() {
	if t.hidden > 0 {
		t.Printf("%11s  %s\n", "", t.Faint("… "+words.Count(t.hidden, "more line")+"; --verbose shows them"))
	}
	t.hidden = 0
}

// Label returns the word for an outcome.
func Label(outcome engine.Outcome) string {
	if outcome == engine.Warning {
		return "WARN"
	}
	return strings.ToUpper(strings.ReplaceAll(string(outcome), "_", " "))
}

// End prints how a case ended. title may be empty under its own timeline.
func (t *Terminal) End(c Case, title string) {
	if t.flush(); t.Quiet && (c.Outcome == engine.Passed || c.Outcome == engine.Unverified) {
		return
	}
	if title != "" {
		title = t.Bold(words.Excerpt(title, 200)) + ": "
	}
	fmt.Fprintf(t.Out, "%s %s%s\n", t.Outcome(c.Outcome, t.Bold(Label(c.Outcome))), title, words.Excerpt(c.Summary, 600))
	for _, d := range c.Details {
		fmt.Fprintf(t.Out, "  %s %s\n", t.Faint(fmt.Sprintf("%-10s", d.Label+":")), words.Printable(d.Text))
	}
	fmt.Fprintln(t.Out)
}

// Summary prints the totals and the notes.
func (t *Terminal) Summary(r *Run) {
	outcome := engine.Passed
	if r.Status != engine.OK {
		outcome = engine.Failed
	}
	fmt.Fprintf(t.Out, "%s %s\n", t.Outcome(outcome, r.Totals()), t.Faint(fmt.Sprintf("(%s, seed %d)", Rounded(r.Took), r.Seed)))
	for _, note := range r.Notes {
		fmt.Fprintln(t.Out, note)
	}
}

// Rounded writes a real duration to about three digits.
func Rounded(d time.Duration) string {
	unit := time.Duration(1)
	for unit*1000 <= d {
		unit *= 10
	}
	return d.Round(unit).String()
}

// List prints one line for each case. Those that were not verified for one reason share a
// line, unless all of them are asked for.
func (t *Terminal) List(cases []Case) {
	var reasons []string
	sharing := map[string][]string{}
	for _, c := range cases {
		if c.Outcome != engine.Unverified || t.Verbose {
			t.Printf("  %s %-28s %s\n", t.Mark(c.Outcome), c.ID, t.Faint(c.Name))
		}
		if c.Outcome == engine.Unverified {
			if sharing[c.Summary] = append(sharing[c.Summary], c.ID); len(sharing[c.Summary]) == 1 {
				reasons = append(reasons, c.Summary)
			}
		}
	}
	for _, reason := range reasons {
		t.Printf("  %s %d not verified: %s\n    %s\n", t.Mark(engine.Unverified), len(sharing[reason]), reason, t.Faint(words.Excerpt(strings.Join(sharing[reason], ", "), 200)))
	}
	t.Printf("\n")
}
