package records

import (
	"slices"

	"github.com/joinery-mcp/joinery/internal/resource"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
	"github.com/joinery-mcp/joinery/spec/schema"
)

// fillDefaults gives a new record, and each object in it, the defaults of the fields that
// it lacks, whoever may see or set them. Unset names the fields to leave without.
func (t *itemtype) fillDefaults(doc map[string]any, unset []string) {
	t.fill(doc, []*schema.Schema{t.Schema}, "", unset)
}

func (t *itemtype) fill(value any, schemas []*schema.Schema, path string, unset []string) {
	if !isNested(value) || len(schemas) == 0 {
		return
	}
	parts := t.certainParts(schemas, schema.TypeOf(value))
	list, _ := value.([]any)
	for i, member := range list {
		t.fill(member, itemSchemas(parts, i), path, unset)
	}
	object, isObject := value.(map[string]any)
	if !isObject {
		return
	}
	// A default is taken as it is written, which also ends a recursive schema.
	for name, member := range object {
		t.fill(member, memberSchemas(parts, name), resource.Join(path, name), unset)
	}
	for _, part := range parts {
		for name, field := range part.Properties {
			at := resource.Join(path, name)
			if _, given := object[name]; given {
				continue
			}
			if usual, ok := resource.Default(field, t.Defs); ok && !resource.Owned(t.Resource, at) && !slices.Contains(unset, at) {
				object[name] = jsonvalue.Clone(usual)
			}
		}
	}
}

// certainParts lists the schemas that a value of one type must meet. A union's branch is
// among them only if no other admits the type, as beside null.
func (t *itemtype) certainParts(schemas []*schema.Schema, of schema.Types) (parts []*schema.Schema) {
	queue := slices.Clone(schemas)
	for i := 0; i < len(queue); i++ {
		for part := range queue[i].Parts(t.Defs, 0) {
			if slices.Contains(parts, part) {
				continue
			}
			parts = append(parts, part)
			for _, union := range [][]*schema.Schema{part.AnyOf, part.OneOf} {
				branches := slices.DeleteFunc(slices.Clone(union), func(s *schema.Schema) bool { return !s.Admits(t.Defs).Has(of) })
				if len(branches) == 1 {
					queue = append(queue, branches[0])
				}
			}
		}
	}
	return parts
}

func itemSchemas(parts []*schema.Schema, index int) (schemas []*schema.Schema) {
	for _, part := range parts {
		if index < len(part.PrefixItems) {
			schemas = append(schemas, part.PrefixItems[index])
		} else if part.Items != nil {
			schemas = append(schemas, part.Items)
		}
	}
	return schemas
}

func memberSchemas(parts []*schema.Schema, name string) (schemas []*schema.Schema) {
	for _, part := range parts {
		if field := part.Properties[name]; field != nil {
			schemas = append(schemas, field)
		} else if part.AdditionalProperties != nil && len(part.PatternProperties) == 0 {
			schemas = append(schemas, part.AdditionalProperties)
		}
	}
	return schemas
}
