package gocode

import (
	"regexp"
	"slices"
	"strings"

	"github.com/dave/jennifer/jen"
)

func writeType(f *jen.File, t *goType) {
	if t.about == "" {
		comment(f.Group, t.name+": "+summary(t.doc), deprecation(t.deprecated))
	} else {
		comment(f.Group, t.name+" "+t.about+".", t.doc, deprecation(t.deprecated))
	}
	switch t.kind {
	case kindStruct:
		writeStruct(f, t)
	case kindUnion:
		writeUnion(f, t)
	case kindEnum:
		writeEnum(f, t)
	default:
		f.Type().Id(t.name).Add(t.underlying())
	}
}

func deprecation(deprecated bool) string {
	if deprecated {
		return "The contract marks it as deprecated."
	}
	return ""
}

func writeEnum(f *jen.File, t *goType) {
	f.Type().Id(t.name).Op("=").Id(t.shared)
	f.Line()
	comment(f.Group, "The values of "+t.name+".")
	f.Const().DefsFunc(func(g *jen.Group) {
		for _, c := range t.constants {
			if t.scalar == "string" {
				g.Id(c.id).Id(t.name).Op("=").Lit(c.value)
			} else {
				g.Id(c.id).Id(t.name).Op("=").Id(c.value)
			}
		}
	})
}

var tagKey = regexp.MustCompile(`^[\pL\p{Nd}!#$%&()*+./:;<=>?@[\]^_{|}~-]+$`)

// spellable reports whether a json tag can hold the field's key.
func (f *field) spellable() bool { return f.key != "-" && tagKey.MatchString(f.key) }

func (f *field) tag() map[string]string {
	switch spelled := f.spellable(); {
	case spelled && f.optional:
		return map[string]string{"json": f.key + ",omitzero"}
	case spelled:
		return map[string]string{"json": f.key}
	case f.optional:
		return map[string]string{"json": "-", "optional": f.key}
	}
	return map[string]string{"json": "-", "required": f.key}
}

func writeStruct(f *jen.File, t *goType) {
	declaration := f.Type().Id(t.name)
	if !t.defined() {
		declaration.Op("=")
	}
	declaration.StructFunc(func(g *jen.Group) {
		for _, field := range requiredFirst(t.fields) {
			comment(g, strings.TrimSpace(summary(documentation(field.schema, field.id))+" "+deprecation(field.schema.Deprecated)))
			g.Id(field.id).Add(field.code()).Tag(field.tag())
		}
		if t.elem != nil {
			comment(g, otherField+" holds the members that no field names.")
			g.Id(otherField).Map(jen.String()).Add(t.elem.code()).Tag(map[string]string{"json": "-", "members": "other"})
		}
	})
	if t.plain() {
		return
	}
	f.Line()
	comment(f.Group, "MarshalJSON implements json.Marshaler.")
	f.Func().Params(jen.Id("v").Id(t.name)).Id("MarshalJSON").Params().Params(jen.Index().Byte(), jen.Error()).Block(
		jen.Return(jen.Qual(typedPath, "Marshal").Call(jen.Id("v"))),
	)
	f.Line()
	comment(f.Group, "UnmarshalJSON implements json.Unmarshaler.")
	f.Func().Params(jen.Id("v").Op("*").Id(t.name)).Id("UnmarshalJSON").Params(jen.Id("data").Index().Byte()).Error().Block(
		jen.Return(jen.Qual(typedPath, "Unmarshal").Call(jen.Id("data"), jen.Id("v"))),
	)
}

func requiredFirst(fields []*field) []*field {
	return slices.SortedFunc(slices.Values(fields), func(a, b *field) int {
		if a.optional == b.optional {
			return strings.Compare(a.id, b.id)
		} else if a.optional {
			return 1
		}
		return -1
	})
}

func sortedByName(types []*goType) []*goType {
	return slices.SortedFunc(slices.Values(types), func(a, b *goType) int { return strings.Compare(a.name, b.name) })
}
