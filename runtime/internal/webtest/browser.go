package webtest

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/joinery-mcp/joinery/internal/testenv"
)

// A Browser is headless Chromium with an empty profile.
type Browser struct {
	t   testing.TB
	ctx context.Context
}

// NewBrowser starts a browser that can reach only 127.0.0.1. Each alias, such as
// "mcp.test 127.0.0.1:8443", gives a server there a name, with any certificate.
func NewBrowser(t testing.TB, aliases ...string) *Browser {
	t.Helper()
	if testing.Short() {
		t.Skip("a browser is slow")
	}
	const timeout = 4 * time.Minute
	var rules strings.Builder
	for _, alias := range aliases {
		rules.WriteString("MAP " + alias + ", ")
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(testenv.Program(t, "chromium")), chromedp.StartTimeout(timeout), chromedp.WindowSize(1100, 760),
		chromedp.DisableGPU, chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-proxy-server", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("ignore-certificate-errors", len(aliases) > 0),
		chromedp.Flag("host-resolver-rules", rules.String()+"MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
	ctx, stopTimer := context.WithTimeout(context.WithoutCancel(t.Context()), timeout)
	ctx, stopBrowser := chromedp.NewExecAllocator(ctx, options...)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(func() { closeTab(); stopBrowser(); stopTimer() })
	b := &Browser{t, ctx}
	b.Do()
	return b
}

// Do takes steps, or fails the test.
func (b *Browser) Do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.t.Fatal(err)
	}
}

func run[T any](b *Browser, action chromedp.Action[T]) T {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, action)
	if err != nil {
		b.t.Fatal(err)
	}
	return value
}

// leave takes a step that leads to another page, and waits for it.
func (b *Browser) leave(step chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	if _, err := chromedp.RunResponse(b.ctx, step); err != nil {
		b.t.Fatal(err)
	}
}

// Open goes to a URL.
func (b *Browser) Open(url string) { b.t.Helper(); b.Do(chromedp.Navigate(url)) }

// URL returns the page's.
func (b *Browser) URL() string { b.t.Helper(); return run(b, chromedp.Location()) }

// Eval returns what a script gives, as text.
func (b *Browser) Eval(script string) string {
	b.t.Helper()
	return run(b, chromedp.Evaluate[string]("Promise.resolve("+script+").then(String)", chromedp.EvalAwaitPromise))
}

func (b *Browser) find(selector string) chromedp.CSS {
	b.t.Helper()
	if b.Eval("document.querySelector(`"+selector+"`) !== null") != "true" {
		b.t.Fatalf("there is no %s on the page:\n%s", selector, b.Eval("document.body.innerText"))
	}
	return chromedp.CSS(selector)
}

// Text returns the visible text of an element.
func (b *Browser) Text(selector string) string {
	b.t.Helper()
	return run(b, chromedp.Text(b.find(selector)))
}

// Fill sets a field.
func (b *Browser) Fill(name, value string) {
	b.t.Helper()
	b.Do(chromedp.SetValue(b.find(`[name="`+name+`"]`), value))
}

// Click clicks an element that stays on the page.
func (b *Browser) Click(selector string) { b.t.Helper(); b.Do(chromedp.Click(b.find(selector))) }

// Follow clicks a link or a form's button.
func (b *Browser) Follow(selector string) { b.t.Helper(); b.leave(chromedp.Click(b.find(selector))) }

// Type presses keys.
func (b *Browser) Type(keys string) { b.t.Helper(); b.Do(chromedp.KeyEvent(keys)) }

// Enter presses the key that follows a link or sends a form.
func (b *Browser) Enter() { b.t.Helper(); b.leave(chromedp.KeyEvent(kb.Enter)) }

// TabTo presses Tab until an element has the focus.
func (b *Browser) TabTo(selector string) {
	b.t.Helper()
	for range 40 {
		if b.Eval("document.activeElement.matches(`"+selector+"`)") == "true" {
			return
		}
		b.Type(kb.Tab)
	}
	b.t.Fatalf("the keyboard does not reach %s", selector)
}

// SignIn fills in the sign-in form, with the keyboard alone.
func (b *Browser) SignIn(user, password string) {
	b.t.Helper()
	b.TabTo(`[name="user"]`)
	b.Type(user + kb.Tab + password)
	b.Enter()
}

// Sees fails the test unless the page shows each text.
func (b *Browser) Sees(texts ...string) {
	b.t.Helper()
	shown := b.Text("body")
	for _, text := range texts {
		if !strings.Contains(shown, text) {
			b.t.Fatalf("the page lacks %q:\n%s", text, shown)
		}
	}
}

// Inspect checks what must hold on every page, at a desk and on a phone. With
// JOINERY_SCREENSHOTS set to a folder, it saves pictures there under this name.
func (b *Browser) Inspect(name string) {
	b.t.Helper()
	for _, screen := range []struct {
		name          string
		width, height int64
	}{{"narrow", 360, 700}, {"wide", 1100, 760}} {
		b.Do(chromedp.EmulateViewport(screen.width, screen.height))
		if faults := b.Eval(inspection); faults != "" {
			b.t.Errorf("%s, %s: %s", name, screen.name, faults)
		}
		if dir := os.Getenv("JOINERY_SCREENSHOTS"); dir != "" {
			if err := os.WriteFile(filepath.Join(dir, name+"-"+screen.name+".png"), run(b, chromedp.FullScreenshot(100)), 0o600); err != nil {
				b.t.Fatal(err)
			}
		}
	}
}

const inspection = `Object.entries({
	"it scrolls sideways": document.documentElement.scrollWidth > innerWidth,
	"it loaded something": performance.getEntriesByType("resource").length > 0,
	"its style was blocked": getComputedStyle(document.body).margin !== "0px",
	"its script was blocked": document.querySelector("[data-copy][hidden]") !== null,
	"text became markup": document.querySelector("img, marquee") !== null,
	"a field has no label": [...document.querySelectorAll("input:not([type=hidden]), select, textarea")].some(f => !f.labels.length),
}).filter(([, found]) => found).map(([fault]) => fault).join("; ")`
