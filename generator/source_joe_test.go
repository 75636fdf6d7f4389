package generator_test

import (
	"bytes"
	"maps"
	"os"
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
