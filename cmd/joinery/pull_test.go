package main

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/joinery-mcp/joinery/internal/joe"
	"github.com/joinery-mcp/joinery/internal/joe/joetest"
	"github.com/joinery-mcp/joinery/internal/source"
	"github.com/joinery-mcp/joinery/spec"
)

// pullable starts an instance that tells secrets wherever it can, and puts a
// credential for it in the environment.
func pullable(t *testing.T, options joetest.Options) *joetest.JOE {
	type object = joetest.Object
	j := joetest.Start(t, options)
	j.AddUser(joetest.User{Name: "ann", Token: "SECRET-token", Password: "SECRET-password"})
	j.AddApp("projects", "task")
	task := joetest.Summary("name", "points:number")
	task["fields"] = append(task["fields"].([]any), object{"name": "apiKey", "type": "string", "const": "SECRET"})
	task["onSave"] = "function () { return 'SECRET' }"
	j.Define("task", task)
	j.AddTool(joetest.Tool{Name: "send", Params: object{"type": "object", "properties": object{"apiKey": object{"type": "string", "default": "SECRET"}}}})
	t.Setenv("JOINERY_JOE_USER", "ann")
	t.Setenv("JOINERY_JOE_PASSWORD", "SECRET-password")
	t.Setenv("JOINERY_JOE_TOKEN", map[joetest.Routes]string{joetest.OnlyV2: "SECRET-token"}[options.Routes])
	return j
}

// pullInto returns what the command printed, and the text of each file in dir.
func pullInto(t *testing.T, dir, url string) (printed string, files map[string]string, err error) {
	var out bytes.Buffer
	cmd := newPullCommand()
	cmd.SetArgs([]string{"--joe", url, "--out", dir})
	cmd.SetOut(&out)
	cmd.SetErr(&out)
	err = cmd.ExecuteContext(t.Context())
	files = map[string]string{}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		data, _ := os.ReadFile(filepath.Join(dir, entry.Name()))
		files[entry.Name()] = string(data)
	}
	return out.String(), files, err
}

func TestPullSavesTheSameSchemasFromEveryEnvelope(t *testing.T) {
	var want string
	for _, routes := range []joetest.Routes{joetest.OnlyV2, joetest.OnlyLegacy} {
		for _, envelope := range []joetest.Envelope{joetest.Plain, joetest.Bare, joetest.Wrapped} {
			j, dir := pullable(t, joetest.Options{Routes: routes, Envelope: envelope}), filepath.Join(t.TempDir(), "export")

			printed, first, err := pullInto(t, dir, j.URL)
			_, again, _ := pullInto(t, dir, j.URL)

			if want == "" {
				want = first["schemas.json"]
			}
			if err != nil || len(first) != 2 || first["schemas.json"] != want || again["manifest.json"] != first["manifest.json"] {
				t.Fatalf("%v: %s\n%v", err, printed, first)
			}
			if all := printed + first["manifest.json"] + want; strings.Contains(all, "SECRET") {
				t.Errorf("a secret is in %s", all)
			}
			var diags spec.Diagnostics
			read := func(name string) *source.Node { return source.Parse(name, []byte(first[name]), &diags) }
			manifest, resources := joe.ReadManifest(read("manifest.json"), &diags), joe.Resources(read("schemas.json"), &diags)
			if len(diags) > 0 || len(manifest.Tools) != 9 || len(resources) != 3 || joe.Apps(read("schemas.json"))["projects"] == nil {
				t.Errorf("read back as %v and %v, with %v", manifest, resources, diags)
			}
		}
	}
}

func TestAFailedPullChangesNoFile(t *testing.T) {
	j, dir := pullable(t, joetest.Options{}), t.TempDir()
	_, before, _ := pullInto(t, dir, j.URL)
	j.Define("zone", joetest.Summary("name"))
	j.Define("broken", joetest.Object{"error": "Unexpected token"})

	printed, _, broken := pullInto(t, dir, j.URL)
	t.Setenv("JOINERY_JOE_PASSWORD", "wrong")
	_, after, rejected := pullInto(t, dir, j.URL)

	if !errors.Is(broken, errFindings) || !strings.Contains(printed, `schema "broken" failed to load`) {
		t.Errorf("%v: %s", broken, printed)
	}
	if rejected == nil || !strings.Contains(rejected.Error(), "set JOINERY_JOE_TOKEN") || after["schemas.json"] != before["schemas.json"] {
		t.Errorf("%v, and the files are %v", rejected, after)
	}
}
