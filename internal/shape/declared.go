package shape

import (
	"cmp"

	"github.com/joinery-mcp/joinery/spec/jsonvalue"
	"github.com/joinery-mcp/joinery/spec/schema"
)

// declarations are the schemas that speak of one place.
type declarations struct{ always, sometimes []*schema.Schema }

func (d *declarations) add(s *schema.Schema, always bool) {
	switch {
	case s == nil || s.Never:
	case always:
		d.always = append(d.always, s)
	default:
		d.sometimes = append(d.sometimes, s)
	}
}

func (d *declarations) empty() bool { return len(d.always)+len(d.sometimes) == 0 }

func (b *builder) declaredInside(s *Shape) inside {
	var items, extra declarations
	fields, closed := map[string]*declarations{}, false
	for _, p := range s.parts {
		for name, member := range p.Properties {
			fields[name] = cmp.Or(fields[name], &declarations{})
			fields[name].add(member, p.always)
		}
		if len(p.PrefixItems) == 0 {
			items.add(p.Items, p.always)
		}
		extra.add(p.AdditionalProperties, p.always && len(p.PatternProperties) == 0)
		for _, pattern := range jsonvalue.Keys(p.PatternProperties) {
			extra.add(p.PatternProperties[pattern], false)
		}
		closed = closed || p.always && p.Closed()
	}
	in := inside{fields: map[string]*Shape{}, items: b.declaredShape(&items)}
	for name, d := range fields {
		if !d.empty() {
			in.fields[name] = b.declaredShape(d)
		}
	}
	if s.Types.Has(schema.Object) && (!extra.empty() || len(fields) == 0 && !closed) {
		in.extra = b.declaredShape(&extra)
		in.unnamed = unnamedOf(s, in)
	}
	return in
}

// declaredShape goes by the declarations that always hold, or else by any of the others.
func (b *builder) declaredShape(d *declarations) *Shape {
	if d.empty() {
		return anything
	}
	if len(d.always) > 0 {
		return b.shape(part{b.allOf(d.always), true}, nil)
	}
	return b.shape(part{b.anyOf(d.sometimes), false}, nil)
}
