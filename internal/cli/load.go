package cli

import (
	"fmt"
	"io"
	"runtime/debug"
	"time"

	"github.com/hooksim/hooksim/internal/engine"
	"github.com/hooksim/hooksim/internal/load"
	"github.com/hooksim/hooksim/internal/report"
)

func loadCommand() command {
	return command{
		use: "load PROVIDER", group: testing, least: 1, most: 1,
		flags: "count duration concurrency rate duplicates event " + receiverFlags + probeFlags + networkFlags + "junit json markdown quiet",
		short: "Send sustained traffic, and measure the answers",
		long: "It sends distinct, signed events over kept connections, 16 at once by default, and retries none.\n" +
			"It exits with 1 if any is refused, late, or, by the probe's sample, lost or doubled.",
		examples: []string{
			"hooksim load iorq --to http://localhost:3000/webhooks/iorq --count 2000",
			"hooksim load qidtvm --to http://localhost:3000/webhooks/qidtvm --rate 200 --duration 1s --duplicates 5% --probe 'http://localhost:3000/effects?ref={ref}'",
		},
		complete: completeProvider, run: runLoad,
	}
}

func runLoad(in *invocation) error {
	provider, eventType, config, err := in.single(in.Event, true)
	if err != nil {
		return err
	}
	l, err := load.New(config, load.Options{
		Provider: provider, Event: eventType, Count: in.Count, Duration: time.Duration(in.Duration),
		Concurrency: in.Concurrency, Rate: in.Rate, Duplicates: float64(in.Duplicates),
	})
	if err != nil {
		return err
	}
	out, err := in.open("check", config)
	if err != nil {
		return err
	}
	out.Printf("%s\n\n", out.Bold(fmt.Sprintf("Loading %s with %s's %s", in.destination(provider), provider, eventType)))
	defer debug.SetGCPercent(debug.SetGCPercent(300)) // a load keeps almost nothing, so it can afford to collect less often
	var result load.Result
	if err = in.await(config, provider, config.Target(provider).URL); err == nil {
		stop := in.follow(l)
		result, err = l.Run(in.ctx)
		stop()
	}
	if result.Requests > 0 {
		out.Printf("%s\n", result.Text())
		for _, c := range result.Cases(provider) {
			if out.Cases = append(out.Cases, c); c.Outcome == engine.Failed {
				out.Worsen(engine.Failure)
			}
			out.End(c, c.ID)
		}
	}
	if err != nil {
		out.fail(provider, err)
	}
	out.json = func(w io.Writer) error {
		return report.WriteJSON(w, struct {
			report.Document
			Load load.Result `json:"load"`
		}{out.Document(), result})
	}
	return out.close()
}

// follow shows a load's progress until stop is called.
func (in *invocation) follow(l *load.Load) (stop func()) {
	advance, clearBar := in.progress(l.Limit(), "requests")
	ticker, stopping, done := time.NewTicker(100*time.Millisecond), make(chan struct{}), make(chan struct{})
	go func() {
		defer close(done)
		for {
			select {
			case <-ticker.C:
				advance(l.Sent())
			case <-stopping:
				clearBar()
				return
			}
		}
	}()
	return func() {
		ticker.Stop()
		close(stopping)
		<-done
	}
}
