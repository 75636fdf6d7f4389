package sample

import (
	"maps"
	"math"
	"slices"

	"github.com/joinery-mcp/joinery/spec/jsonvalue"
	"github.com/joinery-mcp/joinery/spec/schema"
)

type result struct {
	value   any
	outcome Outcome
}

func found(value any) result { return result{value, Found} }

var unknown = result{outcome: Unknown}

// A goal is a term to find an instance of. Varied instances may meet the same
// term again at each of the first few depths.
type goal struct {
	term
	depth int
}

// Find searches for an instance of s.
func (f *Finder) Find(s *schema.Schema) (any, Outcome) {
	f.steps, f.extras, f.assumed, f.met = 0, 0, math.MaxInt, map[verdictKey]bool{}
	r := f.solve(f.compile(s))
	return jsonvalue.Clone(r.value), r.outcome
}

// Simple types come first, so that the smallest instance is easy to read.
var typeOrder = []schema.Types{schema.String, schema.Integer, schema.Boolean, schema.Object, schema.Array, schema.Number, schema.Null}

func (f *Finder) solve(terms ...term) result {
	g, depth := goal{term: f.all(terms...)}, len(f.open)
	if f.random != nil {
		g.depth = min(depth, maxNesting)
	}
	if r, ok := f.known[g]; ok {
		return r
	}
	if at, ok := f.open[g]; ok {
		// An instance that held another would not be the smallest.
		f.assumed = min(f.assumed, at)
		return result{}
	}
	outer := f.assumed
	f.open[g], f.assumed = depth, math.MaxInt
	types := shuffled(f, typeOrder)
	if f.chance(2) {
		types = append(slices.DeleteFunc(types, schema.Null.Has), schema.Null)
	}
	r := first(types, func(t schema.Types) result {
		return f.search(branch{types: t, taken: map[term]bool{}}, g.term)
	})
	delete(f.open, g)
	if r.outcome == None && f.assumed >= depth || r.outcome == Found && f.random == nil {
		f.known[g] = r
	}
	f.assumed = min(f.assumed, outer)
	return r
}

// first returns the first instance that an option gives. It proves that there
// is none only if every option does.
func first[T any](options []T, try func(T) result) result {
	var best result
	for _, option := range options {
		if r := try(option); r.outcome == Found {
			return r
		} else if r.outcome == Unknown {
			best = unknown
		}
	}
	return best
}

// A branch is what a value of one type must meet: each fact, and one option of
// each choice.
type branch struct {
	types          schema.Types
	facts, choices []term
	taken          map[term]bool
}

// take adds t to the branch, and reports whether that may leave an instance.
func (f *Finder) take(b *branch, t term) bool {
	if t == f.never || b.taken[not(t)] {
		return false
	}
	if b.taken[t] {
		return true
	}
	b.taken[t] = true
	switch {
	case t.op == opRef:
		def := f.compile(f.defs(t.text))
		return f.take(b, term{def.node, def.negated != t.negated})
	case t.op == opAll && !t.negated:
		return !slices.ContainsFunc(t.parts, func(part term) bool { return !f.take(b, part) })
	case t.op == opAll:
		options := f.options(b, t)
		if len(options) <= 1 {
			return len(options) == 1 && f.take(b, options[0])
		}
		b.choices = append(b.choices, t)
	case t.op == opType || !t.types.Has(b.types):
		return !b.rulesOut(t)
	default:
		b.facts = append(b.facts, t)
	}
	return true
}

func (b *branch) rulesOut(t term) bool {
	switch t.op {
	case opAll, opRef:
	case opType:
		return t.types.Has(b.types) == t.negated
	default:
		if !t.types.Has(b.types) {
			return t.negated
		}
	}
	return b.taken[not(t)]
}

func (f *Finder) options(b *branch, choice term) []term {
	return slices.DeleteFunc(negations(choice.parts), b.rulesOut)
}

func (f *Finder) search(b branch, t term) result {
	f.steps++
	if f.steps > maxSteps {
		return unknown
	}
	b.facts, b.choices, b.taken = slices.Clip(b.facts), slices.Clip(b.choices), maps.Clone(b.taken)
	if !f.take(&b, t) {
		return result{}
	}
	// Variety needs every branch of a union, not only those that a value forces.
	next := slices.IndexFunc(b.choices, func(choice term) bool { return f.random != nil && choice.parts[0].negated })
	if next < 0 {
		r := f.build(b)
		if r.outcome == None {
			return r
		}
		fewest := math.MaxInt
		for i, choice := range b.choices {
			if r.outcome == Found && f.holds(choice, r.value) {
				continue
			}
			if n := len(f.options(&b, choice)); n < fewest {
				next, fewest = i, n
			}
		}
		if next < 0 {
			return r
		}
	}
	options := f.options(&b, b.choices[next])
	b.choices = slices.Delete(slices.Clone(b.choices), next, next+1)
	return first(shuffled(f, options), func(option term) result { return f.search(b, option) })
}

// build finds a value that meets the facts of a branch.
func (f *Finder) build(b branch) result {
	pick := func(values []any) result {
		return first(shuffled(f, values), func(value any) result {
			if schema.TypeOf(value) == b.types && f.holdAll(b.facts, value) && f.holdAll(b.choices, value) {
				return found(value)
			}
			return result{}
		})
	}
	if i := slices.IndexFunc(b.facts, func(t term) bool { return t.op == opAmong && !t.negated }); i >= 0 {
		return pick(b.facts[i].values)
	}
	var r result
	switch b.types {
	case schema.Null, schema.Boolean:
		return pick([]any{true, false, nil})
	case schema.String:
		r = f.text(b.facts)
	case schema.Array:
		r = f.list(b.facts)
	case schema.Object:
		r = f.object(b.facts)
	default:
		r = f.number(b.facts, b.types == schema.Integer)
	}
	if r.outcome == Found && !f.holdAll(b.facts, r.value) {
		return unknown
	}
	return r
}

// sizeRange returns the least and greatest size that the facts allow.
func sizeRange(facts []term) (least, most int) {
	most = math.MaxInt
	for _, t := range facts {
		if t.op == opSize && t.negated {
			most = min(most, t.n-1)
		} else if t.op == opSize {
			least = max(least, t.n)
		}
	}
	return least, most
}
