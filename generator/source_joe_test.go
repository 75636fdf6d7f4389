package generator_test

import (
	"bytes"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/joinery-mcp/joinery/generator"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/config"
)

// joeContracts generates the contracts of a small instance, from these schemas.
func joeContracts(t *testing.T, schemas string) map[string][]byte {
	t.Helper()
	const fields = `function () { return ['name', {name: 'legs', type: 'int'}, {name: 'keeper', type: 'select', values: 'user'}] }`
	project := fstest.MapFS{}
	for name, text := range map[string]string{
		"joinery.yaml": "version: 1\nname: zoo\nsources:\n  - joe: {manifest: manifest.json, schemas: " + schemas + "}\n" +
			"resources: {\"*\": {}}\ntools: {fuzzySearch: {forward: true}}\n",
		"manifest.json":      `{"params": {"search": {"schema": "string"}, "fuzzySearch": {"q": "string"}, "saveObject": {}}}`,
		"core.json":          `{"user": {"fields": ["name"]}, "animal": {"fields": ["overridden"]}}`,
		"_schemas/animal.js": `module.exports = {fields: ` + fields + `}`,
		"export.json":        `{"schemas": {"user": {"fields": ["name"]}, "animal": {"fields": "` + fields + `"}}}`,
	} {
		project[name] = &fstest.MapFile{Data: []byte(text)}
	}
	t.Chdir(t.TempDir())
	if err := os.CopyFS(".", project); err != nil {
		t.Fatal(err)
	}
	var diags spec.Diagnostics
	cfg := config.Load(config.FileName, &diags)
	files := generator.Render(cfg, generator.Load(cfg, &diags), &diags)
	if err := diags.Err(); err != nil {
		t.Fatal(err)
	}
	return files
}

func TestJOEFolderAndExportGenerateTheSame(t *testing.T) {
	folder, export := joeContracts(t, "[core.json, _schemas]"), joeContracts(t, "export.json")

	if !maps.EqualFunc(folder, export, bytes.Equal) {
		t.Error("the folder and its export give different files")
	}
	for tool, want := range map[string]string{"create_animal": `"legs"`, "fuzzySearch": `"forwarded"`, "search": `"schema"`, "applyChanges": `"joe"`} {
		if got := string(folder["contracts/tools/"+tool+".json"]); !strings.Contains(got, want) || strings.Contains(got, "overridden") {
			t.Errorf("%s lacks %s: %s", tool, want, got)
		}
	}
}

func TestJOESchemasWithoutAManifest(t *testing.T) {
	const schemas = "sources: [{joe: {schemas: zoo.json}}]\n"
	const own = "tools: {feed: {description: Feed., input: {type: object}}}\n"
	const builtin = "sources: [{joe: {schemas: zoo.json, builtinTools: true}}]\n"
	for name, c := range map[string]struct {
		config string
		// builtin counts the tools that are JOE's.
		builtin int
		rule    string
	}{
		"and nothing else":      {schemas, 18, "JOE_BUILTIN_TOOLS"},
		"in two sources":        {"sources: [{joe: {schemas: zoo.json}}, {joe: {schemas: farm.json}}]", 18, "JOE_BUILTIN_TOOLS"},
		"with typed tools":      {schemas + "resources: {'*': {}}", 0, ""},
		"with a tool of my own": {schemas + own, 0, ""},
		"beside a manifest":     {"sources: [{joe: {schemas: zoo.json}}, {joe: {manifest: manifest.json}}]", 1, ""},
		"asked for":             {builtin + own + "endpoints: [{path: /mcp, toolsets: [all, read-only, minimal]}]", 18, ""},
		"turned down":           {"sources: [{joe: {schemas: zoo.json, builtinTools: false}}]", 0, ""},
		"forwarded":             {builtin + "tools: {search: {forward: true}}", 18, "TOOL_NOT_FORWARDABLE"},
		"and with a manifest":   {"sources: [{joe: {manifest: manifest.json, builtinTools: true}}]", 0, "SOURCE_INVALID"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			if err := os.CopyFS(".", fstest.MapFS{
				"joinery.yaml":  {Data: []byte("version: 1\nname: zoo\n" + c.config)},
				"zoo.json":      {Data: []byte(`{"animal": {"fields": ["name"]}}`)},
				"farm.json":     {Data: []byte(`{"barn": {"fields": ["name"]}}`)},
				"manifest.json": {Data: []byte(`{"tools": [{"name": "search", "params": {"type": "object", "properties": {}}}]}`)},
			}); err != nil {
				t.Fatal(err)
			}
			var diags spec.Diagnostics

			server := generator.Load(config.Load(config.FileName, &diags), &diags)

			builtin := slices.DeleteFunc(server.Tools, func(tool *spec.Tool) bool { return tool.Binding.Kind != spec.BindJOE })
			var rules []string
			for _, d := range diags {
				rules = append(rules, d.Rule)
			}
			if len(builtin) != c.builtin || strings.Join(rules, " ") != c.rule {
				t.Errorf("got %d built-in tools and %v; want %d and %q", len(builtin), diags, c.builtin, c.rule)
			}
		})
	}
}
