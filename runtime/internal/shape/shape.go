// Package shape mends values toward a schema, before the validator judges them.
// It may import the light parts of spec.
package shape

import (
	"fmt"
	"slices"
	"sync"

	"github.com/joinery-mcp/joinery/spec/schema"
)

// A Shape is what a schema says about one place in a value, looked up through
// references and combinators. It is safe for concurrent use.
type Shape struct {
	schema *schema.Schema
	types  schema.Types
	inner  func() *inner
}

type inner struct {
	members map[string]*Shape
	// other is the shape of undeclared members, and item that of list items.
	other, item        *Shape
	required, withheld []string
}

// builder gives each schema one Shape, so that recursive schemas stay finite.
type builder struct {
	defs     schema.Lookup
	mu       sync.Mutex
	shapes   map[*schema.Schema]*Shape
	combined map[string]*schema.Schema
}

// Of returns the shape of s. Inner shapes are worked out on first use.
func Of(s *schema.Schema, defs schema.Lookup) *Shape {
	b := &builder{defs: defs, shapes: map[*schema.Schema]*Shape{}, combined: map[string]*schema.Schema{}}
	return b.shape(s)
}

// At returns the schema of the member at a path of names, passing through lists,
// or nil when none is declared.
func (sh *Shape) At(path []string) *schema.Schema {
	const nestedLists = 8
	for _, name := range path {
		for range nestedLists {
			if sh != nil && sh.inner().members[name] == nil {
				sh = sh.inner().item
			}
		}
		if sh == nil || sh.inner().members[name] == nil {
			return nil
		}
		sh = sh.inner().members[name]
	}
	return sh.schema
}

// shape returns nil for a place that admits anything.
func (b *builder) shape(s *schema.Schema) *Shape {
	if s == nil {
		return nil
	}
	if b.shapes[s] == nil {
		b.shapes[s] = &Shape{s, s.Admits(b.defs), sync.OnceValue(func() *inner { return b.inner(s) })}
	}
	return b.shapes[s]
}

func (b *builder) inner(s *schema.Schema) *inner {
	b.mu.Lock()
	defer b.mu.Unlock()
	in := &inner{members: map[string]*Shape{}}
	b.inPlace(s, true, nil, func(part *schema.Schema, always bool) {
		for name := range part.Properties {
			in.members[name] = nil
		}
		if in.withheld = append(in.withheld, part.Withheld...); always {
			in.required = append(in.required, part.Required...)
		}
	})
	other := func(part *schema.Schema) *schema.Schema {
		if len(part.PatternProperties) > 0 {
			return nil
		}
		return part.AdditionalProperties
	}
	for name := range in.members {
		in.members[name] = b.shape(b.project(s, schema.Object, nil, func(part *schema.Schema) *schema.Schema {
			if member := part.Properties[name]; member != nil {
				return member
			}
			return other(part)
		}))
	}
	in.other = b.shape(b.project(s, schema.Object, nil, other))
	in.item = b.shape(b.project(s, schema.Array, nil, func(part *schema.Schema) *schema.Schema {
		if part.PrefixItems != nil {
			return nil
		}
		return part.Items
	}))
	return in
}

// inPlace visits s and the schemas that apply to the same value.
func (b *builder) inPlace(s *schema.Schema, always bool, open []string, visit func(*schema.Schema, bool)) {
	if s == nil {
		return
	}
	visit(s, always)
	if s.Ref != "" && !slices.Contains(open, s.Ref) {
		b.inPlace(b.defs(s.Ref), always, append(open, s.Ref), visit)
	}
	for _, part := range s.AllOf {
		b.inPlace(part, always, open, visit)
	}
	for _, branch := range slices.Concat(s.AnyOf, s.OneOf) {
		b.inPlace(branch, false, open, visit)
	}
}

// project returns the schema that s, for a value of the given type, puts on the
// inner place that pick selects. Nil is no constraint.
func (b *builder) project(s *schema.Schema, kind schema.Types, open []string, pick func(*schema.Schema) *schema.Schema) *schema.Schema {
	if s == nil {
		return nil
	}
	all := []*schema.Schema{pick(s)}
	if s.Ref != "" && !slices.Contains(open, s.Ref) {
		all = append(all, b.project(b.defs(s.Ref), kind, append(open, s.Ref), pick))
	}
	for _, part := range s.AllOf {
		all = append(all, b.project(part, kind, open, pick))
	}
	for _, union := range [][]*schema.Schema{s.AnyOf, s.OneOf} {
		var branches []*schema.Schema
		for _, branch := range union {
			if branch.Admits(b.defs).Has(kind) {
				branches = append(branches, b.project(branch, kind, open, pick))
			}
		}
		if !slices.Contains(branches, nil) {
			all = append(all, b.combine(branches, true))
		}
	}
	return b.combine(all, false)
}

// combine joins schemas under anyOf or allOf, giving equal lists one pointer.
func (b *builder) combine(parts []*schema.Schema, union bool) *schema.Schema {
	var distinct []*schema.Schema
	key := fmt.Sprint(union)
	for _, part := range parts {
		if part != nil && !slices.Contains(distinct, part) {
			distinct, key = append(distinct, part), fmt.Sprintf("%s %p", key, part)
		}
	}
	switch {
	case len(distinct) == 0:
		return nil
	case len(distinct) == 1:
		return distinct[0]
	case b.combined[key] != nil:
	case union:
		b.combined[key] = &schema.Schema{AnyOf: distinct}
	default:
		b.combined[key] = &schema.Schema{AllOf: distinct}
	}
	return b.combined[key]
}

func (in *inner) member(name string) (sh *Shape, declared bool) {
	if sh, declared = in.members[name]; declared {
		return sh, true
	}
	return in.other, false
}
