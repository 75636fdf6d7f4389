package generator_test

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	"github.com/joinery-mcp/joinery/generator"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/config"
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

func contractsOf(prefix string) generator.Files {
	files := generator.Files{}
	for i := range 50 {
		files[fmt.Sprintf("contracts/tools/%s%d.json", prefix, i)] = []byte("{}")
	}
	return files
}

func TestWritersOfOneFolderTakeTurns(t *testing.T) {
	versions := []generator.Files{contractsOf("a"), contractsOf("b"), contractsOf("c")}
	for range 5 {
		dir := filepath.Join(t.TempDir(), "out")

		var writers sync.WaitGroup
		for _, files := range versions {
			writers.Go(func() {
				var diags spec.Diagnostics
				if _, err := files.Write(dir, &diags); err != nil || diags != nil {
					t.Error(err, diags)
				}
			})
		}
		writers.Wait()

		holds := func(files generator.Files) bool {
			var diags spec.Diagnostics
			return files.Check(dir, &diags) == nil && diags == nil
		}
		// Beside the contracts there are the ledger and three folders, and no lock file.
		if found := snapshot(t, dir); !slices.ContainsFunc(versions, holds) || len(found) != len(versions[0])+4 {
			t.Fatalf("the folder is no one writer's: %v", slices.Sorted(maps.Keys(found)))
		}
	}
}

func TestTheRunThatReadLastWritesLast(t *testing.T) {
	for _, output := range []string{"out", "."} {
		dir := t.TempDir()
		file := filepath.Join(dir, config.FileName)
		declare := func(tool string) {
			if err := os.WriteFile(file, []byte("{version: 1, name: n, output: "+output+", tools: {"+tool+": {input: {}}}}"), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		generate := func(beforeWriting func()) {
			unlock, err := generator.Lock(file)
			if err != nil {
				t.Error(err)
				return
			}
			defer unlock()
			var diags spec.Diagnostics
			cfg := config.Load(file, &diags)
			files := generator.Render(cfg, generator.Load(cfg, &diags), &diags)
			beforeWriting()
			if _, err := files.Write(cfg.Path(cfg.Output), &diags); err != nil || diags.Err() != nil {
				t.Error(err, diags)
			}
		}
		declare("older")
		newerDone := make(chan struct{})

		generate(func() {
			declare("newer")
			go func() {
				defer close(newerDone)
				generate(func() {})
			}()
			select {
			case <-newerDone:
			case <-time.After(200 * time.Millisecond): // it waits, as it should
			}
		})
		<-newerDone

		if got, _ := fs.Glob(os.DirFS(filepath.Join(dir, output, "contracts/tools")), "*"); !slices.Equal(got, []string{"newer.json"}) {
			t.Errorf("with the output %q the contracts are %v", output, got)
		}
	}
}

func TestCheckFailsOnAnyOtherEmbeddedFile(t *testing.T) {
	files := generator.Files{"contracts/server.json": []byte("{}"), "skills/s/SKILL.md": []byte("text")}
	for _, stray := range []string{"contracts/tools/old.json", "contracts/defs/Old.json", "contracts/.hidden", "contracts/a/b/c.txt", "skills/old/SKILL.md"} {
		dir := t.TempDir()
		var diags spec.Diagnostics
		if _, err := files.Write(dir, &diags); err != nil {
			t.Fatal(err)
		}
		if err := os.CopyFS(dir, fstest.MapFS{stray: {Data: []byte("{}")}}); err != nil {
			t.Fatal(err)
		}

		err := files.Check(dir, &diags)

		if err != nil || diags.Err() == nil || len(diags) != 1 || diags[0].File != filepath.Join(dir, stray) {
			t.Errorf("%s: got %v and %v", stray, err, diags)
		}
	}
}
