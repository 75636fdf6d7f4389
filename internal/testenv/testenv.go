// Package testenv runs servers for tests, and finds what some tests need beyond
// Go: without it a test is skipped, or fails when CI is set. Only tests import it.
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

func missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatalf("CI is set, but %s", what)
	}
	t.Skip(what)
}

// Var returns an environment variable that the test needs.
func Var(t testing.TB, name string) string {
	t.Helper()
	value := os.Getenv(name)
	if value == "" {
		missing(t, name+" is not set")
	}
	return value
}

// Program returns the path of a program that the test needs.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		missing(t, name+" is not on PATH")
	}
	return path
}

// Corpus returns a path inside the folder of third-party input. The folder is
// not in the repository, so a CI run that lacks it says so with JOINERY_CORPUS=none.
func Corpus(t testing.TB, path ...string) string {
	t.Helper()
	if os.Getenv("JOINERY_CORPUS") == "none" {
		t.Skip("this run has no third-party input")
	}
	return filepath.Join(append([]string{Var(t, "JOINERY_CORPUS")}, path...)...)
}

// started is the folder of the package under test, whatever t.Chdir does later.
var started, _ = os.Getwd()

// Checkout returns the root of this module.
func Checkout(t testing.TB) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "go", "env", "GOMOD")
	cmd.Dir = started
	return filepath.Dir(Output(t, cmd))
}

// Node prepares to run Node in a folder that holds the packages of
// .ci/node/package.json as node_modules.
func Node(t testing.TB, args ...string) *exec.Cmd {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), Program(t, "node"), args...)
	cmd.Dir = Var(t, "JOINERY_TEST_NODE")
	return cmd
}

// Script prepares to run an ES module that may import those packages.
func Script(t testing.TB, file string, args ...string) *exec.Cmd {
	t.Helper()
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	return Node(t, append([]string{"--input-type=module", "--eval", string(text), "--"}, args...)...)
}
