package gocode

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/joinery-mcp/joinery/internal/names"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
	"github.com/joinery-mcp/joinery/spec/schema"
)

func (b *builder) fillVariants(t *goType, p place) {
	var choices []place
	if b.byBranches(p) {
		choices = b.branches(p)
	} else {
		for _, types := range split(p.types) {
			choices = append(choices, place{p.Schema, p.in, p.root, p.pointer, types})
		}
	}
	var ids names.Table
	for _, choice := range choices {
		label := b.label(choice)
		typ := b.typeOf(choice, t.name+label, "a variant of "+t.name)
		at := slices.IndexFunc(t.variants, func(v *variant) bool { return sameType(v.goType, typ) })
		if at < 0 {
			at, t.variants = len(t.variants), append(t.variants, &variant{goType: typ, id: ids.Claim(label)})
		}
		v := t.variants[at]
		v.branches, v.types = append(v.branches, choice), v.types|choice.types
	}
	for _, v := range t.variants {
		shares := func(other *variant) bool { return other != v && other.types.Has(v.types) }
		if v.kind != kindUnion && v.kind != kindRaw && !slices.ContainsFunc(t.variants, shares) {
			v.branches = nil
		}
	}
}

func sameType(a, b *goType) bool {
	if a.name != "" || b.name != "" || a.kind != b.kind {
		return a == b
	}
	if a.elem != nil {
		return a.elem.nullable == b.elem.nullable && sameType(a.elem.goType, b.elem.goType)
	}
	return a.scalar == b.scalar
}

// label names a variant: after its definition, its title, its tag or its JSON type.
func (b *builder) label(p place) string {
	title := p.Title
	if p = b.unwrap(p); p.Ref != "" {
		return b.defNames[p.Ref]
	}
	if title = cmp.Or(title, p.Title); title != "" && p.Type == schema.Object {
		return names.Go(title)
	}
	switch p.types {
	case schema.Object:
		for _, key := range jsonvalue.Keys(p.Properties) {
			if tags := b.members(place{Schema: p.Properties[key], types: schema.String}); len(tags) == 1 {
				return names.Go(tags[0].(string))
			}
		}
		if len(p.Properties) == 1 && p.Type == schema.Object {
			return names.Go(jsonvalue.Keys(p.Properties)[0])
		}
	case schema.Array:
		return "List"
	case schema.Integer | schema.Number:
		return number
	default:
	}
	if len(split(p.types)) > 1 {
		return "Value"
	}
	return names.Go(strings.Join(p.types.Names(), " "))
}

func writeUnion(f *jen.File, t *goType) {
	f.Type().Id(t.name).Struct(jen.Qual(typedPath, "Union"))
	for _, v := range t.variants {
		args := []jen.Code{jen.Id("u").Dot("Union")}
		for _, branch := range v.branches {
			args = append(args, jen.Qual(typedPath, branch.in).Call(jen.Id(contractsVar), jen.Lit(branch.root), jen.Lit(branch.pointer)))
		}
		f.Line()
		comment(f.Group, v.constructor+" returns the "+t.name+" that holds v.")
		f.Func().Id(v.constructor).Params(jen.Id("v").Add(v.code())).Id(t.name).Block(
			jen.Return(jen.Id(t.name).Values(jen.Qual(typedPath, "From").Call(jen.Id("v")))),
		)
		f.Line()
		comment(f.Group, "As"+v.id+" returns the value, if it is of that variant.")
		f.Func().Params(jen.Id("u").Id(t.name)).Id("As"+v.id).Params().Params(v.code(), jen.Bool()).Block(
			jen.Return(jen.Qual(typedPath, "As").Types(v.code()).Call(args...)),
		)
	}
}
