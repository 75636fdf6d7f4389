package sample

import (
	"maps"
	"slices"

	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

func (f *formulas) meetsList(n *node, list []any) bool {
	switch n.op {
	case opItem:
		return n.n >= len(list) || f.holds(n.parts[0], list[n.n])
	case opCount:
		count := 0
		for _, item := range list[min(n.from, len(list)):] {
			if f.holds(n.parts[0], item) {
				count++
			}
		}
		return count >= n.n
	case opUnique:
		for i, item := range list {
			if slices.ContainsFunc(list[:i], func(other any) bool { return jsonvalue.Equal(item, other) }) {
				return false
			}
		}
		return true
	}
	return len(list) >= n.n
}

// A listPlan is what the facts ask of a list.
type listPlan struct {
	*Finder
	least, most int
	// From index tail on, the facts treat all places alike.
	tail int
	// at holds what the item at an index must be.
	at map[int][]term
	// every and few are counts that no item may meet, and that only some may.
	every, few      []term
	unique, repeats bool
}

func (f *Finder) list(facts []term) result {
	p := listPlan{Finder: f, at: map[int][]term{}}
	p.least, p.most = sizeRange(facts)
	var wanted []term
	for _, t := range facts {
		switch {
		case t.op == opUnique:
			p.unique, p.repeats = !t.negated, t.negated
		case t.op == opItem && t.negated:
			p.at[t.n], p.least = append(p.at[t.n], not(t.parts[0])), max(p.least, t.n+1)
		case t.op == opItem:
			p.at[t.n] = append(p.at[t.n], t.parts[0])
		case t.op != opCount:
		case !t.negated:
			wanted = append(wanted, t)
		case t.n == 1:
			p.every = append(p.every, t)
		default:
			p.few = append(p.few, t)
		}
		p.tail = max(p.tail, t.from)
		if t.op == opItem {
			p.tail = max(p.tail, t.n+1)
		}
	}
	if p.repeats {
		p.least = max(p.least, 2)
	}
	if p.least > p.most {
		return result{}
	}
	for _, t := range wanted {
		for _, limit := range p.few {
			if t.n >= limit.n && t.from >= limit.from && f.solve(t.parts[0], not(limit.parts[0])).outcome == None {
				return result{}
			}
		}
	}
	return p.place(wanted, 0, 0, p.tail)
}

func (p listPlan) terms(index int) []term {
	terms := slices.Clone(p.at[index])
	for _, t := range p.every {
		if index >= t.from {
			terms = append(terms, not(t.parts[0]))
		}
	}
	return terms
}

// place finds indexes for the items that the wanted counts need. The first
// count has some placed already, all before next. No index from free on is in use.
func (p listPlan) place(wanted []term, placed, next, free int) result {
	if len(wanted) == 0 {
		return p.fill()
	}
	t := wanted[0]
	if placed == t.n {
		return p.place(wanted[1:], 0, 0, free)
	}
	p.steps++
	if p.steps > maxSteps {
		return unknown
	}
	var indexes []int
	for i := max(next, t.from); i <= free && i < p.most; i++ {
		indexes = append(indexes, i)
	}
	return first(indexes, func(i int) result {
		q := p
		q.at, q.least = maps.Clone(p.at), max(p.least, i+1)
		q.at[i] = append(slices.Clip(q.at[i]), t.parts[0])
		if r := q.solve(q.terms(i)...); r.outcome == None {
			return r
		}
		return q.place(wanted, placed+1, i+1, max(free, i+1))
	})
}

func (p listPlan) fill() result {
	if p.least > maxMembers {
		return unknown
	}
	for i := range p.least {
		if len(p.at[i]) > 0 || i <= p.tail || i == p.least-1 {
			if r := p.solve(p.terms(i)...); r.outcome != Found {
				return r
			}
		}
	}
	list := []any{}
	for i := 0; i < p.least || i < p.most && p.extra(); i++ {
		r := p.next(list)
		if r.outcome == Found {
			list = append(list, r.value)
			continue
		}
		if i >= p.least {
			break
		}
		// Items that are all alike can run out; others may have been badly chosen.
		if r.outcome == None && p.tail == 0 && len(p.at) == 0 {
			return r
		}
		return unknown
	}
	if p.repeats {
		return p.repeat(list)
	}
	return found(list)
}

func (p listPlan) next(list []any) result {
	terms := p.terms(len(list))
	if p.unique {
		terms = append(terms, not(p.among(list)))
	}
	sparing := slices.Clone(terms)
	for _, t := range p.few {
		sparing = append(sparing, not(t.parts[0]))
	}
	if r := p.solve(sparing...); r.outcome == Found || len(p.few) == 0 {
		return r
	}
	return p.solve(terms...)
}

// repeat makes two items equal, in the list or just past its end.
func (p listPlan) repeat(list []any) result {
	const reach = 8
	for j := 1; j < min(p.most, max(len(list), p.tail)+2, reach); j++ {
		if j == len(list) {
			r := p.next(list)
			if r.outcome != Found {
				break
			}
			list = append(list, r.value)
		}
		for i := range j {
			if r := p.solve(slices.Concat(p.terms(i), p.terms(j))...); r.outcome == Found {
				list[i], list[j] = r.value, r.value
				return found(list)
			}
		}
	}
	return unknown
}
