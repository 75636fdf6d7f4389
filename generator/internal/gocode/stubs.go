package gocode

import (
	"path"

	"github.com/dave/jennifer/jen"

	"github.com/joinery-mcp/joinery/spec"
)

// Stubs says where handlers that the user has yet to write go.
type Stubs struct {
	// Package names the user's package.
	Package string
	// Receiver is the type that implements Handlers, such as "handlers" or "*server".
	Receiver string
	// Generated and GeneratedName are the generated package's import path and its name.
	Generated, GeneratedName string
	// Has reports whether the receiver already has a method. Nil means that it has none.
	Has func(method string) bool
}

// Render returns the methods that are missing, and a file in which each answers
// "unsupported". There is no file when none is missing.
func (s Stubs) Render(server *spec.Server) (methods []string, file []byte, err error) {
	f := newFile(s.Package)
	f.ImportAlias(s.Generated, s.GeneratedName)
	if path.Base(s.Generated) == s.GeneratedName {
		f.ImportName(s.Generated, s.GeneratedName)
	}
	for _, t := range handled(new(namer).nameTools(server)) {
		if s.Has != nil && s.Has(t.method) {
			continue
		}
		methods = append(methods, t.method)
		output := jen.Qual(s.Generated, t.output.name)
		unsupported := jen.Qual(runtimePath, "Errorf").Call(jen.Qual(runtimePath, "Unsupported"), jen.Lit(t.Name+" has no implementation yet"))
		f.Line()
		comment(f.Group, t.method+" answers "+t.Name+". "+summary(t.Description))
		f.Func().Params(jen.Id("h").Id(s.Receiver)).Id(t.method).
			Params(jen.Id("ctx").Qual("context", "Context"), jen.Id("in").Qual(s.Generated, t.input.name)).
			Params(output.Clone(), jen.Error()).
			Block(jen.Return(output.Clone().Values(), unsupported))
	}
	if methods == nil {
		return nil, nil, nil
	}
	file, err = render(f)
	return methods, file, err
}
