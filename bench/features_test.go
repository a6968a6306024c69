//go:build linux

package bench

import (
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hooksim/hooksim/internal/explore"
	"github.com/hooksim/hooksim/internal/probe"
	"github.com/hooksim/hooksim/internal/scenario"
	"github.com/hooksim/hooksim/internal/testkit"
	"github.com/hooksim/hooksim/simulator"
	"github.com/hooksim/hooksim/testdata/receivers"
)

// BenchmarkCommand times whole processes, against the Go example receiver where one is needed.
func BenchmarkCommand(b *testing.B) {
	p := build(b)
	b.Setenv("PORT", "0")
	base, _ := launch(b, testkit.Build(b, "./testdata/examples/go"))
	expand := strings.NewReplacer("QI", base+"/webhooks/qidtvm", "IORQ", base+"/webhooks/iorq", "PROBE", base+"/effects?ref={ref}", "FILE", filepath.Join(b.TempDir(), "report"))
	for _, line := range []string{
		"check qidtvm --to QI", "check iorq --to IORQ", "check qidtvm --to QI --probe PROBE", "check iorq --to IORQ --probe PROBE", "check iorq --to IORQ --html FILE",
		"explore iorq/out-of-order --to IORQ --probe PROBE --runs 1000", "demo", "run all --to builtin", "validate all", "list events", "schema",
	} {
		b.Run(strings.ReplaceAll(line, "/", "-"), func(b *testing.B) {
			b.ReportMetric(1000*turns(b, 1, func() { run(b, 0, p.hooksim, strings.Fields(expand.Replace(line))...) })[0], "ms")
		})
	}
}

// BenchmarkExploreFinds times the finding and the shrinking of each subtle bug, with the default patience.
func BenchmarkExploreFinds(b *testing.B) {
	for _, v := range receivers.Subtle() {
		b.Run(v.Name, func(b *testing.B) {
			config := v.Start(b, receivers.QI)
			config.Patience = probe.Patience{Timeout: probe.DefaultTimeout, Settle: probe.DefaultSettle}
			if v.Says == "state" {
				config.QIDTVM.Probe = probe.URL(config.Client, receivers.StateProbe(&config.QIDTVM), nil)
			}
			story := testkit.Must((&scenario.Loader{Config: config}).Load("qidtvm/assignment-lifecycle"))[0]
			b.ReportMetric(1000*turns(b, 1, func() {
				config.Seed++
				config.RunID += "+"
				if found := testkit.Must(explore.Run(b.Context(), config, story, explore.Options{})).Found; found == nil || found.Size.Events > 3 || found.Size.Faults > 2 {
					b.Errorf("seed %d: %+v", config.Seed, found)
				}
			})[0], "ms")
		})
	}
}

type cleanups struct {
	testing.TB
	all []func()
}

func (c *cleanups) Cleanup(f func()) { c.all = append(c.all, f) }

func BenchmarkGoPackage(b *testing.B) {
	options := simulator.Options{IORQ: simulator.Receiver{Handler: http.HandlerFunc(func(http.ResponseWriter, *http.Request) {})}}
	sim := simulator.Start(b, options)
	for name, do := range map[string]func(){
		"start-and-stop": func() {
			own := &cleanups{TB: b}
			simulator.Start(own, options)
			for _, cleanup := range own.all {
				cleanup()
			}
		},
		"emit":    func() { sim.IORQ.Emit("installment.settled") },
		"request": func() { sim.IORQ.Request("installment.settled") },
	} {
		b.Run(name, func(b *testing.B) { b.ReportMetric(1000*turns(b, 100, do)[0], "ms") })
	}
}
