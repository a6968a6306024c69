package web_test

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/hooksim/hooksim/internal/cli"
	"github.com/hooksim/hooksim/internal/control"
	"github.com/hooksim/hooksim/internal/courier"
	"github.com/hooksim/hooksim/internal/delivery"
	"github.com/hooksim/hooksim/internal/engine"
	"github.com/hooksim/hooksim/internal/iorq"
	"github.com/hooksim/hooksim/internal/receiver"
	"github.com/hooksim/hooksim/internal/testkit"
	"github.com/hooksim/hooksim/internal/web"
)

const markup = `</script><img src=x onerror="document.title='owned'"><b id=injected>oops</b>`

func serve(t *testing.T, config engine.Config) string {
	server := testkit.Must(control.New(control.Options{Page: web.Page(), Engine: func() engine.Config { return config }}))
	http := httptest.NewServer(server)
	t.Cleanup(func() {
		http.Close()
		_ = server.Close()
	})
	return http.URL
}

// builtin returns a configuration with a correct receiver for both providers.
func builtin(t *testing.T) (config engine.Config) {
	server := testkit.Must(receiver.Start())
	t.Cleanup(server.Close)
	for _, provider := range engine.Providers() {
		server.Attach(&config, provider)
	}
	return config
}

func hooksim(t *testing.T, args ...string) (int, string) {
	var out bytes.Buffer
	return cli.Main(t.Context(), args, cli.System{Stdout: &out, Stderr: &out, Env: func(string) (string, bool) { return "", false }}), out.String()
}

func TestTheEmptyPageSaysWhatToDo(t *testing.T) {
	p := open(t, serve(t, engine.Config{}))
	p.sees("#welcome", "hooksim serve --to")
	p.shot("empty")
}

func TestWhatIsDoneOnThePageRunsAsAScenario(t *testing.T) {
	config := builtin(t)
	config.IORQ.Environment, config.IORQ.Headers = iorq.Production, delivery.Headers{{Name: "X-My-Auth", Value: "my-private-token"}}
	p := open(t, serve(t, config))
	p.sees("#welcome", "Emit an event")
	p.dialog("f", func() {
		p.choose("#fault-kind", "lose_response")
		p.choose("#fault-value", "2")
		p.shot("fault")
	})
	p.sees("#sidebar", "2 lost responses")
	p.dialog("e", func() {
		p.eval(`((body) => body.value = body.value.replace(/"paid_amount": [\d.]+/, () => '"paid_amount": 10.50, "note": "${literal}"'))(` + one("#emit-body") + `)`)
		p.shot("emit")
	})
	p.sees("#body", `"paid_amount":10.50,"note":"${literal}"`)
	p.sees("#headers", "X-My-Auth: ***")
	p.sees("#next-due", "in 10s")
	p.press("n")
	p.counts("#requests tbody tr", 2)
	p.dialog("a", func() {
		p.choose("#advance-by", "1h")
		p.shot("advance")
	})
	p.counts("#requests tbody tr", 3)
	p.sees("#detail", "received 3×")

	p.click("#tab-compare", "")
	p.until(`[...document.querySelectorAll("#compare mark")].some((m) => m.textContent.includes('"id"'))`)
	if changed := p.eval(`[...document.querySelectorAll("#compare mark")].map((m) => m.textContent)`); strings.Contains(changed, "idempotency_key") || !strings.Contains(changed, "webhook-signature") {
		t.Errorf("marked as changed: %s", changed)
	}
	p.shot("compare")
	p.click("#tab-forms", "")
	p.sees("#forms", `"id": null`)
	p.sees("#forms", "LOAN_UPDATE")
	p.shot("forms")

	p.press("s")
	p.sees("#scenario", "steps:")
	p.shot("save")
	text, file := p.eval(one("#scenario")+".textContent"), filepath.Join(t.TempDir(), "saved.yaml")
	if strings.Contains(text, "my-private-token") || strings.Contains(text, "whsec_") {
		t.Errorf("a secret was saved:\n%s", text)
	}
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	code, output := hooksim(t, "run", file, "--to", "builtin", "--verbose")
	if code != 0 || !strings.Contains(output, "[none none 200]") || !strings.Contains(output, `"paid_amount":10.50,"note":"${literal}"`) {
		t.Errorf("exit %d:\n%s\n%s", code, output, text)
	}
}

func TestSuspensionFanOutFiltersAndKeys(t *testing.T) {
	config := builtin(t)
	config.Setup.Agents = []engine.Agent{
		{Endpoint: engine.Endpoint{Name: "me"}},
		{Endpoint: engine.Endpoint{Name: "assignor", Responds: []courier.Answer{500, courier.Timeout, 200}}, Role: "assignor"},
	}
	base := serve(t, config)
	p := open(t, base)
	p.sees("#welcome", "No events yet")
	testkit.Steps(t, base, "iorq", `[{"emit": "loan.approved"}, {"fault": {"lose_response": 1}}, {"emit": "charge.issued"}, {"advance": "1m"}]`)
	testkit.Steps(t, base, "qidtvm", `[{"emit": "settlement.payment_batch_status_change"}, {"advance": "1h"}]`)
	testkit.Steps(t, base, "iorq", `[{"fault": {"outage": true, "with": 503}}, {"emit": "installment.settled"}, {"advance": "idle"}]`)
	p.counts("#list .item", 4)
	p.sees("#sidebar", "agenda de reentrega esgotada sem entrega bem-sucedida (71 h)")
	p.click("#list .item", "installment.settled")
	p.sees("#detail", "70h36m in all")
	p.shot("inspector")

	p.press("j")
	p.sees("#title", "settlement.payment_batch_status_change")
	p.sees("#signed", `"payload_md5"`)
	p.press("t")
	p.until(`getComputedStyle(document.body).backgroundColor === "rgb(15, 19, 26)"`)
	p.shot("fan-out-dark")
	p.press(kb.ArrowDown)
	p.sees("#title", "charge.issued")

	for _, filter := range []struct {
		name, value string
		shown       int
	}{{"provider", "iorq", 3}, {"outcome", "failed", 1}, {"to", "assignor", 1}, {"type", "loan", 1}, {"type", "nothing", 0}} {
		p.choose("#filter-"+filter.name, filter.value)
		p.counts("#list .item", filter.shown)
		p.choose("#filter-"+filter.name, "")
		p.counts("#list .item", 4)
	}

	p.click("#sidebar button", "Clear faults")
	p.click("#sidebar button", "Reactivate")
	p.sees("#sidebar", "ACTIVE")
	p.click("#list .item", "installment.settled")
	p.click("#detail button", "Replay")
	p.counts("#requests tbody tr", 12)
	p.sees("#detail .pill", "delivered")
	p.dialog("r", func() {})
	p.sees("#welcome", "No events yet")
}

func answeringMarkup(t *testing.T) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("X-Note", markup)
		http.Error(w, markup, http.StatusInternalServerError)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func (p page) showsMarkupAsText() {
	p.t.Helper()
	p.sees("#response", markup)
	if got := p.eval(`[document.title, document.querySelectorAll("#injected, img").length]`); got != "hooksim,0" {
		p.t.Errorf("title and injected elements: %s", got)
	}
}

func TestMarkupInPayloadsAndAnswersIsShownAsText(t *testing.T) {
	var config engine.Config
	config.IORQ.URL = answeringMarkup(t)
	base := serve(t, config)
	testkit.Steps(t, base, "iorq", fmt.Sprintf(`[{"emit": {"type": "charge.issued", "ref": %q}}]`, markup))
	p := open(t, base)
	p.sees("#list", markup)
	p.showsMarkupAsText()
}

func TestTheHTMLReportStandsAlone(t *testing.T) {
	run, check := filepath.Join(t.TempDir(), "run.html"), filepath.Join(t.TempDir(), "check.html")
	if code, output := hooksim(t, "run", "iorq/happy-path", "iorq/quiet-weekend", "--to", answeringMarkup(t), "--html", run); code != 1 {
		t.Fatalf("exit %d:\n%s", code, output)
	}
	p := open(t, "file://"+run)
	p.sees("#finding", "hooksim run iorq/happy-path")
	p.showsMarkupAsText()
	p.click("#sidebar .item", "failing_since")
	p.counts("#list .item", 2)

	if code, output := hooksim(t, "check", "iorq", "--to", "builtin:naive", "--html", check); code != 1 {
		t.Fatalf("exit %d:\n%s", code, output)
	}
	p = open(t, "file://"+check)
	p.sees("#finding", "A payment would be booked twice")
	p.counts("#requests tbody tr", 2)
	p.shot("report")
}

func TestThePageDrawsOnePageOf100000Attempts(t *testing.T) {
	var config engine.Config
	config.Setup.Webhooks = []engine.Webhook{{Endpoint: engine.Endpoint{Name: "down", Responds: []courier.Answer{400}}, Settings: engine.Settings{MaxAttempts: 10}}}
	base := serve(t, config)
	p := open(t, base)
	testkit.Steps(t, base, "iorq", `[{"emit": {"type": "charge.issued", "count": 10000}}, {"advance": "idle"}]`)
	p.sees("#history", "100,000 requests")
	p.counts("#list .item", 50)
	newest := p.eval(one("#list .item") + ".dataset.key")
	p.click("#list button", "Older")
	p.until(fmt.Sprintf("%s.dataset.key !== %q", one("#list .item"), newest))
	p.counts("#list .item", 50)
}

// Until the browser's next frame, the focus is still in a field of the dialog that has closed.
func TestAKeyWorksRightAfterADialogCloses(t *testing.T) {
	p := open(t, serve(t, builtin(t)))
	p.sees("#welcome", "Emit an event")
	p.press("a")
	p.until(one("dialog[open] #advance-by"))
	p.eval(`(` + one("#advance-by") + `.focus(), ` + one("dialog") + `.close(), document.activeElement.dispatchEvent(new KeyboardEvent("keydown", {key: "f", bubbles: true})))`)
	p.until(one("dialog[open] #fault-kind"))
}
