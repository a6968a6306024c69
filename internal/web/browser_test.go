package web_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"github.com/hooksim/hooksim/internal/testkit"
)

// page is a tab of headless Chromium.
type page struct {
	t   *testing.T
	ctx context.Context
}

// open shows a URL, and fails the test on a script error or on a request to anywhere else.
func open(t *testing.T, url string) page {
	t.Helper()
	path, err := exec.LookPath("chromium")
	testkit.Need(t, err, "Chromium")
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.Flag("disable-quic", true),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox) // it will not start as root otherwise
	}
	ctx, stopTimer := context.WithTimeout(context.Background(), 2*time.Minute)
	ctx, stopBrowser := chromedp.NewExecAllocator(ctx, options...)
	ctx, stopTab := chromedp.NewContext(ctx)
	var mu sync.Mutex
	var complaints []string
	t.Cleanup(func() {
		stopTab()
		stopBrowser()
		stopTimer()
		mu.Lock()
		defer mu.Unlock()
		if len(complaints) > 0 {
			t.Error(strings.Join(complaints, "\n"))
		}
	})
	p := page{t, ctx}
	p.do(chromedp.EmulateViewport(1440, 900))
	err = chromedp.Listen(ctx, func(event any) {
		mu.Lock()
		defer mu.Unlock()
		switch e := event.(type) {
		case *runtime.EventExceptionThrown:
			complaints = append(complaints, fmt.Sprintf("script error: %+v", e.ExceptionDetails.Exception))
		case *network.EventRequestWillBeSent:
			if to := e.Request.URL; !strings.HasPrefix(to, url) && !strings.HasPrefix(to, "data:") && !strings.HasPrefix(to, "blob:") {
				complaints = append(complaints, "a request to "+to)
			}
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	p.do(chromedp.Navigate(url))
	return p
}

func (p page) do(actions ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	if err := chromedp.Do(p.ctx, actions...); err != nil {
		p.t.Fatal(err)
	}
}

func (p page) eval(expression string) string {
	p.t.Helper()
	text, err := chromedp.Run(p.ctx, chromedp.Evaluate[string]("String("+expression+")"))
	if err != nil {
		p.t.Fatalf("%s: %v", expression, err)
	}
	return text
}

// until waits for a JavaScript condition.
func (p page) until(condition string) {
	p.t.Helper()
	wait := `new Promise((done) => { const look = () => (` + condition + `) ? done(true) : setTimeout(look, 10); look(); setTimeout(done, 20000, false); })`
	held, err := chromedp.Run(p.ctx, chromedp.Evaluate[bool](wait, func(params *runtime.EvaluateParams) { params.AwaitPromise = new(true) }))
	if err != nil || !held {
		p.t.Fatalf("never: %s (%v)\nthe page says:\n%.3000s", condition, err, p.eval("document.body.innerText"))
	}
}

func one(selector string) string { return fmt.Sprintf("document.querySelector(%q)", selector) }

// sees waits until an element holds a text.
func (p page) sees(selector, text string) {
	p.t.Helper()
	p.until(fmt.Sprintf("%s?.textContent.includes(%q)", one(selector), text))
}

func (p page) counts(selector string, n int) {
	p.t.Helper()
	p.until(fmt.Sprintf("document.querySelectorAll(%q).length === %d", selector, n))
}

// click clicks the element that has a text.
func (p page) click(selector, text string) {
	p.t.Helper()
	found := fmt.Sprintf("[...document.querySelectorAll(%q)].find((e) => e.textContent.includes(%q))", selector, text)
	p.until(found + " && !" + found + ".click()")
}

func (p page) choose(selector, value string) {
	p.t.Helper()
	p.until(fmt.Sprintf(`%s && (%[1]s.value = %q, %[1]s.value === %[2]q)`, one(selector), value))
	p.eval(fmt.Sprintf(`["input", "change"].map((type) => %s.dispatchEvent(new Event(type)))`, one(selector)))
}

func (p page) press(keys string) {
	p.t.Helper()
	p.do(chromedp.KeyEvent(keys))
}

// dialog opens a dialog by its key, fills it in and confirms it.
func (p page) dialog(key string, fill func()) {
	p.t.Helper()
	p.eval("document.activeElement.blur()")
	p.press(key)
	p.until(one("dialog[open]"))
	fill()
	p.click("#confirm", "")
	p.until("!" + one("dialog[open]"))
}

// shot saves a screenshot, if SCREENSHOTS names a folder.
func (p page) shot(name string) {
	p.t.Helper()
	if folder := os.Getenv("SCREENSHOTS"); folder != "" {
		p.eval(one("#notice") + `.textContent = ""`)
		if err := os.WriteFile(filepath.Join(folder, name+".png"), testkit.Must(chromedp.Run(p.ctx, chromedp.CaptureScreenshot())), 0o600); err != nil {
			p.t.Fatal(err)
		}
	}
}
