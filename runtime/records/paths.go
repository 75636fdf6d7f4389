package records

import (
	"cmp"
	"slices"
	"strings"

	"github.com/joinery-mcp/joinery/internal/resource"
	"github.com/joinery-mcp/joinery/internal/shape"
	"github.com/joinery-mcp/joinery/spec/schema"
)

// A node is an object in a stored document.
type node struct {
	object map[string]any
	shape  *shape.Shape
	// path leads to the object from the record, without list indexes.
	path string
}

// A place is one member of an object in a document.
type place struct {
	object map[string]any
	name   string
	shape  *shape.Shape
	path   string
}

func (at place) stored() any { return at.object[at.name] }

// holds reports whether an object has a key that the caller can see.
func (p *patcher) holds(n node, name string) bool {
	_, held := n.object[name]
	return held && !p.hidden(resource.Join(n.path, name)) && (p.contract == nil || n.shape.Member(name) != nil)
}

// isKey reports whether a name, dots and all, is one that an object declares or holds.
func (p *patcher) isKey(n node, name string) bool {
	return n.shape.Fields()[name] != nil && !p.hidden(resource.Join(n.path, name)) || p.holds(n, name)
}

// split cuts a dotted path after the first key of the object that it starts with.
func (p *patcher) split(n node, path string) (key, rest string, ok bool) {
	for _, i := range dots(path) {
		if p.isKey(n, path[:i]) {
			return path[:i], path[i+1:], true
		}
	}
	return "", "", false
}

// member returns the shape of a member that exists for the caller, or nil. A
// field that no schema names exists where the record holds it.
func (p *patcher) member(n node, name string) *shape.Shape {
	path := resource.Join(n.path, name)
	if p.hidden(path) {
		return nil
	}
	sh := n.shape.Member(name)
	if _, held := n.object[name]; sh == nil && (held || p.refers(path) && !strings.Contains(name, ".") || resource.Owned(p.Resource, path)) {
		return shape.Anything()
	}
	return sh
}

// find follows a dotted path through objects to a field that the caller may change.
// It makes the missing objects if asked to.
func (p *patcher) find(n node, path string, build bool) (place, bool) {
	whole := resource.Join(n.path, path)
	for {
		name, rest, nested := p.split(n, path)
		switch {
		case p.isKey(n, path):
			if nested && n.shape.Fields()[path] == nil && valueAt(n.object[name], rest) != nil {
				p.caller.Warn("%s is both a key with a dot and a path; this write took it as the key", whole)
			}
			name, nested = path, false
		case !nested:
			name, rest, nested = strings.Cut(path, ".")
		}
		at := place{n.object, name, p.member(n, name), resource.Join(n.path, name)}
		if at.shape == nil || p.hidden(whole) || name == "" && !p.isKey(n, name) {
			p.unknown(whole)
			return place{}, false
		}
		if !nested {
			return at, !p.refuseLocked(whole)
		}
		inner, ok := p.enter(at, rest, build)
		if !ok {
			return place{}, false
		}
		n, path = node{inner, at.shape, at.path}, rest
	}
}

// enter returns the object at a place that a path goes through.
func (p *patcher) enter(at place, rest string, build bool) (map[string]any, bool) {
	inner, isObject := at.stored().(map[string]any)
	_, isList := at.stored().([]any)
	switch whole := resource.Join(at.path, rest); {
	case isList || at.shape.Is(schema.Array):
		if index, field, _ := strings.Cut(rest, "."); strings.Trim(index, "0123456789") == "" {
			rest = cmp.Or(field, "FIELD")
		}
		p.fault(whole, "lies in the members of a list; change them with %s, which also takes remove", p.eachExample(at.path, rest))
	case isObject:
		return inner, true
	case !at.shape.Types.Has(schema.Object):
		p.unknown(whole)
	case len(members(at.stored())) > 0:
		p.fault(whole, "cannot be reached, because %s holds no object; set %[1]s whole", at.path)
	default:
		inner = map[string]any{}
		if build {
			at.object[at.name] = inner
		}
		return inner, true
	}
	return nil, false
}

// isPath reports whether a name in set stands for a nested field. Outermost says that
// it is not inside a sent value, where the keys of a map may have dots of their own.
func (p *patcher) isPath(n node, name string, outermost bool) bool {
	if !strings.Contains(name, ".") || p.isKey(n, name) {
		return false
	}
	key, _, nested := p.split(n, name)
	return outermost || nested && n.shape.Fields()[key] != nil
}

// setPath sets the field that a dotted name leads to.
func (p *patcher) setPath(n node, path string, sent any) {
	if _, _, nested := p.split(n, path); !nested {
		p.unknown(resource.Join(n.path, path))
	} else if at, ok := p.find(n, path, true); ok {
		p.set(at, sent)
	}
}

// valueAt returns what lies at a dotted path through objects, or nil.
func valueAt(value any, path string) any {
	object, _ := value.(map[string]any)
	if object == nil || object[path] != nil {
		return object[path]
	}
	for _, i := range dots(path) {
		if found := valueAt(object[path[:i]], path[i+1:]); found != nil {
			return found
		}
	}
	return nil
}

// gives reports whether set holds a value at a dotted path, or inside it.
func gives(set map[string]any, path string) bool {
	for name, value := range set {
		if value != nil && resource.Within(name, path) {
			return true
		}
	}
	return valueAt(set, path) != nil
}

// givenTwice reports whether set also holds a nested value for a dotted name.
func givenTwice(set map[string]any, path string) bool {
	return slices.ContainsFunc(dots(path), func(i int) bool { return valueAt(set[path[:i]], path[i+1:]) != nil })
}

// dots lists where a path may be cut.
func dots(path string) (indexes []int) {
	for i := range len(path) {
		if path[i] == '.' {
			indexes = append(indexes, i)
		}
	}
	return indexes
}
