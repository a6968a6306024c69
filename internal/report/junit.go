package report

import (
	"encoding/xml"
	"fmt"
	"io"
	"strings"

	"github.com/hooksim/hooksim/internal/engine"
)

type junitSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	junitCounts
	Suite junitSuite `xml:"testsuite"`
}

type junitCounts struct {
	Name     string `xml:"name,attr"`
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
	Skipped  int    `xml:"skipped,attr"`
	Time     string `xml:"time,attr"`
}

type junitSuite struct {
	junitCounts
	Properties []junitProperty `xml:"properties>property"`
	Cases      []junitCase     `xml:"testcase"`
	Out        string          `xml:"system-out,omitempty"`
}

type junitProperty struct {
	Name  string `xml:"name,attr"`
	Value string `xml:"value,attr"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	Time    string        `xml:"time,attr"`
	Failure *junitMessage `xml:"failure"`
	Error   *junitMessage `xml:"error"`
	Skipped *junitMessage `xml:"skipped"`
	Out     string        `xml:"system-out,omitempty"`
}

type junitMessage struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// JUnit writes the run for a CI system. What was not verified is skipped, never passed.
func (r *Run) JUnit(w io.Writer) error {
	counts := junitCounts{"hooksim " + r.Command, len(r.Cases), r.Count(engine.Failed), r.Count(Errored), r.Count(engine.Unverified), fmt.Sprintf("%.3f", r.Took.Seconds())}
	suite := junitSuite{counts, []junitProperty{{"seed", fmt.Sprint(r.Seed)}, {"run_id", r.RunID}}, nil, strings.Join(r.Notes, "\n")}
	for _, c := range r.Cases {
		test := junitCase{Name: c.Name, Class: c.ID, Time: fmt.Sprintf("%.3f", c.Took.Seconds()), Out: c.Timeline()}
		switch message := (&junitMessage{c.Summary, c.Text()}); c.Outcome {
		case engine.Failed:
			test.Failure = message
		case Errored:
			test.Error = message
		case engine.Unverified:
			test.Skipped = message
		case engine.Warning:
			test.Out = "warning: " + c.Text() + "\n" + test.Out
		}
		suite.Cases = append(suite.Cases, test)
	}
	text, err := xml.MarshalIndent(junitSuites{junitCounts: counts, Suite: suite}, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, text)
	}
	return err
}

// Timeline returns what happened in the case, as plain lines.
func (c *Case) Timeline() string {
	var out strings.Builder
	for _, result := range c.Results {
		t := Terminal{Out: &out, start: result.Start}
		for _, entry := range result.Timeline {
			t.Observe(entry)
		}
		t.flush()
	}
	return out.String()
}
