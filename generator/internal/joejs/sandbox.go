package joejs

import (
	"bytes"
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/dop251/goja"
	"github.com/dop251/goja/parser"

	"github.com/joinery-mcp/joinery/internal/source"
	"github.com/joinery-mcp/joinery/spec"
)

//go:embed prelude.js
var preludeSource string

const (
	preludeName = "prelude"
	// The head shares a file's first line, so that line numbers stay right.
	moduleHead = "(function (exports, require, module, __filename, __dirname) {"
	moduleTail = "\n})"
	maxCalls   = 500
)

var prelude = sync.OnceValue(func() *goja.Program { return goja.MustCompile(preludeName, preludeSource, false) })

// A sandbox is the engine that one schema runs in, so that no schema sees another.
type sandbox struct {
	vm      *goja.Runtime
	helpers *goja.Object
	// roots are the folders whose files may be required.
	roots   []string
	modules map[string]*goja.Object
	// varies says that the clock or a random number was used.
	varies bool
}

func newSandbox(roots []string, now time.Time) *sandbox {
	s := &sandbox{vm: goja.New(), roots: roots, modules: map[string]*goja.Object{}}
	random := rand.New(rand.NewPCG(uint64(now.Unix()), 0))
	s.vm.SetTimeSource(func() time.Time { s.varies = true; return now })
	s.vm.SetRandSource(func() float64 { s.varies = true; return random.Float64() })
	s.vm.SetMaxCallStackSize(maxCalls)
	// A comment could otherwise name any file as its source map.
	s.vm.SetParserOptions(parser.WithDisableSourceMaps)
	return s
}

// run parses the JSON text that work returns.
func (s *sandbox) run(limit time.Duration, work func(*sandbox) (goja.Value, error)) (*source.Node, error) {
	limit = cmp.Or(limit, 5*time.Second)
	tooLong := fmt.Errorf("it runs for more than %v", limit)
	var text string
	done := make(chan error, 1)
	go func() {
		helpers, err := s.vm.RunProgram(prelude())
		if err == nil {
			s.helpers = helpers.ToObject(s.vm)
			var result goja.Value
			result, err = work(s)
			if err == nil {
				text = result.String()
			}
		}
		done <- err
	}()
	defer time.AfterFunc(limit, func() { s.vm.Interrupt(tooLong) }).Stop()
	select {
	case err := <-done:
		if err != nil {
			return nil, err
		}
	case <-time.After(2 * limit):
		// The engine does not look up from a built-in function, such as a pattern's match.
		return nil, tooLong
	}
	var diags spec.Diagnostics
	n := source.Parse("export.json", []byte(text), &diags)
	if n == nil {
		return nil, errors.New(diags[0].Message)
	}
	return n, nil
}

func (s *sandbox) call(helper string, args ...goja.Value) (goja.Value, error) {
	f, _ := goja.AssertFunction(s.helpers.Get(helper))
	return f(goja.Undefined(), args...)
}

// load runs a CommonJS or JSON file, once, and returns its exports.
func (s *sandbox) load(path string) (goja.Value, error) {
	if module := s.modules[path]; module != nil {
		return module.Get("exports"), nil
	}
	if !s.inProject(path) {
		return nil, fmt.Errorf("%s is outside the project", filepath.Base(path))
	}
	var diags spec.Diagnostics
	text, ok := source.ReadText(path, spec.Pos{File: path}, &diags)
	if !ok || filepath.Ext(path) == ".json" && source.Parse(path, text, &diags) == nil {
		return nil, diags
	}
	if filepath.Ext(path) == ".json" {
		text = append([]byte("module.exports = "), text...)
	} else if bytes.HasPrefix(text, []byte("#!")) {
		copy(text, "//")
	}
	parsed, err := parser.ParseFile(nil, path, moduleHead+strings.TrimRight(string(text), "\r\n")+moduleTail, 0, parser.WithDisableSourceMaps)
	if err != nil {
		return nil, err
	}
	program, err := goja.CompileAST(parsed, false)
	if err != nil {
		return nil, err
	}
	wrapper, err := s.vm.RunProgram(program)
	body, ok := goja.AssertFunction(wrapper)
	if !ok {
		return nil, cmp.Or(err, errors.New("its brackets do not match"))
	}
	module, exports := s.vm.NewObject(), s.vm.NewObject()
	s.modules[path] = module
	if err := module.Set("exports", exports); err != nil {
		return nil, err
	}
	require := func(name string) (goja.Value, error) { return s.require(filepath.Dir(path), name) }
	// The real folder would make the output depend on where the project is.
	_, err = body(exports, exports, s.vm.ToValue(require), module, s.vm.ToValue(filepath.Base(path)), s.vm.ToValue("."))
	return module.Get("exports"), err
}

func (s *sandbox) require(dir, name string) (goja.Value, error) {
	if filepath.IsAbs(name) {
		return nil, fmt.Errorf("cannot require %q: only relative paths are followed", name)
	}
	if !strings.HasPrefix(name, ".") || strings.Contains(name, "node_modules/") {
		return s.helpers.Get("inert"), nil
	}
	for _, suffix := range []string{"", ".js", ".json", "/index.js"} {
		path := filepath.Join(dir, name+suffix)
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && s.inProject(path) &&
			slices.Contains([]string{".js", ".cjs", ".json"}, filepath.Ext(path)) {
			return s.load(path)
		}
	}
	return nil, fmt.Errorf("cannot require %q: the project has no such .js or .json file", name)
}

func (s *sandbox) inProject(path string) bool {
	path = realPath(path)
	return slices.ContainsFunc(s.roots, func(root string) bool {
		rel, err := filepath.Rel(realPath(root), path)
		return err == nil && filepath.IsLocal(rel)
	})
}

// realPath returns "" for a path that leads nowhere.
func realPath(path string) string {
	path, _ = filepath.Abs(path)
	path, _ = filepath.EvalSymlinks(path)
	return path
}
