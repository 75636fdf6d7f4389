package view

import (
	"cmp"
	"slices"
	"strings"

	"github.com/joinery-mcp/joinery/spec/schema"
)

// narrow drops, from each schema that speaks of an itemtype's fields, those
// that the view's roles may not read or write. Renamed gives the field behind
// each of s's own properties that was renamed for hosts.
func (v *View) narrow(s *schema.Schema, renamed map[string]string) *schema.Schema {
	switch {
	case s == nil:
		return nil
	case !marked(s):
		return s.Map(func(_ schema.Step, child *schema.Schema) *schema.Schema { return v.narrow(child, nil) })
	}
	access := v.Access(cmp.Or(s.Writes, s.Reads))
	withheld := access.Hidden
	if s.Writes != "" {
		withheld = access.Locked
	}
	n := narrower{view: v, withheld: func(path string) bool {
		first, _, _ := strings.Cut(path, ".")
		return withheld(cmp.Or(renamed[first], first) + path[len(first):])
	}}
	narrowed := n.fields(s, "")
	if s.Enum != nil {
		narrowed.Enum = slices.DeleteFunc(slices.Clone(s.Enum), func(member any) bool {
			path, ok := member.(string)
			return ok && n.withheld(strings.TrimPrefix(path, "-"))
		})
		if narrowed.Never = len(narrowed.Enum) == 0; len(narrowed.Enum) < len(s.Enum) {
			narrowed.Default, narrowed.Examples = nil, nil
		}
	}
	return narrowed
}

func marked(s *schema.Schema) bool { return s.Reads != "" || s.Writes != "" }

type narrower struct {
	view     *View
	withheld func(path string) bool
	open     []string
	dropped  int
}

// fields narrows the schema of the value at prefix, which is empty or ends in a dot.
func (n *narrower) fields(s *schema.Schema, prefix string) *schema.Schema {
	before := n.dropped
	var gone []string
	out := s.Map(func(step schema.Step, child *schema.Schema) *schema.Schema {
		at := prefix
		if step.Keyword == "properties" {
			if at += step.Key + "."; n.withheld(prefix + step.Key) {
				gone = append(gone, step.Key)
				return nil
			}
		}
		if marked(child) {
			return n.view.narrow(child, nil)
		}
		return n.fields(child, at)
	})
	n.dropped += len(gone)
	out.Withheld = gone
	out.Required = slices.DeleteFunc(slices.Clone(s.Required), func(name string) bool { return n.withheld(prefix + name) })
	if s.Ref != "" && !slices.Contains(n.open, s.Ref) {
		n.inline(out, prefix)
	}
	if n.dropped > before {
		out.Default, out.Examples, out.DependentRequired, out.MinProperties = nil, nil, nil, nil
	}
	return out
}

// inline replaces a reference to a shared definition that loses fields here.
func (n *narrower) inline(s *schema.Schema, prefix string) {
	def := n.view.all.Defs(s.Ref)
	if def == nil || marked(def) {
		return
	}
	before := n.dropped
	n.open = append(n.open, s.Ref)
	narrowed := n.fields(def, prefix)
	n.open = n.open[:len(n.open)-1]
	if n.dropped > before {
		s.Ref, s.AllOf = "", append([]*schema.Schema{narrowed}, s.AllOf...)
	}
}
