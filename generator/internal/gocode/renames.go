package gocode

import (
	"fmt"
	"strconv"

	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

// Renames returns the identifiers of one version's package that the next lacks,
// and those that it gives another meaning or type. Both lists are sorted.
func Renames(before, after *spec.Server) (gone, changed []string) {
	was, is := build(before).identifiers(), build(after).identifiers()
	for _, id := range jsonvalue.Keys(was) {
		if now, kept := is[id]; !kept {
			gone = append(gone, id)
		} else if now != was[id] {
			changed = append(changed, id)
		}
	}
	return gone, changed
}

// identifiers says what each exported name stands for. A field or method is "Type.Name".
func (b *builder) identifiers() map[string]string {
	ids := map[string]string{}
	for _, t := range b.tools {
		ids[t.value] = "tool " + t.Name
		ids[t.input.name], ids[t.output.name] = t.input.spelling(), t.output.spelling()
	}
	for _, t := range b.tables {
		ids[t.name] = "table " + t.itemtype
	}
	for _, t := range b.declared {
		ids[t.name] = fmt.Sprintf("type %d %s", t.kind, t.def)
		if t.elem != nil {
			ids[t.name] += t.elem.spelling()
		}
		for _, f := range t.fields {
			ids[t.name+"."+f.id] = strconv.Quote(f.key) + f.spelling()
		}
		for _, c := range t.constants {
			ids[c.id] = strconv.Quote(c.value) + t.name
		}
		for _, v := range t.variants {
			ids[v.constructor], ids[t.name+".As"+v.id] = t.name+v.spelling(), v.spelling()
		}
	}
	return ids
}

// spelling tells types apart as their code would, without the cost of rendering it.
func (t *goType) spelling() string {
	switch {
	case t.name != "":
		return t.name
	case t.elem != nil:
		return fmt.Sprint(t.kind, " of ", t.elem.spelling())
	}
	return fmt.Sprint(t.kind, t.scalar)
}

func (s slot) spelling() string {
	return fmt.Sprint(s.optional, s.nullable, s.indirect) + s.goType.spelling()
}
