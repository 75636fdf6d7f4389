package webtest

import (
	"context"
	"log/slog"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/cli"
)

// A Program is a server's main, run in this process.
type Program struct {
	Config func(testing.TB) *runtime.Config
	Parts  []cli.Part
}

// Output is what a command has printed so far.
type Output struct {
	mu   sync.Mutex
	text strings.Builder
}

func (o *Output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(p)
}

// Find returns the first group of the pattern's first match, or "".
func (o *Output) Find(pattern string) string {
	o.mu.Lock()
	defer o.mu.Unlock()
	if match := regexp.MustCompile(pattern).FindStringSubmatch(o.text.String()); match != nil {
		return match[1]
	}
	return ""
}

func (p Program) app(t testing.TB, stdin string) (*cli.App, *Output) {
	t.Helper()
	cfg, out := p.Config(t), new(Output)
	cfg.Logger = slog.New(slog.NewTextHandler(out, nil))
	app, err := cli.New(cfg, p.Parts...)
	if err != nil {
		t.Fatal(err)
	}
	app.Root.SetIn(strings.NewReader(stdin))
	app.Root.SetOut(out)
	app.Root.SetErr(out)
	return app, out
}

// Run runs a command to its end, and fails the test unless the output, or else
// "error: " and the error, holds want.
func (p Program) Run(t testing.TB, line, stdin, want string) string {
	t.Helper()
	app, out := p.app(t, stdin)
	err := app.Run(t.Context(), strings.Fields(line)...)
	got := out.Find(`(?s)(.*)`)
	if err != nil {
		got = "error: " + err.Error()
	}
	if !strings.Contains(got, want) || err != nil && !strings.HasPrefix(want, "error: ") {
		t.Fatalf("%s gave %q, want %q", line, got, want)
	}
	return strings.TrimSpace(got)
}

// Serve runs "serve" on loopback until the test ends, and returns its base URL.
func (p Program) Serve(t testing.TB, flags string) (string, *Output) {
	t.Helper()
	app, out := p.app(t, "")
	ctx, stop := context.WithCancel(t.Context())
	done := make(chan error, 1)
	go func() {
		done <- app.Run(ctx, strings.Fields("serve --listen 127.0.0.1:0 "+flags)...)
		close(done)
	}()
	t.Cleanup(func() { stop(); <-done })
	for {
		if address := out.Find(`listening address=(\S+)`); address != "" {
			return "http://" + address, out
		}
		select {
		case err := <-done:
			t.Fatalf("serve %s: %v", flags, err)
		case <-time.After(5 * time.Millisecond):
		}
	}
}
