// Package resource derives contracts from an itemtype: its record, its typed
// tools, the tools that serve every itemtype, and what is left of a schema without
// its hidden fields. Servers link it; it may import spec, schema, jsonvalue and shape.
package resource

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/joinery-mcp/joinery/internal/shape"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/schema"
)

// The fields that the server owns, beside the one that Updated names.
const (
	ID       = "_id"
	Itemtype = "itemtype"
	Rev      = "_rev"
	Created  = "created"
	Deleted  = "_deleted"
)

// Updated names the field that holds the time of a record's last change.
func Updated(r *spec.Resource) string {
	if r.JOE {
		return "joeUpdated"
	}
	return "updated"
}

// Owned reports whether the server owns a field.
func Owned(r *spec.Resource, field string) bool {
	return slices.Contains(OwnedFields(r), field)
}

// OwnedFields lists the fields that the server owns.
func OwnedFields(r *spec.Resource) []string {
	return []string{ID, Itemtype, Rev, Created, Deleted, Updated(r)}
}

// ShapeOf returns the shape of an itemtype's records, the server's fields included.
func ShapeOf(r *spec.Resource) *shape.Shape {
	text, time := &schema.Schema{Type: schema.String}, &schema.Schema{Type: schema.String, Format: "date-time"}
	return shape.Stored(r.Schema, r.Defs, r.DateOrder).With(map[string]*schema.Schema{
		ID: text, Itemtype: text, Created: time, Updated(r): time, Rev: nil, Deleted: nil,
	})
}

// An Operation is what a tool on the records service does.
type Operation string

// The operations.
const (
	List    Operation = "list"
	Get     Operation = "get"
	Create  Operation = "create"
	Update  Operation = "update"
	Delete  Operation = "delete"
	Restore Operation = "restore"
	History Operation = "history"
	Preview Operation = "preview"
	Apply   Operation = "apply"
)

// Within reports whether a dotted path is one of the fields, or lies inside one.
func Within(path string, fields ...string) bool {
	return slices.ContainsFunc(fields, func(field string) bool {
		rest, ok := strings.CutPrefix(path, field)
		return ok && (rest == "" || rest[0] == '.')
	})
}

// Join appends a name to a dotted path.
func Join(path, name string) string {
	if path == "" {
		return name
	}
	return path + "." + name
}

// Configured lays over live itemtypes what the project's config says of them,
// and adds those that only the config declares.
func Configured(live, compiled []*spec.Resource) []*spec.Resource {
	byName := map[string]*spec.Resource{}
	var shared spec.DateOrder
	for _, c := range compiled {
		shared = cmp.Or(shared, c.SharedDateOrder)
	}
	for _, r := range live {
		if shared != "" && !slices.Contains(compiled, r) {
			r = new(*r)
			r.DateOrder = shared
		}
		byName[r.Name] = r
	}
	for _, c := range compiled {
		switch r := byName[c.Name]; {
		case !c.JOE:
			byName[c.Name] = c
		case r != nil && r != c:
			r = new(*r)
			r.TenantField, r.Withheld = cmp.Or(c.TenantField, r.TenantField), c.Withheld
			r.DateOrder = c.DateOrder
			r.Hidden, r.ReadOnly = slices.Concat(r.Hidden, c.Hidden), slices.Concat(r.ReadOnly, c.ReadOnly)
			for _, ref := range c.References {
				if ref.Configured {
					r.References = slices.DeleteFunc(slices.Clone(r.References), func(own spec.Reference) bool { return own.Field == ref.Field })
					r.References = append(r.References, ref)
				}
			}
			byName[c.Name] = r
		}
	}
	return slices.SortedFunc(maps.Values(byName), func(a, b *spec.Resource) int { return cmp.Compare(a.Name, b.Name) })
}
