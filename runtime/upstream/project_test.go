package upstream_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/joinery-mcp/joinery/internal/source"
	"github.com/joinery-mcp/joinery/internal/testenv"
	"github.com/joinery-mcp/joinery/spec"
)

func run(t *testing.T, dir, program string, args ...string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir = dir
	testenv.Output(t, cmd)
}

// initProject runs "joinery init" on a description, and returns the project's folder.
func initProject(t *testing.T, joinery, description string) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "api")
	run(t, ".", joinery, "init", dir, "--runtime", testenv.Checkout(t), "--openapi", description)
	return dir
}

func countOperations(file string) (n int) {
	for _, item := range source.ReadFile(file, spec.Pos{}, new(spec.Diagnostics)).Get("paths").Members() {
		for _, method := range []string{"get", "head", "post", "put", "patch", "delete", "options", "trace"} {
			if item.Get(method) != nil {
				n++
			}
		}
	}
	return n
}

func TestEveryDescriptionBecomesAServerThatHostsCanList(t *testing.T) {
	testenv.Long(t)
	files := descriptions(t)
	joinery := testenv.Build(t, "cmd/joinery")
	each(t, files, func(t *testing.T, file string) {
		dir := initProject(t, joinery, file)

		run(t, dir, joinery, "check")
		run(t, dir, joinery, "lint")
		server := testenv.Serve(t, testenv.Build(t, dir), "--no-auth", "--role", spec.Admin, "--upstream", newAPI(t, empty).URL)
		run(t, dir, "go", "vet", "./...")
		var listed, size int
		if _, err := fmt.Sscan(testenv.Output(t, testenv.Script(t, "testdata/list.mjs", server.URL+"/mcp")), &listed, &size); err != nil {
			t.Fatal(err)
		}

		contracts := spec.OpenContracts(os.DirFS(filepath.Join(dir, "generated", "api")))
		info, err := contracts.Server()
		if err != nil {
			t.Fatal(err)
		}
		tools, operations := len(contracts.ToolNames()), countOperations(file)
		wantListed, limit := tools, spec.MaxDirectBytes
		if info.Endpoints[0].Listing == spec.ListSearch {
			wantListed, limit = len(spec.SearchTools()), 4000
		}
		t.Logf("%d tools of %d operations; %d listed in %d bytes", tools, operations, listed, size)
		if tools*100 < operations*99 || listed != wantListed || size >= limit {
			t.Errorf("want 99%% as tools, and %d listed in under %d bytes", wantListed, limit)
		}
	})
}
