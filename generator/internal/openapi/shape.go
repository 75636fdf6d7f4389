package openapi

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/joinery-mcp/joinery/internal/jsonschema"
	"github.com/joinery-mcp/joinery/spec/schema"
)

// A direction is the way that values travel, which decides a schema's form.
type direction int

const (
	// inbound is an argument: checked as the API describes it, less what the API sets itself.
	inbound direction = iota
	// outbound is a reply, which we do not own: only its structure is kept.
	outbound
)

// overlap ends the reason for the one weakening that loses nothing an API relies on.
const overlap = "a oneOf whose branches overlap is an anyOf"

// deepestMerge bounds how often merging copies definitions into one another,
// which could otherwise double a schema at each level.
const deepestMerge = 4

// shape returns a new schema: the form that a raw one takes in one direction.
// within holds, level by level, the definitions being copied around it.
func (r *reader) shape(raw *schema.Schema, dir direction, within [][]string) *schema.Schema {
	merged, inlined := r.merge(raw)
	recurs := func(level []string) bool {
		return slices.ContainsFunc(level, func(name string) bool { return slices.Contains(inlined, name) })
	}
	if inlined == nil {
		raw = merged
	} else if len(within) < deepestMerge && !slices.ContainsFunc(within, recurs) {
		raw, within = merged, append(slices.Clip(within), inlined)
	}
	if dir == outbound {
		raw = structure(r.inlineEnum(raw))
	} else {
		raw = r.discriminated(raw)
	}
	var hidden []string
	s := raw.Map(func(step schema.Step, child *schema.Schema) *schema.Schema {
		if step.Keyword == "properties" && r.omittedIn(child, dir, 0) {
			hidden = append(hidden, step.Key)
			return nil
		}
		return r.shape(child, dir, within)
	})
	s.ReadOnly, s.WriteOnly = false, false
	if hidden != nil && len(s.Properties) == 0 && s.AdditionalProperties == nil && dir == inbound {
		s.AdditionalProperties = schema.False()
	}
	if s.Type != nullable && s.Type.Has(schema.Array) && s.Items == nil {
		s.Items = new(schema.Schema)
	}
	if dir == inbound {
		r.finishArgument(s, raw, hidden)
	} else {
		r.loosen(s)
	}
	if s.Ref != "" {
		s.Ref = r.variant(r.definitions[s.Ref], dir).key
		r.references = append(r.references, s)
	}
	return admitNull(s)
}

// omittedIn reports whether a property never travels in this direction.
func (r *reader) omittedIn(s *schema.Schema, dir direction, depth int) bool {
	if dir == inbound && s.ReadOnly || dir == outbound && s.WriteOnly {
		return true
	}
	inner := func(part *schema.Schema) bool { return depth < deepestMerge && r.omittedIn(part, dir, depth+1) }
	return s.Ref != "" && inner(r.raw(s.Ref)) || slices.ContainsFunc(s.AllOf, inner)
}

// finishArgument finishes an argument's schema.
func (r *reader) finishArgument(s, raw *schema.Schema, hidden []string) {
	s.Required = slices.Compact(slices.Sorted(slices.Values(s.Required)))
	s.Required = slices.DeleteFunc(s.Required, func(name string) bool { return slices.Contains(hidden, name) })
	for _, name := range s.Required {
		// Closing would leave no way to give a required member that is not declared.
		if len(s.Properties) > 0 && s.Properties[name] == nil && s.AdditionalProperties == nil {
			s.Properties[name] = new(schema.Schema)
		}
	}
	s.Required = slices.DeleteFunc(s.Required, func(name string) bool {
		refused := s.Properties[name] == nil && s.PatternProperties == nil && s.AdditionalProperties != nil && s.AdditionalProperties.Never
		if refused {
			r.weaken("the member %q is both required and refused, so it is not required", name)
		}
		return refused
	})
	if s.Format == "int32" && s.Type.Has(schema.Integer) && s.Enum == nil {
		if s.ExclusiveMinimum == "" {
			s.Minimum = cmp.Or(s.Minimum, "-2147483648")
		}
		if s.ExclusiveMaximum == "" {
			s.Maximum = cmp.Or(s.Maximum, "2147483647")
		}
	}
	const unchecked = "the pattern %s is not checked, since Go and hosts share no spelling of it"
	if written := s.Pattern; !setPattern(s, written) {
		r.weaken(unchecked, written)
		s.Description = strings.TrimSpace(s.Description + "\n\nIt must match " + written)
	}
	for pattern := range s.PatternProperties {
		if translated, err := jsonschema.Translate(pattern); err != nil || translated != pattern {
			r.weaken(unchecked, pattern)
			s.PatternProperties, s.AdditionalProperties = nil, new(schema.Schema)
		}
	}
	// Branches that only refine, as in "one of these members", overlap on purpose.
	if slices.ContainsFunc(raw.OneOf, func(branch *schema.Schema) bool { return branch.Type != 0 || branch.Ref != "" || branch.AllOf != nil }) {
		if !r.disjoint(raw.OneOf) {
			r.weaken(overlap)
		}
		asAnyOf(s)
	}
}

var javaScriptLiteral = regexp.MustCompile(`(?s)^/(\^.*|.*\$)/([a-z]*)$`)

// setPattern reports whether s now checks a pattern. Taken as it stands, one
// that is written as /^…$/ could match nothing.
func setPattern(s *schema.Schema, pattern string) bool {
	if match := javaScriptLiteral.FindStringSubmatch(pattern); match != nil {
		pattern, s.Pattern = match[1], ""
		if strings.ContainsAny(match[2], "ims") {
			return false // these flags have no spelling that every host accepts
		}
	}
	return jsonschema.SetPattern(s, pattern) == nil
}

// inlineEnum copies a named enum to where a reply refers to it. Little is left
// of it there, and the arguments' variant can keep the name.
func (r *reader) inlineEnum(raw *schema.Schema) *schema.Schema {
	if raw.Ref == "" {
		return raw
	}
	named := r.raw(raw.Ref)
	if named.Enum == nil || named.Type == 0 || named.Type.Has(schema.Object|schema.Array) {
		return raw
	}
	s := &schema.Schema{Type: named.Type | raw.Type&schema.Null, Enum: named.Enum, Description: named.Description}
	annotate(s, raw)
	return s
}

// structure returns what a reply's schema says of its structure. APIs drift from
// their bounds, formats and required members, and a reply is worth having anyway.
func structure(raw *schema.Schema) *schema.Schema {
	s := &schema.Schema{
		Ref: raw.Ref, Type: raw.Type, Enum: raw.Enum, ContentEncoding: raw.ContentEncoding,
		Title: raw.Title, Description: raw.Description, Deprecated: raw.Deprecated, Examples: raw.Examples,
		Properties: raw.Properties, AllOf: raw.AllOf, AnyOf: raw.AnyOf, OneOf: raw.OneOf,
	}
	if raw.PrefixItems == nil {
		s.Items = raw.Items
	}
	if raw.Format == "int64" || raw.Format == "uint64" {
		s.Format = raw.Format
	}
	if open := cmp.Or(raw.AdditionalProperties, raw.UnevaluatedProperties); raw.PatternProperties != nil || raw.If != nil || raw.DependentSchemas != nil {
		s.AdditionalProperties = new(schema.Schema)
	} else if open != nil && !open.Never {
		s.AdditionalProperties = open
	}
	return s
}

// loosen finishes a reply's schema. An enum's members become examples, since
// APIs add to them.
func (r *reader) loosen(s *schema.Schema) {
	const mostExamples = 16
	if len(s.Enum) == 1 {
		r.tags[s] = true
	}
	if s.Enum != nil && len(s.Enum) <= mostExamples {
		s.Examples = s.Enum
	}
	s.Enum = nil
	asAnyOf(s)
	if slices.ContainsFunc(s.AnyOf, func(branch *schema.Schema) bool { return branch.Type == 0 && onlyAnnotates(branch) }) {
		s.AnyOf = nil
	}
	s.AllOf = slices.DeleteFunc(s.AllOf, (*schema.Schema).IsTrue)
	if len(s.AllOf) == 0 {
		s.AllOf = nil
	}
	if len(s.AnyOf) > 1 {
		r.unions = append(r.unions, s.AnyOf)
	}
}

// admitNull lets null past every keyword of a schema whose type has it.
func admitNull(s *schema.Schema) *schema.Schema {
	if !s.Type.Has(schema.Null) || s.Type == schema.Null {
		return s
	}
	null := &schema.Schema{Type: schema.Null}
	if s.Type == nullable {
		s.Type = 0
	}
	if s.Ref != "" || s.AllOf != nil || s.OneOf != nil {
		union := &schema.Schema{AnyOf: []*schema.Schema{s, null}}
		annotate(union, s)
		types := s.Type &^ schema.Null
		*s = *constraints(s)
		s.Type = types
		return union
	}
	if s.Enum != nil && !slices.Contains(s.Enum, nil) {
		s.Enum = append(slices.Clip(s.Enum), nil)
	}
	if s.AnyOf != nil && !slices.ContainsFunc(s.AnyOf, func(branch *schema.Schema) bool { return branch.Type.Has(schema.Null) }) {
		s.AnyOf = append(s.AnyOf, null)
	}
	return s
}
