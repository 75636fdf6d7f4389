package sample

import (
	"maps"
	"slices"

	"github.com/joinery-mcp/joinery/spec/jsonvalue"
	"github.com/joinery-mcp/joinery/spec/schema"
)

func (f *formulas) meetsObject(n *node, object map[string]any) bool {
	member, present := object[n.text]
	switch n.op {
	case opHas:
		return present
	case opMember:
		return !present || f.holds(n.parts[0], member)
	case opMembers:
		for _, name := range jsonvalue.Keys(object) {
			if f.holds(n.parts[0], name) && !f.holds(n.parts[1], object[name]) {
				return false
			}
		}
		return true
	}
	return len(object) >= n.n
}

// An objectPlan is what the facts ask of an object.
type objectPlan struct {
	*Finder
	least, most int
	// at holds what the member of each known name must be.
	at      map[string][]term
	present map[string]bool
	// every holds the rules for members by the form of their names.
	every []term
}

func (f *Finder) object(facts []term) result {
	p := objectPlan{Finder: f, at: map[string][]term{}, present: map[string]bool{}}
	p.least, p.most = sizeRange(facts)
	var wanted []term
	for _, t := range facts {
		switch {
		case t.op == opHas && t.negated:
			p.at[t.text] = append(p.at[t.text], f.never)
		case t.op == opHas:
			p.at[t.text], p.present[t.text] = append(p.at[t.text], f.always), true
		case t.op == opMember && t.negated:
			p.at[t.text], p.present[t.text] = append(p.at[t.text], not(t.parts[0])), true
		case t.op == opMember:
			p.at[t.text] = append(p.at[t.text], t.parts[0])
		case t.op == opMembers && t.negated:
			wanted = append(wanted, t)
		case t.op == opMembers:
			p.every = append(p.every, t)
		}
	}
	if max(p.least, len(p.present)) > p.most {
		return result{}
	}
	if len(wanted) > 1 {
		for i := range wanted {
			if r := p.place(wanted[i : i+1]); r.outcome == None {
				return r
			}
		}
	}
	return p.place(wanted)
}

func (p objectPlan) value(name string) result {
	terms := slices.Clone(p.at[name])
	for _, t := range p.every {
		if p.holds(t.parts[0], name) {
			terms = append(terms, t.parts[1])
		}
	}
	return p.solve(terms...)
}

// place finds, for each wanted rule, a member that breaks it.
func (p objectPlan) place(wanted []term) result {
	if len(wanted) == 0 {
		return p.fill()
	}
	names, value := wanted[0].parts[0], not(wanted[0].parts[1])
	under := func(name string) result {
		p.steps++
		if p.steps > maxSteps {
			return unknown
		}
		if !p.holds(names, name) || !p.present[name] && len(p.present) == p.most {
			return result{}
		}
		q := p
		q.at, q.present = maps.Clone(p.at), maps.Clone(p.present)
		q.at[name], q.present[name] = append(slices.Clip(q.at[name]), value), true
		if r := q.value(name); r.outcome == None {
			return r
		}
		return q.place(wanted[1:])
	}
	known := first(jsonvalue.Keys(p.at), under)
	if known.outcome == Found || len(p.present) == p.most {
		return known
	}
	r := p.newName(p.every, []term{names}, []term{value})
	if name, ok := r.value.(string); ok {
		// Another new name might have served the later rules too.
		r = under(name)
		if r.outcome == None && len(wanted) > 1 {
			r = unknown
		}
	}
	if r.outcome == None {
		return known
	}
	return r
}

// newName finds an unused name for a member. Each rule either passes the name
// over or bears on the value.
func (p objectPlan) newName(rules, name, value []term) result {
	if r := p.solve(value...); r.outcome != Found {
		return r
	}
	r := p.solve(append(slices.Clip(name), p.is(schema.String), not(p.named(jsonvalue.Keys(p.at))))...)
	if r.outcome == None || len(rules) == 0 {
		return r
	}
	return first([]term{rules[0].parts[0], not(rules[0].parts[0])}, func(names term) result {
		value := slices.Clip(value)
		if names == rules[0].parts[0] {
			value = append(value, rules[0].parts[1])
		}
		return p.newName(rules[1:], append(slices.Clip(name), names), value)
	})
}

func (p objectPlan) fill() result {
	object, doubt := map[string]any{}, None
	for _, name := range jsonvalue.Keys(p.present) {
		r := p.value(name)
		if r.outcome == None {
			return r
		}
		object[name] = r.value
		if r.outcome == Unknown {
			doubt = Unknown
		}
	}
	if doubt == Unknown || p.least > maxMembers/20 {
		return unknown
	}
	more := func() bool { return len(object) < p.least || len(object) < p.most && p.extra() }
	add := func(name string) {
		if r := p.value(name); r.outcome == Found {
			object[name] = r.value
		} else {
			doubt = max(doubt, r.outcome)
		}
	}
	for _, name := range shuffled(p.Finder, jsonvalue.Keys(p.at)) {
		if !p.present[name] && more() {
			add(name)
		}
	}
	// An object that only declares members gets no others for variety.
	open := len(p.every) > 0 || len(p.at) == 0
	for p.at = maps.Clone(p.at); (open || len(object) < p.least) && more(); {
		r := p.newName(p.every, nil, nil)
		name, ok := r.value.(string)
		if !ok {
			doubt = max(doubt, r.outcome)
			break
		}
		p.at[name] = nil
		add(name)
	}
	if len(object) < p.least {
		return result{outcome: doubt}
	}
	return found(object)
}
