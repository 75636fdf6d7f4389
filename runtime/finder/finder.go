// Package finder ranks tools for a task that is given in plain words. It may
// import the light parts of spec.
package finder

import (
	"cmp"
	"slices"
	"strings"

	"github.com/joinery-mcp/joinery/spec"
)

// An Index ranks one endpoint's tools. It is safe for concurrent use.
type Index struct{ tools []*spec.Tool }

// New indexes tools.
func New(tools []*spec.Tool) *Index { return &Index{tools} }

// Search returns up to limit of the allowed tools, best first.
func (x *Index) Search(query string, limit int, allowed func(*spec.Tool) bool) []*spec.Tool {
	scores := map[*spec.Tool]int{}
	var found []*spec.Tool
	for _, tool := range x.tools {
		name, description := strings.ToLower(tool.Name), strings.ToLower(tool.Description)
		for word := range strings.FieldsSeq(strings.ToLower(query)) {
			scores[tool] += 3*min(strings.Count(name, word), 1) + min(strings.Count(description, word), 1)
		}
		if scores[tool] > 0 && allowed(tool) {
			found = append(found, tool)
		}
	}
	slices.SortStableFunc(found, func(a, b *spec.Tool) int { return cmp.Compare(scores[b], scores[a]) })
	return found[:min(limit, len(found))]
}
