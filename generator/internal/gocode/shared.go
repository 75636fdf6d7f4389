package gocode

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/joinery-mcp/joinery/spec/jsonvalue"
	"github.com/joinery-mcp/joinery/spec/schema"
)

// Equal shapes are one Go type, so that a value passes from one tool to another,
// and yet each place declares a name of its own, as an alias. For a plain struct
// the alias is of the struct itself. An enum or a union needs a defined type
// behind its alias: that one is unexported, and named after its content alone.

func contentName(prefix string, content []string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", content))
	return fmt.Sprintf("%s_%x", prefix, sum[:6])
}

func sharedEnum(t *goType) string {
	var values []string
	for _, c := range t.constants {
		values = append(values, c.value)
	}
	slices.Sort(values)
	return contentName(t.scalar+"Enum", values)
}

// sharedUnion names a generic type, whose arguments are the variants' types.
func sharedUnion(t *goType, p place) string {
	var content []string
	for _, v := range t.variants {
		content = append(content, v.id)
	}
	if slices.ContainsFunc(t.variants, func(v *variant) bool { return v.branches != nil }) {
		data, _ := undocumented(p.Schema).MarshalJSON() // a schema holds only open JSON
		content = slices.Concat(content, p.types.Names(), []string{string(data)})
	}
	return contentName("union", content)
}

// undocumented returns s without what only documents it.
func undocumented(s *schema.Schema) *schema.Schema {
	s = s.Map(func(_ schema.Step, child *schema.Schema) *schema.Schema { return undocumented(child) })
	s.Title, s.Description, s.Default, s.Examples, s.Reads, s.Writes, s.Within = "", "", nil, nil, "", "", ""
	s.Deprecated, s.ReadOnly, s.WriteOnly = false, false, false
	return s
}

// identical reports whether Go takes a and b for one type.
func identical(a, b *goType) bool {
	if a == b || a.defined() || b.defined() {
		return a == b
	}
	return a.kind == b.kind && a.scalar == b.scalar && a.shared == b.shared &&
		(a.elem == nil || identicalSlots(*a.elem, *b.elem)) &&
		slices.EqualFunc(a.fields, b.fields, func(x, y *field) bool { return x.key == y.key && identicalSlots(x.slot, y.slot) }) &&
		slices.EqualFunc(a.variants, b.variants, func(x, y *variant) bool { return identical(x.goType, y.goType) })
}

// identicalSlots leaves null aside, as some types do. Saying yes too often costs only a validation.
func identicalSlots(a, b slot) bool { return a.optional == b.optional && identical(a.goType, b.goType) }

// writeShared declares the types behind the aliases, each from one of its users.
func writeShared(f *jen.File, users map[string]*goType) {
	comment(f.Group, "Equal enums and equal unions are aliases of one of these types, so that a value passes "+
		"from one to the other. The names follow the content and change with it: use the aliases.")
	for _, name := range jsonvalue.Keys(users) {
		f.Line()
		if t := users[name]; t.kind == kindEnum {
			f.Type().Id(name).Id(t.scalar)
		} else {
			writeSharedUnion(f, t)
		}
	}
}

func writeSharedUnion(f *jen.File, t *goType) {
	var parameters []jen.Code
	for _, v := range t.variants {
		parameters = append(parameters, jen.Id(v.id))
	}
	f.Type().Id(t.shared).Types(jen.List(parameters...).Any()).Struct(jen.Qual(typedPath, "Union"))
	for _, v := range t.variants {
		writeAccessor(f, t, v, jen.Id(t.shared).Types(parameters...), jen.Id(v.id))
	}
}
