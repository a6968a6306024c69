// Package report shows what a command found: on a terminal, and as JUnit, JSON and Markdown.
package report

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/hooksim/hooksim/internal/engine"
	"github.com/hooksim/hooksim/internal/journal"
	"github.com/hooksim/hooksim/internal/scenario"
	"github.com/hooksim/hooksim/internal/strict"
	"github.com/hooksim/hooksim/internal/words"
)

// Errored is the outcome of a case that could not be judged: the receiver was unreachable,
// a step could not be done, or the run was interrupted.
const Errored engine.Outcome = "error"

// Run is what one command found.
type Run struct {
	Command string
	Noun    string // what a case is: "scenario", "check"
	Seed    int64
	RunID   string
	Cases   []Case
	Notes   []string // for the summary
	Status  engine.Status
	Took    time.Duration
}

// Case is one scenario or check.
type Case struct {
	ID, Name, Provider string
	Outcome            engine.Outcome
	Summary            string
	Details            []Detail
	Took               time.Duration
	Results            []*scenario.Result
}

// Detail is one labelled line of a finding.
type Detail struct {
	Label string `json:"label"`
	Text  string `json:"text"`
}

// Add adds a detail, unless its text is empty.
func (c *Case) Add(label, text string) {
	if text != "" {
		c.Details = append(c.Details, Detail{label, text})
	}
}

// Text returns the summary and the details as plain lines.
func (c *Case) Text() string {
	var out strings.Builder
	out.WriteString(c.Summary)
	for _, d := range c.Details {
		fmt.Fprintf(&out, "\n%-10s %s", d.Label+":", d.Text)
	}
	return out.String()
}

// Count returns how many cases had an outcome.
func (r *Run) Count(outcome engine.Outcome) (n int) {
	for _, c := range r.Cases {
		if c.Outcome == outcome {
			n++
		}
	}
	return n
}

// Totals words the counts: "12 checks: 10 passed, 1 failed, 1 not verified".
func (r *Run) Totals() string {
	text := fmt.Sprintf("%s: %d passed, %d failed", words.Count(len(r.Cases), r.Noun), r.Count(engine.Passed), r.Count(engine.Failed))
	if n := r.Count(engine.Warning); n > 0 {
		text += ", " + words.Count(n, "warning")
	}
	if n := r.Count(engine.Unverified); n > 0 {
		text += fmt.Sprintf(", %d not verified", n)
	}
	if n := r.Count(Errored); n > 0 {
		text += ", " + words.Count(n, "error")
	}
	return text
}

// Worsen takes a status into the run's. Of two, the one that says less about the receiver wins.
func (r *Run) Worsen(status engine.Status) {
	if r.Status != engine.BadInput || status == engine.Interrupted {
		if r.Status = max(r.Status, status); status == engine.BadInput && r.Status == engine.Unreachable {
			r.Status = status
		}
	}
}

// FromResult makes the case of a scenario. reproduce is the command that runs it again.
func FromResult(result *scenario.Result, reproduce string) Case {
	s := result.Scenario
	c := Case{ID: s.ID, Name: s.Name, Provider: s.Provider, Outcome: engine.Passed, Took: result.Took, Results: []*scenario.Result{result}}
	c.Summary = words.Count(result.Count(engine.Passed), "expectation") + " met"
	if n := result.Count(engine.Unverified); n > 0 {
		c.Outcome, c.Summary = engine.Unverified, fmt.Sprintf("%s, %d not verified for want of a probe", c.Summary, n)
	}
	if n := result.Count(engine.Warning); n > 0 {
		c.Outcome, c.Summary = engine.Warning, c.Summary+", "+words.Count(n, "warning")
	}
	switch failure := result.Failure(); {
	case failure != nil:
		c.Outcome, c.Summary = engine.Failed, strict.Problem{Place: failure.Place, Message: failure.Subject}.Error()
		c.Add("step", lineAt(s, failure.Place))
		c.Add("expected", failure.Expected)
		c.Add("actual", failure.Actual)
		c.Add("answer", Answer(failure.Attempt))
		c.Add("because", failure.Because)
		c.Add("reproduce", reproduce)
	case result.Err != nil:
		c.Outcome, c.Summary = Errored, Explain(result.Err)
	}
	return c
}

// Explain words an error that kept a case from being judged.
func Explain(err error) string {
	if _, unreachable := errors.AsType[*engine.UnreachableError](err); unreachable && strings.Contains(err.Error(), "refused") {
		return err.Error() + "; start it first, or pass --wait 30s"
	}
	if engine.StatusOf(err) == engine.Interrupted {
		return "interrupted"
	}
	return err.Error()
}

func lineAt(s *scenario.Scenario, place strict.Place) string {
	lines := bytes.SplitN(s.Text, []byte("\n"), place.Line+1)
	if place.Line < 1 || place.Line > len(lines) {
		return ""
	}
	line := string(lines[place.Line-1])
	if strings.Contains(line, "secret") || strings.Contains(line, "headers") {
		return ""
	}
	return words.Excerpt(line, 200)
}

// Answer words what a destination answered: its status, where it redirects to, and how its body starts.
func Answer(a *journal.Attempt) string {
	switch {
	case a == nil:
		return ""
	case a.Answer == 0:
		return "none: " + a.Failure
	}
	text := strings.TrimSpace(fmt.Sprintf("%d %s", a.Answer, http.StatusText(a.Answer)))
	if location, redirected := a.AnswerHeaders.Get("Location"); redirected {
		text += ", Location: " + words.Excerpt(location, 200)
	}
	if body := words.Excerpt(a.AnswerBody, 200); body != "" {
		text += ": " + body
	}
	return text
}
