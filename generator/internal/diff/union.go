package diff

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/joinery-mcp/joinery/internal/sample"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
	"github.com/joinery-mcp/joinery/spec/schema"
)

func hasUnion(s *schema.Schema) bool { return len(s.AnyOf)+len(s.OneOf) > 0 }

func isUnion(s *schema.Schema) bool {
	return hasUnion(s) && (holdsOnly(s, "anyOf", "type") || holdsOnly(s, "oneOf", "type"))
}

// asUnion makes a schema the one branch of a union, so that it can be compared with a union.
func asUnion(s *schema.Schema) *schema.Schema {
	if isUnion(s) {
		return s
	}
	union := only(s, annotations...)
	union.AnyOf = []*schema.Schema{except(s, annotations...)}
	return union
}

func (w *walker) unions(p *place) {
	was, is := p.pair[old], p.pair[next]
	if len(was.AnyOf)*len(was.OneOf)+len(is.AnyOf)*len(is.OneOf) == 0 {
		w.union(p, p.only("anyOf", "oneOf"))
		return
	}
	w.union(p, p.only("anyOf"))
	w.union(p, p.only("oneOf"))
}

// union compares schemas that each hold at most one of anyOf and oneOf.
func (w *walker) union(p *place, unions pair) {
	if unions.same() {
		return
	}
	if !hasUnion(unions[old]) || !hasUnion(unions[next]) {
		p.differs(difference{rule: unionChanged, message: "its choice of forms " + fate(unions), facets: unions})
		return
	}
	var branches [2][]*schema.Schema
	for v, s := range unions {
		branches[v] = slices.Concat(s.AnyOf, s.OneOf)
	}
	keyword := "anyOf"
	if len(unions[next].OneOf) > 0 {
		keyword = "oneOf"
	}
	matched, left := w.match(branches)
	kept := map[*schema.Schema]bool{}
	for _, m := range matched {
		w.compare(p.child("", m, nil, keyword, strconv.Itoa(slices.Index(branches[next], m[next]))))
		if m.same() && len(unions[old].OneOf)*len(unions[next].OneOf) > 0 {
			kept[m[old]], kept[m[next]] = true, true
		}
	}
	for v, verb := range []string{"no longer allows ", "now allows "} {
		for _, branch := range left[v] {
			delete(kept, branch)
			facets := pair{{}, {}}
			facets[1-v] = anyOf(not(branch), anyOf(branches[1-v]...))
			p.differs(difference{rule: unionChanged, message: verb + w.describe(branch), facets: facets})
		}
	}
	if facets := unions.each(func(s *schema.Schema) *schema.Schema { return w.disjointBranches(s.OneOf, kept) }); !facets.same() {
		p.differs(difference{rule: unionChanged, message: "which values fit more than one of its forms changed, and oneOf refuses those", facets: facets})
	}
}

// disjointBranches refuses the values that fit two branches, but for pairs that both versions have.
func (w *walker) disjointBranches(branches []*schema.Schema, kept map[*schema.Schema]bool) *schema.Schema {
	var overlaps []*schema.Schema
	for i, a := range branches {
		for _, b := range branches[:i] {
			if kept[a] && kept[b] {
				continue
			}
			if _, outcome := w.finder.Find(allOf(a, b)); outcome != sample.None {
				overlaps = append(overlaps, allOf(a, b))
			}
		}
	}
	if len(overlaps) == 0 {
		return new(schema.Schema)
	}
	return not(anyOf(overlaps...))
}

// conjuncts compares allOf, and a reference that stands beside other constraints.
func (w *walker) conjuncts(p *place) {
	var parts [2][]*schema.Schema
	for v, s := range p.pair {
		parts[v] = s.AllOf
		if s.Ref != "" {
			parts[v] = append(slices.Clip(s.AllOf), only(s, "$ref"))
		}
	}
	matched, left := w.match(parts)
	for _, m := range matched {
		w.compare(p.child("", m, nil, "allOf", strconv.Itoa(slices.Index(parts[next], m[next]))))
	}
	if facets := (pair{allOf(left[old]...), allOf(left[next]...)}); !facets.same() {
		p.differs(difference{rule: constraintChanged, message: "a part of its allOf " + fate(facets), facets: facets})
	}
}

// match pairs the schemas that are the same part in each version, by ever
// weaker signs. A poor match costs clarity, never soundness.
func (w *walker) match(lists [2][]*schema.Schema) (matched []pair, left [2][]*schema.Schema) {
	left = lists
	for _, sign := range []func(*schema.Schema) string{
		func(s *schema.Schema) string { return encode(s) },
		func(s *schema.Schema) string { return unmarked(s.Ref) },
		w.tag,
		func(s *schema.Schema) string { return s.Title },
		func(s *schema.Schema) string { return encode(w.declared(s, nil)) + s.Admits(w.written).String() },
		func(s *schema.Schema) string { return (s.Admits(w.written) &^ schema.Number).String() },
	} {
		waiting := map[string][]*schema.Schema{}
		for _, s := range left[old] {
			key := sign(s)
			waiting[key] = append(waiting[key], s)
		}
		left[next] = slices.DeleteFunc(slices.Clone(left[next]), func(s *schema.Schema) bool {
			key := sign(s)
			if key == "" || len(waiting[key]) == 0 {
				return false
			}
			was := waiting[key][0]
			if a, b := w.tag(was), w.tag(s); a != b && a != "" && b != "" && unmarked(was.Ref) != cmp.Or(s.Ref, oldMark) {
				return false
			}
			i := slices.Index(left[old], was)
			matched, waiting[key], left[old] = append(matched, pair{was, s}), waiting[key][1:], slices.Concat(left[old][:i], left[old][i+1:])
			return true
		})
	}
	return matched, left
}

// tag returns the fixed member by which a union tells an object's form.
func (w *walker) tag(s *schema.Schema) string {
	s = s.Resolve(w.written)
	for _, name := range jsonvalue.Keys(s.Properties) {
		if fixed := values(s.Properties[name].Resolve(w.written)); len(fixed) == 1 {
			return name + " is " + fixed[0]
		}
	}
	return ""
}

func (w *walker) describe(branch *schema.Schema) string {
	if tag := w.tag(branch); tag != "" {
		return "the form whose " + tag
	}
	if names := w.declared(branch, nil); branch.Ref == "" && len(names) > 0 {
		return "the form with " + some(names)
	}
	return cmp.Or(unmarked(branch.Ref), some(values(branch)), typeName(branch.Admits(w.written)))
}
