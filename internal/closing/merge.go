package closing

import (
	"cmp"
	"maps"
	"reflect"
	"slices"

	"github.com/joinery-mcp/joinery/spec/schema"
)

// flatten returns s with its references and allOf parts merged into it.
func (c *closer) flatten(s *schema.Schema) *schema.Schema {
	if s.Ref == "" && s.AllOf == nil {
		return s
	}
	flat := c.flat[s]
	if flat == nil {
		flat = c.merge(s, func(ref string) *schema.Schema { return c.flatten(c.source[ref]) })
		c.flat[s] = flat
	}
	return flat
}

// merge folds the parts of s into one schema of the same meaning; follow gives
// the part that a reference stands for. What does not fold stays in allOf.
func (c *closer) merge(s *schema.Schema, follow func(ref string) *schema.Schema) *schema.Schema {
	var parts []*schema.Schema
	if s.Ref != "" {
		parts = append(parts, follow(s.Ref))
	}
	for _, part := range s.AllOf {
		parts = append(parts, c.merge(part, follow))
	}
	merged := s.Copy()
	merged.Ref, merged.AllOf = "", nil
	for _, part := range parts {
		switch {
		case part.Never:
			return part
		case sealed(part) && (len(parts) > 1 || hasChildren(merged)), differ(merged.Reads, part.Reads), differ(merged.Writes, part.Writes),
			differ(merged.Within, part.Within):
			merged.AllOf = append(merged.AllOf, part)
		default:
			absorb(merged, part.Copy())
		}
	}
	return merged
}

// sealed reports whether s looks at what its own parts evaluate, so that
// nothing may be added to them or to it.
func sealed(s *schema.Schema) bool {
	return s.UnevaluatedProperties != nil || s.UnevaluatedItems != nil
}

func hasChildren(s *schema.Schema) bool {
	for range s.Children() {
		return true
	}
	return false
}

func differ(a, b string) bool { return a != "" && b != "" && a != b }

// absorb moves what it can from part to s, and adds the rest to its allOf.
func absorb(s, part *schema.Schema) {
	s.Title, s.Description, s.Default = cmp.Or(s.Title, part.Title), cmp.Or(s.Description, part.Description), cmp.Or(s.Default, part.Default)
	if s.Examples == nil {
		s.Examples = part.Examples
	}
	if part.Required != nil {
		s.Required = slices.Compact(slices.Sorted(slices.Values(slices.Concat(s.Required, part.Required))))
	}
	s.AllOf = append(s.AllOf, part.AllOf...)
	part.Title, part.Description, part.Default, part.Examples, part.Required, part.AllOf = "", "", nil, nil, nil, nil

	if shared := s.Type.WithIntegers() & part.Type.WithIntegers(); shared != 0 && s.Type != 0 && part.Type != 0 {
		s.Type, part.Type = shared, 0
		if shared.Has(schema.Number) {
			s.Type &^= schema.Integer
		}
	}
	if leavesRoom(s, part) && leavesRoom(part, s) {
		s.Properties, s.PatternProperties = bothMaps(s.Properties, part.Properties), bothMaps(s.PatternProperties, part.PatternProperties)
		s.AdditionalProperties = both(s.AdditionalProperties, part.AdditionalProperties)
		part.Properties, part.PatternProperties, part.AdditionalProperties = nil, nil, nil
	}
	if s.PrefixItems == nil && part.PrefixItems == nil {
		s.Items, part.Items = both(s.Items, part.Items), nil
	}
	move(s, part)
	if !part.IsTrue() {
		part.Reads, part.Writes, part.Within = s.Reads, s.Writes, s.Within
		s.AllOf = append(s.AllOf, part)
	}
}

// leavesRoom reports whether the additionalProperties of s would mean the same
// beside the properties of other.
func leavesRoom(s, other *schema.Schema) bool {
	return s.AdditionalProperties == nil || s.AdditionalProperties.IsTrue() ||
		hasKeys(s.Properties, other.Properties) && hasKeys(s.PatternProperties, other.PatternProperties)
}

func hasKeys(m, of map[string]*schema.Schema) bool {
	for key := range of {
		if m[key] == nil {
			return false
		}
	}
	return true
}

// both returns a schema that asks what a and b ask. It lists each part once, so
// that merging a recursive schema meets the same list again.
func both(a, b *schema.Schema) *schema.Schema {
	switch {
	case a == nil || b != nil && (b.Never || a.IsTrue()):
		return b
	case b == nil || a == b || a.Never || b.IsTrue():
		return a
	}
	all := slices.Clone(conjuncts(a))
	for _, part := range conjuncts(b) {
		if !slices.Contains(all, part) {
			all = append(all, part)
		}
	}
	return &schema.Schema{AllOf: all}
}

func conjuncts(s *schema.Schema) []*schema.Schema {
	rest := s.Copy()
	rest.AllOf = nil
	if s.AllOf != nil && rest.IsTrue() {
		return s.AllOf
	}
	return []*schema.Schema{s}
}

func bothMaps(a, b map[string]*schema.Schema) map[string]*schema.Schema {
	if a == nil {
		return b
	}
	a = maps.Clone(a)
	for key, s := range b {
		a[key] = both(a[key], s)
	}
	return a
}

// groups holds the indexes of the fields of a Schema, with those that depend on
// each other together.
var groups = func() [][]int {
	leader := map[string]string{
		"PatternProperties": "Properties", "AdditionalProperties": "Properties", "PrefixItems": "Items",
		"MinContains": "Contains", "MaxContains": "Contains", "Then": "If", "Else": "If",
	}
	byLeader := map[string][]int{}
	for field := range reflect.TypeFor[schema.Schema]().Fields() {
		name := cmp.Or(leader[field.Name], field.Name)
		byLeader[name] = append(byLeader[name], field.Index[0])
	}
	return slices.Collect(maps.Values(byLeader))
}()

// move takes from part each group of keywords that s lacks or already has.
func move(s, part *schema.Schema) {
	to, from := reflect.ValueOf(s).Elem(), reflect.ValueOf(part).Elem()
	for _, group := range groups {
		holds := func(v reflect.Value) bool {
			return slices.ContainsFunc(group, func(i int) bool { return !v.Field(i).IsZero() })
		}
		differs := func(i int) bool { return !reflect.DeepEqual(to.Field(i).Interface(), from.Field(i).Interface()) }
		if !holds(from) || holds(to) && slices.ContainsFunc(group, differs) {
			continue
		}
		for _, i := range group {
			to.Field(i).Set(from.Field(i))
			from.Field(i).SetZero()
		}
	}
}
