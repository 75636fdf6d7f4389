//go:build unix

package main

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/joinery-mcp/joinery/internal/oauthtest"
	"github.com/joinery-mcp/joinery/internal/testenv"
)

// A devRun is one run of joinery dev, and a client of its server.
type devRun struct {
	*oauthtest.Flow
	t               *testing.T
	cmd             *exec.Cmd
	dir, tmp, token string
	log             string
	// read is how much of the log await has passed.
	read int
}

func startDev(t *testing.T, dir string, args ...string) *devRun {
	t.Helper()
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	d := &devRun{t: t, dir: dir, tmp: t.TempDir(), log: log.Name()}
	d.cmd = exec.CommandContext(t.Context(), "joinery", append([]string{"dev", "--listen", "127.0.0.1:0"}, args...)...)
	d.cmd.Dir, d.cmd.Stdout, d.cmd.Stderr = dir, log, log
	d.cmd.Env = append(os.Environ(), "GOPROXY=off", "TMPDIR="+d.tmp)
	if err := d.cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = d.cmd.Wait() })
	return d
}

func (d *devRun) output() string {
	text, _ := os.ReadFile(d.log)
	return string(text)
}

// await waits for the next match of pattern, and returns its last group.
func (d *devRun) await(pattern string) string {
	d.t.Helper()
	want := regexp.MustCompile(pattern)
	for deadline := time.Now().Add(5 * time.Minute); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		text := d.output()[d.read:]
		if at := want.FindStringSubmatchIndex(text); at != nil {
			d.read += at[1]
			return text[at[len(at)-2]:at[len(at)-1]]
		}
	}
	d.t.Fatalf("dev never printed %s:\n%s", pattern, d.output())
	return ""
}

func (d *devRun) connect() {
	d.t.Helper()
	d.Flow = oauthtest.New(d.t, "", "", d.await(`URL: +(\S+)/mcp\n`))
	d.token = d.await(`Token: (\S+)\n`)
}

// save replaces a file as editors do: it writes another, and renames that.
func (d *devRun) save(name, text string) {
	d.t.Helper()
	name = filepath.Join(d.dir, name)
	writeFile(d.t, name+"~", []byte(text))
	if err := os.Rename(name+"~", name); err != nil {
		d.t.Fatal(err)
	}
}

func (d *devRun) expect(tool, arguments, want string) {
	d.t.Helper()
	d.Want(d.Call(d.token, tool, arguments), http.StatusOK, want)
}

// servers returns the addresses of the servers that still listen.
func (d *devRun) servers() (addresses []string) {
	for _, match := range regexp.MustCompile(`listening address=(\S+)`).FindAllStringSubmatch(d.output(), -1) {
		if conn, err := new(net.Dialer).DialContext(d.t.Context(), "tcp", match[1]); err == nil {
			conn.Close()
			addresses = append(addresses, match[1])
		}
	}
	return addresses
}

// probe asks for /healthz without pause, until the returned function says how that went.
func (d *devRun) probe() func() error {
	stop, result := make(chan struct{}), make(chan error, 1)
	go func() {
		for {
			reply, err := http.Get(d.URL + "/healthz")
			if err == nil {
				err = reply.Body.Close()
				if reply.StatusCode != http.StatusOK {
					err = errors.New(reply.Status)
				}
			}
			select {
			case <-stop:
			case <-time.After(5 * time.Millisecond):
				if err == nil {
					continue
				}
			}
			result <- err
			return
		}
	}()
	return func() error { close(stop); return <-result }
}

const (
	devConfig = `version: 1
name: server
resources:
  note: {schema: ../specs/note.yaml}
tools:
  greet: {description: Greet., effect: read, input: {type: object}, output: {properties: {text: {type: string}}, required: [text]}}
`
	devHandlers = `package main

import (
	"context"

	"` + testModule + `/generated/server"
	"` + testModule + `/words/en"
)

func (handlers) Greet(context.Context, server.GreetInput) (server.GreetOutput, error) {
	return server.GreetOutput{Text: en.Hello}, nil
}
`
	devPolicy = "{version: 1, extends: defaults}"
)

// devProject makes a module whose schemas lie outside it.
func devProject(t *testing.T) string {
	t.Helper()
	dir := moduleDir(t)
	for name, text := range map[string]string{
		"joinery.yaml":        devConfig,
		"policy.yaml":         devPolicy,
		"../specs/note.yaml":  "{type: object, properties: {title: {$ref: ../common/text.yaml}}}",
		"../common/text.yaml": "{type: string}",
	} {
		writeFile(t, filepath.Join(dir, name), []byte(text))
	}
	initModule(t, dir)
	return dir
}

func TestDevFollowsEditsAndOutlastsErrors(t *testing.T) {
	testenv.Long(t)
	d := startDev(t, devProject(t), "--", "--policy", "policy.yaml", "--rate-limit", "0")
	d.connect()
	d.expect("create_note", `{"title": "Buy oat milk"}`, "_rev")
	d.expect("greet", `{}`, "unsupported")
	outage := d.probe()

	t.Log("a handler whose package is missing, and then comes in a new folder")
	d.save("handlers.go", devHandlers)
	d.await(`(?s)words/en.*the build failed; the last good server keeps running`)
	d.expect("greet", `{}`, "unsupported")
	d.save("words/en/hello.txt", "Hello")
	d.save("words/en/en.go", "package en\n\nimport _ \"embed\"\n\n//go:embed hello.txt\nvar Hello string\n")
	d.await(`restarted`)
	d.expect("greet", `{}`, "Hello")

	t.Log("an embedded file")
	d.save("words/en/hello.txt", "Howdy")
	d.await(`restarted`)
	d.expect("greet", `{}`, "Howdy")

	t.Log("a file that a source refers to")
	d.save("../common/text.yaml", "{type: string, maxLength: 20}")
	d.await(`(?s)breaking: .*the old \w+ accepts.*restarted`)
	d.expect("create_note", `{"title": "A title of more than twenty letters"}`, "invalid_arguments")

	t.Log("a bad config, and its repair")
	d.save("joinery.yaml", devConfig+"lisitng: direct\n")
	d.await(`(?s)joinery.yaml:7:1: .*UNKNOWN_KEY.*the last good server keeps running`)
	d.expect("greet", `{}`, "Howdy")
	d.save("joinery.yaml", devConfig)
	d.await(`the server is up to date`)

	t.Log("a tool without a handler")
	d.save("joinery.yaml", devConfig+"  wave: {description: Wave., effect: read, input: {type: object}}\n")
	d.await(`(?s)additive: wave.*joinery scaffold`)
	d.save("joinery.yaml", devConfig)
	d.await(`the server is up to date`)

	t.Log("a policy with which the server does not start, and another")
	d.save("policy.yaml", "{version: 1, rolez: {}}")
	d.await(`(?s)rolez.*did not start.*the last good server keeps running`)
	d.expect("greet", `{}`, "Howdy")
	d.save("policy.yaml", `{version: 1, roles: {admin: {tools: [list_notes], records: {note: {allow: [read]}}}}}`)
	d.await(`restarted`)
	d.expect("list_notes", `{}`, "Buy oat milk")
	if reply := d.Call(d.token, "greet", `{}`); strings.Contains(reply.Body, "Howdy") {
		t.Errorf("the new policy is not in force: %s", reply.Body)
	}

	if err := outage(); err != nil {
		t.Errorf("a request failed during the restarts: %v", err)
	}
	if err := errors.Join(d.cmd.Process.Signal(syscall.SIGTERM), d.cmd.Wait()); err != nil {
		t.Errorf("stopping: %v", err)
	}
	if left, _ := os.ReadDir(d.tmp); len(left) > 0 || d.servers() != nil {
		t.Errorf("dev left the files %v and the servers %v", left, d.servers())
	}
	if restarts := strings.Count(d.output(), "restarted"); restarts != 4 || strings.Count(d.output(), "Token:") != 1 {
		t.Errorf("want one token and 4 restarts:\n%s", d.output())
	}
}

func TestDevWaitsForAFirstBuildRestartsAndItsServerDiesWithIt(t *testing.T) {
	dir := devProject(t)
	writeFile(t, filepath.Join(dir, "joinery.yaml"), []byte("version: [1"))
	writeFile(t, filepath.Join(dir, "crash.go"), []byte(`package main

import ("os"; "time")

func init() {
	go func() {
		for os.Remove("server/crash") != nil { time.Sleep(20 * time.Millisecond) }
		os.Exit(3)
	}()
}
`))
	d := startDev(t, filepath.Dir(dir), "-c", "server/joinery.yaml")
	d.await(`nothing was generated; waiting for a change`)
	d.save("server/joinery.yaml", devConfig)
	d.connect()

	d.save("server/crash", "")
	d.await(`the server stopped: exit status 3; waiting for a change`)
	d.Want(d.Get("/healthz"), http.StatusServiceUnavailable, "joinery dev says why")
	d.save("server/joinery.yaml", devConfig+"\n")
	d.await(`restarted`)
	d.expect("list_notes", `{}`, "items")
	d.save("common/text.yaml", "{type: string, maxLength: 2}")
	d.await(`(?s)breaking: .*restarted`)
	d.expect("create_note", `{"title": "Too long"}`, "invalid_arguments")
	if err := d.cmd.Process.Kill(); err != nil {
		t.Fatal(err)
	}

	for deadline := time.Now().Add(time.Minute); d.servers() != nil; time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("%v outlived dev", d.servers())
		}
	}
}

func TestDevRefusesWhatItCannotServe(t *testing.T) {
	dir := t.TempDir()
	writeFile(t, filepath.Join(dir, "joinery.yaml"), []byte(devConfig))
	for args, want := range map[string]string{
		"-c other.yaml":            "joinery init",
		"policy.yaml":              "after --",
		"--listen 0.0.0.0:0":       "loopback only",
		"-- --oauth --listen=:0":   "loopback only",
		"-- --rate-limit 0 --demo": "lose the records and tokens",
		"-- --stdio":               "leave out --stdio",
		"--listen 127.0.0.1:0":     "no Go module",
	} {
		cmd := exec.CommandContext(t.Context(), "joinery", append([]string{"dev"}, strings.Fields(args)...)...)
		cmd.Dir = dir

		out, err := cmd.CombinedOutput()

		if fmt.Sprint(err) != "exit status 2" || !strings.Contains(string(out), want) {
			t.Errorf("dev %s: %v: %s; want %q", args, err, out, want)
		}
	}
}

func TestDevSaysWhyItCannotRunAnApplication(t *testing.T) {
	const linksMain = `package main

import ("os"; "time"; "github.com/joinery-mcp/joinery/runtime/cli")

func main() {
	if os.Args[1] == "mcp" {
		cli.Main(nil)
	}
	pause, _ := time.ParseDuration(os.Getenv("PAUSE"))
	time.Sleep(pause)
}`
	dir := devProject(t)
	writeTree(t, dir, map[string]string{
		// It imports cli, as an application that uses a part does, and would never end.
		"embedded/main.go":   "package main\n\nimport (\"time\"; _ \"github.com/joinery-mcp/joinery/runtime/cli\")\n\nfunc main() { time.Sleep(time.Hour) }",
		"subcommand/main.go": linksMain,
	})

	t.Run("that never calls cli.Main", func(t *testing.T) {
		d := startDev(t, dir, "--main", "embedded")

		d.await(`embedded: the program does not call cli.Main.*go generate`)
		if err := d.cmd.Wait(); d.cmd.ProcessState.ExitCode() != exitCouldNotRun {
			t.Errorf("dev ended with %v", err)
		}
	})
	for pause, want := range map[string]string{"0s": "ended without serving", "1m": "still waiting"} {
		t.Run("that runs for "+pause+" without serving", func(t *testing.T) {
			if pause != "0s" {
				testenv.Long(t)
			}
			t.Setenv("PAUSE", pause)

			d := startDev(t, dir, "--main", "subcommand")

			d.await(want + `.*must call cli.Main`)
			if err := errors.Join(d.cmd.Process.Signal(syscall.SIGTERM), d.cmd.Wait()); err != nil {
				t.Errorf("stopping: %v", err)
			}
		})
	}
}
