package main

import (
	"bufio"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/hooksim/hooksim/internal/iorq"
	"github.com/hooksim/hooksim/internal/testkit"
	"github.com/hooksim/hooksim/internal/words"
)

func hooksim(t *testing.T, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), "hooksim", args...)
	cmd.Dir = t.TempDir()
	return cmd
}

// outcome runs a command, and returns its exit code followed by its output.
func outcome(cmd *exec.Cmd) string {
	output, _ := cmd.CombinedOutput() // the exit code tells
	return fmt.Sprintf("exit %d\n%s", cmd.ProcessState.ExitCode(), output)
}

func TestCtrlCStopsAtOnceAndStillWritesTheReports(t *testing.T) {
	for _, command := range []string{"run iorq", "check iorq", "trigger iorq charge.issued", "load iorq", "explore iorq/happy-path --probe-cmd true"} {
		stuck := testkit.NewInbox(t, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
		cmd := hooksim(t, append(strings.Fields(command), "--to", stuck.URL, "--timeout", "1h", "--json", "r.json", "--junit", "r.xml")...)
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		<-stuck.Arrived
		_, _ = cmd.Process.Signal(os.Interrupt), cmd.Wait()
		testkit.Equal(t, command, cmd.ProcessState.ExitCode(), 130)
		testkit.Contains(t, string(testkit.Must(os.ReadFile(filepath.Join(cmd.Dir, "r.json")))), `"passed": false`, "interrupted")
		testkit.Contains(t, string(testkit.Must(os.ReadFile(filepath.Join(cmd.Dir, "r.xml")))), `errors="1"`)
	}
}

func TestWaitSeesThroughAProxysBadGateway(t *testing.T) {
	var calls atomic.Int64
	starting := testkit.NewInbox(t, func(w http.ResponseWriter, _ *http.Request) {
		if calls.Add(1) <= 3 {
			w.WriteHeader(http.StatusBadGateway)
		}
	})
	output := outcome(hooksim(t, "trigger", "iorq", "charge.issued", "--to", starting.URL, "--wait", "1m"))
	testkit.Contains(t, output, "exit 0")
	testkit.Lacks(t, output, "attempt 2")
}

func TestWhatWasAcknowledgedSurvivesKill9(t *testing.T) {
	inbox, file := testkit.NewInbox(t, nil), filepath.Join(t.TempDir(), "state.db")
	server := hooksim(t, "serve", "--listen", "127.0.0.1:0", "--speed", "0", "--state", file)
	base := testkit.Launch(t, server)
	auth := []string{"Authorization", "Bearer " + testkit.Call(t, "POST", base+"/_sim/tokens", "").At("access_token"), "iorq-fund-id", iorq.DefaultFund}
	registered := testkit.Call(t, "POST", base+"/api/webhook", `{"message_type": "LOAN_UPDATE", "webhook_url": "`+inbox.URL+`", "headers": {"X-My-Auth": "mine"}}`, auth...)
	hook := "/webhook/" + registered.At("webhook_id")
	testkit.Steps(t, base, "iorq", `[{"fault": {"outage": 4}}, {"emit": "installment.settled"}, {"advance": "2m"}]`)
	snapshot := func() (all []string) {
		for _, path := range []string{"/api" + hook, "/api/events" + hook, "/_sim/deliveries", "/_sim/health"} {
			all = append(all, testkit.Call(t, "GET", base+path, "", auth...).Text)
		}
		return all
	}
	before := snapshot()
	testkit.Contains(t, outcome(hooksim(t, "serve", "--listen", "127.0.0.1:0", "--state", file)), "exit 2", "locked by another hooksim")
	testkit.Kill(server)

	base = testkit.Launch(t, hooksim(t, "serve", "--listen", "127.0.0.1:0", "--speed", "0", "--state", file))
	testkit.Equal(t, "after the restart", snapshot(), before)
	testkit.Steps(t, base, "iorq", `[{"advance": "idle"}, {"expect": {"statuses": ["none", "none", "none", "none", 200]}}]`)
	letter := <-inbox.Arrived
	if err := testkit.Must(standardwebhooks.NewWebhook(registered.At("standard_webhooks_secret"))).Verify([]byte(letter.Body), letter.Header); err != nil || letter.Header.Get("X-My-Auth") != "mine" {
		t.Errorf("%v: %v", err, letter.Header)
	}
}

func TestServeIsSetUpByItsFileAndLogsEachDelivery(t *testing.T) {
	const fund = "11111111-2222-4333-8444-555555555555"
	inbox := testkit.NewInbox(t, nil)
	server := hooksim(t, "serve", "--listen", "127.0.0.1:0")
	config := fmt.Sprintf(`
funds: [%s]
credentials: [{client_id: app, token: fixed-token}]
webhooks: [{name: ledger, url: %q, secret: %q, webhook_id: 01K4Q8ZJ0000000000000000WH}]
agents: [{name: gestora, url: %[2]q, agent_key: my-key}]`, fund, inbox.URL, iorq.StandardSecret("whsec_mine"))
	stdout := bufio.NewScanner(testkit.Must(server.StdoutPipe()))
	if err := errors.Join(os.WriteFile(filepath.Join(server.Dir, "hooksim.yaml"), []byte(config), 0o600), server.Start()); err != nil {
		t.Fatal(err)
	}
	defer testkit.Kill(server)
	upTo := func(text string) (read string) {
		for !strings.Contains(read, text) && stdout.Scan() {
			read += stdout.Text() + "\n"
		}
		return read
	}
	base := strings.Fields(upTo("http://"))[4]
	banner := upTo("webhook_url")
	_, err := exec.LookPath("curl")
	testkit.Need(t, err, "curl")
	_, arguments, _ := strings.Cut(banner, "curl")
	testkit.Contains(t, outcome(exec.CommandContext(t.Context(), "sh", "-c", "curl"+arguments)), `"user_id":"app"`, fund, "standard_webhooks_secret")

	testkit.Call(t, "POST", base+"/api/webhook/01K4Q8ZJ0000000000000000WH/test", "", "Authorization", "Bearer fixed-token", "iorq-fund-id", fund)
	letter := <-inbox.Arrived
	testkit.Equal(t, "signed with the fixed secret", testkit.Must(standardwebhooks.NewWebhookRaw([]byte("whsec_mine"))).Verify([]byte(letter.Body), letter.Header), nil)
	testkit.Contains(t, upTo("webhook.test"), "ledger", "attempt 1 of 11", "200")

	testkit.Contains(t, outcome(hooksim(t, "trigger", "qidtvm", "composition.status_change", "--server", base, "--set", "data.n=10.50", "--set", "data.text=${x}")), "exit 0", "gestora")
	letter = <-inbox.Arrived
	testkit.Equal(t, "what trigger sent", letter.Header.Get("AGENT-KEY")+letter.At("data.n")+letter.At("data.text"), `my-key10.50"${x}"`)
	testkit.Contains(t, outcome(hooksim(t, "health", "--server", base)), "exit 0")
}

// The Node receiver verifies with npm's standardwebhooks and jose, which hooksim does not sign with.
func TestTheExampleReceiversPassTheCheckAndEveryRetry(t *testing.T) {
	examples := filepath.Join(testkit.Root(), "testdata", "examples")
	for language, start := range map[string]func(*testing.T) (server *exec.Cmd, probeCmd string){
		"go": func(t *testing.T) (*exec.Cmd, string) {
			return exec.Command(testkit.Build(t, "./testdata/examples/go")), ""
		},
		"node": func(t *testing.T) (*exec.Cmd, string) {
			_, noNode := exec.LookPath("node")
			_, noModules := os.Stat(filepath.Join(examples, "node", "node_modules"))
			testkit.Need(t, errors.Join(noNode, noModules), "Node, and npm ci in testdata/examples/node")
			return exec.Command("node", filepath.Join(examples, "node", "server.js")), ""
		},
		"python": func(t *testing.T) (*exec.Cmd, string) {
			python := "python3"
			if exec.Command(python, "-c", "import flask, jwt").Run() != nil {
				python = "/usr/bin/python3" // where Debian's packages are, when another comes first on the PATH
			}
			testkit.Need(t, exec.Command(python, "-c", "import flask, jwt").Run(), "Python with Flask and PyJWT")
			return exec.Command(python, filepath.Join(examples, "python", "app.py")), python + " -S " + words.Shell(filepath.Join(examples, "python", "effects.py"))
		},
	} {
		t.Run(language, func(t *testing.T) {
			t.Parallel()
			server, probeCmd := start(t)
			server.Env = append(os.Environ(), "PORT=0", "DATABASE="+filepath.Join(t.TempDir(), "ledger.db"))
			base := testkit.Launch(t, server)
			probe := "--probe=" + base + "/effects?ref={ref}"
			if probeCmd != "" {
				probe = "--probe-cmd=" + probeCmd
			}
			for provider, schedule := range map[string]string{"qidtvm": "qidtvm/four-attempts", "iorq": "iorq/retry-schedule"} {
				for _, args := range [][]string{{"check", provider, "--strict"}, {"run", schedule}} {
					cmd := hooksim(t, append(args, "--to", base+"/webhooks/"+provider, probe)...)
					cmd.Env = server.Env
					output := outcome(cmd)
					testkit.Contains(t, output, "exit 0")
					testkit.Lacks(t, output, "not verified")
				}
			}
		})
	}
}
