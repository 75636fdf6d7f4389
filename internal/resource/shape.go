package resource

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
	"github.com/joinery-mcp/joinery/spec/schema"
)

// A Shape is what a schema says about one place in a record, with references
// and combinators looked through. Shapes may form cycles.
type Shape struct {
	// Schema is the place's own schema.
	Schema *schema.Schema
	Types  schema.Types
	Format string
	// ReadOnly and WriteOnly say that some schema of the place has the keyword.
	ReadOnly, WriteOnly bool
	// Enum is nil unless every value must be one of its members.
	Enum     []any
	Fields   map[string]*Shape
	Required []string
	// Extra is the shape of members that Fields lacks, or nil where there are none.
	Extra *Shape
	Items *Shape
}

// anything is the shape of a place that no schema describes.
var anything = func() *Shape {
	s := &Shape{Schema: &schema.Schema{}, Types: schema.Any}
	s.Extra, s.Items = s, s
	return s
}()

// Anything returns the shape of a place that no schema describes.
func Anything() *Shape { return anything }

// ShapeOf returns the shape of an itemtype's records, the server's fields included.
func ShapeOf(r *spec.Resource) *Shape {
	b := shaper{r.Defs, map[string]*Shape{}}
	root := *b.shape(cmp.Or(r.Schema, &schema.Schema{}), "")
	fields := map[string]*Shape{}
	for name, field := range root.Fields {
		if !Owned(r, name) {
			fields[name] = field
		}
	}
	for name, format := range map[string]string{ID: "", Itemtype: "", Created: "date-time", Updated(r): "date-time"} {
		fields[name] = b.shape(&schema.Schema{Type: schema.String, Format: format}, name)
	}
	root.Fields = fields
	root.Required = slices.DeleteFunc(slices.Clone(root.Required), func(name string) bool { return Owned(r, name) })
	return &root
}

// Is reports whether every value, null aside, has one of these types.
func (s *Shape) Is(types schema.Types) bool {
	return s.Types&^schema.Null != 0 && s.Types&^(types|schema.Null) == 0
}

// Element returns the shape of a list's innermost items, or s itself.
func (s *Shape) Element() *Shape {
	const deepest = 8 // a list of itself has no innermost item
	for i := 0; i < deepest && s.Is(schema.Array); i++ {
		s = s.Items
	}
	return s
}

// Member returns the shape of an object's member, or nil if it cannot have one.
func (s *Shape) Member(name string) *Shape { return cmp.Or(s.Fields[name], s.Extra) }

// At follows a dotted path through objects and lists, or returns nil.
func (s *Shape) At(path string) *Shape {
	for name := range strings.SplitSeq(path, ".") {
		if s = s.Element().Member(name); s == nil || name == "" {
			return nil
		}
	}
	return s
}

// Paths yields the declared fields in order, down to a few levels, and inside
// lists only if asked to.
func (s *Shape) Paths(inLists bool) iter.Seq2[string, *Shape] {
	return func(yield func(string, *Shape) bool) { s.paths("", inLists, nil, yield) }
}

func (s *Shape) paths(path string, inLists bool, open []*Shape, yield func(string, *Shape) bool) bool {
	const deepest = 4
	if inLists {
		s = s.Element()
	}
	if len(open) == deepest || slices.Contains(open, s) {
		return true
	}
	for _, name := range jsonvalue.Keys(s.Fields) {
		field := s.Fields[name]
		if !yield(Join(path, name), field) || !field.paths(Join(path, name), inLists, append(open, s), yield) {
			return false
		}
	}
	return true
}

type shaper struct {
	defs schema.Lookup
	// known is keyed by the addresses of the schemas that declare a place.
	known map[string]*Shape
}

// declarations are the schemas that speak of one place.
type declarations struct{ always, sometimes []*schema.Schema }

func (d *declarations) add(s *schema.Schema, always bool) {
	switch {
	case s == nil || s.Never || slices.Contains(d.always, s) || !always && slices.Contains(d.sometimes, s):
	case always:
		d.always = append(d.always, s)
	default:
		d.sometimes = append(d.sometimes, s)
	}
}

func (b shaper) of(d declarations) *Shape {
	parts, combined := d.always, &schema.Schema{AllOf: d.always}
	if len(parts) == 0 {
		parts, combined = d.sometimes, &schema.Schema{AnyOf: d.sometimes}
	}
	key := fmt.Append(nil, len(d.always))
	for _, part := range parts {
		key = fmt.Appendf(key, " %p", part)
	}
	switch len(parts) {
	case 0:
		return anything
	case 1:
		combined = parts[0]
	}
	return b.shape(combined, string(key))
}

func (b shaper) shape(s *schema.Schema, key string) *Shape {
	if known := b.known[key]; known != nil {
		return known
	}
	shape := &Shape{Schema: s, Types: s.Admits(b.defs), Fields: map[string]*Shape{}}
	b.known[key] = shape
	var items, extra declarations
	fields, closed := map[string]*declarations{}, false
	b.flatten(s, true, nil, func(part *schema.Schema, always bool) {
		for _, name := range jsonvalue.Keys(part.Properties) {
			fields[name] = cmp.Or(fields[name], &declarations{})
			fields[name].add(part.Properties[name], always)
		}
		if len(part.PrefixItems) == 0 {
			items.add(part.Items, always)
		}
		extra.add(part.AdditionalProperties, always && len(part.PatternProperties) == 0)
		for _, pattern := range jsonvalue.Keys(part.PatternProperties) {
			extra.add(part.PatternProperties[pattern], false)
		}
		shape.ReadOnly, shape.WriteOnly = shape.ReadOnly || part.ReadOnly, shape.WriteOnly || part.WriteOnly
		shape.Format = cmp.Or(shape.Format, part.Format)
		if always {
			closed = closed || part.Closed()
			shape.Required = append(shape.Required, part.Required...)
			if shape.Enum == nil {
				shape.Enum = part.Enum
			}
		}
	})
	for name, d := range fields {
		if len(d.always)+len(d.sometimes) > 0 {
			shape.Fields[name] = b.of(*d)
		}
	}
	shape.Items = b.of(items)
	if shape.Types.Has(schema.Object) && (len(extra.always)+len(extra.sometimes) > 0 || len(fields) == 0 && !closed) {
		shape.Extra = b.of(extra)
	}
	return shape
}

// flatten visits every schema that applies, always or sometimes, to s's own value.
func (b shaper) flatten(s *schema.Schema, always bool, open []string, visit func(*schema.Schema, bool)) {
	if s == nil {
		return
	}
	visit(s, always)
	if s.Ref != "" && !slices.Contains(open, s.Ref) {
		b.flatten(b.defs(s.Ref), always, append(open, s.Ref), visit)
	}
	for _, part := range s.AllOf {
		b.flatten(part, always, open, visit)
	}
	for _, branch := range slices.Concat(s.AnyOf, s.OneOf, []*schema.Schema{s.Then, s.Else}) {
		b.flatten(branch, false, open, visit)
	}
}
