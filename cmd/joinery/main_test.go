package main

import (
	"bytes"
	"flag"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/joinery-mcp/joinery/internal/testenv"
)

var update = flag.Bool("update", false, "rewrite the golden files inside scripts")

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"joinery": main}) }

// runScripts runs the scripts in a folder. In them $CHECKOUT is this module,
// the go command works offline, "status N" checks joinery's exit code, "crlf"
// gives files the line ends of a Windows checkout, and "extract PATTERN FILE"
// saves a part of the last standard output.
func runScripts(t *testing.T, dir string) {
	t.Helper()
	vars := []string{"CHECKOUT=" + testenv.Checkout(t), "GOPROXY=off", "GOSUMDB=off"}
	for _, name := range []string{"GOCACHE", "GOMODCACHE", "GOFLAGS"} {
		vars = append(vars, name+"="+testenv.Output(t, exec.CommandContext(t.Context(), "go", "env", name)))
	}
	testscript.Run(t, testscript.Params{
		Dir:           dir,
		UpdateScripts: *update,
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars, vars...)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"status": exitStatus, "crlf": toCRLF, "extract": extract},
	})
}

func exitStatus(ts *testscript.TestScript, _ bool, args []string) {
	if err := ts.Exec(args[1], args[2:]...); err == nil || !strings.HasSuffix(err.Error(), "exit status "+args[0]) {
		ts.Fatalf("got %v, want exit status %s", err, args[0])
	}
}

func toCRLF(ts *testscript.TestScript, _ bool, files []string) {
	for _, file := range files {
		ts.Check(os.WriteFile(ts.MkAbs(file), bytes.ReplaceAll([]byte(ts.ReadFile(file)), []byte("\n"), []byte("\r\n")), 0o600))
	}
}

func extract(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(os.WriteFile(ts.MkAbs(args[1]), []byte(regexp.MustCompile(args[0]).FindString(ts.ReadFile("stdout"))), 0o600))
}

func TestGenerateScripts(t *testing.T) { runScripts(t, "testdata/generate") }

func TestProjectScripts(t *testing.T) {
	skipIfShort(t)
	runScripts(t, "testdata/project")
}
