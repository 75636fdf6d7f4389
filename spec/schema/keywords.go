package schema

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

type keyword struct {
	name string
	// field points at the keyword's field; its type says how to read and write it.
	field any
}

// keywords is the one table of what a Schema holds, in the order it is written.
func (s *Schema) keywords() [51]keyword {
	return [...]keyword{
		{"title", &s.Title}, {"description", &s.Description}, {"deprecated", &s.Deprecated},
		{"x-reads", &s.Reads}, {"x-writes", &s.Writes}, {"x-within", &s.Within},
		{"type", &s.Type}, {"format", &s.Format}, {"enum", &s.Enum}, {"const", &s.Const},
		{"default", &s.Default}, {"examples", &s.Examples}, {"readOnly", &s.ReadOnly}, {"writeOnly", &s.WriteOnly},
		{"pattern", &s.Pattern}, {"minLength", &s.MinLength}, {"maxLength", &s.MaxLength},
		{"contentEncoding", &s.ContentEncoding}, {"contentMediaType", &s.ContentMediaType},
		{"minimum", &s.Minimum}, {"exclusiveMinimum", &s.ExclusiveMinimum},
		{"maximum", &s.Maximum}, {"exclusiveMaximum", &s.ExclusiveMaximum}, {"multipleOf", &s.MultipleOf},
		{"prefixItems", &s.PrefixItems}, {"items", &s.Items}, {"unevaluatedItems", &s.UnevaluatedItems},
		{"minItems", &s.MinItems}, {"maxItems", &s.MaxItems}, {"uniqueItems", &s.UniqueItems},
		{"contains", &s.Contains}, {"minContains", &s.MinContains}, {"maxContains", &s.MaxContains},
		{"properties", &s.Properties}, {"patternProperties", &s.PatternProperties}, {"required", &s.Required},
		{"additionalProperties", &s.AdditionalProperties}, {"unevaluatedProperties", &s.UnevaluatedProperties},
		{"propertyNames", &s.PropertyNames}, {"minProperties", &s.MinProperties}, {"maxProperties", &s.MaxProperties},
		{"dependentRequired", &s.DependentRequired}, {"dependentSchemas", &s.DependentSchemas},
		{"allOf", &s.AllOf}, {"anyOf", &s.AnyOf}, {"oneOf", &s.OneOf},
		{"not", &s.Not}, {"if", &s.If}, {"then", &s.Then}, {"else", &s.Else},
		{"$ref", &s.Ref},
	}
}

// Field points at the field that holds a keyword, or is nil for an unknown one.
// Subschemas are held by **Schema, *[]*Schema and *map[string]*Schema.
func (s *Schema) Field(name string) any {
	for _, k := range s.keywords() {
		if k.name == name {
			return k.field
		}
	}
	return nil
}

// Set reads one keyword from open JSON. It ignores unknown keywords.
func (s *Schema) Set(name string, v any) (err error) {
	switch field := s.Field(name).(type) {
	case *string:
		*field, err = as[string](v, "a string")
		if err == nil && name == "$ref" {
			*field, err = refName(*field)
		}
	case *bool:
		*field, err = as[bool](v, "true or false")
	case *json.Number:
		*field, err = as[json.Number](v, "a number")
	case *[]any:
		*field, err = as[[]any](v, "a list")
	case **any:
		*field = &v
	case **int:
		*field, err = count(v)
	case *Types:
		*field, err = types(v)
	case *[]string:
		*field, err = names(v)
	case *map[string][]string:
		*field, err = mapOf(v, names)
	case **Schema:
		*field, err = FromValue(v)
	case *[]*Schema:
		*field, err = listOf(v, FromValue)
	case *map[string]*Schema:
		*field, err = mapOf(v, FromValue)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

func as[T any](v any, want string) (T, error) {
	t, ok := v.(T)
	if !ok {
		return t, errors.New("must be " + want)
	}
	return t, nil
}

func count(v any) (*int, error) {
	n, _ := v.(json.Number)
	r := jsonvalue.Rat(n)
	if r == nil || !r.IsInt() || r.Sign() < 0 {
		return nil, errors.New("must be a whole number, zero or more")
	}
	if !r.Num().IsInt64() {
		return new(math.MaxInt), nil
	}
	return new(int(r.Num().Int64())), nil
}

func types(v any) (Types, error) {
	list, ok := v.([]any)
	if !ok {
		list = []any{v}
	}
	var all Types
	for _, item := range list {
		name, _ := item.(string)
		if ParseType(name) == 0 {
			return 0, fmt.Errorf("%v is not one of %v", item, typeNames)
		}
		all |= ParseType(name)
	}
	return all, nil
}

// names sorts, because the order of "required" means nothing.
func names(v any) ([]string, error) {
	list, err := listOf(v, func(v any) (string, error) { return as[string](v, "a list of strings") })
	slices.Sort(list)
	return slices.Compact(list), err
}

func listOf[T any](v any, read func(any) (T, error)) ([]T, error) {
	items, err := as[[]any](v, "a list")
	if err != nil {
		return nil, err
	}
	out := make([]T, len(items))
	for i, item := range items {
		out[i], err = read(item)
		if err != nil {
			return nil, err
		}
	}
	return out, nil
}

func mapOf[T any](v any, read func(any) (T, error)) (map[string]T, error) {
	members, err := as[map[string]any](v, "an object")
	if err != nil {
		return nil, err
	}
	out := make(map[string]T, len(members))
	for key, member := range members {
		out[key], err = read(member)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", key, err)
		}
	}
	return out, nil
}
