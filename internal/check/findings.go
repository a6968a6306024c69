package check

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hooksim/hooksim/internal/engine"
	"github.com/hooksim/hooksim/internal/iorq"
	"github.com/hooksim/hooksim/internal/journal"
	"github.com/hooksim/hooksim/internal/probe"
	"github.com/hooksim/hooksim/internal/report"
	"github.com/hooksim/hooksim/internal/words"
)

func (s *Suite) report(run *report.Run) {
	for _, t := range s.trials {
		c := s.caseOf(t)
		if c.Outcome == engine.Warning && s.options.Strict {
			c.Outcome, c.Summary = engine.Failed, c.Summary+" (a warning, which --strict makes a failure)"
		}
		if run.Worsen(engine.StatusOf(t.err)); c.Outcome == engine.Failed {
			run.Worsen(engine.Failure)
		}
		run.Cases = append(run.Cases, c)
	}
	switch genuine := s.trials[0]; {
	case genuine.miss != nil || genuine.err != nil:
		run.Notes = append(run.Notes, "Nothing else was verified, since that needs a genuine event to be accepted.")
	case s.config.Target(s.provider).Probe == nil:
		run.Notes = append(run.Notes, "Idempotency was NOT verified: a receiver that books a payment twice still answers 200. To verify it, add\n"+
			"  --probe 'http://localhost:3000/effects?ref={ref}'   or   --probe-cmd 'COMMAND THAT READS $HOOKSIM_REF'\n"+
			"which answers how many times the receiver acted on that reference.")
	}
}

func (s *Suite) caseOf(t *trial) report.Case {
	c := report.Case{ID: t.ID, Name: t.Title, Provider: s.provider, Outcome: engine.Passed, Summary: t.Title, Results: t.results}
	for _, result := range t.results {
		c.Took += result.Took
	}
	broken, probed := errors.AsType[*probe.Error](t.err)
	switch cause := s.causeOf(t); {
	case probed && !broken.Unreachable && t.ID == probeID:
		c.Outcome, c.Summary = engine.Failed, "the probe is broken: "+broken.Cause
		c.Add("rule", t.Rule)
		c.Add("cost", t.Cost)
	case t.err != nil:
		c.Outcome, c.Summary = report.Errored, report.Explain(t.err)
	case cause != nil:
		c.Outcome, c.Summary = engine.Unverified, "it fails for the same cause as "+cause.ID
	case t.miss != nil:
		s.explain(&c, t)
	case t.skipped != "":
		c.Outcome, c.Summary = engine.Unverified, t.skipped
	}
	return c
}

// causeOf returns the trial whose finding covers this one's miss, or nil. It never follows a
// chain back to where it began, so that two checks cannot excuse each other.
func (s *Suite) causeOf(t *trial, chain ...*trial) *trial {
	if t.miss == nil || t.finding != nil && t.ID != probeID {
		return nil
	}
	chain = append(chain, t)
	for _, id := range s.suspects(t) {
		at := slices.IndexFunc(s.trials, func(other *trial) bool { return other.ID == id && other.miss != nil })
		if at < 0 || slices.Contains(chain, s.trials[at]) {
			continue
		}
		root := cmp.Or(s.causeOf(s.trials[at], chain...), s.trials[at])
		// A warning never hides a failure, unless the failure came only from a field that was added to the event.
		if root.miss.Outcome == engine.Failed || t.miss.Outcome == engine.Warning || id == newFieldsID {
			return root
		}
	}
	return nil
}

// suspects returns the checks whose failure would explain a trial's: those that it names,
// and those that explain its symptom wherever that shows.
func (s *Suite) suspects(t *trial) []string {
	suspects, a := slices.Clone(t.script.after), t.miss.Attempt
	if t.Only == iorq.Production && !strings.HasPrefix(t.ID, "production.") {
		suspects = append(suspects, "production.null-loan-id", "production.no-headers")
	}
	forged := a != nil && a.Kind == journal.Forgery
	switch actual, _ := strconv.Atoi(t.miss.Actual); {
	case t.miss.Key == "effects" && forged && t.ID == noEffectID && a.OK():
		return []string{wrongKeyID, noHeaderID, alteredID}
	case t.miss.Key == "effects" && forged && !a.OK():
		return []string{noEffectID}
	case t.miss.Key == "effects" && !forged && actual == 0 && t.ID != sameSecondID:
		suspects = append(suspects, sameSecondID)
	}
	if !forged && t.ID != oldEventID && t.ID != genuineID && (t.miss.Key == "status" && a != nil && a.Number == 1 && a.Kind == journal.Scheduled) {
		suspects = append(suspects, oldEventID)
	}
	return suspects
}

// explain writes a finding: what was sent, what came back, the rule, the cost and the fix.
func (s *Suite) explain(c *report.Case, t *trial) {
	miss, own := t.miss, cmp.Or(t.finding, &diagnosis{})
	c.Outcome, c.Summary = miss.Outcome, cmp.Or(own.summary, symptom(miss))
	if a := miss.Attempt; a != nil {
		sent := s.word(t.Sent)
		if miss.Because != "" {
			sent += " (" + miss.Because + ")"
		}
		c.Add("sent", sent)
		c.Add("request", fmt.Sprintf("POST %s, %s, ref %s, %d bytes", a.URL, a.Fact.Type, words.Excerpt(a.Fact.Ref, 80), len(a.Body)))
		c.Add("answer", report.Answer(a))
	}
	c.Add("rule", s.word(cmp.Or(own.rule, t.Rule)))
	c.Add("cost", s.word(cmp.Or(own.cost, t.Cost)))
	c.Add("fix", s.word(cmp.Or(own.fix, t.Fix)))
	if s.audience == QI && miss.Key == "status" && miss.Expected == string(engine.NotSuccess) {
		c.Add("note", "QI names no status for a refusal, so this is only a warning. With a probe, hooksim can tell whether the forgery had an effect.")
	}
	if s.options.Reproduce != nil {
		c.Add("reproduce", s.options.Reproduce(t.ID))
	}
}

// word chooses the provider's half of each "{this|that}".
func (s *Suite) word(text string) string {
	if s.audience == QI {
		return alternatives.ReplaceAllString(text, "$1")
	}
	return alternatives.ReplaceAllString(text, "$2")
}

var alternatives = regexp.MustCompile(`\{([^{|}]*)\|([^{|}]*)\}`)

func symptom(v *engine.Verdict) string {
	forged := v.Attempt != nil && v.Attempt.Kind == journal.Forgery
	switch {
	case v.Key == "effects" && forged:
		return "the receiver acted on a forged request"
	case v.Key == "effects":
		return fmt.Sprintf("the receiver's effects were %s, and should have been %s", v.Actual, v.Expected)
	case v.Key == "within":
		return "the answer took " + v.Actual
	case forged && v.Attempt.OK():
		return "a forged request was answered with " + v.Actual
	case forged:
		return "a bad signature got " + v.Actual
	}
	return "a genuine event got " + v.Actual
}
