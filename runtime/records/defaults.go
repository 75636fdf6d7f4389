package records

import (
	"github.com/joinery-mcp/joinery/internal/resource"
	"github.com/joinery-mcp/joinery/runtime/internal/mend"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/schema"
)

func defaultsOf(r *spec.Resource) *mend.Defaults {
	owned := func(object *schema.Schema, name string) bool { return object == r.Schema && resource.Owned(r, name) }
	return &mend.Defaults{Schema: r.Schema, Defs: r.Defs, Skip: owned}
}

// fillDefaults gives a new record, and each object in it, the defaults of the fields that
// it lacks, whoever may see or set them. Unset names the fields to leave without.
func (t *itemtype) fillDefaults(doc map[string]any, unset []string) {
	t.defaults.Fill(doc)
	for _, path := range unset {
		delete(doc, path)
		for _, i := range dots(path) {
			object, _ := valueAt(doc, path[:i]).(map[string]any)
			delete(object, path[i+1:])
		}
	}
}
