package resource

import (
	"cmp"
	"slices"

	"github.com/joinery-mcp/joinery/spec/jsonvalue"
	"github.com/joinery-mcp/joinery/spec/schema"
)

// loosen mends the keywords that refuse more when a subschema refuses less. Out is
// a copy of s, and changed holds the keywords whose subschemas were redacted.
func (r *Redactor) loosen(out, s *schema.Schema, changed map[string]bool, at place) {
	if changed["not"] {
		out.Not = nil
	}
	if changed["contains"] {
		out.MaxContains = nil
	}
	if changed["items"] || changed["prefixItems"] || changed["unevaluatedItems"] {
		out.UniqueItems = false
	}
	if changed["if"] {
		passed := &schema.Schema{AllOf: []*schema.Schema{out.If, cmp.Or(out.Then, &schema.Schema{})}}
		addUnion(out, passed, cmp.Or(out.Else, &schema.Schema{}))
		out.If, out.Then, out.Else = nil, nil, nil
	}
	if changed["oneOf"] && !r.toldApart(s.OneOf, at) {
		addUnion(out, out.OneOf...)
		out.OneOf = nil
	}
}

func addUnion(s *schema.Schema, branches ...*schema.Schema) {
	if s.AnyOf == nil {
		s.AnyOf = branches
	} else {
		s.AllOf = append(s.AllOf, &schema.Schema{AnyOf: branches})
	}
}

// A branch is what a caller can see that sets one of a union's schemas apart.
type branch struct {
	types    schema.Types
	required []string
	// tags holds the values that members may have, where they are listed.
	tags map[string][]any
}

// toldApart reports whether each two branches differ in something visible.
func (r *Redactor) toldApart(union []*schema.Schema, at place) bool {
	var earlier []branch
	for _, s := range union {
		b := r.branch(s, at)
		if slices.ContainsFunc(earlier, b.overlaps) {
			return false
		}
		earlier = append(earlier, b)
	}
	return true
}

func (r *Redactor) branch(s *schema.Schema, at place) branch {
	b := branch{types: s.Admits(r.defs), tags: map[string][]any{}}
	for part := range s.Parts(r.defs, 0) {
		b.required = append(b.required, part.Required...)
		for name, member := range part.Properties {
			for tag := range member.Parts(r.defs, 0) {
				if tag.Const != nil {
					b.tags[name] = []any{*tag.Const}
				} else if tag.Enum != nil {
					b.tags[name] = tag.Enum
				}
			}
		}
	}
	b.required = slices.DeleteFunc(b.required, at.hides)
	return b
}

func (b branch) overlaps(other branch) bool {
	shared := b.types & other.types
	if !shared.Has(schema.Object) {
		return shared != 0
	}
	for _, name := range slices.Concat(b.required, other.required) {
		// An object or a list may differ from another in hidden members alone.
		mayBeOthers := func(tag any) bool {
			return schema.TypeOf(tag).Has(schema.Object|schema.Array) ||
				slices.ContainsFunc(other.tags[name], func(v any) bool { return jsonvalue.Equal(tag, v) })
		}
		if b.tags[name] != nil && other.tags[name] != nil && !slices.ContainsFunc(b.tags[name], mayBeOthers) {
			return false
		}
	}
	// Such branches are meant to be told apart by those members, so a oneOf stays,
	// and refuses an object that has the members of both.
	return !b.requiresMore(other) || !other.requiresMore(b)
}

func (b branch) requiresMore(other branch) bool {
	return slices.ContainsFunc(b.required, func(name string) bool { return !slices.Contains(other.required, name) })
}
