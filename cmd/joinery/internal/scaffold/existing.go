package scaffold

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// existingCode is what Init must know of the Go code that it finds.
type existingCode struct {
	// program is a file of one of the module's programs, if it has any.
	program string
	// imports holds every path that the module imports.
	imports map[string]bool
	// packageName is that of the project's folder, if it holds Go code.
	packageName string
	// declared holds that package's names, its imports as "import P", and its methods as "T.M" or "*T.M".
	declared map[string]bool
	// generates says that the package has a go:generate line for Joinery.
	generates bool
}

var (
	// neverBuilt matches the constraints that by custom keep a file out of every build.
	neverBuilt   = regexp.MustCompile(`(?m)^//go:build (ignore|tools|generate)\s*$`)
	generateLine = regexp.MustCompile(`(?m)^//go:generate .*joinery\S* generate\b`)
)

// goFiles lists the Go files in and below a folder, for every platform, less
// those of other modules and those that the go command passes over.
func goFiles(root string) (files []string) {
	_ = filepath.WalkDir(root, func(name string, entry fs.DirEntry, _ error) error { // what cannot be read is not built either
		if name == root {
			return nil
		}
		base := entry.Name()
		hidden := base[0] == '.' || base[0] == '_'
		if entry.IsDir() && (hidden || slices.Contains([]string{"testdata", "vendor", "node_modules"}, base) || exists(filepath.Join(name, "go.mod"))) {
			return fs.SkipDir
		}
		if !entry.IsDir() && !hidden && filepath.Ext(base) == ".go" {
			files = append(files, name)
		}
		return nil
	})
	return files
}

// readCode reads the module at root, in which dir is the project's folder.
func readCode(root, dir string) (*existingCode, error) {
	code := &existingCode{imports: map[string]bool{}, declared: map[string]bool{}}
	for _, name := range goFiles(root) {
		text, err := os.ReadFile(name)
		if err != nil {
			return nil, err
		}
		inProject := filepath.Dir(name) == dir
		code.generates = code.generates || inProject && generateLine.Match(text)
		if neverBuilt.Match(text) {
			continue
		}
		mode := parser.ImportsOnly
		if inProject {
			mode = parser.SkipObjectResolution
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, text, mode)
		if err != nil && inProject {
			return nil, err
		}
		for _, imported := range file.Imports {
			code.imports[strings.Trim(imported.Path.Value, `"`)] = true
		}
		names := declaredNames(file)
		if inProject {
			code.packageName = strings.TrimSuffix(file.Name.Name, "_test")
			for _, name := range names {
				code.declared[name] = true
			}
		}
		if file.Name.Name == "main" && !strings.HasSuffix(name, "_test.go") {
			if slices.Contains(names, "main") || !inProject && code.program == "" {
				code.program = pathFrom(dir, name)
			}
		}
	}
	return code, nil
}

// declaredNames lists what a file declares at its top level, as [existingCode] spells it.
func declaredNames(file *ast.File) (names []string) {
	ast.Inspect(file, func(node ast.Node) bool {
		switch n := node.(type) {
		case *ast.File, *ast.GenDecl:
			return true
		case *ast.ImportSpec:
			if n.Name != nil {
				names = append(names, "import "+n.Name.Name)
			} else {
				names = append(names, "import "+path.Base(strings.Trim(n.Path.Value, `"`)))
			}
		case *ast.TypeSpec:
			names = append(names, n.Name.Name)
		case *ast.ValueSpec:
			for _, name := range n.Names {
				names = append(names, name.Name)
			}
		case *ast.FuncDecl:
			if n.Recv.NumFields() == 0 {
				names = append(names, n.Name.Name)
			} else {
				names = append(names, types.ExprString(n.Recv.List[0].Type)+"."+n.Name.Name)
			}
		}
		return false
	})
	return names
}
