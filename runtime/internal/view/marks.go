package view

import (
	"slices"

	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/schema"
)

// An outline is what a schema holds, short of the definitions that it refers to.
type outline struct {
	marked bool
	refs   []string
}

func outlineOf(s *schema.Schema) (o outline) {
	if s == nil {
		return o
	}
	s.Walk(func(s *schema.Schema) {
		o.marked = o.marked || s.Reads != "" || s.Writes != ""
		if s.Ref != "" {
			o.refs = append(o.refs, s.Ref)
		}
	})
	return o
}

// speaksOfRecords reports whether a compiled contract reaches an "x-reads" or an
// "x-writes". The many tools of an API do not, and share most of their definitions,
// so each of those is read once.
func (all *Views) speaksOfRecords(tool *spec.Tool) bool {
	seen := map[string]bool{}
	var reaches func(outline) bool
	reaches = func(o outline) bool {
		return o.marked || slices.ContainsFunc(o.refs, func(name string) bool {
			if seen[name] {
				return false
			}
			seen[name] = true
			return reaches(all.outlines.get(name, func() outline { return outlineOf(all.Defs(name)) }))
		})
	}
	return reaches(outlineOf(tool.Input)) || reaches(outlineOf(tool.Output))
}
