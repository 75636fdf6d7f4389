package records

import (
	"encoding/json"
	"strconv"
	"strings"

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

// identity is equal for the members of a list that look the same to the caller.
func (p *patcher) identity(stored any, sh *shape.Shape, path string) string {
	if shown, ok := p.asRead(stored, sh, path); ok {
		stored = shown
	}
	return canonical(stored)
}

// A place is one member of an object in a document.
type place struct {
	object map[string]any
	name   string
	shape  *shape.Shape
}

// find follows a dotted path through objects, and makes the missing ones if asked to.
func (p *patcher) find(doc map[string]any, path string, build bool) (place, bool) {
	object, parent, rest := doc, p.shape(), path
	for {
		name, after, nested := strings.Cut(rest, ".")
		if _, held := object[rest]; held || parent.Fields()[rest] != nil {
			name, after, nested = rest, "", false
		}
		at := path[:len(path)-len(rest)+len(name)]
		sh := p.member(object, name, parent, at)
		if sh == nil || p.hidden(path) {
			p.unknown(path)
			return place{}, false
		}
		if !nested {
			return place{object, name, sh}, !p.refuseLocked(path)
		}
		inner, ok := object[name].(map[string]any)
		if !ok && (len(members(object[name])) > 0 || !sh.Types.Has(schema.Object)) {
			p.fault(path, "is not reached through objects alone; change the members of a list with add and remove")
			return place{}, false
		}
		if !ok {
			inner = map[string]any{}
			if build {
				object[name] = inner
			}
		}
		object, parent, rest = inner, sh, after
	}
}

func (p *patcher) unset(doc map[string]any, path string) {
	if at, ok := p.find(doc, path, false); ok && !p.refuseWhole(at.object[at.name], at.shape, path) {
		delete(at.object, at.name)
	}
}

// changeMembers adds what a list lacks and removes what it has. Its other
// members stay exactly as they are stored.
func (p *patcher) changeMembers(doc map[string]any, path string, add, remove []any) {
	at, ok := p.find(doc, path, len(add) > 0)
	if !ok {
		return
	}
	stored := at.object[at.name]
	if _, isList := stored.([]any); !at.shape.Types.Has(schema.Array) || !isList && !at.shape.Is(schema.Array) && len(members(stored)) > 0 {
		p.fault(path, "is not a list")
		return
	}
	unwanted, removed, has := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, member := range remove {
		unwanted[canonical(member)] = true
	}
	list := []any{}
	for _, member := range members(stored) {
		if key := p.identity(member, at.shape.Items(), path); !unwanted[key] {
			list, has[key] = append(list, member), true
		} else {
			removed[key] = true
		}
	}
	if len(removed) < len(unwanted) {
		p.caller.Warn("%s did not hold every member in remove; a member must be given whole, as it was read", path)
	}
	for _, member := range add {
		if has[canonical(member)] {
			continue
		}
		member = p.admit(member, nil, at.shape.Items(), path)
		if key := canonical(member); !has[key] {
			list, has[key] = append(list, member), true
		}
	}
	if len(list) != len(members(stored)) {
		at.object[at.name] = list
	}
}
