package engine

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/hooksim/hooksim/internal/words"
)

// StatusPattern is a status (200), a class (4xx), "none" for no answer, or "not" before any of them.
type StatusPattern string

// The patterns that checks use most.
const (
	Success    StatusPattern = "2xx"
	NotSuccess StatusPattern = "not 2xx"
)

// Exactly returns the pattern of one status, where 0 is no answer.
func Exactly(status int) StatusPattern { return StatusPattern(statusText(status)) }

// UnmarshalText checks the pattern.
func (p *StatusPattern) UnmarshalText(text []byte) error {
	*p = StatusPattern(strings.ToLower(string(text)))
	bare := strings.TrimPrefix(string(*p), "not ")
	status, _ := strconv.Atoi(strings.Replace(bare, "xx", "00", 1))
	if bare != "none" && bare != "0" && (len(bare) != 3 || status < 100 || status > 599) {
		return fmt.Errorf("%.40q is not a status; write 200, a class such as 2xx, not 2xx, or none for no answer", text)
	}
	return nil
}

// MarshalYAML writes a status as a number.
func (p StatusPattern) MarshalYAML() (any, error) {
	if status, err := strconv.Atoi(string(p)); err == nil {
		return status, nil
	}
	return string(p), nil
}

func (p StatusPattern) matches(status int) bool {
	bare, negated := strings.CutPrefix(string(p), "not ")
	return negated != (bare == statusText(status) || bare == strconv.Itoa(status) || bare == strconv.Itoa(status/100)+"xx")
}

func matchesAny(patterns []StatusPattern, status int) bool {
	return slices.ContainsFunc(patterns, func(p StatusPattern) bool { return p.matches(status) })
}

func anyOf(patterns []StatusPattern) string {
	return strings.Join(words.Convert[string](patterns), " or ")
}

func statusText(status int) string {
	if status == 0 {
		return "none"
	}
	return strconv.Itoa(status)
}

func judged(key, subject, expected, actual string, holds bool) Verdict {
	v := Verdict{Outcome: Failed, Key: key, Subject: subject, Expected: expected, Actual: actual}
	if holds {
		v.Outcome = Passed
	}
	return v
}

func compared(key, subject, expected, actual string) Verdict {
	return judged(key, subject, expected, actual, expected == actual)
}
