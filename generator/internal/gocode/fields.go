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
	keys = slices.DeleteFunc(keys, func(key string) bool { return p.Properties[key].Never })
	var wanted []string
	for _, key := range keys {
		wanted = append(wanted, fieldName(key))
	}
	for i, id := range ids.ClaimAll(wanted) {
		f := &field{id: id, key: keys[i], schema: p.Properties[keys[i]]}
		f.slot = b.slot(p.child(f.schema, schema.Step{Keyword: "properties", Key: f.key, Keyed: true}, schema.Any))
		f.optional = !slices.Contains(p.Required, f.key)
		t.fields = append(t.fields, f)
	}
}

func fieldName(key string) string { return names.Go(spellSigns(key)) }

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

// breakCycles makes a pointer of each field by which a definition would hold itself.
func breakCycles(declared []*goType) {
	var closing []*field
	for _, t := range declared {
		for _, f := range t.fields {
			if f.def != "" && f.byValue() && holds(f.goType, t, map[*goType]bool{}) {
				closing = append(closing, f)
			}
		}
	}
	for _, f := range closing {
		f.indirect = true
	}
}

// holds reports whether outer is inner, or holds it by value.
func holds(outer, inner *goType, seen map[*goType]bool) bool {
	if outer == inner || seen[outer] {
		return outer == inner
	}
	seen[outer] = true
	return slices.ContainsFunc(outer.fields, func(f *field) bool { return f.byValue() && holds(f.goType, inner, seen) })
}
