package view

import (
	"cmp"
	"strings"

	"github.com/joinery-mcp/joinery/internal/resource"
	"github.com/joinery-mcp/joinery/internal/shape"
	"github.com/joinery-mcp/joinery/runtime/internal/mend"
	"github.com/joinery-mcp/joinery/spec/schema"
)

// defaults returns those of hand-written arguments. Narrowed ones lack those of hidden fields.
func (all *Views) defaults(arguments *schema.Schema, defs schema.Lookup) *mend.Defaults {
	return &mend.Defaults{Schema: arguments, Defs: defs, Skip: all.meansAsSent}
}

// meansAsSent reports whether a member is an itemtype's field in a patch, a filter or a
// record, where its absence has a meaning. Only a new record, which takes an id, has defaults.
func (all *Views) meansAsSent(object *schema.Schema, name string) bool {
	if object.Reads == "" && (object.Writes == "" || object.Properties[resource.ID] != nil) {
		return false
	}
	itemtype := cmp.Or(object.Reads, object.Writes)
	r := all.Resources[itemtype]
	if r == nil {
		return true
	}
	// A contract may join arguments of its own to the itemtype's.
	sh := all.shapes.get(itemtype, func() *shape.Shape { return resource.ShapeOf(r) })
	outer, _, _ := strings.Cut(name, ".")
	return sh.Fields()[name] != nil || sh.Fields()[outer] != nil || object.Properties[name] == nil
}
