// Package testkit is what the tests of several packages share.
package testkit

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/hooksim/hooksim/internal/payload"
)

// Root returns the folder of the module.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..")
}

// Need skips a test that lacks a program, except in CI, where it fails.
func Need(t testing.TB, missing error, what string) {
	t.Helper()
	if missing != nil && os.Getenv("CI") != "" {
		t.Fatalf("CI must have %s: %v", what, missing)
	}
	if missing != nil {
		t.Skipf("this test needs %s: %v", what, missing)
	}
}

// Must returns a value, or panics: for set-up that has no reason to fail.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Build compiles a main package of the module, and returns the program's path.
func Build(t testing.TB, pkg string) string {
	t.Helper()
	program := filepath.Join(t.TempDir(), filepath.Base(pkg)+"-built")
	build := exec.CommandContext(t.Context(), "go", "build", "-o", program, pkg)
	build.Dir, build.Env = Root(), append(os.Environ(), "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("go build %s: %v\n%s", pkg, err, output)
	}
	return program
}

// Launch starts a server whose first line of output has its URL, and kills it when the test ends.
func Launch(t testing.TB, cmd *exec.Cmd) (url string) {
	t.Helper()
	var complaints strings.Builder
	stdout := Must(cmd.StdoutPipe())
	cmd.Stderr = &complaints
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { Kill(cmd) })
	line, _ := bufio.NewReader(stdout).ReadString('\n')
	if url = regexp.MustCompile(`http://\S+`).FindString(line); url == "" {
		Kill(cmd)
		t.Fatalf("%v did not start: %s%s", cmd.Args, line, &complaints)
	}
	return url
}

// Kill ends a process as kill -9 does.
func Kill(cmd *exec.Cmd) {
	_ = cmd.Process.Kill() // it may be over already
	_ = cmd.Wait()
}

// Answer is a response, read.
type Answer struct {
	*http.Response
	Text string
	JSON payload.Value
}

// At returns the text at a path of the answer: a string bare, anything else as JSON.
func (a Answer) At(path string) string {
	v := a.JSON.Get(Must(payload.ParsePath(path)))
	if v.Kind == payload.String {
		return v.Text
	}
	return v.String()
}

// Into decodes the answer.
func (a Answer) Into(t testing.TB, into any) {
	t.Helper()
	if err := json.Unmarshal([]byte(a.Text), into); err != nil {
		t.Fatalf("%v: %s", err, a.Text)
	}
}

// Call makes a request. Headers come as name and value in turn; an empty value removes the header.
func Call(t testing.TB, method, url, body string, headers ...string) Answer {
	t.Helper()
	request := Must(http.NewRequestWithContext(context.Background(), method, url, strings.NewReader(body)))
	for i := 0; i < len(headers); i += 2 {
		if request.Header.Set(headers[i], headers[i+1]); headers[i+1] == "" {
			request.Header.Del(headers[i])
		}
	}
	request.Host = request.Header.Get("Host")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Errorf("%s %s: %v", method, url, err)
		return Answer{Response: &http.Response{}}
	}
	defer response.Body.Close()
	text := string(Must(io.ReadAll(response.Body)))
	return Answer{response, text, payload.Typed(text)}
}

// Steps runs steps through a server's control API, and fails the test unless they are done.
func Steps(t testing.TB, base, provider, steps string) Answer {
	t.Helper()
	answer := Call(t, http.MethodPost, base+"/_sim/"+provider+"/steps", steps)
	if answer.StatusCode != http.StatusOK {
		t.Errorf("%s: %d %s", steps, answer.StatusCode, answer.Text)
	}
	return answer
}
