package cli

import (
	"bufio"
	"fmt"
	"io"
	"sync/atomic"
	"time"

	"github.com/hooksim/hooksim/internal/engine"
	"github.com/hooksim/hooksim/internal/report"
	"github.com/hooksim/hooksim/internal/words"
)

const (
	logBacklog = 4096
	// logPatience is how long shutting down waits for an output that nobody reads.
	logPatience = time.Second
)

// serveLog prints what happens without ever holding up the engine: a test that reads only
// the first line of output would otherwise freeze the server once the pipe was full.
type serveLog struct {
	out     *bufio.Writer
	palette report.Palette
	entries chan engine.Entry
	dropped atomic.Int64
}

func newServeLog(out io.Writer, palette report.Palette) *serveLog {
	return &serveLog{out: bufio.NewWriter(out), palette: palette, entries: make(chan engine.Entry, logBacklog)}
}

func (l *serveLog) observe(entry engine.Entry) {
	select {
	case l.entries <- entry:
	default:
		l.dropped.Add(1)
	}
}

// start prints until stop is called.
func (l *serveLog) start() (stop func()) {
	stopping, done := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(done)
		for {
			select {
			case entry := <-l.entries:
				l.print(entry)
			case <-stopping:
				if len(l.entries) == 0 {
					return
				}
			}
		}
	}()
	return func() {
		close(stopping)
		select {
		case <-done:
		case <-time.After(logPatience):
		}
	}
}

func (l *serveLog) print(entry engine.Entry) {
	line := l.palette.Entry(entry)
	if a := entry.Attempt; a != nil {
		line += l.palette.Faint("  [" + words.Excerpt(a.Fact.Provider+" "+a.Fact.Type+" "+a.Fact.Ref, 200) + "]")
	}
	fmt.Fprintf(l.out, "%s  %s\n", l.palette.Faint(entry.At.Format(time.DateTime)), line)
	if len(l.entries) > 0 {
		return
	}
	if dropped := l.dropped.Swap(0); dropped > 0 {
		fmt.Fprintf(l.out, "(%s left out, since the output could not keep up; /_sim/deliveries has everything)\n", words.Count(dropped, "line"))
	}
	_ = l.out.Flush() // a closed output is no reason to stop serving
}
