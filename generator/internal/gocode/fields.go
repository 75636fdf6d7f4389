package gocode

import (
	"slices"
	"strings"

	"github.com/joinery-mcp/joinery/internal/names"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
	"github.com/joinery-mcp/joinery/spec/schema"
)

// otherField holds an open struct's undeclared members.
const otherField = "Extra"

func (b *builder) fillFields(t *goType, p place) {
	var ids names.Table
	ids.Claim("MarshalJSON")
	ids.Claim("UnmarshalJSON")
	if !keepsNoOthers(p.Schema) {
		ids.Claim(otherField)
	}
	// Of "id" and "_id", the plain one gets the plain name.
	keys := jsonvalue.Keys(p.Properties)
	slices.SortStableFunc(keys, func(a, b string) int { return punctuation(a) - punctuation(b) })
	for _, key := range keys {
		s := p.Properties[key]
		if s.Never {
			continue
		}
		f := &field{id: ids.Claim(names.Go(spellSigns(key))), key: key, schema: s}
		f.slot = b.slot(p.child(s, schema.Step{Keyword: "properties", Key: key, Keyed: true}, schema.Any), t.name+f.id, t.name+"."+f.id)
		f.optional = !slices.Contains(p.Required, key)
		t.fields = append(t.fields, f)
	}
	slices.SortFunc(t.fields, func(a, b *field) int {
		if a.optional == b.optional {
			return strings.Compare(a.id, b.id)
		} else if a.optional {
			return 1
		}
		return -1
	})
}

func punctuation(key string) int { return len(key) - len(strings.TrimLeft(key, "_$@-+. ")) }

// spellSigns keeps "+1" and "-1", or "name" and "-name", apart.
func spellSigns(text string) string {
	if rest, ok := strings.CutPrefix(text, "-"); ok {
		return "minus " + rest
	} else if rest, ok := strings.CutPrefix(text, "+"); ok {
		return "plus " + rest
	}
	return text
}

// breakCycles makes a pointer of each field by which a struct would hold itself.
func (b *builder) breakCycles() {
	open := map[*goType]bool{}
	var visit func(t *goType)
	visit = func(t *goType) {
		if _, seen := open[t]; seen {
			return
		}
		open[t] = true
		for _, f := range t.fields {
			if f.kind == kindStruct && f.byValue() {
				f.indirect = open[f.goType]
				visit(f.goType)
			}
		}
		open[t] = false
	}
	for _, t := range b.declared {
		visit(t)
	}
}
