package generator_test

import (
	"io/fs"
	"maps"
	"os"
	"strings"
	"testing"

	"github.com/joinery-mcp/joinery/generator"
	"github.com/joinery-mcp/joinery/spec"
)

func snapshot(t *testing.T, dir string) map[string]string {
	t.Helper()
	found := map[string]string{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(path string, _ fs.DirEntry, err error) error {
		data, _ := fs.ReadFile(os.DirFS(dir), path)
		found[path] = string(data)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func TestAFailedWriteIsUndone(t *testing.T) {
	dir := t.TempDir()
	var diags spec.Diagnostics
	if _, err := (generator.Files{"TOOLS.md": []byte("old"), "contracts/defs/A.json": []byte("{}")}).Write(dir, &diags); err != nil {
		t.Fatal(err)
	}
	before := snapshot(t, dir)
	tooLong := "contracts/tools/" + strings.Repeat("x", 300) + ".json"

	_, err := generator.Files{"TOOLS.md": []byte("new"), "contracts/tools/a.json": []byte("{}"), tooLong: []byte("{}")}.Write(dir, &diags)

	if after := snapshot(t, dir); err == nil || !maps.Equal(before, after) {
		t.Errorf("got %v, and the folder went from %v to %v", err, before, after)
	}
}
