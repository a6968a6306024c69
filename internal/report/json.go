package report

import (
	"cmp"
	"encoding/json"
	"io"
	"slices"

	"github.com/hooksim/hooksim/internal/engine"
	"github.com/hooksim/hooksim/internal/journal"
	"github.com/hooksim/hooksim/internal/view"
)

// Document is the JSON report.
type Document struct {
	Command    string         `json:"command"`
	Seed       int64          `json:"seed"`
	RunID      string         `json:"run_id"`
	Passed     bool           `json:"passed"`
	ExitCode   engine.Status  `json:"exit_code"`
	DurationMS float64        `json:"duration_ms"`
	Summary    string         `json:"summary"`
	Totals     Totals         `json:"totals"`
	Notes      []string       `json:"notes"`
	Cases      []DocumentCase `json:"cases"`
}

// Totals counts cases by outcome.
type Totals struct {
	Pass        int `json:"pass"`
	Fail        int `json:"fail"`
	Warning     int `json:"warning"`
	NotVerified int `json:"not_verified"`
	Error       int `json:"error"`
}

// DocumentCase is one case of the JSON report.
type DocumentCase struct {
	ID           string          `json:"id"`
	Name         string          `json:"name"`
	Provider     string          `json:"provider"`
	Outcome      engine.Outcome  `json:"outcome"`
	Summary      string          `json:"summary"`
	Details      []Detail        `json:"details"`
	DurationMS   float64         `json:"duration_ms"`
	Expectations []view.Check    `json:"expectations"`
	Deliveries   []view.Delivery `json:"deliveries"`
}

// Document returns the run without its deliveries.
func (r *Run) Document() Document {
	document := Document{
		r.Command, r.Seed, r.RunID, r.Status == engine.OK, r.Status, view.Milliseconds(r.Took), r.Totals(),
		Totals{r.Count(engine.Passed), r.Count(engine.Failed), r.Count(engine.Warning), r.Count(engine.Unverified), r.Count(Errored)},
		append([]string{}, r.Notes...), []DocumentCase{},
	}
	for _, c := range r.Cases {
		var verdicts []engine.Verdict
		for _, result := range c.Results {
			verdicts = append(verdicts, result.Verdicts...)
		}
		document.Cases = append(document.Cases, DocumentCase{
			c.ID, c.Name, c.Provider, c.Outcome, c.Summary, append([]Detail{}, c.Details...), view.Milliseconds(c.Took), view.ChecksOf(verdicts), []view.Delivery{},
		})
	}
	return document
}

// JSON writes the run with every request, in the order in which they were started.
func (r *Run) JSON(w io.Writer) error {
	document := r.Document()
	for i, c := range r.Cases {
		for _, result := range c.Results {
			attempts := result.Attempts()
			slices.SortFunc(attempts, func(a, b *journal.Attempt) int { return cmp.Compare(a.Started, b.Started) })
			for n, a := range attempts {
				d := view.DeliveryOf(a)
				d.Seq = int64(n + 1)
				document.Cases[i].Deliveries = append(document.Cases[i].Deliveries, d)
			}
		}
	}
	return WriteJSON(w, document)
}

// WriteJSON writes a report, indented.
func WriteJSON(w io.Writer, document any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(document)
}
