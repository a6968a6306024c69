package main

import (
	"encoding/json"
	"encoding/pem"
	"encoding/xml"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/hooksim/hooksim/internal/engine"
	"github.com/hooksim/hooksim/internal/receiver"
	"github.com/hooksim/hooksim/internal/testkit"
)

// TestMain puts the test binary on the PATH as hooksim.
func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"hooksim": main}) }

// The scripts have $QI and $IORQ, correct receivers with $PROBE; $ECHO, which answers 500 with
// the request's headers; $TLS, whose certificate is in ca.pem; and $CLOSED, where nothing listens.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: filepath.Join(testkit.Root(), "testdata", "scripts"), RequireExplicitExec: true, Setup: setUp,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "parses": parses},
	})
}

func setUp(env *testscript.Env) error {
	server, config := testkit.Must(receiver.Start()), engine.Config{}
	for _, provider := range engine.Providers() {
		server.Attach(&config, provider)
	}
	server.Mux.HandleFunc("/echo", func(w http.ResponseWriter, r *http.Request) {
		w.WriteHeader(http.StatusInternalServerError)
		fmt.Fprint(w, "\x1b[2J]]><b>", r.Header.Get("X-My-Auth"), " legacy=", r.Header.Get("X-Legacy"))
	})
	secure := httptest.NewTLSServer(server.Mux)
	env.Defer(server.Close)
	env.Defer(secure.Close)
	for name, value := range map[string]string{
		"QI": config.QIDTVM.URL, "IORQ": config.IORQ.URL, "PROBE": server.URL + receiver.EffectsPath, "ECHO": server.URL + "/echo",
		"TLS": secure.URL + "/webhooks/iorq", "CLOSED": "http://127.0.0.1:1/hook",
	} {
		env.Setenv(name, value)
	}
	return os.WriteFile(filepath.Join(env.WorkDir, "ca.pem"), pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: secure.Certificate().Raw}), 0o600)
}

// exits CODE ARGS... runs hooksim and checks its exit code.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	if exit, failed := errors.AsType[*exec.ExitError](ts.Exec("hooksim", args[1:]...)); failed {
		code = exit.ExitCode()
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("the exit code is %d", code)
	}
}

// parses json|xml FILE checks that a report is well formed.
func parses(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(map[string]func([]byte, any) error{"json": json.Unmarshal, "xml": xml.Unmarshal}[args[0]]([]byte(ts.ReadFile(args[1])), new(struct{})))
}
