package diff

import (
	"slices"
	"strings"

	"github.com/joinery-mcp/joinery/internal/sample"
	"github.com/joinery-mcp/joinery/internal/validate"
	"github.com/joinery-mcp/joinery/spec/schema"
)

// A judge decides what each difference means for callers.
type judge struct {
	*comparison
	*walker
	validators [2]map[*owner]*validate.Validator
}

// A reach is where a subject is used on one side.
type reach struct {
	routes []*route
	// all says that the routes are all that there are.
	all   bool
	tools []string
}

func newReach(routes []*route, all bool, sides ...Side) reach {
	r := reach{all: all}
	for _, route := range routes {
		if slices.Contains(sides, route.owner.side) {
			r.routes, r.tools = append(r.routes, route), append(r.tools, route.owner.tool)
		}
	}
	slices.Sort(r.tools)
	r.tools = without(slices.Compact(r.tools), []string{""})
	return r
}

func (j judge) subject(s *subject) {
	routes, all := s.routes()
	everywhere, sides := newReach(routes, all, Input, Output), []reach{newReach(routes, all, Input), newReach(routes, all, Output)}
	for _, d := range s.differences {
		switch {
		case len(routes) == 0:
			if j.matters(d) {
				d.rule = definitionChanged
				j.comparison.add(d.change(everywhere, nil))
			}
		case d.facets[old] == nil:
			j.comparison.add(d.change(everywhere, routes[0]))
		default:
			for _, r := range sides {
				if len(r.routes) > 0 {
					j.difference(d, r)
				}
			}
		}
	}
}

// witnessSchema returns a schema of the subject's values that one version admits and
// the other refuses on account of d. It is nil if the place alone rules them
// out, which is quick to ask and settles most.
func (j judge) witnessSchema(d difference, v version) *schema.Schema {
	refused := not(d.facets[v.other()])
	if !j.possible(allOf(d.pair[v], refused)) {
		return nil
	}
	return allOf(d.holding(refused, v), not(d.subject.root.pair[v.other()]))
}

func (j judge) possible(s *schema.Schema) bool {
	if s == nil {
		return false
	}
	_, outcome := j.finder.Find(s)
	return outcome != sample.None
}

// matters reports whether d may decide the fate of some value.
func (j judge) matters(d difference) bool {
	return d.facets[old] == nil || j.possible(j.witnessSchema(d, old)) || j.possible(j.witnessSchema(d, next))
}

func (j judge) difference(d difference, r reach) {
	side, from := r.routes[0].owner.side, old
	if side == Output {
		from = next
	}
	harm := j.witnessSchema(d, from)
	if side == Output && d.unlisted && j.possible(harm) {
		d.rule, d.message = outputFieldAdded, "is new; a client that holds the old tool list refuses a result with it"
		if !j.raised(d.rule) {
			j.comparison.add(d.change(r, r.routes[0]))
			return
		}
	}
	route, witness, outcome := j.prove(harm, from, r)
	if outcome == sample.None && !j.matters(d) {
		return
	}
	if d.rule == objectOpened {
		j.comparison.add(d.change(r, r.routes[0]))
		if outcome == sample.None {
			return
		}
		if side == Output {
			d.rule, d.message = outputOpened, "may hold fields that a client with the old tool list refuses"
		} else {
			d.rule, d.message = constraintChanged, "the fields that it allows changed"
		}
	}
	if outcome == sample.None && d.rule == outputFieldAdded {
		d.rule, d.message = fieldAdded, "is new"
	}
	change := d.change(r, route)
	change.Class = Additive
	if outcome != sample.None {
		change.Class, change.Witness, change.Unproven = Breaking, witness, outcome == sample.Unknown
	}
	j.comparison.add(change)
}

// prove looks for a whole input or output that holds a harmful value, and that
// the validator accepts in one version only.
func (j judge) prove(harm *schema.Schema, from version, r reach) (*route, *any, sample.Outcome) {
	const maxRoutes = 16
	if harm == nil {
		return r.routes[0], nil, sample.None
	}
	doubt := !r.all || len(r.routes) > maxRoutes
	for _, route := range r.routes[:min(len(r.routes), maxRoutes)] {
		value, outcome := j.finder.Find(allOf(route.holding(harm, from), not(route.root.pair[from.other()])))
		if outcome == sample.Found {
			accepts, refuses := j.validator(route.owner, from), j.validator(route.owner, from.other())
			if accepts != nil && refuses != nil && accepts.Valid(value) && !refuses.Valid(value) {
				return route, &value, sample.Found
			}
		}
		doubt = doubt || outcome != sample.None
	}
	if doubt && j.possible(harm) {
		return r.routes[0], nil, sample.Unknown
	}
	return r.routes[0], nil, sample.None
}

// validator is nil for a schema that does not compile, of which nothing can be proved.
func (j judge) validator(o *owner, v version) *validate.Validator {
	if _, ok := j.validators[v][o]; !ok {
		j.validators[v][o], _ = validate.Compile(o.written[v], j.defs[v].Get)
	}
	return j.validators[v][o]
}

// change words d as it is seen along a route, which is nil for a definition that no tool uses.
func (d difference) change(r reach, route *route) Change {
	s := d.subject
	c := Change{Rule: d.rule, Message: d.message, File: s.file, Keys: d.keys, Definition: s.definition, Path: dotted(d.path())}
	if d.field != "" {
		c.Keys = slices.Concat(d.keys, []string{"properties", d.field})
	}
	if d.facets[old] != nil {
		c.detail = encode(d.facets.each(unannotated))
	}
	if route != nil {
		c.Tool, c.Side, c.Path = route.owner.tool, route.owner.side, dotted(route.path()+d.path())
		c.where = strings.TrimSpace(route.owner.label + " " + c.Path)
	}
	if s.definition != "" || len(r.tools) > 1 {
		c.Tools = r.tools
	}
	if s.definition != "" {
		c.where = s.definition + d.path()
		if route != nil && d.facets[old] != nil {
			c.where += " as " + string(c.Side)
		}
	}
	return c
}
