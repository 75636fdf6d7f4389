package query

import (
	"maps"
	"slices"
	"strings"

	"github.com/joinery-mcp/joinery/internal/spelling"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/schema"
)

// The fields that every record has.
var (
	ID       = Field{Path: "_id", Kind: Text}
	Itemtype = Field{Path: "itemtype", Kind: Text}
	Created  = Field{Path: "created", Kind: DateTime}
)

// Updated is the field that tells when a record of r last changed.
func Updated(r *spec.Resource) Field {
	if r == nil {
		return Field{Path: "joeUpdated", Kind: DateTime}
	}
	f := Field{Path: "updated", Kind: DateTime, DateOrder: r.DateOrder}
	if r.JOE {
		f.Path = "joeUpdated"
	}
	return f
}

// Values returns the field's normalized values in a record.
func (f Field) Values(fields map[string]any) []any {
	var values []any
	f.some(fields, func(v any) bool {
		values = append(values, v)
		return false
	})
	return values
}

// SortValue returns the value by which a record sorts: the least of the field's
// values, the greatest when descending, or nil when it has none.
func (f Field) SortValue(fields map[string]any, descending bool) any {
	var best any
	f.some(fields, func(v any) bool {
		if best == nil || (f.Compare(v, best) > 0) == descending {
			best = v
		}
		return false
	})
	return best
}

// HasUnreadable reports whether [Field.Unreadable] holds for a record.
func (f Field) HasUnreadable(fields map[string]any) bool {
	return f.Kind != Untyped && reach(fields, f.Path, func(stored any) bool {
		_, isValue := f.Value(stored)
		return !isValue && stored != nil && stored != ""
	})
}

// some reports whether test holds for one of the field's values.
func (f Field) some(fields map[string]any, test func(any) bool) bool {
	return reach(fields, f.Path, func(stored any) bool {
		v, ok := f.Value(stored)
		return ok && test(v)
	})
}

// reach tests what is stored at a path, looking through lists. A dot in the path
// is either a step or part of a key.
func reach(v any, path string, test func(any) bool) bool {
	switch v := v.(type) {
	case []any:
		return slices.ContainsFunc(v, func(item any) bool { return reach(item, path, test) })
	case map[string]any:
		if member, ok := v[path]; ok && flatten(member, test) {
			return true
		}
		for i := range len(path) {
			if path[i] == '.' && reach(v[path[:i]], path[i+1:], test) {
				return true
			}
		}
	}
	return false
}

func flatten(v any, test func(any) bool) bool {
	if list, ok := v.([]any); ok {
		return slices.ContainsFunc(list, func(item any) bool { return flatten(item, test) })
	}
	return test(v)
}

// FieldOf returns the field at a dotted path of an itemtype, and whether the
// schema, a reference or the server declares it. Any other field is Untyped. A
// nil resource has only the fields that the server owns.
func FieldOf(r *spec.Resource, path string) (Field, bool) {
	created := Created
	if r != nil {
		created.DateOrder = r.DateOrder
	}
	for _, owned := range []Field{ID, Itemtype, created, Updated(r), {Path: deletedMark.Path, Kind: Bool}} {
		if path == owned.Path {
			return owned, true
		}
	}
	f := Field{Path: path}
	if r == nil {
		return f, false
	}
	holdsIDs := path == r.TenantField || slices.ContainsFunc(r.References, func(ref spec.Reference) bool { return ref.Field == path })
	found := partsAt(r.Defs, parts(r.Defs, r.Schema), path)
	f.Kind = kindOf(found)
	switch {
	case len(found) == 0 && holdsIDs:
		f.Kind = Text
	case f.Kind == Date || f.Kind == DateTime:
		f.DateOrder = r.DateOrder
	case f.Kind == Text && !holdsIDs:
		f.Enum = spelling.Enum(found)
	}
	return f, len(found) > 0 || holdsIDs
}

// maxDeclared ends Declared on schemas that are recursive or very wide.
const maxDeclared = 256

// Declared lists the scalar fields of r's schema, outer ones first.
func Declared(r *spec.Resource) []Field {
	type object struct {
		prefix  string
		schemas []*schema.Schema
	}
	var fields []Field
	queue := []object{{"", parts(r.Defs, r.Schema)}}
	for i := 0; i < min(len(queue), maxDeclared) && len(fields) < maxDeclared; i++ {
		members := map[string][]*schema.Schema{}
		for _, s := range queue[i].schemas {
			for name, property := range s.Properties {
				members[name] = append(members[name], parts(r.Defs, property)...)
			}
		}
		for _, name := range slices.Sorted(maps.Keys(members)) {
			path := queue[i].prefix + name
			if typesOf(members[name]) != schema.Object {
				f, _ := FieldOf(r, path)
				fields = append(fields, f)
			} else if strings.Count(path, ".") < 2 {
				queue = append(queue, object{path + ".", members[name]})
			}
		}
	}
	return fields
}

// Searchable lists the fields whose words a text search reads, the label first:
// the label and those that r names, or else every outer text field that holds no
// ids. Stores index their words.
func Searchable(r *spec.Resource) []Field {
	paths := append([]string{r.Label}, r.Searchable...)
	if len(r.Searchable) == 0 {
		paths = append(paths, "name", "title")
		for _, f := range Declared(r) {
			isReference := slices.ContainsFunc(r.References, func(ref spec.Reference) bool { return ref.Field == f.Path })
			if f.Kind == Text && !isReference && f.Path != r.TenantField && !strings.Contains(f.Path, ".") {
				paths = append(paths, f.Path)
			}
		}
	}
	var fields []Field
	for _, path := range paths {
		f, declared := FieldOf(r, path)
		named := path == r.Label || slices.Contains(r.Searchable, path)
		if path != "" && (declared || named) && !slices.Contains(fields, f) {
			fields = append(fields, f)
		}
	}
	return fields
}

// parts lists s and every schema that speaks of the same values, the items of lists
// included. Stored indexes rest on this list and its order.
func parts(defs schema.Lookup, s *schema.Schema) (all []*schema.Schema) {
	for part := range s.Parts(defs, schema.Unions|schema.Lists) {
		all = append(all, part)
	}
	return all
}

func partsAt(defs schema.Lookup, parents []*schema.Schema, path string) []*schema.Schema {
	member := func(name string) (found []*schema.Schema) {
		for _, s := range parents {
			property, ok := s.Properties[name]
			if !ok && s.AdditionalProperties != nil && !s.AdditionalProperties.Never && !strings.Contains(name, ".") {
				property = s.AdditionalProperties
			}
			for _, part := range parts(defs, property) {
				if !slices.Contains(found, part) {
					found = append(found, part)
				}
			}
		}
		return found
	}
	found := member(path)
	for i := range len(path) {
		if path[i] != '.' {
			continue
		}
		if inner := member(path[:i]); len(inner) > 0 {
			found = append(found, partsAt(defs, inner, path[i+1:])...)
		}
	}
	return found
}

func typesOf(schemas []*schema.Schema) schema.Types {
	var types schema.Types
	for _, s := range schemas {
		types |= s.Type
		for _, v := range s.Enum {
			types |= schema.TypeOf(v)
		}
		if s.Const != nil {
			types |= schema.TypeOf(*s.Const)
		}
		if s.Properties != nil && s.Type == 0 {
			types |= schema.Object
		}
	}
	return types &^ (schema.Null | schema.Array)
}

func kindOf(schemas []*schema.Schema) Kind {
	switch typesOf(schemas) {
	case schema.Integer, schema.Number, schema.Integer | schema.Number:
		return Number
	case schema.Boolean:
		return Bool
	case schema.String:
		for _, s := range schemas {
			switch s.Format {
			case "date":
				return Date
			case "date-time":
				return DateTime
			case "time":
				return Time
			}
		}
		return Text
	}
	return Untyped
}
