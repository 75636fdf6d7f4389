package openapi

import (
	"github.com/joinery-mcp/joinery/internal/jsonschema"
	"github.com/joinery-mcp/joinery/internal/shape"
	"github.com/joinery-mcp/joinery/internal/source"
	"github.com/joinery-mcp/joinery/spec/schema"
)

// retype reads the values that s quotes again, now that its type is known.
func (r *reader) retype(s *schema.Schema, n *source.Node) {
	if !jsonschema.HasUnquoted(n, "enum", "const", "default", "example") {
		return
	}
	typed := &schema.Schema{Type: s.Type, Items: s.Items, Properties: s.Properties, AdditionalProperties: s.AdditionalProperties}
	if target, err := r.follow(n); err == nil && target != n {
		mendType(typed, target)
	}
	sh := shape.Admitted(typed, schema.Defs{}.Get)
	members := n.Get("enum").Items()
	if len(members) == 0 && n.Get("const") != nil {
		members = []*source.Node{n.Get("const")}
	}
	for i, member := range members[:min(len(members), len(s.Enum))] {
		if sh.Is(schema.Array) && !member.Is(source.List) { // the enum is meant for the items
			s.Enum[i] = jsonschema.Literal(member, sh.Items())
		} else {
			s.Enum[i] = jsonschema.Literal(member, sh)
		}
	}
	if s.Default != nil {
		s.Default = new(jsonschema.Literal(n.Get("default"), sh))
	}
	if s.Examples != nil {
		s.Examples = []any{jsonschema.Literal(n.Get("example"), sh)}
	}
}
