package gocode

import (
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/joinery-mcp/joinery/spec"
)

func writeTool(f *jen.File, t *tool) {
	comment(f.Group, t.value+" is the tool "+t.Name+".", t.Description)
	f.Var().Id(t.value).Op("=").Qual(runtimePath, "Tool").Types(jen.Id(t.input.name), jen.Id(t.output.name)).
		Values(jen.Id("Name").Op(":").Lit(t.Name))
	alias := func(s side, what string) {
		if s.name != s.goType.name {
			f.Line()
			comment(f.Group, s.name+" is the "+what+" of "+t.Name+".")
			f.Type().Id(s.name).Op("=").Add(s.code())
		}
	}
	alias(t.input, "input")
	alias(t.output, "output")
}

// writeTable writes a generic function, since Go compiles every method of a
// records.Table[T] wherever it is named, but a generic function only where it is
// called. As variables, 1,000 tables take ten times as long as the rest.
func writeTable(f *jen.File, t *table) {
	const parameter = "record" // lower-case, so that no generated type is hidden
	result := jen.Qual(recordsPath, "Table").Types(jen.Id(parameter))
	comment(f.Group, t.name+" returns the table of the itemtype "+t.itemtype+". Call it as "+t.name+"(): "+
		"it is generic only so that Go compiles no table that is not used.")
	f.Func().Id(t.name).Types(jen.Id(parameter).Add(t.record.code())).Params().Add(result).Block(
		jen.Return(result.Clone().Values(jen.Id("Itemtype").Op(":").Lit(t.itemtype))),
	)
}

// handled returns the tools that need a handler of the user's.
func handled(tools []*tool) []*tool {
	return slices.DeleteFunc(slices.Clone(tools), func(t *tool) bool { return t.Binding.Kind != spec.BindHandler })
}

func writeServer(f *jen.File, pkg string, server *spec.Server, tools []*tool) {
	f.PackageComment("Package " + pkg + " holds the types and the wiring of an MCP server.")
	tools = handled(tools)

	f.Const().Id("_").Op("=").Qual(runtimePath, "FitsGeneratedCodeV1ElseRunGoGenerate")
	f.Line()
	f.Comment("//go:embed all:contracts all:skills")
	f.Var().Id("files").Qual("embed", "FS")
	f.Line()
	f.Var().Id(contractsVar).Op("=").Qual(specPath, "OpenContracts").Call(jen.Id("files"))
	f.Line()

	if len(tools) == 0 {
		comment(f.Group, "Handlers is what the server needs from you: nothing, since every tool has a built-in handler.")
	} else {
		comment(f.Group, "Handlers is what the server needs from you.")
	}
	f.Type().Id("Handlers").InterfaceFunc(func(g *jen.Group) {
		for _, t := range tools {
			comment(g, t.method+" answers "+t.Name+". "+summary(t.Description))
			g.Id(t.method).Params(jen.Qual("context", "Context"), jen.Id(t.input.name)).Params(jen.Id(t.output.name), jen.Error())
		}
	})
	f.Line()

	comment(f.Group, "New returns the "+server.Name+" server, ready for cli.Main or runtime.New.")
	config := jen.Qual(runtimePath, "NewConfig").Call(jen.Id(contractsVar), jen.Id("files"))
	if slices.ContainsFunc(server.Resources, func(r *spec.Resource) bool { return r.JOE }) {
		config = config.Dot("With").Call(jen.Qual(joetoolsPath, "Rules"))
	}
	options := jen.Id("options").Op("...")
	f.Func().Id("New").Params(jen.Id("h").Id("Handlers"), options.Clone().Qual(runtimePath, "Option")).
		Op("*").Qual(runtimePath, "Config").BlockFunc(func(g *jen.Group) {
		if len(tools) == 0 {
			g.Return(config.Dot("With").Call(options))
			return
		}
		g.Id("c").Op(":=").Add(config)
		g.If(jen.Id("h").Op("!=").Nil()).Block(
			jen.Id("c").Dot("With").CustomFunc(jen.Options{Open: "(", Close: ")", Separator: ",", Multi: true}, func(g *jen.Group) {
				for _, t := range tools {
					g.Qual(runtimePath, "Handle").Call(jen.Id(t.value), jen.Id("h").Dot(t.method))
				}
			}),
		)
		g.Return(jen.Id("c").Dot("With").Call(options))
	})
}
