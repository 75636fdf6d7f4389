package records

import (
	"cmp"
	"slices"
	"strings"

	"github.com/joinery-mcp/joinery/internal/resource"
	"github.com/joinery-mcp/joinery/internal/shape"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
	"github.com/joinery-mcp/joinery/spec/schema"
)

// asRead returns a stored list, or one of its members, as it reached the caller, or
// false if it did not.
func (p *patcher) asRead(stored any, sh *shape.Shape, at contractPlace) (any, bool) {
	shown, present := p.value(stored, sh, at.list)
	if p.contract == nil || !present {
		return shown, present
	}
	shown, present, err := p.contract.fit(shown, at)
	if err != nil && p.err == nil {
		p.err = amend(err, "", nil)
	}
	return shown, present
}

// namedInside lists, from a path down, the fields that the policy or the config names.
func (v *view) namedInside(path string) (inner []string) {
	for _, named := range v.access.Named() {
		if rest, ok := strings.CutPrefix(named, path+"."); ok {
			inner = append(inner, rest)
		}
	}
	return inner
}

// refuseWhole reports whether clearing or replacing a stored value would also take
// parts that the caller cannot see or set.
func (p *patcher) refuseWhole(at place) bool {
	if !p.guarded(at.stored(), at.shape, at.path) {
		return false
	}
	switch {
	case !at.shape.Types.Has(schema.Object | schema.Array):
		p.fault(at.path, "holds an object or a list that you cannot see all of; ask someone with wider rights to correct it")
	case at.holdsList():
		p.fault(at.path, "cannot be cleared whole; drop its members with remove, or change them with %s", p.eachExample(at.path, "FIELD"))
	default:
		p.fault(at.path, "cannot be replaced or cleared whole; change an object field by field")
	}
	return true
}

// guarded reports whether a stored value has parts that the caller cannot see or set. A
// part that a schema or a rule names counts whether it is there or not, so that a refusal
// tells nothing of it.
func (p *patcher) guarded(stored any, sh *shape.Shape, path string) bool {
	if !slices.ContainsFunc(members(stored), isNested) {
		return false
	}
	parts := p.namedInside(path)
	for inner := range sh.Paths(true) {
		parts = append(parts, inner)
	}
	return slices.ContainsFunc(parts, func(inner string) bool { return p.locked(resource.Join(path, inner)) }) ||
		p.holdsLocked(stored, sh, path) || p.holdsUnread(stored, sh, path)
}

func (p *patcher) holdsLocked(stored any, sh *shape.Shape, path string) bool {
	object, _ := stored.(map[string]any)
	for name, member := range object {
		at, inner := resource.Join(path, name), sh.Element().Member(name)
		if p.locked(at) || p.contract != nil && inner == nil || p.holdsLocked(member, cmp.Or(inner, shape.Anything()), at) {
			return true
		}
	}
	list, _ := stored.([]any)
	return slices.ContainsFunc(list, func(member any) bool { return p.holdsLocked(member, sh.Items(), path) })
}

// holdsUnread reports whether the caller read some member of a list only in part.
func (p *patcher) holdsUnread(stored any, sh *shape.Shape, path string) bool {
	list, _ := stored.([]any)
	return p.contract != nil && slices.ContainsFunc(list, func(member any) bool {
		shown, _ := p.value(member, sh.Items(), path)
		read, seen := p.asRead(member, sh.Items(), contractPlace{path, true})
		return seen && !jsonvalue.Equal(shown, read)
	})
}
