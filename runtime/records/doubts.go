package records

import (
	"slices"
	"strings"

	"github.com/joinery-mcp/joinery/internal/resource"
	"github.com/joinery-mcp/joinery/internal/shape"
	"github.com/joinery-mcp/joinery/internal/text/suggest"
	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/stores/query"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
	"github.com/joinery-mcp/joinery/spec/schema"
)

// A doubt is a value or a path in a filter that neither a schema nor a record's name
// explains. An answer would pass a misspelling off as true, so it is given only if some
// record that the caller can see holds that value or path.
type doubt struct {
	path string
	// value is nil where the path itself is in doubt.
	value any
	// heldIf holds for the records that bear the filter out.
	heldIf func(query.Field) query.Expr
	// refusal says what is wrong. If it is nil or gives "", the filter may well be
	// meant, and a warning will do.
	refusal func() string
}

type doubtKey struct {
	path  string
	value any
}

// doubts gathers the doubts about one filter. One itemtype dispels a doubt for all.
type doubts struct {
	// allText doubts plain text too, and deleted lets deleted records bear a filter out.
	allText, deleted bool

	raised  []doubt
	settled map[doubtKey]bool
}

func (d *doubts) raise(next doubt) { d.raised = append(d.raised, next) }

func (d *doubts) dispel(path string, value any) {
	if d.settled == nil {
		d.settled = map[doubtKey]bool{}
	}
	d.settled[doubtKey{path, value}] = true
}

// settleDoubts asks the store about each doubt that is left.
func (p *parser) settleDoubts() error {
	for _, d := range p.doubts.raised {
		if p.doubts.settled[doubtKey{d.path, d.value}] {
			continue
		}
		p.doubts.dispel(d.path, d.value)
		if held, err := p.bornOut(d); err != nil {
			return err
		} else if !held {
			if err := p.refuse(d); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *parser) bornOut(d doubt) (held bool, err error) {
	for _, t := range p.used {
		if !held && err == nil && t.has(d.path) {
			held, err = p.lookup.holds(t.itemtype, d.heldIf(t.field(d.path)), p.doubts.deleted)
		}
	}
	return held, err
}

func (p *parser) refuse(d doubt) error {
	refusal := ""
	if d.refusal != nil {
		refusal = d.refusal()
	}
	switch {
	case refusal != "":
		err := invalid(d.path, "%s", refusal)
		if p.doubts.allText {
			err.Code = runtime.NotFound
		}
		return err
	case d.value == nil:
		p.lookup.caller.Warn("no record that you can read has %s, and no schema names it; check its spelling", d.path)
	default:
		p.lookup.caller.Warn("%s holds ids, and no record that you can read holds %s there", d.path, quote(operand{value: d.value}.text()))
	}
	return nil
}

// doubtPath doubts a path that only an open object admits.
func (p *parser) doubtPath(path string) {
	t := p.itemtype
	if p.lookup == nil || p.isRule() {
		return
	}
	parent, place := "", t.shape()
	for name := range strings.SplitSeq(path, ".") {
		if place.Field(name) == nil {
			break
		}
		parent, place = resource.Join(parent, name), place.Field(name)
	}
	if parent == path || t.shape().At(path) == nil || t.shape().Fields()[path] != nil || t.refers(path) {
		p.doubts.dispel(path, nil)
		return
	}
	d := doubt{path: path, heldIf: query.Field.Exists}
	if place.Is(schema.Array) {
		d.refusal = func() string { return p.lookup.lacking(t, parent, place, path) }
	}
	p.doubts.raise(d)
}

// lacking says that the items of a list lack a member, and which they have. It gives ""
// if there are no items to go by.
func (l *lookup) lacking(t *itemtype, list string, place *shape.Shape, path string) string {
	const sample = 20
	v := l.view(t.Name)
	names := jsonvalue.Keys(place.Element().Fields())
	found, _ := l.find(v, v.field(list).Exists(), sample)
	for _, r := range found {
		names = append(names, memberNames(v.record(r.Fields), strings.Split(list, "."))...)
	}
	for i, name := range names {
		names[i] = resource.Join(list, name)
	}
	slices.Sort(names)
	names = slices.DeleteFunc(slices.Compact(names), v.hidden)
	if slices.ContainsFunc(names, func(name string) bool { return resource.Within(path, name) }) || len(names) == 0 {
		return ""
	}
	return "is in no item of " + list + "; " + suggest.Hint(path, names)
}

// memberNames lists the names in the objects at a path.
func memberNames(value any, path []string) (names []string) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			names = append(names, memberNames(item, path)...)
		}
	case map[string]any:
		if len(path) == 0 {
			return jsonvalue.Keys(value)
		}
		return memberNames(value[path[0]], path[1:])
	}
	return names
}
