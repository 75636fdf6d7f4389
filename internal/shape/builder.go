package shape

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"github.com/joinery-mcp/joinery/internal/spelling"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/schema"
)

// A builder makes the shapes of one schema. It gives the same schemas the same
// Shape, so that a recursive schema has only so many.
type builder struct {
	defs schema.Lookup
	// declared tells the shapes of Declared from those of Admitted.
	declared  bool
	dateOrder spec.DateOrder

	mu sync.Mutex
	// shapes and joined are keyed by the addresses of schemas.
	shapes map[string]*Shape
	joined map[string]*schema.Schema
}

func newBuilder(defs schema.Lookup, declared bool) *builder {
	return &builder{defs: defs, declared: declared, shapes: map[string]*Shape{}, joined: map[string]*schema.Schema{}}
}

// A part is one of the schemas that speak of a place.
type part struct {
	*schema.Schema
	always bool
}

func (b *builder) root(s *schema.Schema) *Shape { return b.describe(cmp.Or(s, anything.Schema), nil) }

// describe returns a new shape of the values that s admits. Others are further
// schemas that speak of some of those values.
func (b *builder) describe(s *schema.Schema, others []*schema.Schema) *Shape {
	shape := &Shape{Schema: s, Types: s.Admits(b.defs), DateOrder: b.dateOrder, builder: b}
	follow, all := schema.Unions|schema.Outcomes, s
	if !b.declared {
		follow |= schema.Dependents | schema.Tests
	}
	if others != nil {
		all = &schema.Schema{AllOf: []*schema.Schema{s}, AnyOf: others}
	}
	var schemas []*schema.Schema
	for p, always := range all.Parts(b.defs, follow) {
		schemas = append(schemas, p)
		shape.parts = append(shape.parts, part{p, always})
		shape.ReadOnly, shape.WriteOnly = shape.ReadOnly || p.ReadOnly, shape.WriteOnly || p.WriteOnly
		shape.Format = cmp.Or(shape.Format, p.Format)
		shape.Withheld = append(shape.Withheld, p.Withheld...)
		if always {
			shape.Required = append(shape.Required, p.Required...)
		}
		if always && shape.Enum == nil {
			shape.Enum = p.Enum
		}
	}
	if b.declared {
		shape.Texts = spelling.Enum(schemas)
	}
	return shape
}

func (b *builder) inside(s *Shape) inside {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.declared {
		return b.declaredInside(s)
	}
	return b.admittedInside(s)
}

// shape is describe, once for the same arguments.
func (b *builder) shape(s part, others []*schema.Schema) *Shape {
	key := fmt.Sprintf("%p %t%s", s.Schema, s.always, addresses(others))
	if b.shapes[key] == nil {
		b.shapes[key] = b.describe(s.Schema, others)
	}
	return b.shapes[key]
}

// allOf joins schemas, of which nil ones say nothing. Equal lists give one pointer.
func (b *builder) allOf(parts []*schema.Schema) *schema.Schema {
	parts = distinct(parts)
	return b.join("allOf", parts, &schema.Schema{AllOf: parts})
}

// anyOf is allOf for a union.
func (b *builder) anyOf(branches []*schema.Schema) *schema.Schema {
	if slices.Contains(branches, nil) {
		return nil
	}
	branches = distinct(branches)
	return b.join("anyOf", branches, &schema.Schema{AnyOf: branches})
}

func (b *builder) join(keyword string, parts []*schema.Schema, joined *schema.Schema) *schema.Schema {
	switch len(parts) {
	case 0:
		return nil
	case 1:
		return parts[0]
	}
	key := keyword + addresses(parts)
	b.joined[key] = cmp.Or(b.joined[key], joined)
	return b.joined[key]
}

func distinct(schemas []*schema.Schema) (out []*schema.Schema) {
	for _, s := range schemas {
		if s != nil && !slices.Contains(out, s) {
			out = append(out, s)
		}
	}
	return out
}

func addresses(schemas []*schema.Schema) string {
	var key []byte
	for _, s := range schemas {
		key = fmt.Appendf(key, " %p", s)
	}
	return string(key)
}
