package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hooksim/hooksim/internal/engine"
	"github.com/hooksim/hooksim/internal/settings"
	"github.com/hooksim/hooksim/internal/words"
)

func validateCommand() command {
	return command{
		use: "validate [FILE|DIR|NAME]...", group: authoring, most: -1, flags: receiverFlags + "var forward allow-host", lenient: true,
		short:    "Find every error in scenarios and the configuration, and send nothing",
		long:     "With no arguments it checks hooksim.yaml and the folder scenarios.",
		examples: []string{"hooksim validate all", "hooksim validate iorq/replay --contract v1"},
		complete: completeScenario, run: validate,
	}
}

func validate(in *invocation) error {
	var args []string
	for _, arg := range in.args {
		if base := filepath.Base(arg); base != "hooksim.yaml" && base != "hooksim.yml" {
			args = append(args, arg)
		} else if in.sources.Config = arg; arg != in.File {
			in.Settings, in.unsettled = settings.Load(in.sources)
		}
	}
	if in.Settings == nil {
		return in.unsettled
	}
	if info, err := os.Stat("scenarios"); len(in.args) == 0 && err == nil && info.IsDir() {
		args = []string{"scenarios"}
	}
	if len(args) == 0 && in.File == "" && in.Catalog == "" && in.Sample == nil {
		return errors.New("there is nothing to validate; name a file or folder, or start one with hooksim init")
	}
	for _, provider := range engine.Providers() { // nothing is sent, so any receiver will do
		in.For(provider).To = cmp.Or(in.For(provider).To, "http://localhost/webhooks")
	}
	config, errConfig := in.served()
	config.Setup, config.Manager.Funds = engine.Setup{}, nil
	if config.Client == nil {
		return errors.Join(in.unsettled, errConfig)
	}
	scenarios, errScenarios := in.load(config, args...)
	if err := errors.Join(in.unsettled, errConfig, errScenarios); err != nil {
		var lines []string
		for line := range strings.SplitSeq(err.Error(), "\n") {
			if !slices.Contains(lines, line) {
				lines = append(lines, line)
			}
		}
		return fmt.Errorf("%s\n%s", strings.Join(lines, "\n"), words.Count(len(lines), "problem"))
	}
	checked := words.Count(len(scenarios), "scenario")
	if in.File != "" {
		checked = in.File + " and " + checked
	}
	fmt.Fprintln(in.Stdout, "no problem in", checked)
	return nil
}
