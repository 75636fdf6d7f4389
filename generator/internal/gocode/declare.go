package gocode

import (
	"regexp"
	"slices"
	"strconv"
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
	f.Type().Id(t.name).Id(t.scalar)
	f.Line()
	comment(f.Group, "The values of "+t.name+".")
	f.Const().DefsFunc(func(g *jen.Group) {
		for _, c := range t.constants {
			if n, ok := c.value.(int64); ok {
				g.Id(c.id).Id(t.name).Op("=").Id(strconv.FormatInt(n, 10))
			} else {
				g.Id(c.id).Id(t.name).Op("=").Lit(c.value)
			}
		}
	})
}

// spellable matches the keys that a json tag can hold.
var spellable = regexp.MustCompile(`^[\pL\p{Nd}!#$%&()*+./:;<=>?@[\]^_{|}~-]+$`)

func (f *field) tag() map[string]string {
	switch spelled := f.key != "-" && spellable.MatchString(f.key); {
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
	plain := t.elem == nil
	f.Type().Id(t.name).StructFunc(func(g *jen.Group) {
		for _, field := range t.fields {
			tag := field.tag()
			plain = plain && tag["json"] != "-"
			comment(g, strings.TrimSpace(summary(documentation(field.schema, field.id))+" "+deprecation(field.schema.Deprecated)))
			g.Id(field.id).Add(field.code()).Tag(tag)
		}
		if t.elem != nil {
			comment(g, otherField+" holds the members that no field names.")
			g.Id(otherField).Map(jen.String()).Add(t.elem.code()).Tag(map[string]string{"json": "-", "members": "other"})
		}
	})
	if plain {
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

func sortedByName(types []*goType) []*goType {
	return slices.SortedFunc(slices.Values(types), func(a, b *goType) int { return strings.Compare(a.name, b.name) })
}
