package released

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/joinery-mcp/joinery/internal/testenv"
)

const (
	releaseCommit = "0f18e2c39701b318e3c411e6841f2b1acb260b46"
	joineryModule = "github.com/joinery-mcp/joinery"
	// userModule lies outside joineryModule, so it cannot import internal packages.
	userModule = "example.com/user"
)

func TestExamplesRegenerateAndCompile(t *testing.T) {
	testenv.Long(t)
	checkout, dir := testenv.Checkout(t), t.TempDir()
	extractExamples(t, checkout, dir)
	requireCheckout(t, checkout, dir)

	runGo(t, dir, "generate", "./...")
	runGo(t, dir, "build", "./...")

	for _, name := range []string{"helpdesk", "okf", "petstore", "shop"} {
		// This fails if go generate has passed over an example.
		runGo(t, filepath.Join(dir, "examples", name), "tool", "joinery", "check")
	}
}

// extractExamples writes the release's examples, less their tests, as part of
// userModule. Their old output stays, since a user who upgrades generates over it.
func extractExamples(t *testing.T, checkout, dir string) {
	t.Helper()
	git := testenv.Program(t, "git")
	if exec.CommandContext(t.Context(), git, "-C", checkout, "cat-file", "-e", releaseCommit+"^{commit}").Run() != nil {
		t.Skip("this clone lacks commit " + releaseCommit)
	}
	name := filepath.Join(t.TempDir(), "examples.zip")
	testenv.Output(t, exec.CommandContext(t.Context(), git, "-C", checkout, "archive", "--output", name, releaseCommit, "examples"))
	archive, err := zip.OpenReader(name)
	must(t, err)
	defer archive.Close()
	for _, file := range archive.File {
		if file.FileInfo().IsDir() || strings.HasSuffix(file.Name, "_test.go") {
			continue
		}
		data, err := fs.ReadFile(archive, file.Name)
		must(t, err)
		data = bytes.ReplaceAll(data, []byte(`"`+joineryModule+"/examples/"), []byte(`"`+userModule+"/examples/"))
		target := filepath.Join(dir, file.Name)
		must(t, os.MkdirAll(filepath.Dir(target), 0o700))
		must(t, os.WriteFile(target, data, 0o600))
	}
}

// requireCheckout starts from the checkout's requirements and sums, so that the
// module needs nothing that the module cache lacks.
func requireCheckout(t *testing.T, checkout, dir string) {
	t.Helper()
	for _, name := range []string{"go.mod", "go.sum"} {
		data, err := os.ReadFile(filepath.Join(checkout, name))
		must(t, err)
		must(t, os.WriteFile(filepath.Join(dir, name), data, 0o600))
	}
	runGo(t, dir, "mod", "edit", "-module", userModule, "-require", joineryModule+"@v0.0.0",
		"-replace", joineryModule+"="+checkout, "-tool", joineryModule+"/cmd/joinery")
}

func runGo(t *testing.T, dir string, args ...string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "go", args...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "GOPROXY=off", "GOWORK=off")
	testenv.Output(t, cmd)
}
