package joe

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/joinery-mcp/joinery/internal/source"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/schema"
)

// A repairer turns what a manifest offers for one tool into JSON Schema.
type repairer struct {
	tool  string
	diags *spec.Diagnostics
}

func (r repairer) note(pos spec.Pos, format string, args ...any) {
	r.diags.Notef(pos, "JOE_REPAIR", "%s: %s; write JSON Schema in the manifest to say more", r.tool, fmt.Sprintf(format, args...))
}

func (r repairer) params(n *source.Node, pos spec.Pos) *source.Node {
	empty := with(object(pos), "type", text("object", pos))
	switch {
	case n == nil:
		r.note(pos, "there are no \"params\", so it declares no arguments")
		return empty
	case n.Is(source.String) && n.Text != "object":
		r.note(n.Pos, "the params are prose, so it takes any arguments")
		return with(empty, "additionalProperties", object(n.Pos))
	case n.Is(source.List) && !slices.ContainsFunc(n.Children, func(param *source.Node) bool { return paramName(param) == "" }):
		byName := object(n.Pos)
		for _, param := range n.Children {
			if name := paramName(param); param.Is(source.Object) {
				byName = with(byName, name, with(param, "name", nil))
			} else {
				byName = with(byName, name, object(param.Pos))
			}
		}
		n = r.wrap(byName)
	case !n.Is(source.Object) && n.Str() != "object":
		r.diags.Errorf(n.Pos, "JOE_PARAMS", "the params of %q are %s; write the JSON Schema of an object", r.tool, n.Kind)
		return empty
	}
	// The root is an object, so any other "type" here is a parameter of that name.
	if kind, ok := typeName(n.Get("type")); ok && kind.Get("type").Str() != "object" || n.Get("type") == nil && isBareRoot(n) {
		n = r.wrap(n)
	}
	n = r.schema(n)
	if n.Get("type") == nil {
		r.note(n.Pos, "the params have no \"type\", so they are an object")
		n = with(n, "type", text("object", n.Pos))
	}
	return n
}

// paramName names an entry in a list of parameters.
func paramName(n *source.Node) string { return cmp.Or(n.Str(), n.Get("name").Str()) }

// isBareRoot reports whether the members of params are parameters, even ones
// named like keywords, such as "title" and "description".
func isBareRoot(n *source.Node) bool {
	return n.Get("properties").Is(source.String) || len(n.Members()) > 0 && first(n, "properties", "$ref", "$schema", "allOf", "anyOf", "oneOf", "additionalProperties", "patternProperties") == nil
}

// isBare reports whether n maps names to schemas, in place of being a schema.
func isBare(n *source.Node) bool {
	if kind := n.Get("type"); kind != nil {
		return kind.Is(source.Object)
	}
	return isBareRoot(n) && first(n, "enum", "const") == nil && slices.ContainsFunc(n.Children, func(member *source.Node) bool {
		_, isType := typeName(member)
		return new(schema.Schema).Field(member.Key) == nil && !strings.HasPrefix(member.Key, "x-") && !strings.HasPrefix(member.Key, "$") &&
			(isType || member.Is(source.Object))
	})
}

func (r repairer) wrap(n *source.Node) *source.Node {
	r.note(n.Pos, "a bare map of properties is read as an object")
	wrapped := with(object(n.Pos), "type", text("object", n.Pos))
	if required := n.Get("required"); required.Is(source.List) {
		n, wrapped = with(n, "required", nil), with(wrapped, "required", required)
	}
	return with(wrapped, "properties", n)
}

var typeAliases = map[string]string{"int": "integer", "float": "number", "bool": "boolean", "list": "array", "text": "string"}

// typeName reads a name such as "string", "Boolean", "string[]" or "any" as a schema.
func typeName(n *source.Node) (*source.Node, bool) {
	name := strings.ToLower(strings.TrimSpace(n.Str()))
	if item, ok := strings.CutSuffix(name, "[]"); ok {
		items, ok := typeName(text(item, n.Pos))
		return with(with(object(n.Pos), "type", text("array", n.Pos)), "items", items), ok
	}
	if alias, ok := typeAliases[name]; ok {
		name = alias
	}
	switch {
	case name == "any":
		return object(n.Pos), true
	case schema.ParseType(name) == 0:
		return nil, false
	}
	return with(object(n.Pos), "type", text(name, n.Pos)), true
}

func (r repairer) schema(n *source.Node) *source.Node {
	switch n.Kind {
	case source.Bool:
		return n
	case source.Object:
		if isBare(n) {
			n = r.wrap(n)
		}
	case source.String:
		named, ok := typeName(n)
		if !ok {
			r.note(n.Pos, "prose in place of a schema admits any value")
			return with(object(n.Pos), "description", n)
		}
		r.note(n.Pos, "the type name %q is read as a schema", n.Text)
		n = named
	default:
		r.note(n.Pos, "%s in place of a schema admits any value", n.Kind)
		return object(n.Pos)
	}
	if kind := n.Get("type"); kind.Is(source.String) && schema.ParseType(kind.Text) == 0 {
		named, ok := typeName(kind)
		if !ok {
			r.diags.Warnf(kind.Pos, "JOE_REPAIR", "%s: the unknown type %q admits any value; use a JSON Schema type", r.tool, kind.Text)
		} else {
			r.note(kind.Pos, "the type name %q is read as a schema", kind.Text)
		}
		n = with(n, "type", nil)
		for _, member := range named.Members() {
			n = with(n, member.Key, member)
		}
	}
	if kinds := n.Get("type"); kinds.Is(source.List) {
		n = with(n, "type", spelledTypes(kinds))
	}
	if n.Get("type").Str() == "array" && first(n, "items", "prefixItems") == nil {
		r.note(n.Pos, "an array without \"items\" holds any values")
		n = with(n, "items", object(n.Pos))
	}
	if n.Get("required").Is(source.Bool) {
		n = with(n, "required", nil)
	}
	return r.subschemas(r.hoistRequired(n))
}

// spelledTypes writes each name in a list of types as JSON Schema does.
func spelledTypes(kinds *source.Node) *source.Node {
	list := *kinds
	list.Children = nil
	for _, kind := range kinds.Children {
		named, _ := typeName(kind)
		list.Children = append(list.Children, text(cmp.Or(named.Get("type").Str(), kind.Text), kind.Pos))
	}
	return &list
}

// hoistRequired moves each property's "required: true" to its object.
func (r repairer) hoistRequired(n *source.Node) *source.Node {
	required := &source.Node{Kind: source.List, Pos: n.Pos, Children: slices.Clone(n.Get("required").Items())}
	for _, property := range n.Get("properties").Members() {
		if flag := property.Get("required"); flag.True() {
			r.note(flag.Pos, "\"required: true\" on %q is moved to its object", property.Key)
			if !slices.Contains(texts(required), property.Key) {
				required.Children = append(required.Children, text(property.Key, flag.Pos))
			}
			n = with(n, "required", required)
		}
	}
	return n
}

func (r repairer) subschemas(n *source.Node) *source.Node {
	for _, member := range n.Members() {
		switch {
		case slices.Contains([]string{"properties", "$defs", "definitions"}, member.Key) && member.Is(source.Object),
			slices.Contains([]string{"allOf", "anyOf", "oneOf", "items", "prefixItems"}, member.Key) && member.Is(source.List):
			group := *member
			group.Children = make([]*source.Node, len(member.Children))
			for i, child := range member.Children {
				repaired := *r.schema(child)
				repaired.Key, repaired.KeyPos = child.Key, child.KeyPos
				group.Children[i] = &repaired
			}
			n = with(n, member.Key, &group)
		case member.Key == "items" || member.Key == "additionalProperties":
			n = with(n, member.Key, r.schema(member))
		}
	}
	return n
}
