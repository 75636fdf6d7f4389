package joe

import (
	"slices"
	"strings"

	"github.com/joinery-mcp/joinery/internal/resource"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
	"github.com/joinery-mcp/joinery/spec/schema"
)

// Describe is the way back from a resource to a summary. The fields
// that the server owns are left out, since every record has them.
func Describe(r *spec.Resource) *Summary {
	s := &Summary{
		Name:             r.Name,
		Description:      r.Description,
		LabelField:       r.Label,
		SearchableFields: r.Searchable,
		AllowedSorts:     r.Sorts,
		Fields:           []Field{},
	}
	if field, descending := strings.CutPrefix(r.Sort, "-"); field != "" {
		s.DefaultSort = Sort{field, "asc"}
		if descending {
			s.DefaultSort.Dir = "desc"
		}
	}
	root := r.Schema.Resolve(r.Defs)
	s.Open = root.AdditionalProperties != nil && !root.Closed()
	s.describe(root, "", r)
	for _, ref := range r.References {
		out := Relationship{ref.Field, strings.Join(ref.Targets, "|"), "one"}
		if ref.Many {
			out.Cardinality = "many"
		}
		s.Relationships.Outbound = append(s.Relationships.Outbound, out)
		if i := slices.IndexFunc(s.Fields, func(f Field) bool { return f.Name == ref.Field }); i >= 0 {
			s.Fields[i].IsReference, s.Fields[i].TargetSchema = true, out.TargetSchema
		}
	}
	return s
}

func (s *Summary) describe(object *schema.Schema, prefix string, r *spec.Resource) {
	for _, name := range jsonvalue.Keys(object.Properties) {
		declared := object.Properties[name]
		value := declared.Resolve(r.Defs)
		f := Field{
			Name: prefix + name, Type: typeAny, Display: declared.Title, Comment: declared.Description,
			Required: slices.Contains(object.Required, name), ReadOnly: resource.Within(prefix+name, r.ReadOnly...),
		}
		f.IsArray = value.Type&^schema.Null == schema.Array
		if f.IsArray {
			declared = value.Items
			if declared == nil {
				declared = new(schema.Schema)
			}
			value = declared.Resolve(r.Defs)
		}
		if names := (value.Type &^ (schema.Null | schema.Array)).Names(); len(names) == 1 && !value.Type.Has(schema.Array) {
			f.Type = names[0]
		}
		if f.Type == typeObject && f.IsArray {
			f.Type, f.IsArray = typeObjectList, false
		}
		f.Format, f.EnumValues = value.Format, value.Enum
		s.Fields = append(s.Fields, f)
		// A named definition may contain itself.
		if declared.Ref == "" {
			s.describe(value, f.Name+".", r)
		}
	}
}
