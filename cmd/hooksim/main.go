// Command hooksim simulates the webhooks of QI DTVM and IORQ, to test the code that receives them.
package main

import (
	"cmp"
	"context"
	"os"
	"os/signal"
	"runtime"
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
	context.AfterFunc(ctx, stop) // a second Ctrl-C kills at once
	// A reader that has gone must not stop a server, or lose the reports. Ignore would pass to child commands.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	// On a heap this small the collector would run every few hundred requests. Memory that is
	// never touched spaces it out, and is not resident.
	ballast := make([]byte, 8<<20)
	code := cli.Main(ctx, os.Args[1:], cli.System{
		Stdin: os.Stdin, Stdout: color.Output, Stderr: os.Stderr, Env: os.LookupEnv,
		Color: !color.NoColor, Progress: term.IsTerminal(int(os.Stderr.Fd())), Version: cmp.Or(version, builtVersion()),
	})
	runtime.KeepAlive(ballast)
	os.Exit(code)
}

func builtVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "dev"
}
