package records

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/joinery-mcp/joinery/internal/resource"
	"github.com/joinery-mcp/joinery/internal/text/suggest"
	"github.com/joinery-mcp/joinery/runtime/stores/query"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
	"github.com/joinery-mcp/joinery/spec/schema"
)

// A MemberPatch changes, in place, the objects in a list. Its paths start at the member,
// and all that it does not name stays as it is stored.
type MemberPatch struct {
	// Where is a filter on one member. Without it, every member matches.
	Where map[string]any `json:"where,omitempty"`
	Set   map[string]any `json:"set,omitempty"`
	Unset []string       `json:"unset,omitempty"`
	// Remove drops members from the lists inside the members that match.
	Remove map[string][]any `json:"remove,omitempty"`
	// Each patches the lists inside the members that match.
	Each map[string]MemberPatch `json:"each,omitempty"`
}

// UnmarshalJSON refuses what it does not know, since a misspelt where would patch every member.
func (m *MemberPatch) UnmarshalJSON(data []byte) error {
	type plain MemberPatch
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	decoder.DisallowUnknownFields()
	if decoder.Decode((*plain)(m)) != nil {
		return invalid("each", "takes, for each list, only where, set, remove and each, which are objects, and unset, which is a list")
	}
	return nil
}

// eachExample shows the each that sets a field in the members of a list, which may lie
// in the members of others.
func (t *itemtype) eachExample(list, field string) string {
	outer, rest, closing := "", list, ""
	for _, i := range dots(list) {
		if sh := t.at(list[:i]); sh != nil && sh.Is(schema.Array) {
			outer += fmt.Sprintf(`"each": {%q: {"where": {…}, `, list[len(list)-len(rest):i])
			rest, closing = list[i+1:], closing+"}}"
		}
	}
	return fmt.Sprintf(`%s"each": {%q: {"where": {…}, "set": {%q: …}}}%s`, outer, rest, field, closing)
}

func checkEach(argument string, patches map[string]MemberPatch) error {
	for _, path := range jsonvalue.Keys(patches) {
		patch, at := patches[path], resource.Join(argument, path)
		if len(patch.Set)+len(patch.Unset)+len(patch.Remove)+len(patch.Each) == 0 {
			return invalid(at, "changes nothing; give it set or unset")
		}
		if slices.ContainsFunc(jsonvalue.Keys(patch.Remove), func(list string) bool { return gives(patch.Set, list) }) {
			return invalid(at, "has one list in both set and remove; to change a member of it, nest another each")
		}
		if err := checkEach(at+".each", patch.Each); err != nil {
			return err
		}
	}
	return nil
}

func (p *patcher) each(n node, patches map[string]MemberPatch) {
	for _, path := range jsonvalue.Keys(patches) {
		if list, ok := p.findList(n, path, false); ok {
			p.patchMembers(list, patches[path])
		}
	}
}

func (p *patcher) patchMembers(list place, patch MemberPatch) {
	if p.wheres == nil {
		p.wheres, p.matched = map[string]query.Expr{}, map[string]bool{}
	}
	if _, parsed := p.wheres[list.path]; !parsed {
		p.wheres[list.path] = p.parseWhere(list.path, patch.Where)
		p.warnOfNewMembers(list, patch.Set)
	}
	for _, member := range members(list.stored()) {
		object, isObject := member.(map[string]any)
		shown, _ := p.value(member, list.shape.Items(), list.path)
		if p.err != nil || !isObject || !p.wheres[list.path].Match(map[string]any{list.path: shown}) {
			continue
		}
		p.matched[list.path] = true
		n := node{object, list.shape.Items(), list.path}
		p.setAndUnset(n, patch.Set, patch.Unset, false)
		for _, path := range jsonvalue.Keys(patch.Remove) {
			p.remove(n, path, patch.Remove[path])
		}
		p.each(n, patch.Each)
	}
}

// warnOfNewMembers points out a name that an open list takes, but that may be a slip.
func (p *patcher) warnOfNewMembers(list place, set map[string]any) {
	shown, _ := p.value(list.stored(), list.shape, list.path)
	known := slices.DeleteFunc(append(memberNames(shown, nil), jsonvalue.Keys(list.shape.Items().Fields())...), func(name string) bool {
		return p.hidden(resource.Join(list.path, name))
	})
	for _, name := range jsonvalue.Keys(set) {
		if nearest := suggest.Nearest(name, known); nearest != "" && !slices.Contains(known, name) {
			p.caller.Warn("no member of %s had %s, so it is a new field; if you meant %s, unset it", list.path, quote(name), quote(nearest))
		}
	}
}

// parseWhere reads a filter on the members of a list as one on a document that holds
// a single member at the list's path.
func (p *patcher) parseWhere(list string, where map[string]any) query.Expr {
	parser := p.lookup.newParser()
	parser.use(p.itemtype, p.has)
	expr := parser.filter(p.prefixed(list, where))
	if err := parser.finish(); err != nil && p.err == nil {
		p.err = amend(err, "in the where of each: ", map[string]any{})
	}
	return expr
}

// prefixed makes the paths of a filter start at the record.
func (p *patcher) prefixed(list string, filter any) any {
	switch filter := filter.(type) {
	case []any:
		out := make([]any, len(filter))
		for i, inner := range filter {
			out[i] = p.prefixed(list, inner)
		}
		return out
	case map[string]any:
		out := map[string]any{}
		for key, value := range filter {
			path := resource.Join(list, key)
			_, isList := value.([]any)
			if name, marked := strings.CutPrefix(key, "$"); marked || isList && (name == "and" || name == "or") {
				out["$"+name] = p.prefixed(list, value)
			} else {
				out[path] = value
			}
		}
		return out
	}
	return filter
}

// reportUnmatched refuses an each that met no member. Among the records of a filter,
// some may rightly have none.
func (p *patcher) reportUnmatched(outer string, patches map[string]MemberPatch, filtered bool) {
	for _, name := range jsonvalue.Keys(patches) {
		switch path := resource.Join(outer, name); {
		case p.err != nil:
		case p.matched[path]:
			p.reportUnmatched(path, patches[name].Each, filtered)
		case filtered:
			p.caller.Warn("in some of the records, each matches no member of %s", path)
		default:
			p.fault(path, "has no member that each matches; read the record, and give where the values of a member that is an object")
		}
	}
}
