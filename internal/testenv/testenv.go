// Package testenv runs servers for tests, and finds what some tests need beyond
// Go: without it a test is skipped, or fails when CI is set. Only tests import it.
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
)

func missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatalf("CI is set, but %s", what)
	}
	t.Skip(what)
}

// Long skips a test that takes long by its nature, unless JOINERY_TEST_LONG is
// set. With -short it is always skipped.
func Long(t testing.TB) {
	t.Helper()
	if os.Getenv("JOINERY_TEST_LONG") == "" || testing.Short() {
		t.Skip("takes long; set JOINERY_TEST_LONG=1, and leave out -short")
	}
}

// cacheModules downloads all that go mod tidy reads in the checkout, and reports
// whether it could. An untidy checkout, which prints a diff, is no matter here.
var cacheModules = sync.OnceValue(func() bool {
	cmd := exec.Command("go", "mod", "tidy", "-diff")
	cmd.Dir = packageDir
	diff, err := cmd.Output()
	return err == nil || len(diff) > 0
})

// Modules lets go mod tidy work offline in a module that uses Joinery. Tidying
// needs more than any build does: the modules of other systems, and of tests.
func Modules(t testing.TB) {
	t.Helper()
	if !cacheModules() {
		missing(t, "the go command cannot get the modules that go mod tidy reads")
	}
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

// packageDir is the folder of the package under test, whatever t.Chdir does later.
var packageDir, _ = os.Getwd()

// Checkout returns the root of this module.
func Checkout(t testing.TB) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "go", "env", "GOMOD")
	cmd.Dir = packageDir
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
