package openapi

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/joinery-mcp/joinery/internal/source"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/schema"
)

// Where two parameters share a name, the one in the earlier location keeps it.
var locations = []spec.Location{spec.InPath, spec.InQuery, spec.InHeader, spec.InCookie}

// ownHeaders are set by the HTTP client, never by a caller.
var ownHeaders = []string{
	"accept", "accept-encoding", "connection", "content-length", "content-type", "expect", "host",
	"keep-alive", "proxy-authorization", "te", "trailer", "transfer-encoding", "upgrade",
}

var styles = map[spec.Location][]spec.Style{
	spec.InPath:   {spec.StyleSimple, spec.StyleLabel, spec.StyleMatrix},
	spec.InQuery:  {spec.StyleForm, spec.StyleSpaces, spec.StylePipes, spec.StyleDeep},
	spec.InHeader: {spec.StyleSimple},
	spec.InCookie: {spec.StyleForm},
}

// parameters gives the route its path, and the input an argument for each
// parameter that a caller may set.
func (r *reader) parameters(path string, refs openapi3.Parameters, route *spec.Route, input *schema.Schema) error {
	var declared []*openapi3.Parameter
	for _, ref := range refs {
		switch p := ref.Value; {
		case p.Name == "":
			r.weaken("a parameter without a name is left out")
		case slices.Contains(locations, spec.Location(p.In)):
			declared = append(declared, p)
		case p.Required:
			return fmt.Errorf("its required parameter %q is in %q, which is no place that can be filled", p.Name, p.In)
		default:
			r.weaken("the parameter %q is left out, since %q is no place that can be filled", p.Name, p.In)
		}
	}
	declared, spanning := r.bindPath(path, declared, route)
	slices.SortFunc(declared, func(a, b *openapi3.Parameter) int {
		return cmp.Or(slices.Index(locations, spec.Location(a.In))-slices.Index(locations, spec.Location(b.In)), cmp.Compare(a.Name, b.Name))
	})
	own := make(map[string]bool, len(declared))
	for _, p := range declared {
		own[p.Name] = true
	}
	for _, p := range declared {
		if p.In == openapi3.ParameterInHeader && slices.Contains(ownHeaders, strings.ToLower(p.Name)) || r.credential(p, route) {
			continue
		}
		argument := p.Name
		for input.Properties[argument] != nil || argument != p.Name && own[argument] {
			argument = p.In + "_" + argument
		}
		wire, value := r.parameter(p)
		wire.Slashes = wire.In == spec.InPath && spanning[p.Name]
		input.Properties[argument] = value
		if p.Required {
			input.Required = append(input.Required, argument)
		}
		if wire != (spec.Parameter{Name: argument, In: spec.InQuery, Style: spec.StyleForm, Explode: true}) {
			if route.Parameters == nil {
				route.Parameters = map[string]spec.Parameter{}
			}
			route.Parameters[argument] = wire
		}
	}
	slices.Sort(input.Required)
	return nil
}

func (r *reader) parameter(p *openapi3.Parameter) (spec.Parameter, *schema.Schema) {
	node := carried(p.Extensions)
	method, _ := p.SerializationMethod() // fails only for a location that was left out
	wire := spec.Parameter{Name: p.Name, In: spec.Location(p.In), Style: spec.Style(method.Style), Explode: method.Explode}
	if !slices.Contains(styles[wire.In], wire.Style) {
		wire.Style = styles[wire.In][0]
	}
	if r.swagger {
		wire.Style, wire.Explode = collectionStyle(node, wire.Style)
		node = cmp.Or(node.Get("schema"), node)
	}
	if len(p.Content) > 0 {
		mediaType := preferred(p.Content, false)
		node = schemaNode(p.Content[mediaType])
		if isJSON(mediaType) {
			wire.Style, wire.Explode = spec.StyleJSON, false
		}
	}
	value := withoutNull(r.shape(r.read(node), inbound, nil))
	value.Description = cmp.Or(strings.TrimSpace(p.Description), value.Description)
	value.Deprecated = value.Deprecated || p.Deprecated
	if value.Items != nil && wire.Style != spec.StyleJSON {
		// An empty list is not sent, so it cannot stand for a required parameter.
		value.Items = withoutNull(value.Items)
		if p.Required {
			value.MinItems = cmp.Or(value.MinItems, new(1))
		}
	}
	if wire.In == spec.InPath && value.Admits(r.shaped.Get) == schema.Any {
		value.Type = schema.String
	}
	return wire, value
}

// collectionStyle reads Swagger's collectionFormat. kin-openapi's conversion
// misses its default, tabs, and lists outside the query.
func collectionStyle(n *source.Node, plain spec.Style) (style spec.Style, explode bool) {
	format := n.Get("collectionFormat").Str()
	if n.Get("type").Str() != "array" && n.Get("items") == nil || format == "multi" {
		return plain, plain == spec.StyleForm
	}
	delimited := map[string]spec.Style{"ssv": spec.StyleSpaces, "pipes": spec.StylePipes, "tsv": spec.StyleTabs}
	return cmp.Or(delimited[format], plain), false
}

// withoutNull takes null from a parameter, which has no way to send it. A null
// argument then means absent, and does not pass for a required one.
func withoutNull(s *schema.Schema) *schema.Schema {
	if s.Type != schema.Null {
		s.Type &^= schema.Null
		if len(s.Enum) > 1 {
			s.Enum = slices.DeleteFunc(slices.Clone(s.Enum), func(v any) bool { return v == nil })
		}
	}
	if s.Default != nil && *s.Default == nil {
		s.Default = nil
	}
	if len(s.AnyOf) < 2 {
		return s
	}
	s.AnyOf = slices.DeleteFunc(s.AnyOf, func(branch *schema.Schema) bool { return branch.Type == schema.Null })
	rest := s.Copy()
	rest.AnyOf = nil
	if len(s.AnyOf) == 1 && onlyAnnotates(rest) {
		annotate(s.AnyOf[0], rest)
		return s.AnyOf[0]
	}
	return s
}
