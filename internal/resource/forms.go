package resource

import (
	"maps"
	"slices"

	"github.com/joinery-mcp/joinery/internal/shape"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/schema"
)

const (
	anyScalar = schema.String | schema.Number | schema.Boolean
	scalar    = anyScalar | schema.Integer
)

// Forms makes the schemas of one itemtype. Each call returns a new root.
type Forms struct {
	resource *spec.Resource
	// read lacks the hidden fields, and written also those that callers cannot set.
	read, written *shape.Shape
	define        func(name string, s *schema.Schema) string
}

// NewForms prepares an itemtype's schemas. Define adds a definition that
// itemtypes share, unless it has been added, and returns its name.
func NewForms(r *spec.Resource, define func(name string, s *schema.Schema) string) *Forms {
	without := func(fields []string) *shape.Shape {
		narrowed := *r
		if len(fields) > 0 {
			narrowed.Schema = Without(r.Schema, r.Defs, Hiding(fields...))
		}
		return ShapeOf(&narrowed)
	}
	locked := slices.Concat(r.Hidden, r.ReadOnly)
	if r.TenantField != "" {
		locked = append(locked, r.TenantField)
	}
	owned := properties{}
	for _, name := range OwnedFields(r) {
		owned[name] = nil
	}
	return &Forms{r, without(r.Hidden), without(locked).With(owned), define}
}

// Record is a record as callers read it. It requires only "_id" and "_rev",
// since any other field may be hidden, not selected, or missing from an old record.
func (f *Forms) Record() *schema.Schema {
	s := whole(f.read)
	s.Description, s.Reads, s.Required = f.resource.Description, f.resource.Name, []string{ID, Rev}
	s.Properties[Rev] = text("The revision, for a later write.")
	return s
}

// Create is the fields of a new record.
func (f *Forms) Create() *schema.Schema {
	s := whole(f.written)
	s.Writes = f.resource.Name
	s.Required = slices.DeleteFunc(s.Required, func(name string) bool {
		_, filled := Default(s.Properties[name], f.resource.Defs)
		return filled
	})
	s.Properties[ID] = text("An id of your own, which makes a retry safe.")
	return s
}

// Default returns the value that a create gives a field which it leaves out. A null
// that the field cannot hold is none.
func Default(field *schema.Schema, defs schema.Lookup) (any, bool) {
	for part := range field.Parts(defs, 0) {
		if part.Default != nil {
			return *part.Default, *part.Default != nil || field.Admits(defs).Has(schema.Null)
		}
	}
	return nil, false
}

func whole(sh *shape.Shape) *schema.Schema {
	s := object(properties{}, slices.Compact(slices.Sorted(slices.Values(sh.Required)))...)
	for name, field := range sh.Fields() {
		s.Properties[name] = field.Schema
	}
	if sh.Extra() != nil {
		s.AdditionalProperties = sh.Extra().Schema
	}
	return s
}

// Update is a patch on one record.
func (f *Forms) Update() *schema.Schema {
	name := f.resource.Name
	set := partial(f.written, nil)
	set.Description, set.Writes = "Fields to change; no others can be set. Objects merge; lists are replaced.", name
	s := object(properties{"id": id(), "expected_revision": revision(), "set": set}, "id", "expected_revision")

	add, remove := object(properties{}), f.remove(f.written, "")
	for path, field := range f.written.Paths(false) {
		if field.Is(schema.Array) {
			add.Properties[path] = list(field.Items().Schema, "")
		}
	}
	if unset := f.unset(f.written, ""); unset != nil {
		s.Properties["unset"] = unset
	}
	if each := f.each(f.read, f.written, ""); each != nil {
		each.Description = "Changes members of lists in place: those that match where, or else all."
		s.Properties["each"] = each
	}
	if len(add.Properties) > 0 {
		add.Description, add.Writes = "Members to add to lists.", name
		remove.Description = "Members to remove from lists, as they were read."
		s.Properties["add"], s.Properties["remove"] = add, remove
	}
	return s
}

// remove holds the members to drop from the lists of a record, or of a member of the list within it.
func (f *Forms) remove(sh *shape.Shape, within string) *schema.Schema {
	s := object(properties{})
	s.Writes, s.Within = f.resource.Name, within
	for path, field := range sh.Paths(false) {
		if field.Is(schema.Array) {
			// A member that no longer fits the schema must still be removable.
			member := &schema.Schema{}
			if field.Items().Is(schema.String) {
				member.Type = schema.String
			}
			s.Properties[path] = list(member, "")
		}
	}
	return s
}

// unset lists the fields to clear in a record, or in a member of the list within it. It
// is nil if there can be none.
func (f *Forms) unset(sh *shape.Shape, within string) *schema.Schema {
	names := &schema.Schema{Type: schema.String, Writes: f.resource.Name, Within: within}
	open := sh.Extra() != nil
	for path, field := range sh.Paths(false) {
		open = open || field.Extra() != nil && field.Is(schema.Object)
		if !slices.Contains(sh.Required, path) {
			names.Enum = append(names.Enum, path)
		}
	}
	switch {
	case open:
		// No list can name the members of an open object.
		return list(text(""), "Fields to clear. A dotted path reaches into an object.")
	case names.Enum != nil:
		return list(names, "Fields to clear.")
	}
	return nil
}

// each is the patches on the members of an object's lists, or nil if no list holds
// objects. To stay small, it goes down only one more level of lists.
func (f *Forms) each(read, written *shape.Shape, within string) *schema.Schema {
	s := object(properties{})
	s.Writes, s.Within = f.resource.Name, within
	readable := maps.Collect(read.Paths(false))
	for path, field := range written.Paths(false) {
		if readable[path] == nil || !field.Is(schema.Array) || !holdsObjects(field.Items()) {
			continue
		}
		at, seen, member := Join(within, path), readable[path].Items(), field.Items()
		set, where := partial(member, nil), f.conditions(seen, at)
		set.Description, set.Writes, set.Within = "", f.resource.Name, at
		if seen.Extra() != nil {
			where.AdditionalProperties = &schema.Schema{}
		}
		patch := object(properties{"where": where, "set": set})
		if unset := f.unset(member, at); unset != nil {
			unset.Description, patch.Properties["unset"] = "", unset
		}
		if remove := f.remove(member, at); len(remove.Properties) > 0 {
			patch.Properties["remove"] = remove
		}
		if within == "" {
			if inner := f.each(seen, member, at); inner != nil {
				patch.Properties["each"] = inner
			}
		}
		s.Properties[path] = patch
	}
	if len(s.Properties) == 0 {
		return nil
	}
	return s
}

// holdsObjects allows for a schema that has properties and no type.
func holdsObjects(sh *shape.Shape) bool { return sh.Is(schema.Object) || len(sh.Fields()) > 0 }

// partial is what a patch may say about a place: objects merge, so none of
// their members is required, and no default applies.
func partial(sh *shape.Shape, open []*shape.Shape) *schema.Schema {
	if open != nil && !sh.Is(schema.Object) {
		s := sh.Schema.Copy()
		s.Default = nil
		return s
	}
	if slices.Contains(open, sh) {
		return openObject("")
	}
	s := object(properties{})
	s.Description = sh.Schema.Description
	for name, field := range sh.Fields() {
		s.Properties[name] = partial(field, append(open, sh))
	}
	if sh.Extra() != nil {
		s.AdditionalProperties = partial(sh.Extra(), append(open, sh))
	}
	return s
}

// Filter is a typed condition on records.
func (f *Forms) Filter() *schema.Schema {
	s := f.conditions(f.read, "")
	s.Description = "Every condition must hold. On a list, any member may match."
	return s
}

// conditions has one for each field of a record, or of a member of the list within it.
func (f *Forms) conditions(sh *shape.Shape, within string) *schema.Schema {
	s := object(properties{})
	s.Reads, s.Within = f.resource.Name, within
	for path, field := range sh.Paths(true) {
		field = field.Element()
		switch {
		case Join(within, path) == Itemtype:
		case field.Is(schema.Boolean):
			s.Properties[path] = f.condition(schema.Boolean)
		case field.Is(schema.Number | schema.Integer):
			s.Properties[path] = f.condition(schema.Number)
		case field.Is(schema.String) && field.Enum != nil:
			values := slices.DeleteFunc(slices.Clone(field.Enum), func(v any) bool { return v == nil })
			s.Properties[path] = &schema.Schema{AnyOf: []*schema.Schema{{Type: schema.String, Enum: values}, f.operators(schema.String)}}
		case field.Is(schema.String):
			s.Properties[path] = f.condition(schema.String)
		case field.Types&scalar != 0:
			s.Properties[path] = f.condition(anyScalar)
		}
	}
	return s
}

var typeNames = map[schema.Types]string{schema.String: "Text", schema.Number: "Number", schema.Boolean: "Boolean", anyScalar: "Value"}

func (f *Forms) condition(t schema.Types) *schema.Schema {
	return &schema.Schema{Ref: f.define(typeNames[t]+"Condition", &schema.Schema{AnyOf: []*schema.Schema{{Type: t}, f.operators(t)}})}
}

func (f *Forms) operators(t schema.Types) *schema.Schema {
	one := &schema.Schema{Type: t}
	s := object(properties{"eq": one, "ne": one, "exists": {Type: schema.Boolean}})
	if t != schema.Boolean {
		for _, op := range []string{"lt", "lte", "gt", "gte"} {
			s.Properties[op] = one
		}
		for _, op := range []string{"in", "nin", "all"} {
			s.Properties[op] = list(one, "")
		}
	}
	if t.Has(schema.String) {
		s.Properties["contains"] = one
	}
	return &schema.Schema{Ref: f.define(typeNames[t]+"Operators", s)}
}

// list is the arguments of the list tool.
func (f *Forms) list() *schema.Schema {
	r := f.resource
	sort := &schema.Schema{Type: schema.String, Reads: r.Name, Description: `A field; "-" before it sorts descending. The default is oldest first.`}
	fields := &schema.Schema{Type: schema.String, Reads: r.Name, Enum: []any{Rev}}
	for path, field := range f.read.Paths(false) {
		if f.read.Fields()[path] != nil {
			fields.Enum = append(fields.Enum, path)
		}
		if field.Is(scalar) && path != Itemtype && (len(r.Sorts) == 0 || slices.Contains(r.Sorts, path) || Owned(r, path)) {
			sort.Enum = append(sort.Enum, path, "-"+path)
		}
	}
	return object(properties{
		"filter": f.Filter(), "search": text("Words that the record's text must all contain."), "sort": sort,
		"fields": list(fields, "Return only these."), "limit": limit(), "cursor": cursor(),
	})
}
