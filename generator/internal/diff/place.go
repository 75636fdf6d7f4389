package diff

import (
	"slices"
	"strings"

	"github.com/joinery-mcp/joinery/spec/schema"
)

// A subject is a pair of schemas that is compared once, however often it is used.
type subject struct {
	root *place
	// definition names a shared definition.
	definition string
	file       string
	// owner is set for the whole schema of a tool or prompt; others have uses.
	owner       *owner
	uses        []*place
	differences []difference
}

// An owner is a tool's input or output, or a prompt's arguments.
type owner struct {
	tool, label string
	side        Side
	// written is the schema as each version has it.
	written pair
}

// A place is a part of a value, with what each version says of it.
type place struct {
	pair
	subject *subject
	parent  *place
	// step is this place's share of a path, and keys lead to it in the file.
	step string
	keys []string
	// every returns the parent's rule that each value here is an s. It is nil
	// where the place is the parent's own value.
	every func(s *schema.Schema) *schema.Schema
}

// A difference is one way in which the versions of a place differ.
type difference struct {
	*place
	rule    Rule
	message string
	// field, when set, is the member of the place that the difference is about.
	field string
	// facets are what each version demands in this respect. Between them, the
	// differences of a subject cover every value that only one version admits.
	// An annotation has none.
	facets pair
	// unlisted marks a new field that the old version refused whatever its value.
	unlisted bool
}

func (p *place) child(step string, schemas pair, every func(*schema.Schema) *schema.Schema, keys ...string) *place {
	return &place{schemas.each(orTrue), p.subject, p, step, slices.Concat(p.keys, keys), every}
}

func (p *place) differs(d difference) {
	d.place = p
	p.subject.differences = append(p.subject.differences, d)
}

func (p *place) path() string {
	if p == nil {
		return ""
	}
	return p.parent.path() + p.step
}

func (d difference) path() string {
	if d.field == "" {
		return d.place.path()
	}
	return d.place.path() + "." + d.field
}

func dotted(path string) string { return strings.TrimPrefix(path, ".") }

// holding admits the values of the subject, in one version, that hold an s here.
func (p *place) holding(s *schema.Schema, v version) *schema.Schema {
	for ; p != nil; p = p.parent {
		s = allOf(p.pair[v], s)
		if p.every != nil {
			s = not(p.every(not(s)))
		}
	}
	return s
}

// A route leads from a subject up to one that uses it.
type route struct {
	*subject
	// use is the place in this subject where the route below it starts.
	use   *place
	below *route
}

func (r *route) path() string {
	if r.use == nil {
		return ""
	}
	return r.use.path() + r.below.path()
}

func (r *route) holding(s *schema.Schema, v version) *schema.Schema {
	if r.use == nil {
		return s
	}
	return r.use.holding(r.below.holding(s, v), v)
}

// routes finds a way to each use of s by a tool or prompt, shortest first, and
// says whether there are no others.
func (s *subject) routes() (routes []*route, all bool) {
	seen, all := map[*subject]bool{s: true}, true
	for queue := []*route{{subject: s}}; len(queue) > 0; queue = queue[1:] {
		at := queue[0]
		if at.owner != nil {
			routes = append(routes, at)
		}
		for _, use := range at.uses {
			if seen[use.subject] && use.subject.owner == nil {
				all = false
				continue
			}
			seen[use.subject] = true
			queue = append(queue, &route{use.subject, use, at})
		}
	}
	return routes, all
}
