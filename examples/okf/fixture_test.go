package main

import (
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/joinery-mcp/joinery/examples/okf/folder"
	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/servertest"
)

type (
	files = map[string]string
	args  = map[string]any
)

// A fixture is an editor's client of a server whose root holds one bundle.
type fixture struct {
	*servertest.Client
	t   testing.TB
	dir string
}

func newFixture(t testing.TB, bundle files) *fixture {
	t.Helper()
	f := serve(t, filepath.Join(t.TempDir(), "bundle"))
	f.save(bundle)
	return f
}

func serve(t testing.TB, dir string) *fixture {
	t.Helper()
	check(t, os.MkdirAll(dir, 0o777))
	roots, err := folder.Open(filepath.Dir(dir))
	check(t, err)
	t.Cleanup(func() { roots.Close() })
	return &fixture{servertest.New(t, (&server{roots}).config()).User("ann", "editor"), t, dir}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (f *fixture) save(bundle files) {
	f.t.Helper()
	for name, text := range bundle {
		file := filepath.Join(f.dir, name)
		check(f.t, errors.Join(os.MkdirAll(filepath.Dir(file), 0o777), os.WriteFile(file, []byte(text), 0o666)))
	}
}

// filesIn reads a folder, but for the server's own state.
func filesIn(t testing.TB, dir string) files {
	t.Helper()
	all := files{}
	check(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || strings.HasPrefix(name, ".okf/") {
			return err
		}
		data, err := os.ReadFile(filepath.Join(dir, name))
		all[name] = string(data)
		return err
	}))
	return all
}

func (f *fixture) holds(want files) {
	f.t.Helper()
	if got := filesIn(f.t, f.dir); !maps.Equal(got, want) {
		f.t.Errorf("the bundle holds\n%q\nand should hold\n%q", got, want)
	}
}

func with(a args, more ...args) args {
	all := args{}
	for _, m := range append([]args{a}, more...) {
		maps.Copy(all, m)
	}
	return all
}

func (f *fixture) try(tool string, a args) servertest.Result {
	return f.Call(tool, with(args{"bundle_path": f.dir}, a))
}

func (f *fixture) call(tool string, a args) answer {
	f.t.Helper()
	result := f.try(tool, a)
	if result.Err != nil {
		f.t.Fatalf("%s: %v", tool, result.Err)
	}
	return answer{f.t, result}
}

func (f *fixture) fails(code runtime.Code, tool string, a args) {
	f.t.Helper()
	result := f.try(tool, a)
	if result.Code() != code || strings.Contains(strings.Join(result.Texts, ""), filepath.Dir(f.dir)) {
		sent, _ := json.Marshal(a)
		f.t.Errorf("%s %s: got %.300q, want %s and no path of the host", tool, sent, result.Texts, code)
	}
}

// previewed returns the arguments that apply what a preview tool plans.
func (f *fixture) previewed(tool string, a args) args {
	f.t.Helper()
	preview := f.call(tool, a)
	return with(a, args{"expected_revision": preview.Value["base_revision"], "expected_plan_digest": preview.Value["plan_digest"]})
}

type answer struct {
	t testing.TB
	servertest.Result
}

// dig follows a dotted path, in which * takes every item of a list.
func dig(v any, path string) any {
	if path == "" {
		return v
	}
	key, rest, _ := strings.Cut(path, ".")
	list, isList := v.([]any)
	if i, err := strconv.Atoi(key); err == nil && i < len(list) {
		return dig(list[i], rest)
	}
	if isList && key == "*" {
		return each(list, func(item any) any { return dig(item, rest) })
	}
	object, _ := v.(map[string]any)
	return dig(object[key], rest)
}

func (a answer) has(path, want string) answer {
	a.t.Helper()
	if got, _ := json.Marshal(dig(a.Value, path)); string(got) != want {
		a.t.Errorf("%s is %.2000s, want %s, in %.1000s", path, got, want, a.Texts)
	}
	return a
}

func concept(yaml, body string) string { return "---\ntype: Note\n" + yaml + "---\n" + body }

func declaring(version string) string { return "---\nokf_version: " + version + "\n---\n" }
