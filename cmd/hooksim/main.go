// Command hooksim simulates the webhooks of QI DTVM and IORQ, to test the code that receives them.
package main

import (
	"cmp"
	"context"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/fatih/color"
	"golang.org/x/term"

	"github.com/hooksim/hooksim/internal/cli"
)

// version is set by the release build.
var version string

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)   // a second Ctrl-C kills at once
	signal.Ignore(syscall.SIGPIPE) // a reader that has gone must not stop a server, or lose the reports
	os.Exit(cli.Main(ctx, os.Args[1:], cli.System{
		Stdin: os.Stdin, Stdout: color.Output, Stderr: os.Stderr, Env: os.LookupEnv,
		Color: !color.NoColor, Progress: term.IsTerminal(int(os.Stderr.Fd())), Version: cmp.Or(version, builtVersion()),
	}))
}

func builtVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "dev"
}
