// Package play runs scenarios that tests write inline.
package play

import (
	"strings"
	"testing"

	"github.com/hooksim/hooksim/internal/engine"
	"github.com/hooksim/hooksim/internal/scenario"
	"github.com/hooksim/hooksim/internal/testkit"
)

// Parse reads a scenario whose lines may be indented with tabs, as Go source.
func Parse(t interface{ Fatalf(string, ...any) }, config engine.Config, text string) *scenario.Scenario {
	scenarios, err := (&scenario.Loader{Config: config}).Parse("test.yaml", []byte(strings.ReplaceAll(text, "\t", "")))
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	return scenarios[0]
}

// Run runs a scenario, which must pass.
func Run(t testing.TB, config engine.Config, text string) *scenario.Result {
	t.Helper()
	result := Parse(t, config, text).Run(t.Context(), config)
	if result.Err != nil {
		t.Fatal(result.Err)
	}
	return result
}

// Letters runs a scenario against a receiver that answers 200, and returns what it got.
func Letters(t testing.TB, config engine.Config, text string) []testkit.Letter {
	t.Helper()
	inbox := testkit.NewInbox(t, nil)
	config.QIDTVM.URL, config.IORQ.URL = inbox.URL, inbox.URL
	Run(t, config, text)
	return inbox.Letters()
}
