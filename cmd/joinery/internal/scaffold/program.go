package scaffold

import (
	"cmp"
	"fmt"
	"go/format"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/joinery-mcp/joinery/generator"
	"github.com/joinery-mcp/joinery/internal/parts"
	"github.com/joinery-mcp/joinery/internal/release"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/config"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

// A program is the main package that serves a project. The templates read its fields.
type program struct {
	Joinery, Binary string
	// Generated is the generated package's path, and Package the name by which main knows it.
	Generated, Package string
	Parts              []string
	// Generates gives main its go:generate line.
	Generates bool
}

func newProgram(importPath string, cfg *config.Config, server *spec.Server) program {
	p := program{
		Joinery: release.Module, Binary: path.Base(importPath), Parts: partsOf(server),
		Generated: path.Join(importPath, filepath.ToSlash(cfg.Output)), Package: cfg.Package,
	}
	if slices.Contains(p.ownNames(), p.Package) {
		p.Package = "generated"
	}
	return p
}

// partsOf lists the runtime's packages that a server's main links.
func partsOf(server *spec.Server) []string {
	kinds := slices.Clone(server.Bindings)
	if len(server.Resources) > 0 {
		kinds = append(kinds, spec.BindResource)
	}
	// Whatever it has of JOE's, a server can stand in front of an instance.
	if slices.Contains(kinds, spec.BindJOE) || slices.Contains(kinds, spec.BindForward) || slices.ContainsFunc(server.Resources, func(r *spec.Resource) bool { return r.JOE }) {
		kinds = append(kinds, spec.BindJOE, spec.BindForward)
	}
	packages := []string{"skills", "stores/sqlite"}
	for _, kind := range kinds {
		for _, part := range parts.For(kind) {
			packages = append(packages, part.Package)
		}
	}
	slices.Sort(packages)
	return slices.Compact(packages)
}

// ownNames lists what main declares and imports, beside the generated package.
func (p program) ownNames() []string {
	names := []string{"main", "handlers", "cli"}
	for _, part := range p.Parts {
		names = append(names, path.Base(part))
	}
	return names
}

// obstacle says why the program cannot join the existing code, or is empty.
func (p program) obstacle(code *existingCode) string {
	if code.program != "" {
		return "The module already has a program (" + code.program + ")"
	}
	if code.packageName != "" && code.packageName != "main" {
		return "The folder holds package " + code.packageName
	}
	// The last names are those that the handlers' file imports.
	taken := append(p.ownNames(), p.Package, "import handlers", "context", "runtime")
	for _, name := range jsonvalue.Keys(code.declared) {
		if slices.Contains(taken, name) || strings.HasPrefix(name, "*handlers.") {
			return "The folder's code already declares " + name
		}
	}
	return ""
}

// addProgram adds a main, its handlers and .gitignore to files. Where those
// would not fit the existing code, its result says how to wire the server in.
func addProgram(files map[string][]byte, m *goModule, cfg *config.Config, server *spec.Server) (Result, error) {
	code, err := readCode(m.root, m.dir)
	if err != nil {
		return Result{}, err
	}
	p := newProgram(m.importPath, cfg, server)
	obstacle := p.obstacle(code)
	p.Generates = obstacle == "" && !code.generates
	main, err := format.Source(execute("main.go", p))
	if err != nil {
		return Result{}, err
	}
	if obstacle != "" {
		if !code.generates {
			files[freeName(m.dir, "generate")] = execute("generate.go", cmp.Or(code.packageName, cfg.Package))
		}
		if code.program != "" && code.imports[p.Generated] {
			return Result{}, nil
		}
		wiring := execute("wiring", struct{ Obstacle, Main string }{obstacle, string(main)})
		return Result{Wiring: strings.TrimSpace(string(wiring))}, nil
	}
	if output := filepath.Clean(cfg.Output); !filepath.IsLocal(output) || output == "." {
		return Result{}, fmt.Errorf("the output %s is no folder inside the module; set output to one, such as generated/server", cfg.Output)
	}
	files[freeName(m.dir, "main")] = main
	files[".gitignore"] = execute("gitignore", p)
	_, stubs, err := generator.Stubs{
		Package: "main", Receiver: "handlers", Generated: p.Generated, GeneratedName: p.Package,
		Has: func(method string) bool { return code.declared["handlers."+method] },
	}.Render(server)
	if stubs != nil {
		files[freeName(m.dir, "handlers")] = stubs
	}
	return Result{WroteMain: true}, err
}
