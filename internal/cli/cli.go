// Package cli is the hooksim command: its subcommands, their flags and their output.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hooksim/hooksim/internal/engine"
	"github.com/hooksim/hooksim/internal/strict"
	"github.com/hooksim/hooksim/internal/words"
)

// System is all that the command knows of the process.
type System struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Env            strict.LookupEnv
	Color          bool // standard output is a terminal that takes colour
	Progress       bool // standard error is a terminal
	Version        string
}

// exit ends a command that has already said all there is to say.
type exit engine.Status

func (e exit) Error() string { return fmt.Sprintf("exit status %d", int(e)) }

// Main runs the command line and returns the exit code.
func Main(ctx context.Context, args []string, system System) int {
	root := &cobra.Command{
		Use:   "hooksim",
		Short: "A local simulator for QI DTVM and IORQ webhooks",
		Long: "hooksim sends your receiver the webhooks of QI DTVM and IORQ, with their retries, duplicates and\n" +
			"forgeries, and says what it gets wrong.\n\n" +
			"Exit codes: 0 passed; 1 the receiver failed; 2 bad usage or a bad file; 3 the receiver or its probe is unreachable.",
		Example: examples("hooksim demo", "hooksim check iorq --to http://localhost:3000/webhooks/iorq", "hooksim init"),
		Version: system.Version, SilenceErrors: true, SilenceUsage: true,
	}
	root.SetArgs(args)
	root.SetIn(system.Stdin)
	root.SetOut(system.Stdout)
	root.SetErr(system.Stderr)
	root.SetVersionTemplate("hooksim {{.Version}}\n")
	root.SetFlagErrorFunc(flagError)
	root.AddGroup(&cobra.Group{ID: testing, Title: "Test a receiver:"}, &cobra.Group{ID: authoring, Title: "Write and debug:"})
	for _, c := range []command{
		demoCommand(), triggerCommand(), runCommand(), checkCommand(), exploreCommand(), loadCommand(), serveCommand(),
		initCommand(), validateCommand(), listCommand(), copyCommand(), schemaCommand(), verifyCommand(), healthCommand(),
	} {
		root.AddCommand(c.build(system))
	}
	root.InitDefaultCompletionCmd()
	if completion, _, err := root.Find([]string{"completion"}); err == nil {
		completion.Example = examples("hooksim completion bash", "hooksim completion zsh")
	}
	err := root.ExecuteContext(ctx)
	if code, said := errors.AsType[exit](err); said {
		return int(code)
	}
	status := engine.StatusOf(err)
	if status != engine.OK && status != engine.Interrupted {
		fmt.Fprintln(system.Stderr, words.Printable(strings.TrimSpace(err.Error())))
	}
	return int(status)
}

func examples(lines ...string) string { return "  " + strings.Join(lines, "\n  ") }
