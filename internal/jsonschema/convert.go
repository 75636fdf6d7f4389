package jsonschema

import (
	"slices"
	"strings"

	"github.com/joinery-mcp/joinery/internal/source"
	"github.com/joinery-mcp/joinery/internal/text/suggest"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
	"github.com/joinery-mcp/joinery/spec/schema"
)

var (
	annotations = []string{"title", "description", "default", "examples", "deprecated", "readOnly", "writeOnly"}
	// A misspelling of one of these would silently admit too much.
	constraints = []string{
		"additionalProperties", "exclusiveMaximum", "exclusiveMinimum", "maxItems", "maxLength", "maxProperties", "maximum",
		"minItems", "minLength", "minProperties", "minimum", "multipleOf", "pattern", "patternProperties", "properties",
		"required", "uniqueItems",
	}
)

func (r *Reader) convert(p place) *schema.Schema {
	n, s := p.node, new(schema.Schema)
	if n.Is(source.Bool) {
		return &schema.Schema{Never: !n.True()}
	}
	if !n.Is(source.Object) {
		r.diags.Errorf(n.Pos, "SCHEMA_INVALID", "found %s where a schema goes; write an object, such as {\"type\": \"string\"}", n.Kind)
		return s
	}
	onlyRef := p.doc.scopes[n].old && n.Get("$ref") != nil
	for _, member := range n.Members() {
		unset := member.Is(source.Null) && member.Key != "const" && member.Key != "default"
		if !unset && (!onlyRef || member.Key == "$ref" || slices.Contains(annotations, member.Key)) {
			r.keyword(p, s, member)
		}
	}
	r.noteQuotes(n, s)
	if onlyRef {
		return s
	}
	upgrade(n, s)
	r.patterns(n, s)
	if s.MultipleOf != "" && jsonvalue.Rat(s.MultipleOf).Sign() <= 0 {
		r.diags.Errorf(n.PosOf("multipleOf"), "SCHEMA_INVALID", "multipleOf is %s; use a number above zero", s.MultipleOf)
	}
	if s.Enum != nil && len(s.Enum) == 0 {
		return schema.False()
	}
	return s
}

func (r *Reader) keyword(p place, s *schema.Schema, member *source.Node) {
	key := member.Key
	switch {
	case key == "$ref" || key == "$dynamicRef" || key == "$recursiveRef":
		if target := r.reference(p, member); s.Ref == "" && target.Ref != "" {
			s.Ref = target.Ref
		} else if !target.IsTrue() {
			s.AllOf = append(s.AllOf, target)
		}
		return
	case key == "dependencies":
		r.dependencies(p, s, member)
		return
	case strings.HasPrefix(key, "exclusiveM") && member.Is(source.Bool):
		return
	case key == "required" && member.Is(source.Bool):
		r.diags.Errorf(member.KeyPos, "SCHEMA_INVALID", "required is %s; remove it, and list the required names in the object's own \"required\"", member.Text)
		return
	case key == "type" && slices.ContainsFunc(member.Items(), isNull):
		// In YAML, an unquoted null among the types is no text.
		member = new(*member)
		member.Children = append(slices.DeleteFunc(slices.Clone(member.Children), isNull), &source.Node{Kind: source.String, Text: "null"})
	case key == "items" && member.Is(source.List):
		key = "prefixItems"
		if len(member.Items()) == 0 {
			return
		}
	case key == "additionalItems" && p.node.Get("items").Is(source.List):
		key = "items"
	}
	switch field := s.Field(key).(type) {
	case nil:
		if meant := suggest.Nearest(key, constraints); meant != "" && !strings.HasPrefix(key, "x-") && key != "additionalItems" {
			r.diags.Warnf(member.KeyPos, "SCHEMA_UNKNOWN_KEYWORD", "%q is no keyword, and checks nothing; did you mean %q?", key, meant)
		}
	case **schema.Schema:
		*field = r.convert(p.at(member))
	case *[]*schema.Schema:
		if len(member.Items()) == 0 {
			r.diags.Errorf(member.Pos, "SCHEMA_INVALID", "%s holds no schemas; write a list of at least one", key)
		}
		for _, item := range member.Items() {
			*field = append(*field, r.convert(p.at(item)))
		}
	case *map[string]*schema.Schema:
		if !member.Is(source.Object) {
			r.diags.Errorf(member.Pos, "SCHEMA_INVALID", "%s is %s; write an object of schemas", key, member.Kind)
		}
		*field = map[string]*schema.Schema{}
		for _, child := range member.Members() {
			(*field)[child.Key] = r.convert(p.at(child))
		}
	default:
		if err := s.Set(key, KeywordValue(member)); err != nil && !slices.Contains(annotations, key) {
			r.diags.Errorf(member.Pos, "SCHEMA_INVALID", "%v; correct it", err)
		} else if key == "type" && s.Type == 0 {
			r.diags.Errorf(member.Pos, "SCHEMA_INVALID", "type names no type; name at least one")
		}
	}
}

func isNull(n *source.Node) bool { return n.Is(source.Null) }

// dependencies reads the keyword that 2019-09 split in two.
func (r *Reader) dependencies(p place, s *schema.Schema, keyword *source.Node) {
	split := &schema.Schema{DependentSchemas: map[string]*schema.Schema{}}
	required := map[string]any{}
	for _, member := range keyword.Members() {
		if member.Is(source.List) {
			required[member.Key] = member.Value()
		} else {
			split.DependentSchemas[member.Key] = r.convert(p.at(member))
		}
	}
	if err := split.Set("dependentRequired", required); err != nil {
		r.diags.Errorf(keyword.Pos, "SCHEMA_INVALID", "%v; correct it", err)
	}
	if len(split.DependentSchemas) == 0 {
		split.DependentSchemas = nil
	}
	if p.node.Get("dependentRequired") != nil || p.node.Get("dependentSchemas") != nil {
		s.AllOf = append(s.AllOf, split)
	} else {
		s.DependentRequired, s.DependentSchemas = split.DependentRequired, split.DependentSchemas
	}
}

// upgrade applies the older keywords that change the meaning of another.
func upgrade(n *source.Node, s *schema.Schema) {
	if n.Get("exclusiveMinimum").True() {
		s.ExclusiveMinimum, s.Minimum = s.Minimum, ""
	}
	if n.Get("exclusiveMaximum").True() {
		s.ExclusiveMaximum, s.Maximum = s.Maximum, ""
	}
	if n.Get("nullable").True() && s.Type == 0 && s.Properties != nil {
		s.Type = schema.Object
	}
	if n.Get("nullable").True() && s.Type != 0 {
		s.Type |= schema.Null
		if s.Enum != nil && !slices.Contains(s.Enum, nil) {
			s.Enum = append(s.Enum, nil)
		}
	}
}

func (r *Reader) patterns(n *source.Node, s *schema.Schema) {
	const refusal = "the pattern cannot be checked in linear time (%.200v); rewrite it without lookaround and backreferences"
	if err := SetPattern(s, s.Pattern); err != nil {
		r.diags.Errorf(n.PosOf("pattern"), "PATTERN_UNSUPPORTED", refusal, err)
	}
	for _, pattern := range jsonvalue.Keys(s.PatternProperties) {
		value := s.PatternProperties[pattern]
		delete(s.PatternProperties, pattern)
		translated, err := Translate(pattern)
		if err != nil {
			r.diags.Errorf(n.PosOf("patternProperties", pattern), "PATTERN_UNSUPPORTED", refusal, err)
			continue
		}
		if same := s.PatternProperties[translated]; same != nil {
			value = &schema.Schema{AllOf: []*schema.Schema{same, value}}
		}
		s.PatternProperties[translated] = value
	}
}
