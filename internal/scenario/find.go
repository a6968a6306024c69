package scenario

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hooksim/hooksim/internal/strict"
	"github.com/hooksim/hooksim/internal/words"
	"github.com/hooksim/hooksim/scenarios"
)

// All names the whole library.
const All = "all"

// Load reads each argument: a file, a folder of them, or a name in the library.
// Its error joins every problem that it found.
func (l *Loader) Load(args ...string) (loaded []*Scenario, err error) {
	var problems []error
	add := func(name string, text []byte, err error) {
		var parsed []*Scenario
		if err == nil {
			parsed, err = l.Parse(name, text)
		}
		loaded, problems = append(loaded, parsed...), append(problems, err)
	}
	for _, arg := range args {
		files, err := l.files(arg)
		if err != nil {
			problems = append(problems, err)
			continue
		}
		for _, file := range files {
			text, err := strict.ReadFile(file)
			add(file, text, err)
		}
		if len(files) > 0 {
			continue
		}
		names, err := Named(arg)
		problems = append(problems, err)
		for _, name := range names {
			text, err := Bundled(name)
			add(name, text, err)
		}
	}
	return loaded, errors.Join(problems...)
}

// files returns a file, or the YAML files under a folder, or nothing if there is neither.
func (l *Loader) files(arg string) (files []string, _ error) {
	info, err := os.Stat(arg)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil || !info.IsDir():
		return []string{arg}, nil // reading it says what is wrong
	}
	return files, fs.WalkDir(os.DirFS(arg), ".", func(name string, entry fs.DirEntry, err error) error {
		hidden := name != "." && err == nil && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules")
		switch file := filepath.Join(arg, name); {
		case err != nil:
			return fmt.Errorf("%s: %w", arg, err)
		case hidden && entry.IsDir():
			return fs.SkipDir
		case !hidden && !entry.IsDir() && l.isScenario(file):
			files = append(files, file)
		}
		return nil
	})
}

func (l *Loader) isScenario(file string) bool {
	extension := filepath.Ext(file)
	same := func(other string) bool {
		a, _ := filepath.Abs(file)
		b, _ := filepath.Abs(other)
		return a == b
	}
	return (strings.EqualFold(extension, ".yaml") || strings.EqualFold(extension, ".yml")) &&
		filepath.Base(file) != "hooksim"+extension && !slices.ContainsFunc(l.Skip, same)
}

// Library returns the names of the bundled scenarios, such as "iorq/lost-response".
func Library() []string {
	names, _ := fs.Glob(scenarios.Files, "*/*.yaml") // the pattern is well formed
	for i, name := range names {
		names[i] = strings.TrimSuffix(name, ".yaml")
	}
	return names
}

// Bundled returns the text of a scenario of the library.
func Bundled(name string) ([]byte, error) { return scenarios.Files.ReadFile(name + ".yaml") }

// Named returns the bundled scenarios that a name stands for: one, a provider's, or all.
// The provider may be left out of a name that only one of them has.
func Named(name string) ([]string, error) {
	library := Library()
	matching := func(part func(string) string) []string {
		return slices.DeleteFunc(slices.Clone(library), func(full string) bool { return part(full) != strings.TrimSuffix(name, "/") })
	}
	switch byProvider, byBase := matching(path.Dir), matching(path.Base); {
	case name == All:
		return library, nil
	case slices.Contains(library, name):
		return []string{name}, nil
	case len(byProvider) > 0:
		return byProvider, nil
	case len(byBase) == 1:
		return byBase, nil
	case len(byBase) > 1:
		return nil, fmt.Errorf("%s: both providers have this scenario; write %s", name, strings.Join(byBase, " or "))
	}
	if info, err := os.Stat(name); err == nil && info.IsDir() {
		return nil, fmt.Errorf("%s: this folder has no scenario; they end in .yaml or .yml", name)
	}
	cure := "hooksim list scenarios shows the bundled ones"
	nearby, _ := filepath.Glob(filepath.Join(filepath.Dir(name), "*.y*ml"))
	if closest := words.Closest(name, append(nearby, library...)); closest != "" {
		cure = fmt.Sprintf("did you mean %q?", closest)
	}
	return nil, fmt.Errorf("%s: no such file, folder or bundled scenario; %s", name, cure)
}
