package joe

import (
	"cmp"
	"slices"
	"strings"

	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
	"github.com/joinery-mcp/joinery/spec/schema"
)

// Resource turns a summary into a resource, for generating and for serving alike.
func (s *Summary) Resource() *spec.Resource {
	r := &spec.Resource{
		Name:        s.Name,
		Description: sentences(s.Description, s.Purpose),
		JOE:         true,
		Schema:      &schema.Schema{Type: schema.Object, Properties: map[string]*schema.Schema{}},
		Label:       s.LabelField,
		Sort:        s.DefaultSort.Field,
		Sorts:       s.AllowedSorts,
		Searchable:  s.SearchableFields,
		Defs:        schema.Defs{}.Get,
		Pos:         s.Pos,
	}
	if s.DefaultSort.Dir == "desc" {
		r.Sort = "-" + r.Sort
	}
	if s.Open {
		r.Schema.AdditionalProperties = new(schema.Schema)
	}
	for _, f := range s.allFields() {
		if root, _, _ := strings.Cut(f.Name, "."); slices.Contains(serverOwned, root) {
			continue
		}
		managed := f.ReadOnly || slices.Contains(s.JoeManagedFields, f.Name)
		if managed {
			r.ReadOnly = append(r.ReadOnly, f.Name)
		}
		if f.IsReference {
			r.References = append(r.References, spec.Reference{Field: f.Name, Targets: splitTargets(f.TargetSchema), Many: f.IsArray})
		}
		declare(r.Schema, f.Name, f.schema(), f.Required && !managed)
	}
	if r.Label == "" {
		r.Label = "name"
		if r.Schema.Properties["name"] == nil && r.Schema.Properties["title"] != nil {
			r.Label = "title"
		}
	}
	if r.Searchable == nil {
		r.Searchable = []string{r.Label}
		for _, name := range []string{"info", "description"} {
			if name != r.Label && r.Schema.Properties[name] != nil {
				r.Searchable = append(r.Searchable, name)
			}
		}
	}
	return r
}

// allFields is the union of fields and relationships, which often disagree,
// sorted so that an object comes before its own fields.
func (s *Summary) allFields() []Field {
	byName := map[string]Field{}
	for _, f := range s.Fields {
		byName[f.Name] = f
	}
	for _, out := range s.Relationships.Outbound {
		f, listed := byName[out.Field]
		// The cardinality of a dotted path may be that of a list on the way.
		if dotted := strings.Contains(out.Field, "."); !dotted {
			f.IsArray = f.IsArray || out.Cardinality == "many"
		} else if !listed && out.Cardinality == "many" {
			f.Type = typeAny
		}
		f.Name, f.Type, f.IsReference = out.Field, cmp.Or(f.Type, typeString), true
		f.TargetSchema += "|" + out.TargetSchema
		byName[f.Name] = f
	}
	var fields []Field
	for _, name := range jsonvalue.Keys(byName) {
		fields = append(fields, byName[name])
	}
	return fields
}

func splitTargets(union string) []string {
	targets := strings.FieldsFunc(union, func(r rune) bool { return r == '|' || r == ',' || r == ' ' })
	if len(targets) == 0 || slices.Contains(targets, "*") {
		return []string{"*"}
	}
	slices.Sort(targets)
	return slices.Compact(targets)
}

func (f Field) schema() *schema.Schema {
	s := &schema.Schema{Type: schema.ParseType(f.Type)}
	if f.Type == typeObjectList {
		s.Type, f.IsArray = schema.Object, true
	}
	if s.Type == schema.String {
		s.Format = f.Format
	}
	if f.Const != nil {
		f.EnumValues = []any{f.Const}
	}
	for _, v := range f.EnumValues {
		v = spelled(v, s.Type)
		if !slices.ContainsFunc(s.Enum, func(other any) bool { return jsonvalue.Equal(v, other) }) {
			s.Enum = append(s.Enum, v)
		}
	}
	if s.Enum != nil {
		// A choice that its type refuses could never be saved.
		var types schema.Types
		for _, v := range s.Enum {
			types |= schema.TypeOf(v)
		}
		if types.Has(schema.Integer) && (types | s.Type).Has(schema.Number) {
			types = types&^schema.Integer | schema.Number
		}
		s.Type = types
	}
	if f.IsArray {
		s = &schema.Schema{Type: schema.Array, Items: s}
	}
	s.Title, s.Description = f.Display, f.Comment
	return s
}

// spelled writes a choice as the field's type does: summaries mix 1 and "1".
func spelled(v any, t schema.Types) any {
	if s, ok := v.(string); ok && t.Has(schema.Number|schema.Integer) && jsonvalue.IsNumber(s) {
		v, _ = jsonvalue.Decode([]byte(s))
	}
	return v
}

// declare adds a field at a dotted path. Nested objects stay open, since a
// summary never lists all that they hold.
func declare(object *schema.Schema, path string, field *schema.Schema, required bool) {
	name, rest, nested := strings.Cut(path, ".")
	if !nested {
		object.Properties[name] = field
		if required {
			object.Required = append(object.Required, name)
		}
		return
	}
	if object.Properties[name] == nil {
		object.Properties[name] = new(schema.Schema)
	}
	inner := object.Properties[name]
	if inner.Items != nil {
		inner = inner.Items
	}
	if inner.Type != schema.Object {
		// It may be an object or a list of them, so the field itself goes unchecked.
		return
	}
	if inner.Properties == nil {
		inner.Properties, inner.AdditionalProperties = map[string]*schema.Schema{}, new(schema.Schema)
	}
	declare(inner, rest, field, required)
}
