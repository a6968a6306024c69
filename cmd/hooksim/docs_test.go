package main

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"

	"github.com/hooksim/hooksim/internal/check"
	"github.com/hooksim/hooksim/internal/engine"
	"github.com/hooksim/hooksim/internal/iorq"
	"github.com/hooksim/hooksim/internal/qidtvm"
	"github.com/hooksim/hooksim/internal/scenario"
	"github.com/hooksim/hooksim/internal/strict"
	"github.com/hooksim/hooksim/internal/testkit"
)

func read(path ...string) string {
	return string(testkit.Must(os.ReadFile(filepath.Join(append([]string{testkit.Root()}, path...)...))))
}

func pages() []string {
	return append(testkit.Must(fs.Glob(os.DirFS(testkit.Root()), "docs/*.md")), "README.md")
}

func submatches(pattern, text string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}

// reader does as a page says, in a folder of its own, with free ports in place of 3000 and 8780.
type reader struct {
	t                *testing.T
	folder           string
	receiver, server string
}

func newReader(t *testing.T, example string) *reader {
	receiver := exec.CommandContext(t.Context(), example)
	receiver.Env = append(os.Environ(), "PORT=0")
	return &reader{t: t, folder: t.TempDir(), receiver: testkit.Launch(t, receiver)}
}

func (r *reader) local(text string) string {
	return strings.NewReplacer("http://localhost:3000", r.receiver, "http://127.0.0.1:8780", r.server).Replace(text)
}

func (r *reader) shell(script string) *exec.Cmd {
	cmd := exec.CommandContext(r.t.Context(), "sh", "-ec", r.local(script))
	cmd.Dir, cmd.Env = r.folder, append(os.Environ(), "IORQ_SECRET="+iorq.DefaultSecret, "QI_SIGNATURE_KEY="+qidtvm.DefaultSecret, "HOOKSIM_LISTEN=127.0.0.1:0")
	return cmd
}

// run runs commands, which must succeed. A server is left running.
func (r *reader) run(script string) {
	if strings.Contains(script, "curl -") {
		_, err := exec.LookPath("curl")
		testkit.Need(r.t, err, "curl")
	}
	before, rest, serves := strings.Cut(script, "hooksim serve")
	if output := outcome(r.shell(before)); !strings.HasPrefix(output, "exit 0") {
		r.t.Errorf("%s\n%s", before, output)
	}
	if serves {
		flags, after, _ := strings.Cut(rest, "\n")
		r.server = testkit.Launch(r.t, r.shell("exec hooksim serve"+flags))
		r.run(after)
	}
}

// transcript runs each "$ command", and compares its output but for references and numbers that vary.
func (r *reader) transcript(text string) {
	varying := regexp.MustCompile(`HS-\w+| *[\d.]+m?s\b|:\d{4,5}/|\d{4}-[\d:T-]+Z`)
	for _, part := range strings.Split("\n"+text, "\n$ ")[1:] {
		command, want, _ := strings.Cut(part, "\n")
		_, got, _ := strings.Cut(outcome(r.shell(command)), "\n")
		testkit.Equal(r.t, command, varying.ReplaceAllString(strings.TrimSpace(got), "~"), varying.ReplaceAllString(strings.TrimSpace(want), "~"))
	}
}

func (r *reader) block(kind, text string) {
	switch _, file, isFile := strings.Cut(kind, " file="); {
	case isFile:
		if err := os.WriteFile(filepath.Join(r.folder, file), []byte(r.local(text)), 0o600); err != nil {
			r.t.Fatal(err)
		}
	case kind == "sh":
		r.run(text)
	case kind == "console":
		r.transcript(text)
	case kind == "go":
		testkit.Contains(r.t, read("simulator", "example_test.go"), text)
	case kind == "yaml recipe":
		if err := yaml.Unmarshal([]byte(text), new(yaml.Node)); err != nil {
			r.t.Error(err)
		}
		for _, command := range submatches(`(?m)(?:hooksim|command:) ((?:check|serve) .*)$`, text) {
			r.run("hooksim  " + command + " --help")
		}
	case kind != "sh unchecked":
		r.t.Errorf("nothing tests a block of kind %q", kind)
	}
}

func TestTheDocsAndTheHelpRunAsWritten(t *testing.T) {
	example := testkit.Build(t, "./testdata/examples/go")
	for _, page := range pages() {
		t.Run(page, func(t *testing.T) {
			t.Parallel()
			r := newReader(t, example)
			for _, block := range regexp.MustCompile("(?ms)^```(.*?)\n(.*?)^```$").FindAllStringSubmatch(read(page), -1) {
				r.block(block[1], block[2])
			}
		})
	}
	for _, command := range submatches(`(?m)^  ([a-z]+)  +[A-Z]`, outcome(hooksim(t, "--help"))) {
		t.Run("help of "+command, func(t *testing.T) {
			t.Parallel()
			examples := submatches(`(?m)^  (hooksim .*)$`, strings.Join(submatches(`(?s)Examples:\n(.*?)\n\n`, outcome(hooksim(t, command, "--help"))), ""))
			if len(examples) == 0 && command != "help" {
				t.Error("it has no example")
			}
			for _, line := range examples {
				r := newReader(t, example)
				if command == "health" {
					r.run("hooksim serve")
				}
				if command == "verify" { // its files are the user's own
					line += " --help"
				}
				r.run(line)
			}
		})
	}
}

func TestTheDocsNameWhatExistsAndAllOfIt(t *testing.T) {
	for _, page := range pages() {
		for _, link := range submatches(`\]\(([^)#]+)`, read(page)) {
			if _, err := os.Stat(filepath.Join(testkit.Root(), filepath.Dir(page), link)); err != nil {
				t.Errorf("%s: %v", page, err)
			}
		}
	}
	var tests string
	for _, pattern := range []string{"*/*/*_test.go", "*/*/*/*_test.go"} {
		for _, file := range testkit.Must(fs.Glob(os.DirFS(testkit.Root()), pattern)) {
			tests += read(file)
		}
	}
	for _, name := range submatches("(?m)`([^`]+)` \\|$", read("docs", "fidelity.md")) {
		if !strings.Contains(tests, "func "+name+"(") && !slices.Contains(scenario.Library(), name) {
			t.Errorf("the fidelity table names %s, which does not exist", name)
		}
	}
	for _, c := range check.All() {
		testkit.Contains(t, read("docs", "check.md"), fmt.Sprintf("| `%s` | %s | %s | %s |", c.ID, c.For, c.Severity(), c.Title))
	}
	words := slices.Concat(engine.ForgeryKinds(qidtvm.Name), engine.ForgeryKinds(iorq.Name))
	var visit func(reflect.Type)
	visit = func(typ reflect.Type) {
		for typ.Kind() == reflect.Pointer || typ.Kind() == reflect.Slice {
			typ = typ.Elem()
		}
		for i := 0; typ.Kind() == reflect.Struct && i < len(strict.Fields(typ)); i++ {
			words = append(words, strict.Fields(typ)[i].Key)
			visit(strict.Fields(typ)[i].Type)
		}
	}
	visit(reflect.TypeFor[scenario.Scenario]())
	for _, word := range words {
		if !regexp.MustCompile("`" + word + "[`:]").MatchString(read("docs", "scenarios.md")) {
			t.Errorf("docs/scenarios.md does not explain %s", word)
		}
	}
	testkit.Contains(t, read("docs", "configuration.md"), qidtvm.DefaultSecret, qidtvm.DefaultAgentKey, qidtvm.DefaultFund, iorq.DefaultSecret, iorq.DefaultFund)
}
