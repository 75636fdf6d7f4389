package sample

import (
	"cmp"
	"encoding/json"
	"math/big"
	"reflect"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/joinery-mcp/joinery/spec/jsonvalue"
	"github.com/joinery-mcp/joinery/spec/schema"
)

type op uint8

const (
	opAll      op = iota // every one of parts holds
	opRef                // the definition named text holds
	opType               // the value is of one of types
	opAmong              // the value is one of the scalars in values
	opAtLeast            // a number is at least number
	opAtMost             // a number is at most number
	opMultiple           // a number is a multiple of number
	opPattern            // a string matches text
	opFormat             // a string has the format text
	opSize               // a string, list or object has at least n characters, items or members
	opItem               // a list's item n, if there is one, is a parts[0]
	opCount              // at least n of a list's items, from index from on, are a parts[0]
	opUnique             // a list's items differ
	opHas                // an object has the member text
	opMember             // an object's member text, if there is one, is a parts[0]
	opMembers            // each member whose name is a parts[0] is a parts[1]
)

const numbers = schema.Integer | schema.Number // here Number means a fraction

// A node is one constraint. It holds for every value that is not of its types,
// opType aside. Equal nodes are one node.
type node struct {
	nodeKey
	id     int
	parts  []term
	number *big.Rat
	values []any
	set    map[any]bool
}

type nodeKey struct {
	op      op
	types   schema.Types
	text    string
	n, from int
	partIDs string
}

// A term is a node or its negation.
type term struct {
	*node
	negated bool
}

func not(t term) term { return term{t.node, !t.negated} }

func (t term) order() int {
	if t.negated {
		return 2*t.id + 1
	}
	return 2 * t.id
}

type formulas struct {
	defs          schema.Lookup
	nodes         map[nodeKey]*node
	compiled      map[*schema.Schema]term
	patterns      map[string]*pattern
	always, never term
	// met remembers, for one search, which values meet which definitions.
	met map[verdictKey]bool
}

// A verdictKey knows a list or an object by its address: neither changes once built.
type verdictKey struct {
	*node
	value any
}

func newFormulas(defs schema.Lookup) *formulas {
	f := &formulas{defs: defs, nodes: map[nodeKey]*node{}, compiled: map[*schema.Schema]term{}, patterns: map[string]*pattern{}}
	f.always = f.term(nodeKey{op: opAll})
	f.never = not(f.always)
	return f
}

func (f *formulas) term(s nodeKey, parts ...term) term {
	var ids []byte
	for _, part := range parts {
		ids = append(strconv.AppendInt(ids, int64(part.order()), 36), ' ')
	}
	s.partIDs = string(ids)
	if f.nodes[s] == nil {
		f.nodes[s] = &node{nodeKey: s, id: len(f.nodes), parts: parts}
	}
	return term{node: f.nodes[s]}
}

func (f *formulas) all(terms ...term) term {
	if slices.Contains(terms, f.never) {
		return f.never
	}
	terms = slices.DeleteFunc(slices.Clone(terms), func(t term) bool { return t == f.always })
	slices.SortFunc(terms, func(a, b term) int { return cmp.Compare(a.order(), b.order()) })
	terms = slices.Compact(terms)
	if len(terms) == 1 {
		return terms[0]
	}
	return f.term(nodeKey{op: opAll}, terms...)
}

func (f *formulas) either(terms ...term) term { return not(f.all(negations(terms)...)) }

func negations(terms []term) []term {
	out := make([]term, len(terms))
	for i, t := range terms {
		out[i] = not(t)
	}
	return out
}

func (f *formulas) is(types schema.Types) term { return f.term(nodeKey{op: opType, types: types}) }

func (f *formulas) has(name string) term {
	return f.term(nodeKey{op: opHas, types: schema.Object, text: name})
}

func (f *formulas) member(name string, value term) term {
	return f.term(nodeKey{op: opMember, types: schema.Object, text: name}, value)
}

func (f *formulas) members(names, value term) term {
	if value == f.always {
		return value
	}
	return f.term(nodeKey{op: opMembers, types: schema.Object}, names, value)
}

func (f *formulas) item(index int, value term) term {
	return f.term(nodeKey{op: opItem, types: schema.Array, n: index}, value)
}

func (f *formulas) count(value term, from, n int) term {
	return f.term(nodeKey{op: opCount, types: schema.Array, from: from, n: n}, value)
}

func (f *formulas) items(from int, value term) term {
	if value == f.always {
		return value
	}
	return f.unless(schema.Array, f.count(not(value), from, 1))
}

func (f *formulas) size(types schema.Types, n int) term {
	return f.term(nodeKey{op: opSize, types: types, n: n})
}

func (f *formulas) matches(expr string) term {
	return f.term(nodeKey{op: opPattern, types: schema.String, text: expr})
}

// unless refuses the values of these types for which t holds.
func (f *formulas) unless(types schema.Types, t term) term { return not(f.all(f.is(types), t)) }

// among admits the given values. A list or object becomes constraints on its parts.
func (f *formulas) among(values []any) term {
	var scalars []any
	var options []term
	for _, value := range values {
		switch value := value.(type) {
		case []any:
			parts := []term{f.is(schema.Array), f.size(schema.Array, len(value)), not(f.size(schema.Array, len(value)+1))}
			for i, item := range value {
				parts = append(parts, f.item(i, f.among([]any{item})))
			}
			options = append(options, f.all(parts...))
		case map[string]any:
			parts := []term{f.is(schema.Object), not(f.size(schema.Object, len(value)+1))}
			for _, name := range jsonvalue.Keys(value) {
				parts = append(parts, f.has(name), f.member(name, f.among([]any{value[name]})))
			}
			options = append(options, f.all(parts...))
		default:
			scalars = append(scalars, value)
		}
	}
	if len(scalars) > 0 {
		text, _ := jsonvalue.Encode(scalars)
		t := f.term(nodeKey{op: opAmong, types: schema.Any, text: string(text)})
		if t.set == nil {
			t.values, t.set = scalars, map[any]bool{}
			for _, value := range scalars {
				t.set[identity(value)] = true
			}
		}
		options = append(options, t)
	}
	return f.either(options...)
}

func (f *formulas) named(names []string) term {
	values := make([]any, len(names))
	for i, name := range names {
		values[i] = name
	}
	return f.among(values)
}

// identity is the same for scalars that are equal, as 1 and 1.0 are.
func identity(scalar any) any {
	if n, ok := scalar.(json.Number); ok && jsonvalue.Short(n) {
		return json.Number(jsonvalue.Rat(n).RatString())
	}
	return scalar
}

func (f *formulas) holdAll(terms []term, value any) bool {
	return !slices.ContainsFunc(terms, func(t term) bool { return !f.holds(t, value) })
}

// holds steers the search. It is no validator: it explains nothing, and callers
// that print an instance check it with package validate.
func (f *formulas) holds(t term, value any) bool { return f.meets(t.node, value) != t.negated }

func (f *formulas) meets(n *node, value any) bool {
	types := schema.TypeOf(value)
	switch n.op {
	case opAll:
		return f.holdAll(n.parts, value)
	case opRef:
		key := verdictKey{n, value}
		if types.Has(schema.Object | schema.Array) {
			key.value = reflect.ValueOf(value).UnsafePointer()
		}
		if _, ok := f.met[key]; !ok {
			f.met[key] = false // for a definition that is its own part
			f.met[key] = f.holds(f.compile(f.defs(n.text)), value)
		}
		return f.met[key]
	case opType:
		return n.types.Has(types)
	case opAmong:
		return !types.Has(schema.Object|schema.Array) && n.set[identity(value)]
	}
	if !n.types.Has(types) {
		return true
	}
	switch value := value.(type) {
	case json.Number:
		return meetsNumber(n, jsonvalue.Rat(value))
	case string:
		switch n.op {
		case opPattern:
			return f.pattern(n.text).matches(value)
		case opFormat:
			return hasFormat(n.text, value)
		}
		return utf8.RuneCountInString(value) >= n.n
	case []any:
		return f.meetsList(n, value)
	}
	object, _ := value.(map[string]any)
	return f.meetsObject(n, object)
}
