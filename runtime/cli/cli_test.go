package cli_test

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/cli"
	"github.com/joinery-mcp/joinery/runtime/servertest"
	"github.com/joinery-mcp/joinery/runtime/stores/sqlite"
	"github.com/joinery-mcp/joinery/spec"
)

type who struct {
	User string `json:"user"`
}

func whoami(ctx context.Context, _ struct{}) (who, error) {
	return who{runtime.CallerFrom(ctx).User}, nil
}

func newApp(t *testing.T, options ...runtime.Option) *cli.App {
	t.Helper()
	config := servertest.Config(t, &spec.Server{Name: "test"}).With(
		runtime.AddTool(spec.Tool{Name: "look", Effect: spec.Read}, whoami),
		runtime.AddTool(spec.Tool{Name: "write", Effect: spec.Write}, whoami))
	app, err := cli.New(config.With(options...), sqlite.Part)
	if err != nil {
		t.Fatal(err)
	}
	return app
}

// command returns what a command prints, or else its error.
func command(t *testing.T, line string) string {
	t.Helper()
	var out bytes.Buffer
	app := newApp(t)
	app.Root.SetOut(&out)
	app.Root.SetErr(&out)
	if err := app.Run(t.Context(), strings.Fields(line)...); err != nil {
		return "error: " + err.Error()
	}
	return out.String()
}

// served is a running "serve".
type served struct {
	url    string
	output *bufio.Scanner
	stop   func() error
}

func startServing(t *testing.T, flags string, options ...runtime.Option) *served {
	t.Helper()
	app := newApp(t, options...)
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	app.Root.SetOut(w)
	app.Root.SetErr(w)
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan error, 1)
	go func() {
		done <- app.Run(ctx, strings.Fields("serve --listen 127.0.0.1:0 "+flags)...)
		close(done)
		w.Close()
	}()
	s := &served{output: bufio.NewScanner(r), stop: func() error { cancel(); return <-done }}
	t.Cleanup(func() { _ = s.stop(); r.Close() })
	s.url = "http://" + s.await(t, `address=(\S+)`)
	return s
}

func (s *served) await(t *testing.T, pattern string) string {
	t.Helper()
	for s.output.Scan() {
		if match := regexp.MustCompile(pattern).FindStringSubmatch(s.output.Text()); match != nil {
			return match[1]
		}
	}
	t.Fatalf("the server never printed %s: %v", pattern, s.stop())
	return ""
}

func (s *served) request(t *testing.T, method, path, token, body string) string {
	t.Helper()
	r, _ := http.NewRequestWithContext(t.Context(), method, s.url+path, strings.NewReader(body))
	r.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"*/*"}, "Authorization": {"Bearer " + strings.TrimSpace(token)}}
	response, err := http.DefaultClient.Do(r)
	if err != nil {
		return err.Error()
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body)
	return response.Status + " " + string(text)
}

func (s *served) call(t *testing.T, token, tool string) string {
	t.Helper()
	return s.request(t, http.MethodPost, "/mcp", token, `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"`+tool+`"}}`)
}

func expect(t *testing.T, got, pattern string) {
	t.Helper()
	if !regexp.MustCompile(pattern).MatchString(got) {
		t.Errorf("got %s\nwant a match of %s", got, pattern)
	}
}

func TestOnlyALiveTokenGetsIn(t *testing.T) {
	t.Chdir(t.TempDir())
	good := command(t, "token create --user ann --role viewer")
	expired := command(t, "token create --user bob --role viewer --ttl 1ms")
	revoked := command(t, "token create --user cy --role viewer --ttl 0")
	server := startServing(t, "")
	expect(t, server.call(t, revoked, "look"), `^200 .*"user":"cy"`)

	listed := command(t, "token list")
	command(t, "token revoke "+regexp.MustCompile(`(?m)^(\w+) +cy .* never`).FindStringSubmatch(listed)[1])

	expect(t, good, `^jnr_\w+\n$`)
	expect(t, server.call(t, good, "look"), `^200 .*"user":"ann"`)
	for _, token := range []string{"", "wrong", good[:len(good)-2] + "_", expired, revoked} {
		expect(t, server.call(t, token, "look"), `^401`)
	}
}

func TestAuditFiltersTheTrail(t *testing.T) {
	t.Chdir(t.TempDir())
	server := startServing(t, "")
	server.call(t, command(t, "token create --user ann --role viewer"), "write")
	server.call(t, command(t, "token create --user bob\x1b --role editor --tenant acme"), "write")

	expect(t, command(t, "audit"), `^TIME .*\n\S+ +ann +- +token:\w+ +write +forbidden +-\n\S+ +"bob\\x1b" +acme .* ok +-\n$`)
	expect(t, command(t, "audit --outcome forbidden --since 1d --format json"), `^\{.*"user":"ann".*\}\n$`)
	expect(t, command(t, "audit --limit 1 --format json"), `^\{.*"tenant":"acme".*\}\n$`)
}

func TestUnsafeOrIncompleteCommandsAreRefused(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("policy.yaml", []byte("version: 1\nroles:\n  a: {tools: [lok]}\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	command(t, "token create --user ann --role viewer")
	for line, want := range map[string]string{
		"serve --no-auth --role admin --listen :0":                          "loopback only",
		"serve --no-auth --role admin --public-url https://mcp.example.com": "loopback only",
		"serve --no-auth":    "add --role",
		"serve --stdio":      "add --role",
		"serve --role admin": "needs --stdio or --no-auth",
		"serve --listen 127.0.0.1:0 --demo --store x.db":  "leave out --store",
		"serve --listen 127.0.0.1:0 --policy policy.yaml": `policy.yaml:3:15: .*did you mean "look"`,
		"token list --store mongodb://app:secret@db/x":    "set JOINERY_STORE",
		"token list --store mongodb://db/x":               "links no store for mongodb",
		"token create --role admin":                       "add --user",
		"token create --user ann":                         "add --role",
		"token create --user ann --role a --ttl -1h":      "length of time",
		"audit --store typo.db":                           "no store at typo.db",
		"token revoke nothing":                            "no token with that id",
	} {
		expect(t, command(t, line), "^error: .*"+want)
	}
}

func TestLikelySlipsGetANote(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("r.jsonl", []byte(`{"_id": "a", "itemtype": "tsak"}`), 0o600); err != nil {
		t.Fatal(err)
	}

	expect(t, command(t, "token create --user ann --role edtor"), `did you mean "editor"`)
	expect(t, command(t, "import r.jsonl"), `no schema for \["tsak"\]`)
}

func TestFlagsHaveEnvironmentTwins(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("JOINERY_NO_AUTH", "true")
	t.Setenv("JOINERY_ROLE", "editor")

	expect(t, startServing(t, "").call(t, "", "write"), `^200 .*"user":""`)
	expect(t, startServing(t, "--role viewer").call(t, "", "write"), `forbidden`)
	t.Setenv("JOINERY_RATE_LIMIT", "many")
	expect(t, command(t, "serve"), "JOINERY_RATE_LIMIT is not a valid")
}

func TestTheDemoPrintsAWorkingTokenAndLeavesNothing(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	t.Setenv("TMPDIR", dir)
	server := startServing(t, "--demo")

	answer := server.call(t, server.await(t, `claude mcp add .*/mcp --header "Authorization: Bearer (\S+)"`), "write")

	expect(t, answer, `"user":"demo"`)
	if err := server.stop(); err != nil {
		t.Fatal(err)
	}
	if left, _ := os.ReadDir(dir); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

func TestShutdownLetsCallsFinish(t *testing.T) {
	t.Chdir(t.TempDir())
	started, finish := make(chan bool), make(chan bool)
	server := startServing(t, "--no-auth --role admin --drain-delay 2s", runtime.AddTool(spec.Tool{Name: "slow"},
		func(ctx context.Context, _ struct{}) (who, error) {
			close(started)
			<-finish
			return who{"finished"}, ctx.Err()
		}))
	expect(t, server.request(t, http.MethodGet, "/readyz", "", ""), "^200 OK ok\n$")
	answer, stopped := make(chan string), make(chan error)
	go func() { answer <- server.call(t, "", "slow") }()
	<-started

	go func() { stopped <- server.stop() }()

	server.await(t, "(draining)")
	expect(t, server.request(t, http.MethodGet, "/readyz", "", ""), "^503")
	expect(t, server.request(t, http.MethodGet, "/healthz", "", ""), "^200")
	time.AfterFunc(2100*time.Millisecond, func() { close(finish) })
	expect(t, <-answer, `"user":"finished"`)
	if err := <-stopped; err != nil {
		t.Error(err)
	}
}
