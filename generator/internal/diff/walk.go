package diff

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/joinery-mcp/joinery/internal/sample"
	"github.com/joinery-mcp/joinery/internal/validate"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
	"github.com/joinery-mcp/joinery/spec/schema"
)

// A walker names the differences between two versions of schemas.
type walker struct {
	*definitions
	finder *sample.Finder
	// subjects is in the order in which they were met; shared finds one by its
	// versions, each a definition's name or a schema.
	subjects []*subject
	shared   map[[2]any]*subject
}

func (w *walker) add(s *subject, schemas pair, keys ...string) {
	s.root = &place{pair: schemas, subject: s, keys: keys}
	w.subjects = append(w.subjects, s)
}

func (w *walker) compare(p *place) {
	switch {
	case p.same():
		return
	case isRef(p.pair[old]) || isRef(p.pair[next]):
		w.reference(p)
		return
	}
	was, is := p.pair[old].Admits(w.written), p.pair[next].Admits(w.written)
	if !was.Has(is) {
		p.differs(difference{rule: typeChanged, message: typeMessage(was, is), facets: p.pair})
		return
	}
	if isUnion(p.pair[old]) != isUnion(p.pair[next]) && hasUnion(p.pair[old]) != hasUnion(p.pair[next]) {
		p = p.child("", p.each(asUnion), nil)
	}
	annotate(p)
	scalars(p, was, is)
	p = p.child("", p.each(simplified), nil)
	w.object(p)
	w.list(p)
	w.unions(p)
	w.conjuncts(p)
	for _, keywords := range [][]string{
		{"uniqueItems"}, {"contains", "minContains", "maxContains"}, {"propertyNames"},
		{"dependentRequired"}, {"dependentSchemas"}, {"not"}, {"if", "then", "else"},
	} {
		if facets := p.only(keywords...); !facets.same() {
			p.differs(difference{rule: constraintChanged, message: "its rule " + strconv.Quote(keywords[0]) + " " + fate(facets), facets: facets})
		}
	}
}

func fate(facets pair) string {
	switch {
	case facets[old].IsTrue():
		return "is new"
	case facets[next].IsTrue():
		return "is gone"
	}
	return "changed"
}

func isRef(s *schema.Schema) bool { return s.Ref != "" && holdsOnly(s, "$ref") }

// reference leaves the place to a subject of its own, which ends any recursion.
func (w *walker) reference(p *place) {
	var key [2]any
	schemas, s := p.pair, &subject{file: p.subject.file}
	keys, both := p.keys, isRef(p.pair[old]) && isRef(p.pair[next])
	for v, site := range p.pair {
		key[v] = site
		if !isRef(site) {
			continue
		}
		key[v], schemas[v] = site.Ref, w.written(site.Ref)
		if version(v) == next {
			s.file, keys = "defs/"+site.Ref+".json", nil
		}
		if !both {
			// The other version has the site's annotations and the definition's in one.
			schemas[v] = schemas[v].Copy()
			for _, keyword := range annotations {
				if valueOf(site, keyword) != nil {
					field(schemas[v], keyword).Set(field(site, keyword))
				}
			}
		}
	}
	if both {
		annotate(p)
		s.definition = p.pair[next].Ref
	}
	if key[old] == key[next] {
		return
	}
	if w.shared[key] == nil {
		w.shared[key] = s
		w.add(s, schemas, keys...)
	}
	w.shared[key].uses = append(w.shared[key].uses, p)
}

func annotate(p *place) {
	var reworded []string
	for _, keyword := range annotations {
		if p.only(keyword).same() {
			continue
		}
		was, is := valueOf(p.pair[old], keyword), valueOf(p.pair[next], keyword)
		switch keyword {
		case "default":
			if was == nil || is == nil || !jsonvalue.Equal(*p.pair[old].Default, *p.pair[next].Default) {
				p.differs(difference{rule: defaultChanged, message: describeSetting("the default", was, is)})
			}
		case "deprecated":
			p.differs(difference{rule: deprecationChanged, message: nowOrNoLonger(is != nil) + " deprecated"})
		case "x-reads", "x-writes", "x-within":
			if was != nil {
				p.differs(difference{rule: fieldRulesLifted, message: "a policy's rules for the fields of " + shown(was) + " no longer narrow it"})
			}
		default:
			reworded = append(reworded, keyword)
		}
	}
	if len(reworded) > 0 {
		p.differs(difference{rule: docsChanged, message: "its " + strings.Join(reworded, " and ") + " changed"})
	}
}

func nowOrNoLonger(now bool) string {
	if now {
		return "is now"
	}
	return "is no longer"
}

func scalars(p *place, was, is schema.Types) {
	if facets := p.only("type"); !facets.same() {
		p.differs(difference{rule: typeChanged, message: typeMessage(was, is), facets: facets})
	}
	if facets := p.only("enum", "const"); !facets.same() {
		p.differs(difference{rule: enumChanged, message: enumMessage(facets), facets: facets})
	}
	keyword := func(rule Rule, name string) {
		facets := p.only(name)
		if facets.same() {
			return
		}
		d := difference{rule: rule, message: describeSetting(name, valueOf(facets[old], name), valueOf(facets[next], name)), facets: facets}
		if rule == formatChanged && !validate.Asserts(facets[old].Format) && !validate.Asserts(facets[next].Format) {
			d.rule, d.facets = docsChanged, pair{}
		}
		p.differs(d)
	}
	keyword(patternChanged, "pattern")
	keyword(formatChanged, "format")
	for _, name := range []string{
		"minimum", "exclusiveMinimum", "maximum", "exclusiveMaximum", "multipleOf",
		"minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties",
	} {
		keyword(boundChanged, name)
	}
}

func typeMessage(was, is schema.Types) string {
	return "the type went from " + typeName(was) + " to " + typeName(is)
}

func typeName(t schema.Types) string {
	if t == schema.Any {
		return "anything"
	}
	if t.Has(schema.Number) {
		t &^= schema.Integer
	}
	return cmp.Or(t.String(), "nothing")
}

func values(s *schema.Schema) []string {
	list := s.Enum
	if s.Const != nil {
		list = []any{*s.Const}
	}
	var out []string
	for _, v := range list {
		out = append(out, shown(v))
	}
	slices.Sort(out)
	return out
}

func enumMessage(facets pair) string {
	was, is := values(facets[old]), values(facets[next])
	switch {
	case facets[old].IsTrue():
		return "now allows only " + some(is)
	case facets[next].IsTrue():
		return "is no longer limited to " + some(was)
	}
	var parts []string
	if gone := without(was, is); len(gone) > 0 {
		parts = append(parts, "no longer allows "+some(gone))
	}
	if added := without(is, was); len(added) > 0 {
		parts = append(parts, "now allows "+some(added))
	}
	return cmp.Or(strings.Join(parts, "; "), "its allowed values changed")
}

func (w *walker) list(p *place) {
	n := max(len(p.pair[old].PrefixItems), len(p.pair[next].PrefixItems))
	free := slices.Repeat([]*schema.Schema{{}}, n)
	for i := range n {
		item := p.each(func(s *schema.Schema) *schema.Schema {
			if i < len(s.PrefixItems) {
				return s.PrefixItems[i]
			}
			return s.Items
		})
		w.compare(p.child("["+strconv.Itoa(i)+"]", item, func(s *schema.Schema) *schema.Schema {
			return &schema.Schema{PrefixItems: append(free[:i:i], s)}
		}, "prefixItems", strconv.Itoa(i)))
	}
	w.compare(p.child("[]", pair{p.pair[old].Items, p.pair[next].Items}, func(s *schema.Schema) *schema.Schema {
		return &schema.Schema{PrefixItems: free, Items: s}
	}, "items"))
	if p.pair[old].UnevaluatedItems != nil || p.pair[next].UnevaluatedItems != nil {
		p.differs(difference{rule: constraintChanged, message: "the items that it allows changed", facets: p.each(func(s *schema.Schema) *schema.Schema {
			return anyOf(not(except(s, "unevaluatedItems", "unevaluatedProperties")), except(s, "unevaluatedProperties"))
		})})
	}
}
