//go:build linux

package bench

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/hooksim/hooksim/internal/delivery"
	"github.com/hooksim/hooksim/internal/engine"
	"github.com/hooksim/hooksim/internal/iorq"
	"github.com/hooksim/hooksim/internal/testkit"
)

type programs struct{ hooksim, bare string }

func build(b testing.TB) programs {
	return programs{testkit.Build(b, "./cmd/hooksim"), testkit.Build(b, "./testdata/bare")}
}

// run runs a program to its end, and returns its output.
func run(b testing.TB, exitCode int, program string, args ...string) string {
	cmd := exec.CommandContext(b.Context(), program, args...)
	cmd.Dir = os.TempDir()
	output, _ := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != exitCode {
		b.Fatalf("%v: %v\n%s", cmd.Args, cmd.ProcessState, output)
	}
	return string(output)
}

// peak runs hooksim, and returns its peak memory in MiB.
func (p programs) peak(b testing.TB, args ...string) float64 {
	return testkit.Must(strconv.ParseFloat(run(b, 0, p.bare, append([]string{"measure", p.hooksim}, args...)...), 64)) / 1024
}

func launch(b testing.TB, program string, args ...string) (string, *exec.Cmd) {
	cmd := exec.CommandContext(b.Context(), program, args...)
	return testkit.Launch(b, cmd), cmd
}

func residentMiB(cmd *exec.Cmd) float64 {
	status := testkit.Must(os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid)))
	return testkit.Must(strconv.ParseFloat(regexp.MustCompile(`VmRSS:\s*(\d+)`).FindStringSubmatch(string(status))[1], 64)) / 1024
}

// turns times each function in turn, some times for each iteration, and returns the median seconds of each.
func turns(b *testing.B, times int, each ...func()) []float64 {
	seconds := make([][]float64, len(each))
	for b.Loop() {
		for range times {
			for i, do := range each {
				began := time.Now()
				do()
				seconds[i] = append(seconds[i], time.Since(began).Seconds())
			}
		}
	}
	medians := make([]float64, len(each))
	for i := range each {
		slices.Sort(seconds[i])
		medians[i] = seconds[i][len(seconds[i])/2]
	}
	b.ReportMetric(0, "ns/op")
	return medians
}

func reportRates(b *testing.B, requests float64, seconds []float64) {
	b.ReportMetric(requests/seconds[0], "req/s")
	b.ReportMetric(requests/seconds[1], "bare-req/s")
	b.ReportMetric(seconds[1]/seconds[0], "of-bare")
}

func reportTimes(b *testing.B, seconds []float64) {
	b.ReportMetric(1000*seconds[0], "ms")
	b.ReportMetric(1000*seconds[1], "baseline-ms")
	b.ReportMetric(seconds[0]/seconds[1], "x-baseline")
}

func BenchmarkLoad(b *testing.B) {
	p := build(b)
	url, _ := launch(b, p.bare, "serve")
	for _, tc := range [][]string{
		{"qidtvm", "settlement.payment_batch_status_change"}, {"qidtvm", "trade_receivables.asset_creation"},
		{"iorq", "installment.settled"}, {"iorq", "charge.issued", "--env=production"}, {"iorq", "installment.settled", "--contract=v1"},
	} {
		b.Run(strings.Join(tc, ","), func(b *testing.B) {
			size := strconv.Itoa(len(testkit.Must(engine.Example(engine.Config{}, tc[0], tc[1]))))
			reportRates(b, 40_000, turns(b, 1,
				func() {
					run(b, 0, p.hooksim, append([]string{"load", tc[0], "--to", url, "--count=40000", "--event", tc[1]}, tc[2:]...)...)
				},
				func() { run(b, 0, p.bare, "post", url, "40000", "16", size) }))
		})
	}
}

func BenchmarkLoadMemory(b *testing.B) {
	p := build(b)
	url, _ := launch(b, p.bare, "serve")
	for b.Loop() {
		b.ReportMetric(p.peak(b, "load", "iorq", "--to", url, "--duplicates=5%", "--count=20000"), "MiB-after-20k")
		b.ReportMetric(p.peak(b, "load", "iorq", "--to", url, "--duplicates=5%", "--count=400000"), "MiB-after-400k")
	}
}

func authorized(b testing.TB, base string) []string {
	return []string{"Authorization", "Bearer " + testkit.Call(b, "POST", base+"/_sim/tokens", "").At("access_token"), "iorq-fund-id", iorq.DefaultFund}
}

// hammer gets a URL over 16 connections, with a client light enough to leave the server the bottleneck.
func hammer(b *testing.B, url string, auth []string, requests int) {
	request := delivery.Request{Method: "GET", Headers: delivery.Headers{{Name: auth[0], Value: auth[1]}, {Name: auth[2], Value: auth[3]}}}
	var all sync.WaitGroup
	for range 16 {
		all.Go(func() {
			session := testkit.Must(new(delivery.Client).Open(url))
			defer session.Close()
			for range requests / 16 {
				if result := session.Send(b.Context(), request, time.Minute); !result.OK() {
					b.Errorf("%+v", result)
					return
				}
			}
		})
	}
	all.Wait()
}

func BenchmarkGetWebhook(b *testing.B) {
	p := build(b)
	for name, flags := range map[string][]string{"memory": nil, "state": {"--state", filepath.Join(b.TempDir(), "state.db")}} {
		b.Run(name, func(b *testing.B) {
			base, _ := launch(b, p.hooksim, append([]string{"serve", "--listen=127.0.0.1:0", "--to=http://localhost:1"}, flags...)...)
			auth := authorized(b, base)
			path := "/api/webhook/" + testkit.Call(b, "GET", base+"/api/webhook", "", auth...).At("response[0].webhook_id")
			bare, _ := launch(b, p.bare, "serve", testkit.Call(b, "GET", base+path, "", auth...).Text)
			reportRates(b, 64_000, turns(b, 1, func() { hammer(b, base+path, auth, 64_000) }, func() { hammer(b, bare+path, auth, 64_000) }))
		})
	}
}

func BenchmarkServeStart(b *testing.B) {
	p := build(b)
	var resident [2]float64
	var started []*exec.Cmd
	start := func(program string, args ...string) func() {
		return func() {
			base, cmd := launch(b, program, args...)
			testkit.Equal(b, "health", testkit.Call(b, "GET", base+"/_sim/health", "").StatusCode, http.StatusOK)
			started = append(started, cmd)
		}
	}
	reportTimes(b, turns(b, 10, start(p.hooksim, "serve", "--listen=127.0.0.1:0"), start(p.bare, "serve"), func() {
		for i, cmd := range started {
			resident[i] = max(resident[i], residentMiB(cmd))
			testkit.Kill(cmd)
		}
		started = nil
	}))
	b.ReportMetric(resident[0], "idle-MiB")
	b.ReportMetric(resident[1], "bare-idle-MiB")
}

func BenchmarkTrigger11Attempts(b *testing.B) {
	p := build(b)
	down := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusInternalServerError) }))
	defer down.Close()
	reportTimes(b, turns(b, 20,
		func() { run(b, 1, p.hooksim, "trigger", "iorq", "installment.settled", "--to", down.URL) },
		func() { run(b, 0, p.bare, "post", down.URL, "11", "0", "530") }))
}

// BenchmarkStored compares a server that holds 100,000 events with one that holds 1,000.
func BenchmarkStored(b *testing.B) {
	p := build(b)
	url, _ := launch(b, p.bare, "serve")
	for _, storage := range []string{"memory", "state"} {
		var bases, events []string
		for _, count := range []int{100_000, 1000} {
			args := []string{"serve", "--listen=127.0.0.1:0", "--speed=0", "--quiet", "--to", url}
			if storage == "state" {
				args = append(args, "--state", filepath.Join(b.TempDir(), "state.db"))
			}
			base, _ := launch(b, p.hooksim, args...)
			testkit.Steps(b, base, "iorq", fmt.Sprintf(`[{"emit": {"type": "installment.settled", "count": %d}}]`, count))
			bases, events = append(bases, base), append(events, "/api/events/webhook/"+testkit.Call(b, "GET", base+"/_sim/state", "").At("destinations[1].webhook_id"))
		}
		auth := authorized(b, bases[0])
		for _, op := range []struct {
			name string
			do   func(i int)
		}{
			{"page", func(i int) {
				testkit.Equal(b, "count", testkit.Call(b, "GET", bases[i]+events[i], "", auth...).At("count"), "10")
			}},
			{"page-by-date-with-no-match", func(i int) {
				testkit.Equal(b, "count", testkit.Call(b, "GET", bases[i]+events[i]+"?date_from=2001-01-01T00:00:00Z&date_to=2001-01-02T00:00:00Z", "", auth...).At("count"), "0")
			}},
			{"inspector-page", func(i int) { testkit.Call(b, "GET", bases[i]+"/_sim/events?limit=50", "") }},
			{"inspector-filter-with-no-match", func(i int) { testkit.Call(b, "GET", bases[i]+"/_sim/events?outcome=failed", "") }},
			{"emit", func(i int) { testkit.Steps(b, bases[i], "iorq", `[{"emit": "installment.settled"}]`) }},
			{"advance", func(i int) { testkit.Steps(b, bases[i], "iorq", `[{"advance": "1h"}]`) }},
		} {
			b.Run(storage+"/"+op.name, func(b *testing.B) { reportTimes(b, turns(b, 40, func() { op.do(0) }, func() { op.do(1) })) })
		}
	}
}

// BenchmarkRestart times serve from exec to ready, on a state file of 100,000 delivered events.
func BenchmarkRestart(b *testing.B) {
	p := build(b)
	url, _ := launch(b, p.bare, "serve")
	args := []string{"serve", "--listen=127.0.0.1:0", "--quiet", "--to", url, "--state", filepath.Join(b.TempDir(), "state.db")}
	base, cmd := launch(b, p.hooksim, args...)
	testkit.Steps(b, base, "iorq", `[{"emit": {"type": "installment.settled", "count": 100000}}]`)
	b.ReportMetric(turns(b, 1, func() {
		testkit.Kill(cmd)
		_, cmd = launch(b, p.hooksim, args...)
	})[0], "s")
}

// BenchmarkScenarioSize compares a scenario of 10,000 events with one of 1,000.
func BenchmarkScenarioSize(b *testing.B) {
	p := build(b)
	url, _ := launch(b, p.bare, "serve")
	for name, steps := range map[string]func(n int) string{
		"one-step": func(n int) string {
			return fmt.Sprintf("- fault: {lose_response: %d}\n- emit: {type: installment.settled, count: %[1]d}\n- advance: idle\n- expect: {deliveries: 2, status: 2xx}\n", n)
		},
		"a-step-each": func(n int) string {
			var text strings.Builder
			for i := range n {
				fmt.Fprintf(&text, "- emit: {type: installment.settled, as: e%d, data: {n: \"${ref}\"}}\n- expect: {event: e%[1]d, status: 2xx}\n", i)
			}
			return text.String()
		},
	} {
		b.Run(name, func(b *testing.B) {
			var peak [2]float64
			var each []func()
			for i, n := range []int{10_000, 1000} {
				file := filepath.Join(b.TempDir(), "scenario.yaml")
				if err := os.WriteFile(file, []byte("provider: iorq\nsteps:\n"+steps(n)), 0o600); err != nil {
					b.Fatal(err)
				}
				each = append(each, func() { peak[i] = p.peak(b, "run", file, "--to", url) })
			}
			reportTimes(b, turns(b, 1, each...))
			b.ReportMetric(peak[0], "MiB")
			b.ReportMetric(peak[0]/peak[1], "x-baseline-MiB")
		})
	}
}
