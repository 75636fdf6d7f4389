package openapi

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/joinery-mcp/joinery/internal/jsonschema"
	"github.com/joinery-mcp/joinery/internal/source"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
	"github.com/joinery-mcp/joinery/spec/schema"
)

// nullable is the type of a raw schema that says nothing of its type but "nullable".
const nullable = schema.Any

// longestExample keeps only the examples that show a format at a glance.
const longestExample = 80

// read returns the raw form of a schema in any of OpenAPI's dialects: draft
// 2020-12, with the usual slips mended and references naming definitions.
func (r *reader) read(n *source.Node) *schema.Schema {
	s := new(schema.Schema)
	if n.Is(source.Bool) {
		s.Never = !n.True()
	}
	var required []string
	for _, member := range n.Members() {
		r.readKeyword(s, member)
		if member.Key == "properties" {
			for _, property := range member.Members() {
				if property.Get("required").True() {
					required = append(required, property.Key)
				}
			}
		}
	}
	s.Required = append(s.Required, required...)
	if discriminator := n.Get("discriminator"); discriminator != nil && s.OneOf != nil {
		r.discriminators[s.OneOf[0]] = discriminator
	}
	if ref := n.Get("$ref"); ref.Is(source.String) {
		s = r.readReference(s, ref)
	}
	mendBound(n.Get("exclusiveMinimum"), &s.Minimum, &s.ExclusiveMinimum)
	mendBound(n.Get("exclusiveMaximum"), &s.Maximum, &s.ExclusiveMaximum)
	mendType(s, n)
	if flag(n.Get("nullable")) || flag(n.Get("x-nullable")) {
		s.Type |= schema.Null
		if s.Type == schema.Null && n.Get("type") == nil {
			s.Type = nullable
		}
	}
	r.retype(s, n)
	mendValues(s)
	return s
}

func (r *reader) readKeyword(s *schema.Schema, n *source.Node) {
	key := n.Key
	switch {
	case key == "$ref", key == "type", key == "examples", strings.HasPrefix(key, "x-"),
		n.Is(source.Null) && key != "const",
		n.Is(source.Bool) && (key == "required" || strings.HasPrefix(key, "exclusiveM")):
		return
	case key == "const":
		s.Enum = []any{n.Value()}
		return
	case key == "example":
		if n.Text != "" && len(n.Text) <= longestExample {
			s.Examples = []any{n.Value()}
		}
		return
	case key == "items" && n.Is(source.List) && len(n.Children) > 0:
		// Draft 4 would make this a tuple; descriptions mean "any of these".
		if len(n.Children) == 1 {
			n = n.Children[0]
		} else {
			n = &source.Node{Kind: source.Object, Children: []*source.Node{{Key: "anyOf", Kind: source.List, Children: n.Children}}}
		}
	}
	switch field := s.Field(key).(type) {
	case nil:
	case **schema.Schema:
		*field = r.read(n)
	case *[]*schema.Schema:
		for _, item := range n.Items() {
			branch := r.read(item)
			if key != "allOf" && branch.Type == nullable && len(item.Children) == 1 {
				branch.Type = schema.Null // how OpenAPI 3.0 spells the null branch
			}
			*field = append(*field, branch)
		}
	case *map[string]*schema.Schema:
		*field = make(map[string]*schema.Schema, len(n.Children))
		for _, member := range n.Members() {
			(*field)[member.Key] = r.read(member)
		}
	case *string:
		*field = n.Text
	case *bool:
		*field = flag(n)
	case *[]string:
		*field = texts(n)
	default:
		value := jsonschema.KeywordValue(n)
		if key != "default" && n.Is(source.String) && jsonvalue.IsNumber(n.Text) {
			value = json.Number(n.Text)
		}
		if err := s.Set(key, value); err != nil {
			r.weaken("line %d is passed over (%v)", n.Pos.Line, err)
		}
	}
}

// readReference joins a reference with what stands beside it. Before 3.1 that
// should be ignored, but authors mean their annotations.
func (r *reader) readReference(beside *schema.Schema, ref *source.Node) *schema.Schema {
	s := new(schema.Schema)
	annotate(s, beside)
	target, err := r.target(ref)
	switch {
	case err != nil:
		r.weaken("%v, so any value passes there", err)
	case r.siblings && !onlyAnnotates(beside):
		beside.AllOf = append([]*schema.Schema{{Ref: r.define(target).name}}, beside.AllOf...)
		return beside
	default:
		s.Ref = r.define(target).name
	}
	return s
}

// mendBound turns the boolean form of an exclusive bound into the numeric one.
func mendBound(exclusive *source.Node, inclusive, bound *json.Number) {
	if exclusive.True() {
		*inclusive, *bound = "", *inclusive
	}
}

var typeSlips = map[string]schema.Types{
	"file": schema.String, "int": schema.Integer, "long": schema.Integer, "bool": schema.Boolean,
	"float": schema.Number, "double": schema.Number, "date": schema.String, "datetime": schema.String,
}

func mendType(s *schema.Schema, n *source.Node) {
	if s.Ref != "" {
		return
	}
	for _, name := range texts(n.Get("type")) {
		name = strings.ToLower(name)
		s.Type |= schema.ParseType(name) | typeSlips[name]
		if name == "file" {
			s.Format = "binary"
		}
	}
	// In YAML, an unquoted null among the types is no text.
	if t := n.Get("type"); t.Is(source.Null) && len(n.Children) == 1 || slices.ContainsFunc(t.Items(), func(item *source.Node) bool { return item.Is(source.Null) }) {
		s.Type |= schema.Null
	}
	switch {
	case s.Format == "int-or-string" || flag(n.Get("x-kubernetes-int-or-string")):
		s.Type, s.Format = schema.Integer|schema.String, ""
	case s.ContentMediaType != "" && s.ContentEncoding == "" && !isJSON(s.ContentMediaType) && !isText(s.ContentMediaType):
		s.Type, s.Format = s.Type|schema.String, "binary"
	case s.Format == "byte" && s.Type.Has(schema.String):
		s.Format, s.ContentEncoding = "", "base64"
	case s.Type != 0:
	case s.Properties != nil || s.AdditionalProperties != nil:
		s.Type = schema.Object
	case s.Items != nil:
		s.Type = schema.Array
	case s.Format == "binary":
		s.Type = schema.String
	default:
		for _, v := range s.Enum {
			s.Type |= schema.TypeOf(v)
		}
	}
	if s.Type.Has(schema.Number) {
		s.Type &^= schema.Integer
	}
	if flag(n.Get("x-kubernetes-preserve-unknown-fields")) && s.Type.Has(schema.Object) {
		s.AdditionalProperties = new(schema.Schema)
	}
}

// mendValues makes enum members, the default and the example fit the type, or
// drops them.
func mendValues(s *schema.Schema) {
	if len(s.Enum) > 0 && s.Type&^schema.Null == schema.Array && schema.TypeOf(s.Enum[0]) != schema.Array {
		items := schema.Schema{}
		if s.Items != nil {
			items = *s.Items
		}
		if items.Enum == nil && items.Ref == "" {
			items.Enum = s.Enum
			mendValues(&items)
		}
		s.Items, s.Enum = &items, nil
	}
	if s.Type != 0 && slices.Contains(s.Enum, nil) {
		s.Type |= schema.Null
	}
	s.Enum, s.Examples = valuesOfTypes(s.Enum, s.Type), valuesOfTypes(s.Examples, s.Type)
	if s.Default != nil {
		if fits := valuesOfTypes([]any{*s.Default}, s.Type); fits != nil {
			s.Default = &fits[0]
		} else {
			s.Default = nil
		}
	}
	if step := jsonvalue.Rat(s.MultipleOf); step != nil && step.Sign() <= 0 {
		s.MultipleOf = ""
	}
}

// valuesOfTypes returns the values that are of these types, or spell one that is, each once.
func valuesOfTypes(values []any, types schema.Types) []any {
	if values == nil {
		return nil
	}
	if types == 0 {
		types = schema.Any
	} else if types.Has(schema.Number) {
		types |= schema.Integer
	}
	var fits []any
	seen := map[string]bool{}
	for _, v := range values {
		if spelling, ok := v.(string); ok && !types.Has(schema.String) {
			v, _ = jsonvalue.Decode([]byte(spelling))
			if v == nil {
				continue
			}
		}
		literal, _ := jsonvalue.Encode(v)
		if t := schema.TypeOf(v); !types.Has(t) && types.Has(schema.String) && t.Has(schema.Integer|schema.Number|schema.Boolean) {
			v = string(literal)
			literal, _ = jsonvalue.Encode(v)
		}
		if types.Has(schema.TypeOf(v)) && !seen[string(literal)] {
			fits, seen[string(literal)] = append(fits, v), true
		}
	}
	return fits
}
