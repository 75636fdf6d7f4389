package records

import (
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/joinery-mcp/joinery/internal/resource"
	"github.com/joinery-mcp/joinery/internal/shape"
	"github.com/joinery-mcp/joinery/internal/validate"
	"github.com/joinery-mcp/joinery/runtime/internal/mend"
	"github.com/joinery-mcp/joinery/runtime/stores/query"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
	"github.com/joinery-mcp/joinery/spec/policy"
	"github.com/joinery-mcp/joinery/spec/schema"
)

type viewKey struct {
	roles string
	// handwritten is the server's own code, which the config's read-only fields
	// and operations do not bind. The caller's policy does.
	handwritten bool
}

// A view is an itemtype as one set of roles sees it. It is the one place that
// says which fields exist for a caller.
type view struct {
	*itemtype
	// access is to the declared fields, and undeclared to whatever else is stored.
	access, undeclared policy.Access
	// hides answers for the named fields, which most look-ups are about.
	hides func() map[string]bool
	// unnamed remembers the answers for the first other paths, which repeat from record to record.
	unnamed    sync.Map
	remembered atomic.Int32
	validator  func() (*validate.Validator, error)
	narrowed   func() *spec.Resource
}

func newView(t *itemtype, grants policy.Grants, handwritten bool) *view {
	r := *t.Resource
	if handwritten {
		r.ReadOnly = nil
	}
	v := &view{itemtype: t, access: grants.Records(&r)}
	v.undeclared = v.access.Undeclared()
	v.hides = sync.OnceValue(func() map[string]bool {
		hides := map[string]bool{}
		for path := range t.shape().Paths(true) {
			hides[path] = v.access.Hidden(path)
		}
		return hides
	})
	v.validator = sync.OnceValues(func() (*validate.Validator, error) { return validate.Compile(v.redacted()) })
	v.narrowed = sync.OnceValue(v.narrow)
	return v
}

func (v *view) hidden(path string) bool {
	if hidden, ok := v.hides()[path]; ok {
		return hidden
	}
	if hidden, ok := v.unnamed.Load(path); ok {
		return hidden.(bool)
	}
	const most, longest = 1000, 100
	hidden := v.accessTo(path).Hidden(path)
	if len(path) <= longest && v.remembered.Load() < most {
		v.remembered.Add(1)
		v.unnamed.Store(strings.Clone(path), hidden)
	}
	return hidden
}

func (v *view) accessTo(path string) policy.Access {
	if resource.Declares(v.Resource, v.shape(), path) {
		return v.access
	}
	return v.undeclared
}

// redacted returns the itemtype's schema and definitions without its hidden fields.
func (v *view) redacted() (*schema.Schema, schema.Lookup) {
	redactor := resource.NewRedactor(v.Defs, nil)
	return redactor.Redact(v.Schema, &resource.Mask{Hides: v.access.Hidden, Named: v.access.Named()}), redactor.Def
}

func (v *view) locked(path string) bool {
	return resource.Owned(v.Resource, path) || v.TenantField != "" && resource.Within(path, v.TenantField) || v.accessTo(path).Locked(path)
}

func (t *itemtype) field(path string) query.Field {
	f, _ := query.FieldOf(t.Resource, path)
	return f
}

// at returns the shape at a path that the itemtype declares or mentions, or nil.
func (t *itemtype) at(path string) *shape.Shape {
	root := t.shape()
	if sh := root.Fields()[path]; sh != nil {
		return sh
	}
	if sh := root.At(path); sh != nil {
		return sh
	}
	if path != "" && (path == t.Label || t.refers(path) || slices.Contains(t.Sorts, path) || slices.Contains(t.Searchable, path) ||
		path == t.Sort || "-"+path == t.Sort) {
		return shape.Anything()
	}
	return nil
}

func (t *itemtype) declares(path string) bool { return t.at(path) != nil }

func (t *itemtype) refers(path string) bool {
	_, ok := t.reference(path)
	return ok
}

// has reports whether a field exists for the caller.
func (v *view) has(path string) bool { return v.declares(path) && !v.hidden(path) }

// fieldNames lists the declared paths that keep lets through.
func (t *itemtype) fieldNames(keep func(path string) bool) []string {
	var names []string
	for path := range t.shape().Paths(true) {
		if keep(path) {
			names = append(names, path)
		}
	}
	return names
}

// searched lists the visible fields that a text search reads.
func (v *view) searched() []query.Field {
	return slices.DeleteFunc(slices.Clone(v.searchable()), func(f query.Field) bool { return v.hidden(f.Path) })
}

// record returns a copy of a stored document as the caller sees it.
func (v *view) record(fields map[string]any) Record {
	record := v.object(fields, v.shape(), "")
	delete(record, resource.Deleted)
	if query.Deleted(fields) {
		record[resource.Deleted] = true
	}
	return record
}

func (v *view) object(stored map[string]any, sh *shape.Shape, path string) map[string]any {
	shown := make(map[string]any, len(stored)+1)
	for name, member := range stored {
		if at := resource.Join(path, name); !v.hidden(at) {
			if value, ok := v.value(member, sh.Member(name), at); ok {
				shown[name] = value
			}
		}
	}
	return shown
}

// value returns a stored value as the caller sees it, or false if it stands for
// none. What cannot be converted to its shape stays as it is.
func (v *view) value(stored any, sh *shape.Shape, path string) (any, bool) {
	if sh == nil {
		sh = shape.Anything()
	}
	if stored == nil {
		return nil, sh.Types.Has(schema.Null)
	}
	if _, isList := stored.([]any); isList || sh.Is(schema.Array) {
		shown := []any{}
		for _, member := range members(stored) {
			items := sh.Items()
			if _, nested := member.([]any); !isList && !nested && items.Is(schema.Array) {
				items = nil // a lone value is not wrapped twice
			}
			if value, ok := v.value(member, items, path); ok {
				shown = append(shown, value)
			}
		}
		return shown, stored != ""
	}
	if object, ok := stored.(map[string]any); ok {
		return v.object(object, sh, path), true
	}
	return mend.Respell(stored, sh)
}

// members returns what a list field holds, even when it holds a lone value.
func members(stored any) []any {
	if list, ok := stored.([]any); ok {
		return list
	}
	if stored == nil || stored == "" {
		return nil
	}
	return []any{stored}
}

// difference returns the outer fields in which two documents differ.
func difference(before, after map[string]any) (was, is map[string]any) {
	was, is = map[string]any{}, map[string]any{}
	for name, old := range before {
		if value, ok := after[name]; !ok || !jsonvalue.Equal(old, value) {
			was[name] = old
		}
	}
	for name, value := range after {
		_, changed := was[name]
		if _, existed := before[name]; changed || !existed {
			is[name] = value
		}
	}
	return was, is
}

// change returns what the caller may see of a change, less the server's fields.
func (v *view) change(before, after map[string]any) (was, is map[string]any) {
	return difference(v.content(before), v.content(after))
}

// content is a record as the caller sees it, less the server's fields.
func (v *view) content(fields map[string]any) map[string]any {
	shown := v.object(fields, v.shape(), "")
	for name := range shown {
		if resource.Owned(v.Resource, name) {
			delete(shown, name)
		}
	}
	return shown
}
