package generator

import (
	"maps"
	"reflect"
	"strings"

	"github.com/joinery-mcp/joinery/internal/source"
	"github.com/joinery-mcp/joinery/spec/config"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
	"github.com/joinery-mcp/joinery/spec/schema"
)

// ConfigSchema returns the JSON Schema of joinery.yaml, for editors. It comes
// from the structs that decode the file, so the two cannot differ.
func ConfigSchema() ([]byte, error) {
	root := describe(reflect.TypeFor[config.Config](), "")
	root.Title, root.Required = config.FileName, []string{"name", "version"}
	entry := describe(reflect.TypeFor[config.Selection](), "")
	selection := maps.Clone(entry.Properties)
	for kind, k := range sourceKinds {
		options := describe(k.options, "")
		maps.Copy(options.Properties, selection)
		entry.Properties[kind] = options
	}
	root.Properties["sources"].Items = entry

	value, err := jsonvalue.From(root)
	if err != nil {
		return nil, err
	}
	value.(map[string]any)["$schema"] = schema.Dialect
	return jsonvalue.Indent(value)
}

// describe says what source.Decode accepts for a type.
func describe(t reflect.Type, enum string) *schema.Schema {
	if t == reflect.TypeFor[*source.Node]() {
		return &schema.Schema{Type: schema.Object | schema.String | schema.Boolean}
	}
	switch t.Kind() {
	case reflect.Pointer:
		return describe(t.Elem(), enum)
	case reflect.Bool:
		return &schema.Schema{Type: schema.Boolean}
	case reflect.Int:
		return &schema.Schema{Type: schema.Integer}
	case reflect.String:
		if enum == "" {
			return &schema.Schema{Type: schema.String | schema.Number}
		}
		s := &schema.Schema{Type: schema.String}
		for member := range strings.SplitSeq(enum, ",") {
			s.Enum = append(s.Enum, member)
		}
		return s
	case reflect.Slice:
		s := &schema.Schema{Type: schema.Array | schema.Null, Items: describe(t.Elem(), enum)}
		if t.Elem().Kind() == reflect.String {
			s.Type |= schema.String
		}
		return s
	case reflect.Map:
		return &schema.Schema{Type: schema.Object | schema.Null, AdditionalProperties: describe(t.Elem(), enum)}
	default:
		s := &schema.Schema{Type: schema.Object | schema.Null, Properties: map[string]*schema.Schema{}, AdditionalProperties: schema.False()}
		for _, f := range reflect.VisibleFields(t) {
			if key, _, _ := strings.Cut(f.Tag.Get("json"), ","); key != "" && key != "-" {
				s.Properties[key] = describe(f.Type, f.Tag.Get("enum"))
				s.Properties[key].Description = f.Tag.Get("doc")
			}
		}
		return s
	}
}
