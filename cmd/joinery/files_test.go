package main

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/joinery-mcp/joinery/internal/testenv"
)

func writeTree(t *testing.T, dir string, files map[string]string) {
	t.Helper()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func readTree(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(os.DirFS(dir), path)
		files[path] = string(data)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

// chain returns definitions d0 to dN, each of which uses the next where level says NEXT.
func chain(n int, prefix, level string) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, `"d%d":%s,`, i, strings.ReplaceAll(level, "NEXT", fmt.Sprintf(`{"$ref":"#/%s/d%d"}`, prefix, i+1)))
	}
	return fmt.Sprintf(`{%s"d%d":{"type":"object","properties":{"a":{}}}}`, &b, n)
}

func TestExplosiveSpecsAreRefusedUnderAMemoryCap(t *testing.T) {
	if testing.Short() || runtime.GOOS != "linux" {
		t.Skip("runs the program under Linux's limits")
	}
	program := testenv.Build(t, "cmd/joinery")
	const tool, resource, openAPI = "tools: {t: {input: s.json}}", "resources: {r: {schema: s.json}}", "sources: [{openapi: {file: s.json}}]"
	type bomb struct{ config, file, rule string }
	bombs := map[string]bomb{
		"bytes":        {tool, strings.Repeat(" ", 65<<20), "FILE_TOO_LARGE"},
		"values":       {tool, "[" + strings.Repeat("0,", 20e6) + "0]", "FILE_TOO_LARGE"},
		"deep JSON":    {tool, strings.Repeat("[", 1e6), "TOO_DEEP"},
		"deep YAML":    {"x: " + strings.Repeat("[", 1e6), "", "TOO_DEEP"},
		"aliased text": {"x: [&a " + strings.Repeat("x", 1e6) + ", &b [" + strings.Repeat("*a,", 300) + "], " + strings.Repeat("*b,", 300) + "]", "", "TOO_LARGE"},
		"record paths": {resource, `{"$ref":"#/$defs/d0","$defs":` + chain(40, "$defs", `{"properties":{"l":NEXT,"r":NEXT}}`) + "}", "SCHEMA_TOO_COMPLEX"},
	}
	for name, c := range map[string]struct {
		levels int
		level  string
	}{
		"allOf":     {40, `{"allOf":[NEXT,NEXT]}`},
		"anyOf":     {40, `{"anyOf":[NEXT,NEXT]}`},
		"extension": {15, `{"properties":{"l":{"allOf":[NEXT,{"properties":{"x":{}}}]},"r":{"allOf":[NEXT,{"properties":{"y":{}}}]}}}`},
		"aliases":   {9000, "NEXT"},
	} {
		plain := `{"properties":{"x":{"$ref":"#/$defs/d0"}},"$defs":` + chain(c.levels, "$defs", c.level) + "}"
		api := `{"swagger":"2.0","paths":{"/a":{"post":{"parameters":[{"in":"body","name":"b","schema":{"$ref":"#/definitions/d0"}}],` +
			`"responses":{"200":{"schema":{"$ref":"#/definitions/d0"}}}}}},"definitions":` + chain(c.levels, "definitions", c.level) + "}"
		bombs[name+" in a tool"] = bomb{tool, plain, "SCHEMA_TOO_COMPLEX"}
		bombs[name+" in a resource"] = bomb{resource, plain, "SCHEMA_TOO_COMPLEX"}
		if name != "allOf" { // an API's parts are merged, each once
			bombs[name+" in an API"] = bomb{openAPI, api, "SCHEMA_TOO_COMPLEX"}
		}
	}
	for name, b := range bombs {
		t.Run(name, func(t *testing.T) {
			// Limits on processor time and address space hold on a busy machine too.
			cmd := exec.CommandContext(t.Context(), "sh", "-c", `ulimit -v 2500000 && ulimit -t 10 && exec "$0" generate`, program)
			cmd.Dir, cmd.Env = t.TempDir(), []string{"GOMAXPROCS=2", "MALLOC_ARENA_MAX=1"}
			writeTree(t, cmd.Dir, map[string]string{"joinery.yaml": "version: 1\nname: b\n" + b.config, "s.json": b.file})

			out, err := cmd.CombinedOutput()

			if cmd.ProcessState.ExitCode() != exitFindings || !strings.Contains(string(out), "["+b.rule+"]") {
				t.Errorf("got %v and %.600s, want %s", err, out, b.rule)
			}
		})
	}
}

func TestAKilledGenerateIsMendedByTheNext(t *testing.T) {
	if testing.Short() {
		t.Skip("builds and kills the program")
	}
	program := testenv.Build(t, "cmd/joinery")
	project := func(dir, prefix string) *exec.Cmd {
		var tools strings.Builder
		for i := range 500 {
			fmt.Fprintf(&tools, "  %s%03d: {input: {}}\n", prefix, i)
		}
		writeTree(t, dir, map[string]string{
			"joinery.yaml": "version: 1\nname: k\noutput: out\ntools:\n" + tools.String(),
			"out/mine.go":  "package out\n", "out/mine_gen.go": "package out\n", "out/contracts/defs/Mine.json": "{}",
		})
		return exec.CommandContext(t.Context(), program, "generate", "-c", filepath.Join(dir, "joinery.yaml"))
	}
	generate := func(dir, prefix string) {
		if out, err := project(dir, prefix).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
	}
	clean := t.TempDir()
	generate(clean, "c")
	want := readTree(t, clean)
	// Going from tools a to tools b, each of these files marks a moment of the writing.
	for moment, exists := range map[string]bool{"tools/a000.json": false, "tools/b000.json": true, "tools/b499.json": true} {
		dir := t.TempDir()
		generate(dir, "a")
		cmd := project(dir, "b")
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(100 * time.Microsecond) {
			if _, err := os.Stat(filepath.Join(dir, "out/contracts", moment)); (err == nil) == exists {
				break
			}
		}
		_ = cmd.Process.Kill() // it may just have finished
		t.Log(moment, cmd.Wait())

		generate(dir, "c")

		if got := readTree(t, dir); !maps.Equal(got, want) || got["out/mine_gen.go"] == "" || got["out/contracts/defs/Mine.json"] == "" {
			t.Errorf("after a kill at %s the folder has %d files that are not the %d of a clean run", moment, len(got), len(want))
		}
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	if testing.Short() {
		t.Skip("builds the program")
	}
	program := testenv.Build(t, "cmd/joinery")
	sources := map[string]string{
		"joinery.yaml": "version: 1\nname: saved\noutput: out put\nsources:\n  - joe: {manifest: joe/manifest.json, schemas: [joe/schemas.json, my schemas]}\n" +
			"  - openapi: {file: api/petstore.yaml}\n  - contracts: {dir: 'мои #1 100%'}\nskill: {file: guide.md}\n" +
			"tools:\n  заказ: &mild\n    effect: read\n    description: |\n      One.\n      Two.\n  other: {<<: *mild, input: {}}\n",
		"guide.md":           "## Ours\n\nOne.\nTwo.\n",
		"my schemas/memo.js": "module.exports = {\n  info: `One.\nTwo.`,\n  fields: ['größe'],\n}\n",
		"мои #1 100%/заказ.input.schema.json":  "{\n\"properties\": {\"名前\": {\"$ref\": \"shared%20parts.json\"}}\n}\n",
		"мои #1 100%/заказ.output.schema.json": "{\n\"$ref\": \"shared parts.json\"\n}\n",
		"мои #1 100%/shared parts.json":        "{\n\"properties\": {\"größe\": {\"type\": \"integer\"}}\n}\n",
	}
	for name, text := range readTree(t, "../joe-mcp/export") {
		sources["joe/"+name] = text
	}
	sources["api/petstore.yaml"] = readTree(t, "../../examples/petstore")["petstore.yaml"]
	run := func(dir, command string) {
		t.Helper()
		if out, err := exec.CommandContext(t.Context(), program, command, "-c", filepath.Join(dir, "joinery.yaml")).CombinedOutput(); err != nil {
			t.Fatalf("%s: %v: %s", command, err, out)
		}
	}
	clean := t.TempDir()
	writeTree(t, clean, sources)
	run(clean, "generate")
	checkout := readTree(t, clean)
	for name, text := range checkout {
		checkout[name] = strings.ReplaceAll(text, "\n", "\r\n")
		if sources[name] != "" {
			checkout[name] = "\ufeff" + checkout[name]
		}
	}
	windows := filepath.Join(t.TempDir(), "My Documents (é)")
	writeTree(t, windows, checkout)

	run(windows, "check")
	run(windows, "generate")

	if !maps.Equal(readTree(t, windows), checkout) {
		t.Error("generate changed a checkout that has CRLF line ends")
	}
}
