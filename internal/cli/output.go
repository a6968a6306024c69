package cli

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/fatih/color"
	"github.com/schollz/progressbar/v3"

	"github.com/hooksim/hooksim/internal/engine"
	"github.com/hooksim/hooksim/internal/report"
	"github.com/hooksim/hooksim/internal/settings"
	"github.com/hooksim/hooksim/internal/strict"
	"github.com/hooksim/hooksim/internal/web"
)

// output is a run being reported: to a person now, and to files at the end.
type output struct {
	report.Terminal
	report.Run
	began time.Time
	files []reportFile
	// json replaces the usual JSON report when it is set.
	json func(io.Writer) error
}

type reportFile struct {
	path  settings.Path
	to    io.WriteCloser
	write func(io.Writer) error
}

type keptOpen struct{ io.Writer }

func (keptOpen) Close() error { return nil }

// open starts the output. The report files are made now, so that a bad path is found before anything is sent.
func (in *invocation) open(noun string, config engine.Config) (*output, error) {
	o := &output{
		Terminal: report.Terminal{Out: in.Stdout, Palette: in.palette(), Quiet: in.Quiet, Verbose: in.Verbose},
		Run:      report.Run{Command: in.command, Noun: noun, Seed: config.Seed, RunID: config.RunID}, began: time.Now(),
	}
	o.json = o.JSON
	taken := map[settings.Path]bool{}
	for _, f := range []struct {
		flag string
		reportFile
	}{
		{"junit", reportFile{path: in.JUnit, write: o.JUnit}},
		{"json", reportFile{path: in.JSON, write: func(w io.Writer) error { return o.json(w) }}},
		{"markdown", reportFile{path: in.Markdown, write: o.Markdown}},
		{"html", reportFile{path: in.HTML, write: func(w io.Writer) error { return web.Report(w, &o.Run) }}},
	} {
		switch {
		case f.path == "":
			continue
		case taken[f.path]:
			return nil, in.Problem(f.flag, "another report already goes to "+string(f.path)+"; give each its own file")
		case f.path == settings.Stdio:
			f.to, o.Out, o.Palette = keptOpen{in.Stdout}, in.Stderr, nil
		default:
			file, err := createReport(string(f.path))
			if err != nil {
				return nil, in.Problem(f.flag, err.Error())
			}
			f.to = file
		}
		taken[f.path], o.files = true, append(o.files, f.reportFile)
	}
	return o, nil
}

func createReport(path string) (*os.File, error) {
	if extension := filepath.Ext(path); extension == ".yaml" || extension == ".yml" {
		return nil, fmt.Errorf("%s looks like a scenario, which the report would overwrite; give the report's own name after the flag", path)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return nil, err
	}
	return os.Create(path)
}

// fail adds a case for an error that stopped the command.
func (o *output) fail(id string, err error) {
	c := report.Case{ID: id, Name: id, Outcome: report.Errored, Summary: report.Explain(err)}
	o.Cases = append(o.Cases, c)
	o.Worsen(engine.StatusOf(err))
	o.End(c, "")
}

// close prints the summary, writes the reports, and returns the command's result.
func (o *output) close() error {
	o.Took = time.Since(o.began)
	o.Summary(&o.Run)
	return o.write()
}

func (o *output) write() (err error) {
	for _, f := range o.files {
		buffered := bufio.NewWriter(f.to)
		if failed := errors.Join(f.write(buffered), buffered.Flush(), f.to.Close()); failed != nil {
			err = errors.Join(err, fmt.Errorf("%s: the report cannot be written: %w", f.path, failed))
		}
	}
	if err == nil && o.Status != engine.OK {
		return exit(o.Status)
	}
	return err
}

// progress returns a bar of so many steps, or a spinner for -1, and a function that takes it away.
// Off a terminal it draws nothing.
func (in *invocation) progress(total int64, unit string) (set func(done int64), remove func()) {
	if !in.Progress || in.Quiet {
		return func(int64) {}, func() {}
	}
	bar := progressbar.NewOptions64(total, progressbar.OptionSetWriter(in.Stderr), progressbar.OptionShowCount(), progressbar.OptionShowIts(),
		progressbar.OptionSetItsString(unit), progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish(),
		progressbar.OptionSetSpinnerChangeInterval(0))
	return func(done int64) { _ = bar.Set64(done) }, func() { _, _ = bar.Exit(), bar.Clear() } // a bar that cannot be drawn is no loss
}

// readText reads a file, or standard input.
func (in *invocation) readText(path settings.Path) ([]byte, error) {
	if path == settings.Stdio {
		return strict.ReadText("standard input", in.Stdin)
	}
	return strict.ReadFile(string(path))
}

// palette returns the colours of standard output, if it has any.
func (in *invocation) palette() report.Palette {
	if !in.Color {
		return nil
	}
	attributes := map[report.Ink]color.Attribute{
		report.Strong: color.Bold, report.Aside: color.Faint, report.Good: color.FgGreen,
		report.Doubtful: color.FgYellow, report.Bad: color.FgRed, report.Remark: color.FgCyan,
	}
	return func(ink report.Ink, text string) string { return color.New(attributes[ink]).Sprint(text) }
}
