package main

import (
	"net/http"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/joinery-mcp/joinery/internal/oauthtest"
	"github.com/joinery-mcp/joinery/internal/testenv"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

func TestInitScripts(t *testing.T) {
	skipIfShort(t)
	testenv.Modules(t)
	runScripts(t, "testdata/init")
}

func TestInitFitsTheCodeThatItFinds(t *testing.T) {
	skipIfShort(t)
	testenv.Modules(t)
	const (
		config  = "version: 1\nname: app\ntools: {greet: {description: Greet., effect: read, input: {type: object}}}\n"
		program = "package main\n\nfunc main() {}\n"
		greet   = `package main
import ("context"; "example.com/app/generated/app")
func (handlers) Greet(context.Context, app.GreetInput) (out app.GreetOutput, err error) { return }`
	)
	for name, c := range map[string]struct {
		files map[string]string
		// dir is the project's folder in the module.
		dir, says, writes string
	}{
		"a program in another folder":  {map[string]string{"cmd/app/app.go": program}, ".", "program (cmd/app/app.go)", "generate.go"},
		"a program for another system": {map[string]string{"app_plan9.go": program}, ".", "program (app_plan9.go)", "generate.go"},
		"a program with no go.mod of its own": {
			map[string]string{"cmd/app/app.go": program}, "cmd/app", "program (app.go)", "cmd/app/generate.go"},
		"a library":             {map[string]string{"main.go": "package app\n"}, ".", "holds package app", "generate.go"},
		"a library's tests":     {map[string]string{"app_test.go": "package app_test\n"}, ".", "holds package app,", "generate.go"},
		"a go:generate line":    {map[string]string{"app.go": "package app\n\n//go:generate go tool joinery generate\n"}, ".", "holds package app", ""},
		"a name that main uses": {map[string]string{"names.go": "package main\n\nvar cli int\n"}, ".", "already declares cli", "generate.go"},
		"a package without main": {
			map[string]string{"main.go": "package main\n\nfunc help() {}\n"}, ".", "go run . serve", "handlers.go main2.go"},
		"handlers without main": {map[string]string{"handlers.go": greet}, ".", "go run . serve", "main.go"},
		"programs that are not the module's": {map[string]string{
			"gen.go": "//go:build ignore\n\n" + program, "testdata/app.go": program, "other/app.go": program, "other/go.mod": "module other\n", "lib/lib.go": "package lib\n",
		}, ".", "go run . serve", "handlers.go main.go"},
		"a server that is named as a part": {
			map[string]string{"joinery.yaml": config + "package: skills\n"}, ".", "go run . serve", "handlers.go main.go"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			root, m := t.TempDir(), offline(t)
			writeTree(t, root, map[string]string{"go.mod": "module example.com/app\n", filepath.Join(c.dir, "joinery.yaml"): config})
			writeTree(t, root, c.files)

			said := m.run(root, "joinery", "init", c.dir, "--runtime", testenv.Checkout(t))

			after := readTree(t, root)
			written := slices.DeleteFunc(jsonvalue.Keys(after), func(name string) bool {
				return filepath.Ext(name) != ".go" || strings.HasSuffix(name, "_gen.go") || after[name] == c.files[name]
			})
			if !strings.Contains(said, c.says) || strings.Join(written, " ") != c.writes {
				t.Errorf("init wrote %v, want %q; it said, and should have said %q:\n%s", written, c.writes, c.says, said)
			}
			m.run(root, "go", "mod", "tidy", "-diff")
			m.run(root, "go", "vet", "./...")
		})
	}
}

func TestInitWithJOESchemasAloneServesTheBuiltInTools(t *testing.T) {
	dir := moduleDir(t)
	writeFile(t, filepath.Join(dir, "_schemas", "animal.js"), []byte(`module.exports = {fields: ['name', {name: 'legs', type: 'int'}]}`))

	initModule(t, dir, "--joe-schemas", filepath.Join(dir, "_schemas"))

	serve := exec.CommandContext(t.Context(), testenv.Build(t, dir), "serve", "--demo", "--listen", "127.0.0.1:0")
	server := testenv.Start(t, serve)
	client, token := oauthtest.New(t, "", "", server.URL), server.Await(t, `Token: (\S+)\n`)
	client.Want(client.Call(token, "hydrate", `{}`), http.StatusOK, `"schemaSummary":{"animal"`)
	client.Want(client.Call(token, "saveObject", `{"object": {"itemtype": "animal", "name": "Emu", "legs": 2}}`), http.StatusOK, `"_rev":`)
	client.Want(client.Call(token, "search", `{"itemtype": "animal", "query": {"legs": 2}}`), http.StatusOK, `"name":"Emu"`)
}
