package records

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/joinery-mcp/joinery/internal/resource"
	"github.com/joinery-mcp/joinery/internal/shape"
	"github.com/joinery-mcp/joinery/runtime/stores/query"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
	"github.com/joinery-mcp/joinery/spec/schema"
)

// canonical is equal for values that JSON Schema calls equal.
func canonical(value any) string {
	var parts []string
	switch value := value.(type) {
	case map[string]any:
		for _, name := range jsonvalue.Keys(value) {
			parts = append(parts, strconv.Quote(name)+canonical(value[name]))
		}
		return "{" + strings.Join(parts, ",") + "}"
	case []any:
		for _, member := range value {
			parts = append(parts, canonical(member))
		}
		return "[" + strings.Join(parts, ",") + "]"
	case string:
		return strconv.Quote(value)
	case json.Number, bool:
		return query.Key(value)
	}
	return "null"
}

// identity is equal for the members of a list that look the same to the caller. Seen
// is false for a member that was left out of what the caller read.
func (p *patcher) identity(member any, list place) (key string, seen bool) {
	shown, seen := p.asRead(member, list.shape.Items(), contractPlace{list.path, true})
	if !seen {
		shown, _ = p.value(member, list.shape.Items(), list.path)
	}
	return canonical(shown), seen
}

// holdsList reports whether a place holds a list, or a lone value that reads as one.
func (at place) holdsList() bool {
	_, isList := at.stored().([]any)
	return at.shape.Types.Has(schema.Array) && (isList || at.shape.Is(schema.Array) || len(members(at.stored())) == 0)
}

func (p *patcher) findList(n node, path string, build bool) (place, bool) {
	at, ok := p.find(n, path, build)
	if ok && !at.holdsList() {
		p.fault(at.path, "is not a list")
		return at, false
	}
	return at, ok
}

// setList replaces the members that the caller has read. Those that are sent back keep
// their stored form, and those that the caller could not read keep their places.
func (p *patcher) setList(at place, sent []any) {
	old := members(at.stored())
	var unseen []int
	seen := map[string][]int{}
	for i, member := range old {
		if key, ok := p.identity(member, at); ok {
			seen[key] = append(seen[key], i)
		} else {
			unseen = append(unseen, i)
		}
	}
	if len(seen) > 0 && p.leftOut(at) {
		p.fault(at.path, "does not fit its schema, and was left out of what you read; change it with add and remove, or unset it first")
		return
	}
	list, added := make([]any, 0, len(sent)+len(unseen)), map[int]bool{}
	for _, member := range sent {
		for len(unseen) > 0 && unseen[0] <= len(list) {
			list, unseen = append(list, old[unseen[0]]), unseen[1:]
		}
		if key := canonical(member); len(seen[key]) > 0 {
			list, seen[key] = append(list, old[seen[key][0]]), seen[key][1:]
		} else {
			added[len(list)] = true
			list = append(list, p.admit(member, at.shape.Items(), at.path))
		}
	}
	for _, i := range unseen {
		list = append(list, old[i])
	}
	var lost []any
	for _, i := range slices.Concat(slices.Collect(maps.Values(seen))...) {
		lost = append(lost, old[i])
		if added[i] && len(list) == len(old) {
			p.keepSpelling(list[i], old[i], at.shape.Items(), at.path)
		}
	}
	switch {
	case len(old) > 0 && len(added) == 0 && p.readAlike(old, list, at), p.refuseLocked(at.path):
	case p.guarded(lost, at.shape, at.path):
		p.fault(at.path, "has members with parts that you cannot see or set, which a new list would lose; change members with %s, and use add and remove for new and unwanted ones", p.eachExample(at.path, "FIELD"))
	default:
		p.storeList(at, list)
	}
}

// keepSpelling gives a member that takes the place of another the stored form of all that
// the two have in common, so that an edit respells nothing else.
func (p *patcher) keepSpelling(member, old any, sh *shape.Shape, path string) {
	object, _ := member.(map[string]any)
	stored, _ := old.(map[string]any)
	for name, value := range stored {
		at := place{stored, name, sh.Member(name), resource.Join(path, name)}
		sent, given := object[name]
		_, present := p.value(value, at.shape, at.path)
		switch {
		case object == nil || p.hidden(at.path):
		case given && p.same(sent, at), !given && !present:
			object[name] = value
		case at.shape != nil:
			p.keepSpelling(sent, value, at.shape, at.path)
		}
	}
}

func (p *patcher) leftOut(list place) bool {
	_, seen := p.asRead(list.stored(), list.shape, contractPlace{list: list.path})
	return !seen
}

func (p *patcher) readAlike(a, b []any, at place) bool {
	return slices.EqualFunc(a, b, func(a, b any) bool {
		first, _ := p.identity(a, at)
		second, _ := p.identity(b, at)
		return first == second
	})
}

// add appends the members that a list lacks.
func (p *patcher) add(n node, path string, sent []any) {
	at, ok := p.findList(n, path, len(sent) > 0)
	if !ok {
		return
	}
	old := members(at.stored())
	list, has := slices.Clone(old), map[string]bool{}
	for _, member := range old {
		key, _ := p.identity(member, at)
		has[key] = true
	}
	for _, member := range sent {
		if has[canonical(member)] {
			continue
		}
		member = p.admit(member, at.shape.Items(), at.path)
		if key := canonical(member); !has[key] {
			list, has[key] = append(list, member), true
		}
	}
	if len(list) > len(old) {
		p.storeList(at, list)
	}
}

// remove takes out, whole, the members that look like the ones sent.
func (p *patcher) remove(n node, path string, sent []any) {
	at, ok := p.findList(n, path, false)
	if !ok {
		return
	}
	unwanted, found := map[string]bool{}, map[string]bool{}
	for _, member := range sent {
		unwanted[canonical(member)] = true
	}
	list := []any{}
	for _, member := range members(at.stored()) {
		if key, _ := p.identity(member, at); unwanted[key] {
			found[key] = true
		} else {
			list = append(list, member)
		}
	}
	if len(found) < len(unwanted) {
		p.caller.Warn("%s did not hold every member in remove; a member must be given whole, as it was read", at.path)
	}
	if len(found) > 0 {
		p.storeList(at, list)
	}
}

// storeList refuses to let one plan both shorten and lengthen a list whose members are
// guarded: that edits a member by replacing it. Until the plan does both, the list's
// length tells which it has done.
func (p *patcher) storeList(at place, list []any) {
	first, now := members(valueAt(p.before, at.path)), members(at.stored())
	turns := len(now) < len(first) && len(list) > len(now) || len(now) > len(first) && len(list) < len(now)
	if turns && p.guarded(missing(first, list), at.shape, at.path) {
		p.fault(at.path, "has members with parts that you cannot see or set, which remove and add would lose; change a member with %s", p.eachExample(at.path, "FIELD"))
		return
	}
	at.object[at.name] = list
}

// missing returns the members of one list that another lacks.
func missing(from, in []any) []any {
	held := map[string]bool{}
	for _, member := range in {
		held[canonical(member)] = true
	}
	return slices.DeleteFunc(slices.Clone(from), func(member any) bool { return held[canonical(member)] })
}
