package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/hooksim/hooksim/internal/delivery"
	"github.com/hooksim/hooksim/internal/engine"
	"github.com/hooksim/hooksim/internal/settings"
	"github.com/hooksim/hooksim/internal/words"
)

// The groups of commands in the help.
const (
	testing   = "testing"
	authoring = "authoring"
)

// Flags that go together.
const (
	receiverFlags = "to secret public-url header agent-key fund env contract native-types sign-cmd set sample catalog "
	probeFlags    = "probe probe-cmd probe-timeout settle prepare prepare-cmd "
	networkFlags  = "seed run-id start timeout wait forward allow-host ca insecure "
	reportFlags   = "junit json markdown html quiet verbose "
)

// command is one subcommand.
type command struct {
	use, group, short, long string
	examples                []string
	flags                   string // the names of the settings that it takes
	lenient                 bool   // it runs even when its settings have problems
	least, most             int    // arguments; a negative most means any number
	complete                func(args []string) ([]string, cobra.ShellCompDirective)
	run                     func(*invocation) error
}

// invocation is a command being run.
type invocation struct {
	System
	*settings.Settings
	ctx       context.Context
	command   string
	args      []string
	sources   settings.Sources
	cleanups  []func()
	unsettled error // the problems of the settings, for a lenient command
}

// collector keeps a flag's texts, for package settings to read.
type collector struct {
	settings.Flag
	given map[string][]string
}

func (c collector) String() string { return "" }

func (c collector) Type() string {
	if c.Argument == "" {
		return "bool"
	}
	return c.Argument
}

func (c collector) Set(text string) error {
	c.given[c.Name] = append(c.given[c.Name], text)
	return nil
}

func (c command) build(system System) *cobra.Command {
	sources := settings.Sources{Takes: strings.Fields(c.flags), Given: map[string][]string{}, Env: system.Env}
	built := &cobra.Command{
		Use: c.use, GroupID: c.group, Short: c.short, Long: strings.TrimSpace(c.short + ".\n\n" + c.long), Example: examples(c.examples...),
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) < c.least || c.most >= 0 && len(args) > c.most {
				return fmt.Errorf("usage: %s\nfor example:\n%s", cmd.UseLine(), cmd.Example)
			}
			return nil
		},
		ValidArgsFunction: func(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
			if c.complete == nil {
				return nil, cobra.ShellCompDirectiveDefault
			}
			return c.complete(args)
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			in := &invocation{System: system, Settings: &settings.Settings{}, ctx: cmd.Context(), command: cmd.Name(), args: args, sources: sources}
			defer in.clean()
			if c.flags != "" {
				if in.Settings, in.unsettled = settings.Load(sources); in.unsettled != nil && !c.lenient {
					return in.unsettled
				}
			}
			return c.run(in)
		},
	}
	flags, all := built.Flags(), settings.Flags()
	flags.SortFlags = false
	for _, name := range sources.Takes {
		f := all[slices.IndexFunc(all, func(f settings.Flag) bool { return f.Name == name })]
		if flag := flags.VarPF(collector{f, sources.Given}, f.Name, f.Shorthand, f.Doc); f.Argument == "" {
			flag.NoOptDefVal = "true"
		}
		if f.Enum != nil {
			_ = built.RegisterFlagCompletionFunc(f.Name, cobra.FixedCompletions(f.Enum, cobra.ShellCompDirectiveNoFileComp)) // the flag is there
		}
	}
	if c.flags != "" {
		flags.StringVar(&sources.Config, "config", "", "the configuration `FILE` (default hooksim.yaml, if it exists)")
	}
	return built
}

func (in *invocation) clean() {
	for _, cleanup := range slices.Backward(in.cleanups) {
		cleanup()
	}
}

func flagError(cmd *cobra.Command, err error) error {
	cure := fmt.Sprintf("%s --help lists the flags", cmd.CommandPath())
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		var names []string
		cmd.Flags().VisitAll(func(f *pflag.Flag) { names = append(names, f.Name) })
		if closest := words.Closest(unknown.GetSpecifiedName(), names); closest != "" {
			cure = "did you mean --" + closest + "?"
		}
	}
	return fmt.Errorf("%w; %s", err, cure)
}

// provider returns the first argument, and refuses the flags that are for the other provider.
func (in *invocation) provider() (string, error) {
	provider := in.args[0]
	if err := engine.CheckProvider(provider); err != nil {
		return "", err
	}
	for _, f := range settings.Flags() {
		if f.Only != "" && f.Only != provider && in.OnCommandLine(f.Name) {
			return "", in.Problem(f.Name, "this flag is for "+f.Only+" only; remove it")
		}
	}
	return provider, nil
}

func completeProvider(args []string) ([]string, cobra.ShellCompDirective) {
	if len(args) == 0 {
		return engine.Providers(), cobra.ShellCompDirectiveNoFileComp
	}
	return nil, cobra.ShellCompDirectiveNoFileComp
}

// again returns the command line that repeats this run for other arguments. It pins the
// seed but not the run id, and puts variables in place of secrets.
func (in *invocation) again(seed int64, without string, args ...string) string {
	line := []string{"hooksim", in.command}
	for _, arg := range args {
		line = append(line, words.Shell(arg))
	}
	if in.sources.Config != "" {
		line = append(line, "--config", words.Shell(in.sources.Config))
	}
	for _, f := range settings.Flags() {
		if slices.Contains(strings.Fields("seed run-id wait "+reportFlags+without), f.Name) {
			continue
		}
		for _, text := range in.sources.Given[f.Name] {
			line = append(line, masked(f, text))
		}
	}
	return fmt.Sprintf("%s --seed %d", strings.Join(line, " "), seed)
}

func masked(f settings.Flag, text string) string {
	separator := ":"
	if f.Name == "var" {
		separator = "="
	}
	name, _, _ := strings.Cut(text, separator)
	variable := `"$` + words.Variable(name) + `"`
	switch {
	case f.Argument == "" && text == "true":
		return "--" + f.Name
	case f.Argument == "":
		return "--" + f.Name + "=" + words.Shell(text)
	case f.Name == "secret":
		return `--secret "$HOOKSIM_SECRET"`
	case f.Name == "header" && !strings.EqualFold(name, "Host"):
		return "--header " + words.Shell(name+": ") + variable
	case f.Name == "var" && sensitive(name):
		return "--var " + words.Shell(name+"=") + variable
	}
	return "--" + f.Name + " " + words.Shell(delivery.Redact(text))
}

func sensitive(name string) bool {
	return slices.ContainsFunc([]string{"secret", "token", "auth", "password", "key", "header"}, func(word string) bool {
		return strings.Contains(strings.ToLower(name), word)
	})
}
