package advertise

import (
	"regexp"
	"slices"

	"github.com/joinery-mcp/joinery/spec/jsonvalue"
	"github.com/joinery-mcp/joinery/spec/schema"
)

// forValidators respells one part of an output. Clients check results against
// it, and throw a result away where their engine reads a pattern or a format
// more strictly than the server's.
func forValidators(s *schema.Schema) *schema.Schema {
	s.Pattern = ""
	if !slices.Contains([]string{"date", "date-time", "uuid"}, s.Format) {
		s.Format = ""
	}
	if s.AdditionalProperties != nil && s.AdditionalProperties.IsTrue() {
		s.AdditionalProperties = nil
	}
	s.Enum = distinct(s.Enum)
	return s
}

// modelFormats are the formats that both the server checks and model APIs know.
var modelFormats = []string{"date", "time", "date-time", "duration", "email", "hostname", "ipv4", "ipv6", "uri", "uuid"}

// forModels respells one part of an input, which hosts hand to a model's API.
func forModels(s *schema.Schema) *schema.Schema {
	if !slices.Contains(modelFormats, s.Format) {
		s.Format = ""
	}
	if s.Pattern != "" && !portablePattern.MatchString(s.Pattern) {
		s.Pattern = ""
	}
	if s.Const != nil {
		s.Enum, s.Const = []any{*s.Const}, nil
	}
	s.Enum = distinct(s.Enum)
	s.Required = slices.DeleteFunc(slices.Clone(s.Required), func(name string) bool { return s.Properties[name] == nil })
	if len(s.Type.Names()) < 2 {
		return s
	}
	if s.AnyOf != nil || s.Ref != "" {
		s.Type = 0
		return s
	}
	union := &schema.Schema{Description: s.Description, Default: s.Default, Deprecated: s.Deprecated}
	for _, name := range s.Type.Names() {
		if branch := ofType(s, schema.ParseType(name)); s.Enum == nil || len(branch.Enum) > 0 {
			union.AnyOf = append(union.AnyOf, branch)
		}
	}
	return union
}

// ofType returns what s says of the values of one type.
func ofType(s *schema.Schema, t schema.Types) *schema.Schema {
	branch := &schema.Schema{Type: t}
	for _, v := range s.Enum {
		if schema.TypeOf(v) == t || t == schema.Number && schema.TypeOf(v) == schema.Integer {
			branch.Enum = append(branch.Enum, v)
		}
	}
	switch t {
	case schema.String:
		branch.Format, branch.Pattern, branch.ContentEncoding = s.Format, s.Pattern, s.ContentEncoding
		branch.MinLength, branch.MaxLength = s.MinLength, s.MaxLength
	case schema.Integer, schema.Number:
		branch.Minimum, branch.Maximum = s.Minimum, s.Maximum
		branch.ExclusiveMinimum, branch.ExclusiveMaximum = s.ExclusiveMinimum, s.ExclusiveMaximum
	case schema.Array:
		branch.Items, branch.MinItems, branch.MaxItems, branch.UniqueItems = s.Items, s.MinItems, s.MaxItems, s.UniqueItems
	case schema.Object:
		branch.Properties, branch.Required, branch.AdditionalProperties = s.Properties, s.Required, s.AdditionalProperties
		branch.MinProperties, branch.MaxProperties = s.MinProperties, s.MaxProperties
	}
	return branch
}

// distinct drops repeats, which the draft-07 metaschema refuses in an enum.
func distinct(values []any) []any {
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Clone(values), func(v any) bool {
		key, _ := jsonvalue.Encode(v)
		repeated := seen[string(key)]
		seen[string(key)] = true
		return repeated
	})
}

// The grammar of the patterns that RE2 and JavaScript's Unicode mode both read.
const (
	escaped    = `\\[tnrfv^$\\.*+?()\[\]{}|/]|\\x[[:xdigit:]]{2}`
	shorthand  = `\\[dDwWsS]|\\[pP]\{[LMNPSZC][a-z]?\}`
	member     = `(?:[^\\\[\]-]|\\-|` + escaped + `)`
	class      = `\[\^?(?:-|-?(?:` + member + `(?:-` + member + `)?|` + shorthand + `)+-?)\]`
	quantifier = `(?:[*+?]|\{(?:0|[1-9]\d*)(?:,(?:0|[1-9]\d*)?)?\})\??`
	atom       = `[^\\^$*+?(\[\]{}|]|` + escaped + `|` + shorthand + `|` + class
)

var portablePattern = regexp.MustCompile(`^(?:(?:` + atom + `)(?:` + quantifier + `)?|[$^|]|\\[bB]|\((?:\?:)?)*$`)
