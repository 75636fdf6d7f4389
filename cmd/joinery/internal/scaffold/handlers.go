package scaffold

import (
	"context"
	"errors"
	"fmt"
	"go/ast"
	"go/types"
	"path/filepath"
	"slices"

	"golang.org/x/tools/go/packages"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/joinery-mcp/joinery/generator"
	"github.com/joinery-mcp/joinery/internal/names"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/config"
)

// Handlers writes a new file with the handlers that the user's type lacks, and
// returns its path and their names. The type is the one that is passed to the
// generated New in or below the config's folder, unless typeName names it.
func Handlers(ctx context.Context, cfg *config.Config, server *spec.Server, typeName string) (file string, methods []string, err error) {
	output := realPath(cfg.Path(cfg.Output))
	// The user's package does not compile while handlers are missing, so its errors are passed over.
	loaded, err := packages.Load(&packages.Config{
		Context: ctx, Dir: realPath(filepath.Dir(cfg.File)),
		Mode: packages.NeedName | packages.NeedFiles | packages.NeedImports | packages.NeedSyntax | packages.NeedTypes | packages.NeedTypesInfo,
	}, "./...", output)
	if err != nil {
		return "", nil, err
	}
	at := slices.IndexFunc(loaded, func(p *packages.Package) bool { return p.Dir == output && p.Name != "" })
	if at < 0 {
		return "", nil, fmt.Errorf("%s holds no package of this module; run joinery generate first", cfg.Path(cfg.Output))
	}
	generated := loaded[at]
	for _, p := range loaded {
		// A method in a file that does not parse would be taken for missing.
		if i := slices.IndexFunc(p.Errors, func(e packages.Error) bool { return e.Kind == packages.ParseError }); i >= 0 {
			return "", nil, p.Errors[i]
		}
	}

	receiver := handlerType(loaded, generated.PkgPath, typeName)
	named, prefix := namedType(receiver)
	at = slices.IndexFunc(loaded, func(p *packages.Package) bool { return named != nil && p.Types == named.Obj().Pkg() })
	if at < 0 {
		return "", nil, errors.New("found no type of yours that is passed to " + generated.Name + ".New; name one with --type")
	}
	owner := loaded[at]
	methods, data, err := generator.Stubs{
		Package: owner.Name, Receiver: prefix + named.Obj().Name(), Generated: generated.PkgPath, GeneratedName: generated.Name,
		Has: func(method string) bool {
			found, _, _ := types.LookupFieldOrMethod(named, true, owner.Types, method)
			return found != nil
		},
	}.Render(server)
	if err != nil || methods == nil {
		return "", nil, err
	}
	stem := "handlers"
	if len(methods) == 1 {
		stem = names.Snake(methods[0]) + "_handler"
	}
	file = filepath.Join(owner.Dir, freeName(owner.Dir, stem))
	return file, methods, create(file, data)
}

// handlerType returns the type of that name or, without a name, the type of
// New's first argument. It is nil when there is none.
func handlerType(loaded []*packages.Package, generated, name string) types.Type {
	for _, p := range loaded {
		if p.PkgPath == generated || p.Types == nil {
			continue
		}
		if name != "" {
			if found, ok := p.Types.Scope().Lookup(name).(*types.TypeName); ok {
				return withReceiverOf(found.Type())
			}
			continue
		}
		for _, file := range p.Syntax {
			for node := range ast.Preorder(file) {
				call, ok := node.(*ast.CallExpr)
				if !ok || len(call.Args) == 0 {
					continue
				}
				if f := typeutil.StaticCallee(p.TypesInfo, call); f != nil && f.FullName() == generated+".New" {
					if t, _ := namedType(p.TypesInfo.TypeOf(call.Args[0])); t != nil {
						return p.TypesInfo.TypeOf(call.Args[0])
					}
				}
			}
		}
	}
	return nil
}

// withReceiverOf returns t, or a pointer to it when its methods take one.
func withReceiverOf(t types.Type) types.Type {
	if pointer := types.NewPointer(t); types.NewMethodSet(pointer).Len() > types.NewMethodSet(t).Len() {
		return pointer
	}
	return t
}

// namedType returns the type that methods can be declared on, and "*" if t points at it.
func namedType(t types.Type) (named *types.Named, prefix string) {
	if pointer, ok := types.Unalias(t).(*types.Pointer); ok {
		t, prefix = pointer.Elem(), "*"
	}
	named, ok := types.Unalias(t).(*types.Named)
	if !ok || types.IsInterface(named) {
		return nil, ""
	}
	return named, prefix
}
