package records

import (
	"slices"
	"strings"

	"github.com/joinery-mcp/joinery/internal/resource"
	"github.com/joinery-mcp/joinery/internal/validate"
	"github.com/joinery-mcp/joinery/spec/policy"
)

// writeOnly reports whether a key belongs to an open map that the caller may write, and
// is hidden for its name alone. Such a key can be set and unset, and is never read.
func (v *view) writeOnly(outer, name string) bool {
	path, object := resource.Join(outer, name), v.shape()
	if outer != "" {
		object = object.At(outer)
	}
	if !policy.IsCredential(name) || object == nil || object.Element().Fields()[name] != nil || object.Element().Extra() == nil {
		return false
	}
	// An open itemtype of JOE's is no map: its fields are only unknown here.
	if outer == "" && v.JOE || outer != "" && v.locked(outer) {
		return false
	}
	named := slices.ContainsFunc(v.access.Named(), func(field string) bool { return resource.Within(field, path) })
	return !named && v.shape().Describes(resource.Join(outer, strings.ReplaceAll(name, ".", "_")))
}

// cutKey splits a name that is a dotted path before its last key.
func cutKey(name string, isPath bool) (outer, key string) {
	i := strings.LastIndexByte(name, '.')
	if !isPath || i < 0 {
		return "", name
	}
	return name[:i], name[i+1:]
}

func (p *patcher) namesWriteOnly(n node, name string, isPath bool) bool {
	outer, key := cutKey(name, isPath)
	if outer == "" {
		return p.writeOnly(n.path, key)
	}
	return p.writeOnly(resource.Join(n.path, outer), key)
}

// writeUnseen sets a write-only key, or with a nil value unsets it. It never looks at the stored value.
func (p *patcher) writeUnseen(n node, name string, isPath bool, value any) {
	outer, name := cutKey(name, isPath)
	if outer != "" {
		at, ok := p.find(n, outer, value != nil)
		if !ok {
			return
		}
		object, ok := p.enter(at, name, value != nil)
		if !ok {
			return
		}
		n = node{object, at.shape, at.path}
	}
	p.unseen = true
	if value == nil {
		delete(n.object, name)
	} else {
		p.setUnseen(n, name, value)
	}
}

// setUnseen validates the value itself, since the record is validated without what is hidden.
func (p *patcher) setUnseen(n node, name string, value any) {
	path, sh := resource.Join(n.path, name), n.shape.Member(name)
	if sh == nil || isNested(value) {
		p.fault(path, "is named like a credential, so it takes only a single value")
		return
	}
	validator, err := validate.Compile(sh.Schema, p.Defs)
	if err != nil {
		p.fault(path, "has a schema that cannot be checked")
		return
	}
	for _, f := range validator.Check(value) {
		p.fault(path, "%s", f.Message)
	}
	n.object[name] = value
	p.caller.Warn("%s is named like a credential, so it is stored but never shown", path)
}

// markChanged makes a write count as a change even if it stored what was there, so that
// no answer confirms a guess at a write-only value.
func (p *patcher) markChanged(doc map[string]any) {
	if p.unseen {
		// The draft dates each record that has changed.
		doc[resource.Updated(p.Resource)] = "now"
	}
}
