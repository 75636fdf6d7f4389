package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/joinery-mcp/joinery/internal/release"
	"github.com/joinery-mcp/joinery/internal/source"
	"github.com/joinery-mcp/joinery/internal/testenv"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

// testModule is the path of the modules that initModule makes.
const testModule = release.Module + "/server"

func skipIfShort(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("compiles other modules")
	}
}

// moduleDir returns a folder outside the checkout, for a module to be made in.
func moduleDir(t *testing.T) string {
	t.Helper()
	skipIfShort(t)
	return filepath.Join(t.TempDir(), "server")
}

func initModule(t *testing.T, dir string, flags ...string) {
	t.Helper()
	offline(t).run("", "joinery", append([]string{"init", dir, "--module", testModule, "--runtime", testenv.Checkout(t)}, flags...)...)
}

func writeFile(t *testing.T, name string, data []byte) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(name, data, 0o600); err != nil {
		t.Fatal(err)
	}
}

func writeJSON(t *testing.T, name string, v any) {
	t.Helper()
	data, err := jsonvalue.Encode(v)
	if err != nil {
		t.Fatal(err)
	}
	writeFile(t, name, data)
}

var toolDeclaration = regexp.MustCompile(`(?m)^var \S+ = runtime\.Tool\[(\S+), (\S+)\]\{Name: (".*")\}$`)

// drive vets a module, and runs the tests of testdata/driver inside it.
func drive(t *testing.T, dir string) {
	t.Helper()
	files, _ := filepath.Glob(filepath.Join(dir, "generated", "*", "tools*_gen.go"))
	var sides strings.Builder
	for _, file := range files {
		code, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, m := range toolDeclaration.FindAllStringSubmatch(string(code), -1) {
			fmt.Fprintf(&sides, "%s: {reflect.TypeFor[gen.%s](), reflect.TypeFor[gen.%s]()},\n", m[3], m[1], m[2])
		}
	}
	writeFile(t, filepath.Join(dir, "sides_test.go"), fmt.Appendf(nil, `package main
import ("reflect"; gen "%s/generated/%s")
var config = gen.New(handlers{})
var sides = map[string][2]reflect.Type{%s}`, testModule, filepath.Base(filepath.Dir(files[0])), &sides))
	if err := os.CopyFS(dir, os.DirFS("testdata/driver")); err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), "go", "test", "-v", "-vet=all", "./...")
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "GOPROXY=off")
	out, err := cmd.CombinedOutput()
	for line := range strings.Lines(string(out)) {
		if !strings.Contains(line, "level=INFO") {
			t.Logf("%.600s", strings.TrimSpace(line))
		}
	}
	if err != nil {
		t.Fatal(err)
	}
}

func TestAwkwardSchemasCompileAndRoundTrip(t *testing.T) {
	dir := moduleDir(t)
	if err := os.CopyFS(dir, os.DirFS("testdata/awkward")); err != nil {
		t.Fatal(err)
	}
	writeFile(t, filepath.Join(dir, "calls.json"), []byte(`[
		{"Tool": "new", "Admit": true, "Arguments": {"-": "", "StartTime_lt": "", "StartTime_gt": "", "ID": 1.0}},
		{"Tool": "new", "Refuse": true, "Arguments": {"-": "", "StartTime_lt": "", "StartTime_gt": "", "id": ""}},
		{"Tool": "new", "Refuse": true, "Arguments": {"-": "", "StartTime<": "", "id": ""}}]`))

	initModule(t, dir)

	drive(t, dir)
}

func TestRealDescriptionsRoundTrip(t *testing.T) {
	testenv.Long(t)
	for _, file := range []string{"box.json", "qdrant.json"} {
		t.Run(file, func(t *testing.T) {
			dir := moduleDir(t)

			initModule(t, dir, "--openapi", testenv.Corpus(t, "openapi", file))

			drive(t, dir)
		})
	}
}

func TestRealToolLists(t *testing.T) {
	testenv.Long(t)
	for _, file := range []string{"github-2025-09.json", "github-2025-12.json"} {
		t.Run(file, func(t *testing.T) {
			dir, path := moduleDir(t), testenv.Corpus(t, "tools", file)
			var want []string
			for _, tool := range source.ReadFile(path, spec.Pos{}, new(spec.Diagnostics)).Get("tools").Items() {
				want = append(want, tool.Get("name").Str())
			}

			initModule(t, dir, "--tools", path)
			server := testenv.Serve(t, testenv.Build(t, dir), "--no-auth", "--role", "admin", "--rate-limit", "0")
			session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).
				Connect(t.Context(), &mcp.StreamableClientTransport{Endpoint: server.URL + "/mcp"}, nil)
			if err != nil {
				t.Fatal(err)
			}
			defer session.Close()

			var got []string
			for tool, err := range session.Tools(t.Context(), nil) {
				if err != nil {
					t.Fatal(err)
				}
				got = append(got, tool.Name)
				expectCode(t, session, tool.Name, map[string]any{"undeclared": 1}, "invalid_arguments")
			}
			slices.Sort(want)
			if !slices.Equal(got, want) {
				t.Errorf("listed %v, want %v", got, want)
			}
			expectCode(t, session, "list_branches", map[string]any{"owner": "a"}, "invalid_arguments")
			expectCode(t, session, "list_branches", map[string]any{"owner": "a", "repo": "b", "perPage": 101}, "invalid_arguments")
			expectCode(t, session, "list_branches", map[string]any{"owner": "a", "repo": "b"}, "unsupported")
			drive(t, dir)
		})
	}
}

func expectCode(t *testing.T, session *mcp.ClientSession, tool string, arguments map[string]any, code string) {
	t.Helper()
	result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: arguments})
	if err != nil {
		t.Fatal(err)
	}
	if text := result.Content[0].(*mcp.TextContent).Text; !result.IsError || !strings.Contains(text, `"code":"`+code+`"`) {
		t.Errorf("%s %v: got %s, want %s", tool, arguments, text, code)
	}
}
