package load

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hooksim/hooksim/internal/engine"
	"github.com/hooksim/hooksim/internal/report"
	"github.com/hooksim/hooksim/internal/words"
)

const barWidth = 40

// Text lays the figures out for a person.
func (r Result) Text() string {
	var out strings.Builder
	line := func(label, format string, args ...any) {
		fmt.Fprintf(&out, "  %-11s %s\n", label, fmt.Sprintf(format, args...))
	}
	line("Requests", "%d in %.2fs, %d of them duplicates", r.Requests, r.Seconds, r.Duplicates)
	line("Throughput", "%.0f a second", r.PerSecond)
	for _, status := range slices.Sorted(maps.Keys(r.Statuses)) {
		line(fmt.Sprint("Status ", status), "%d", r.Statuses[status])
	}
	for _, failure := range slices.Sorted(maps.Keys(r.Failures)) {
		line("No answer", "%d: %s", r.Failures[failure], words.Excerpt(failure, 200))
	}
	if r.Resent > 0 {
		line("Sent again", "%d, since the receiver had closed a kept connection", r.Resent)
	}
	l, tallest := r.Latency, int64(1)
	line("Latency", "p50 %.2fms  p90 %.2fms  p99 %.2fms  p99.9 %.2fms  max %.2fms\n", l.P50, l.P90, l.P99, l.P999, l.Max)
	for _, bucket := range r.Histogram {
		tallest = max(tallest, bucket.Count)
	}
	for _, bucket := range r.Histogram {
		fmt.Fprintf(&out, "  %11s %9d  %s\n", fmt.Sprintf("≤ %gms", bucket.UpToMS), bucket.Count, strings.Repeat("█", int((bucket.Count*barWidth+tallest-1)/tallest)))
	}
	return out.String()
}

// Cases judges the result.
func (r Result) Cases(provider string) []report.Case {
	judged := func(id, name string, holds bool, format string, args ...any) report.Case {
		c := report.Case{ID: id, Name: name, Provider: provider, Outcome: engine.Failed, Summary: fmt.Sprintf(format, args...)}
		if holds {
			c.Outcome = engine.Passed
		}
		return c
	}
	effects := report.Case{ID: "effects", Name: "Each sampled event has one effect", Provider: provider, Outcome: engine.Unverified, Summary: "no probe was asked, so lost and doubled effects would not show"}
	if e := r.Effects; e != nil && e.Sampled > 0 {
		effects = judged(effects.ID, effects.Name, len(e.Lost)+len(e.Doubled) == 0, "of %s, %d had no effect and %d had more than one", words.Count(e.Sampled, "sampled event"), len(e.Lost), len(e.Doubled))
		effects.Add("lost", words.Excerpt(strings.Join(e.Lost, " "), 100))
		effects.Add("doubled", words.Excerpt(strings.Join(e.Doubled, " "), 100))
		if len(e.Lost) == e.Sampled {
			effects.Add("note", "The probe answered 0 for every one. It may be broken; hooksim check tests it.")
		}
	}
	return []report.Case{
		judged("accepted", "Every request gets a 2xx", r.Accepted == r.Requests, "%d of %s got a 2xx", r.Accepted, words.Count(r.Requests, "request")),
		judged("deadline", "Every answer comes in time", r.Late == 0, "%d would have missed the provider's deadline", r.Late),
		effects,
	}
}
