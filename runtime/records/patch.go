package records

import (
	"cmp"
	"slices"
	"strings"

	"github.com/joinery-mcp/joinery/internal/resource"
	"github.com/joinery-mcp/joinery/internal/shape"
	"github.com/joinery-mcp/joinery/internal/text/suggest"
	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/internal/mend"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
	"github.com/joinery-mcp/joinery/spec/schema"
)

// A patcher applies one step to a stored document, in place. It compares what is
// sent only with what the caller can see, so that no guess at a hidden value
// changes its answer.
type patcher struct {
	*view
	caller *runtime.Caller
	// labels holds the ids of the plan's new records, by "$label".
	labels map[string]string
	// typed says that the caller reads records through their closed contracts, and
	// so has not seen the members that no schema names.
	typed bool
	err   *runtime.Error
}

func (p *patcher) apply(doc map[string]any, step Step) error {
	for _, path := range step.Unset {
		if gives(step.Set, path) {
			p.fault(path, "is in both set and unset; name it in only one")
		}
		p.unset(doc, path)
	}
	p.merge(doc, step.Set, p.shape(), "", step.Action == Create)
	for _, path := range jsonvalue.Keys(step.Remove) {
		p.changeMembers(doc, path, nil, step.Remove[path])
	}
	for _, path := range jsonvalue.Keys(step.Add) {
		p.changeMembers(doc, path, step.Add[path], nil)
	}
	if p.err != nil {
		return p.err
	}
	return nil
}

// gives reports whether set holds a value at a dotted path.
func gives(set map[string]any, path string) bool {
	name, rest, nested := strings.Cut(path, ".")
	inner, _ := set[name].(map[string]any)
	return set[path] != nil || nested && gives(inner, rest)
}

// maxFaults bounds the diagnostics of one refusal.
const maxFaults = 20

func (p *patcher) fault(path, format string, args ...any) {
	if p.err == nil {
		p.err = invalid(path, format, args...)
	} else if len(p.err.Diagnostics) < maxFaults {
		p.err = p.err.At(path, format, args...)
	}
}

func (p *patcher) unknown(path string) {
	if p.err == nil || len(p.err.Diagnostics) < maxFaults {
		p.fault(path, "is not a field of %s; %s", p.Name, suggest.Hint(path, p.fieldNames(func(path string) bool { return !p.locked(path) })))
	}
}

// refuseLocked reports whether the caller cannot change the field.
func (p *patcher) refuseLocked(path string) bool {
	switch {
	case resource.Owned(p.Resource, path):
		p.fault(path, "is set by the server")
	case p.locked(path):
		p.fault(path, "is read-only")
		p.err.Code = runtime.Forbidden
	default:
		return false
	}
	return true
}

// refuseWhole reports whether replacing a stored list or object would also
// replace parts that the caller cannot see or set.
func (p *patcher) refuseWhole(stored any, sh *shape.Shape, path string) bool {
	list, _ := stored.([]any)
	if _, isObject := stored.(map[string]any); !isObject && len(list) == 0 {
		return false
	}
	guarded := p.holdsLocked(stored, sh, path)
	for inner := range sh.Paths(true) {
		guarded = guarded || p.locked(resource.Join(path, inner))
	}
	if guarded {
		p.fault(path, "cannot be replaced or cleared whole; change a list with add and remove, and an object field by field")
	}
	return guarded
}

func (p *patcher) holdsLocked(stored any, sh *shape.Shape, path string) bool {
	object, _ := stored.(map[string]any)
	for name, member := range object {
		at, inner := resource.Join(path, name), sh.Member(name)
		if p.locked(at) || p.typed && inner == nil || p.holdsLocked(member, cmp.Or(inner, shape.Anything()), at) {
			return true
		}
	}
	list, _ := stored.([]any)
	return slices.ContainsFunc(list, func(member any) bool { return p.holdsLocked(member, sh.Items(), path) })
}

// member returns the shape of a member that exists for the caller, or nil. A
// field that no schema names exists where the record holds it.
func (p *patcher) member(object map[string]any, name string, parent *shape.Shape, path string) *shape.Shape {
	if p.hidden(path) {
		return nil
	}
	sh := parent.Member(name)
	if _, held := object[name]; sh == nil && (held || p.refers(path) || resource.Owned(p.Resource, path)) {
		return shape.Anything()
	}
	return sh
}

// merge lays sent over an object. Fresh says that the object is new, so that a
// null has no value to meet.
func (p *patcher) merge(object, sent map[string]any, parent *shape.Shape, path string, fresh bool) {
	for _, name := range jsonvalue.Keys(sent) {
		at, value := resource.Join(path, name), sent[name]
		sh := p.member(object, name, parent, at)
		switch {
		case sh == nil && value == nil:
		case sh == nil && strings.Contains(name, ".") && p.has(at):
			outer, inner, _ := strings.Cut(name, ".")
			p.fault(at, "is a path, and set takes nested objects; write {%q: {%q: …}}", outer, inner)
		case sh == nil:
			p.unknown(at)
		case value != nil:
			p.set(object, name, value, sh, at)
		case fresh && sh.Types.Has(schema.Null) && (path != "" || sh.Types != schema.Any) && !p.locked(at):
			object[name] = nil
		default:
			if shown, _ := p.value(object[name], sh, at); shown != nil && shown != "" {
				p.caller.Warn("%s was null, which leaves its value as it is; to clear it, name it in unset", at)
			}
		}
	}
}

func (p *patcher) set(object map[string]any, name string, sent any, sh *shape.Shape, path string) {
	stored := object[name]
	if p.same(sent, stored, sh, path) {
		return
	}
	inner, storedObject := stored.(map[string]any)
	if patch, ok := sent.(map[string]any); ok && storedObject {
		p.merge(inner, patch, sh, path, false)
		return
	}
	if sent == "" {
		shown, present := p.value(stored, sh, path)
		if _, isValue := p.value(sent, sh, path); !isValue && (!present || shown == nil) {
			return
		}
	}
	if !p.refuseLocked(path) && !p.refuseWhole(stored, sh, path) {
		object[name] = p.admit(sent, stored, sh, path)
	}
}

// asRead returns a stored value as it reached the caller.
func (p *patcher) asRead(stored any, sh *shape.Shape, path string) (any, bool) {
	shown, present := p.value(stored, sh, path)
	if p.typed {
		keepDeclared(shown, sh)
	}
	return shown, present
}

func keepDeclared(value any, sh *shape.Shape) {
	object, _ := value.(map[string]any)
	for name, member := range object {
		if inner := sh.Member(name); inner != nil {
			keepDeclared(member, inner)
		} else {
			delete(object, name)
		}
	}
	list, _ := value.([]any)
	for _, member := range list {
		keepDeclared(member, sh.Items())
	}
}

// same reports whether sent is a stored value as it was read, or as it is spelt.
func (p *patcher) same(sent, stored any, sh *shape.Shape, path string) bool {
	shown, present := p.asRead(stored, sh, path)
	return present && jsonvalue.Equal(sent, shown) || !schema.TypeOf(sent).Has(schema.Object|schema.Array) && jsonvalue.Equal(sent, stored)
}

// admit returns the value to store for sent. The members of a list that were
// already in old keep their stored form.
func (p *patcher) admit(sent, old any, sh *shape.Shape, path string) any {
	if got := schema.TypeOf(sent); !sh.Types.Has(got) {
		p.fault(path, "must be %s, not %s%s", typeName(sh.Types), typeName(got), clearingHint(sent))
		return nil
	}
	switch sent := sent.(type) {
	case map[string]any:
		object := map[string]any{}
		p.merge(object, sent, sh, path, true)
		return object
	case []any:
		kept := map[string][]any{}
		for _, member := range members(old) {
			key := p.identity(member, sh.Items(), path)
			kept[key] = append(kept[key], member)
		}
		list := make([]any, len(sent))
		for i, member := range sent {
			if key := canonical(member); len(kept[key]) > 0 {
				list[i], kept[key] = kept[key][0], kept[key][1:]
			} else {
				list[i] = p.admit(member, nil, sh.Items(), path)
			}
		}
		return list
	case string:
		if id, ok := p.labels[sent]; ok && p.refers(path) {
			return id
		} else if ok {
			p.caller.Warn("%s is not a reference, so %s is stored as text", path, quote(sent))
		}
		if shown, ok := mend.Respell(sent, sh); !ok || shown != sent {
			p.fault(path, "must be a valid %s%s", cmp.Or(formats[sh.Format], sh.Format, "value"), clearingHint(sent))
		}
	}
	return sent
}

var formats = map[string]string{"date": "date, such as 2030-01-31", "date-time": "time, such as 2030-01-31T09:00:00Z"}

func typeName(t schema.Types) string {
	if t.Has(schema.Number) {
		t &^= schema.Integer
	}
	return t.String()
}

func clearingHint(sent any) string {
	if sent == "" {
		return "; to clear it, name it in unset"
	}
	return ""
}
