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
	var labels []string
	for _, choice := range choices {
		typ := b.typeOf(choice)
		at := slices.IndexFunc(t.variants, func(v *variant) bool { return sameType(v.goType, typ) })
		if at < 0 {
			at = len(t.variants)
			t.variants = append(t.variants, &variant{goType: typ, label: b.label(choice)})
			labels = append(labels, t.variants[at].label)
		}
		v := t.variants[at]
		v.branches, v.types = append(v.branches, choice), v.types|choice.types
	}
	ids := new(names.Table).ClaimAll(labels)
	for i, v := range t.variants {
		v.id = ids[i]
		shares := func(other *variant) bool { return other != v && other.types.Has(v.types) }
		if v.kind != kindUnion && v.kind != kindRaw && !slices.ContainsFunc(t.variants, shares) {
			v.branches = nil
		}
	}
	if t.def == "" {
		t.shared = sharedUnion(t, p)
	}
}

// sameType reports whether two branches make one variant. Those that declare a
// name never do, or it would vanish when one came to equal the other.
func sameType(a, b *goType) bool {
	if a.needsName() || b.needsName() || a.kind != b.kind {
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
	p = b.unwrap(p)
	if p.Ref != "" {
		return b.defNames[p.Ref]
	}
	title = cmp.Or(title, p.Title)
	if title != "" && p.Type == schema.Object {
		return names.Go(title)
	}
	switch p.types {
	case schema.Object:
		// A required tag comes first, so that a new optional one renames nothing.
		for _, key := range slices.Concat(slices.Sorted(slices.Values(p.Required)), jsonvalue.Keys(p.Properties)) {
			if p.Properties[key] == nil {
				continue
			}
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
	if t.defined() {
		f.Type().Id(t.name).Struct(jen.Qual(typedPath, "Union"))
	} else {
		f.Type().Id(t.name).Op("=").Id(t.shared).TypesFunc(func(g *jen.Group) {
			for _, v := range t.variants {
				g.Add(v.code())
			}
		})
	}
	for _, v := range t.variants {
		f.Line()
		comment(f.Group, v.constructor+" returns the "+t.name+" that holds v. As"+v.id+" gives it back.")
		f.Func().Id(v.constructor).Params(jen.Id("v").Add(v.code())).Id(t.name).Block(
			jen.Return(jen.Id(t.name).Values(jen.Qual(typedPath, "From").Call(jen.Id("v")))),
		)
		if t.defined() {
			writeAccessor(f, t, v, jen.Id(t.name), v.code())
		}
	}
}

func writeAccessor(f *jen.File, t *goType, v *variant, receiver, result jen.Code) {
	args := []jen.Code{jen.Id("u").Dot("Union")}
	for _, branch := range v.branches {
		args = append(args, jen.Qual(typedPath, branch.in).Call(jen.Id(contractsVar), jen.Lit(branch.root), jen.Lit(branch.pointer)))
	}
	// Where two variants are one Go type, only the value can say which it is.
	as := "As"
	if slices.ContainsFunc(t.variants, func(other *variant) bool { return other != v && identical(other.goType, v.goType) }) {
		as = "Match"
	}
	f.Line()
	comment(f.Group, "As"+v.id+" returns the value, if it is of that variant.")
	f.Func().Params(jen.Id("u").Add(receiver)).Id("As"+v.id).Params().Params(result, jen.Bool()).Block(
		jen.Return(jen.Qual(typedPath, as).Types(result).Call(args...)),
	)
}
