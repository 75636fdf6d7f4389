package records

import (
	"cmp"

	"github.com/joinery-mcp/joinery/internal/resource"
	"github.com/joinery-mcp/joinery/internal/shape"
	"github.com/joinery-mcp/joinery/internal/spelling"
	"github.com/joinery-mcp/joinery/internal/text/suggest"
	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/internal/mend"
	"github.com/joinery-mcp/joinery/runtime/stores/query"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
	"github.com/joinery-mcp/joinery/spec/schema"
)

// A patcher applies one step to a stored document, in place. It compares what is
// sent only with what the caller can see, so that no guess at a hidden value
// changes its answer.
type patcher struct {
	*view
	caller *runtime.Caller
	lookup *lookup
	// labels holds the ids of the plan's new records, by "$label".
	labels map[string]string
	// contract is nil unless the caller reads records through the typed tools, and so
	// has not seen the values that do not fit.
	contract *contract
	// before is the record as it was when the plan began.
	before map[string]any
	// wheres holds the conditions of each, and matched says which met a member. Both
	// go by the list's path.
	wheres  map[string]query.Expr
	matched map[string]bool
	// unseen says that a write-only key was set or unset.
	unseen bool
	err    *runtime.Error
}

func (p *patcher) apply(doc map[string]any, step Step) error {
	root := node{doc, p.shape(), ""}
	p.setAndUnset(root, step.Set, step.Unset, step.Action == Create)
	for _, path := range jsonvalue.Keys(step.Remove) {
		p.remove(root, path, step.Remove[path])
	}
	p.each(root, step.Each)
	for _, path := range jsonvalue.Keys(step.Add) {
		p.add(root, path, step.Add[path])
	}
	p.reportUnmatched("", step.Each, step.Filter != nil)
	if p.err != nil {
		return p.err
	}
	p.markChanged(doc)
	return nil
}

// setAndUnset patches a record, or a member of a list.
func (p *patcher) setAndUnset(n node, set map[string]any, unset []string, fresh bool) {
	for _, path := range unset {
		if gives(set, path) {
			p.fault(resource.Join(n.path, path), "is in both set and unset; name it in only one")
		}
		if p.namesWriteOnly(n, path, true) {
			p.writeUnseen(n, path, true, nil)
		} else if at, ok := p.find(n, path, false); ok && !p.refuseWhole(at) {
			delete(at.object, at.name)
		}
	}
	p.merge(n, set, fresh, true)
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

// merge lays sent over an object. Fresh says that the object is new, so that a
// null has no value to meet. Outermost is as in isPath.
func (p *patcher) merge(n node, sent map[string]any, fresh, outermost bool) {
	for _, name := range jsonvalue.Keys(sent) {
		at, value := place{n.object, name, p.member(n, name), resource.Join(n.path, name)}, sent[name]
		switch isPath := p.isPath(n, name, outermost); {
		case isPath && value == nil:
			p.warnOfNull(valueAt(n.object, name), p.at(at.path), at.path)
		case isPath && givenTwice(sent, name):
			p.fault(at.path, "is in set twice, as a path and as a nested field; give it once")
		case value != nil && p.namesWriteOnly(n, name, isPath):
			p.writeUnseen(n, name, isPath, value)
		case isPath:
			p.setPath(n, name, value)
		case at.shape == nil && value == nil:
		case at.shape == nil:
			p.unknown(at.path)
		case value != nil && p.shadows(n, name) && !p.same(value, at):
			p.fault(at.path, "is both a path and a stray key of this record; unset it first, which removes the key")
		case value != nil:
			p.set(at, value)
		case fresh && at.shape.Types.Has(schema.Null) && (n.path != "" || at.shape.Types != schema.Any) && !p.locked(at.path):
			n.object[name] = nil
		default:
			p.warnOfNull(at.stored(), at.shape, at.path)
		}
	}
}

// shadows reports whether an undeclared key is spelt like the path of a declared field.
func (p *patcher) shadows(n node, name string) bool {
	key, _, nested := p.split(n, name)
	return nested && n.shape.Fields()[name] == nil && n.shape.Fields()[key] != nil && p.has(resource.Join(n.path, name))
}

func (p *patcher) warnOfNull(stored any, sh *shape.Shape, path string) {
	if shown, _ := p.value(stored, sh, path); shown != nil && shown != "" && !p.hidden(path) {
		p.caller.Warn("%s was null, which leaves its value as it is; to clear it, name it in unset", path)
	}
}

func (p *patcher) set(at place, sent any) {
	if p.same(sent, at) {
		return
	}
	inner, storedObject := at.stored().(map[string]any)
	if patch, ok := sent.(map[string]any); ok && storedObject {
		p.merge(node{inner, at.shape, at.path}, patch, false, false)
		return
	}
	if list, ok := sent.([]any); ok && at.holdsList() {
		p.setList(at, list)
		return
	}
	if sent == "" {
		shown, present := p.value(at.stored(), at.shape, at.path)
		if _, isValue := p.value(sent, at.shape, at.path); !isValue && (!present || shown == nil) {
			return
		}
	}
	if !p.refuseLocked(at.path) && !p.refuseWhole(at) {
		at.object[at.name] = p.admit(sent, at.shape, at.path)
	}
}

// same reports whether sent is a stored value as it was read, or as it is spelt.
func (p *patcher) same(sent any, at place) bool {
	shown, present := p.value(at.stored(), at.shape, at.path)
	return present && jsonvalue.Equal(sent, shown) || !isNested(sent) && jsonvalue.Equal(sent, at.stored())
}

func isNested(value any) bool { return schema.TypeOf(value).Has(schema.Object | schema.Array) }

// admit returns the value to store for one that is new.
func (p *patcher) admit(sent any, sh *shape.Shape, path string) any {
	if got := schema.TypeOf(sent); !sh.Types.Has(got) {
		p.fault(path, "must be %s, not %s%s", typeName(sh.Types), typeName(got), clearingHint(sent))
		return nil
	}
	switch sent := sent.(type) {
	case map[string]any:
		object := map[string]any{}
		p.merge(node{object, sh, path}, sent, true, false)
		return object
	case []any:
		list := make([]any, len(sent))
		for i, member := range sent {
			list[i] = p.admit(member, sh.Items(), path)
		}
		return list
	case string:
		if id, ok := p.labels[sent]; ok && p.refers(path) {
			return id
		} else if ok {
			p.caller.Warn("%s is not a reference, so %s is stored as text", path, quote(sent))
		}
		if member := spelling.Member(sent, sh.Texts); member != sent {
			return member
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
