package web

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"github.com/hooksim/hooksim/internal/engine"
	"github.com/hooksim/hooksim/internal/report"
	"github.com/hooksim/hooksim/internal/view"
)

// Limits that keep a report a file that a browser opens at once.
const (
	mostEvents   = 500      // of one case: its last, and those that a miss points at
	mostBodySize = 32 << 10 // of each text of one request
)

type reportData struct {
	Report     report.Document        `json:"report"`
	Cases      []caseData             `json:"cases"`
	Deliveries map[string]view.Detail `json:"deliveries"`
}

type caseData struct {
	State  view.State   `json:"state"`
	Events []view.Event `json:"events"`
}

// Report writes a run as one self-contained HTML file.
func Report(w io.Writer, run *report.Run) error {
	data := reportData{run.Document(), make([]caseData, len(run.Cases)), map[string]view.Detail{}}
	for i, c := range run.Cases {
		data.Cases[i] = caseData{view.State{Destinations: []view.Destination{}}, []view.Event{}}
		for _, result := range c.Results {
			if result.Engine == nil {
				continue
			}
			if err := result.Engine.Inspect(func(state engine.State) { data.add(&data.Cases[i], state, result.Verdicts) }); err != nil {
				return err
			}
		}
		state := &data.Cases[i].State
		state.Destinations = slices.DeleteFunc(state.Destinations, func(d view.Destination) bool { return d.Provider != c.Provider })
	}
	text, err := json.Marshal(data) // which escapes <, so that nothing in it can end the script element
	if err == nil {
		_, err = io.WriteString(w, document(string(text)))
	}
	return err
}

func (data *reportData) add(c *caseData, state engine.State, verdicts []engine.Verdict) {
	c.State = view.StateOf(state)
	facts := state.Journal.AllFacts()
	for i, fact := range slices.Backward(facts) {
		blamed := func(v engine.Verdict) bool {
			return v.Outcome != engine.Passed && v.Attempt != nil && v.Attempt.Fact == fact
		}
		if i < len(facts)-mostEvents && !slices.ContainsFunc(verdicts, blamed) {
			continue
		}
		event := view.EventInFull(fact, state)
		for form, body := range event.Forms {
			event.Forms[form] = clip(body)
		}
		c.Events = append(c.Events, event)
		for _, a := range fact.Attempts {
			d := view.DetailOf(a)
			if len(a.Body) > mostBodySize {
				d.Request.Body, d.SignedContent, d.Curl = clip(a.Body), clip(d.SignedContent), ""
			}
			data.Deliveries[a.ID] = d
		}
	}
}

func clip(text string) string {
	if len(text) <= mostBodySize {
		return text
	}
	return fmt.Sprintf("%s\n… this report leaves out %d more bytes; the JSON report has them", text[:mostBodySize], len(text)-mostBodySize)
}
