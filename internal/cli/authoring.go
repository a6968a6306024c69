package cli

import (
	"bytes"
	"cmp"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/hooksim/hooksim/internal/engine"
	"github.com/hooksim/hooksim/internal/scenario"
	"github.com/hooksim/hooksim/internal/schema"
	"github.com/hooksim/hooksim/internal/settings"
)

//go:embed starter
var starter embed.FS

func initCommand() command {
	return command{
		use: "init [PROVIDER]", group: authoring, most: 1, flags: "to", complete: completeProvider, run: initialize,
		short:    "Write a hooksim.yaml and a first scenario that runs",
		long:     "It also writes the schemas that give an editor completion. It replaces no file of yours.",
		examples: []string{"hooksim init", "hooksim init iorq --to http://localhost:3000/webhooks/iorq"},
	}
}

func initialize(in *invocation) error {
	providers := engine.Providers()
	if len(in.args) > 0 {
		provider, err := in.provider()
		if providers = []string{provider}; err != nil {
			return err
		}
	}
	config, _ := starter.ReadFile("starter/hooksim.yaml") // compiled in
	files := map[string][]byte{"hooksim.yaml": bytes.Replace(config, []byte("to: TO"), []byte("to: "+strconv.Quote(string(cmp.Or(in.To, settings.Builtin)))), 1)}
	for _, provider := range providers {
		files[filepath.Join("scenarios", provider+"-first.yaml")], _ = starter.ReadFile("starter/" + provider + ".yaml") // compiled in
	}
	names := slices.Sorted(maps.Keys(files))
	for _, name := range append(names, "hooksim.yml") {
		if _, err := os.Lstat(name); err == nil {
			return fmt.Errorf("%s already exists, so nothing was written; move it away, or run init in another folder", name)
		}
	}
	for _, kind := range schema.Kinds() {
		name := filepath.Join(".hooksim", kind+".schema.json")
		files[name], _ = schema.For(kind) // it is a known kind
		names = append(names, name)
	}
	for _, name := range names {
		if err := createNew(name, files[name]); err == nil {
			fmt.Fprintln(in.Stdout, "wrote", name)
		} else if !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	fmt.Fprint(in.Stdout, "\nRun it with:\n  hooksim run scenarios\n")
	return nil
}

func copyCommand() command {
	return command{
		use: "copy NAME [FILE|DIR|-]", group: authoring, least: 1, most: 2, complete: completeScenario, run: copyScenarios,
		short:    "Copy a bundled scenario out, to edit it",
		long:     "It replaces no file. qidtvm, iorq and all copy several into a folder, and - prints.",
		examples: []string{"hooksim copy iorq/replay", "hooksim copy qidtvm my-scenarios", "hooksim copy iorq/replay -"},
	}
}

func copyScenarios(in *invocation) error {
	names, err := scenario.Named(in.args[0])
	destination := append(in.args, ".")[1]
	for i := 0; i < len(names) && err == nil; i++ {
		text, _ := scenario.Bundled(names[i]) // it was just named
		file := destination
		if info, statErr := os.Stat(file); len(names) > 1 {
			file = filepath.Join(file, names[i]+".yaml")
		} else if statErr == nil && info.IsDir() || filepath.Ext(file) == "" {
			file = filepath.Join(file, path.Base(names[i])+".yaml")
		}
		if destination == string(settings.Stdio) {
			if i > 0 {
				text = append([]byte("---\n"), text...)
			}
			_, err = in.Stdout.Write(text)
		} else if err = createNew(file, text); errors.Is(err, fs.ErrExist) {
			return fmt.Errorf("%s already exists; give another name, or remove it", file)
		} else if err == nil {
			fmt.Fprintln(in.Stdout, "wrote", file)
		}
	}
	return err
}

func schemaCommand() command {
	return command{
		use: "schema [scenario|config|catalog]", group: authoring, most: 1,
		short:    "Print a JSON Schema, for an editor's completion",
		long:     "Name it in a file's first line: # yaml-language-server: $schema=scenario.schema.json",
		examples: []string{"hooksim schema > scenario.schema.json", "hooksim schema config"},
		complete: func([]string) ([]string, cobra.ShellCompDirective) {
			return schema.Kinds(), cobra.ShellCompDirectiveNoFileComp
		},
		run: func(in *invocation) error {
			text, err := schema.For(append(in.args, "scenario")[0])
			if err == nil {
				_, err = in.Stdout.Write(text)
			}
			return err
		},
	}
}
