package config

import (
	"slices"

	"github.com/joinery-mcp/joinery/internal/text/glob"
)

// A Selection picks and prefixes the tools of a source or a resource.
type Selection struct {
	Include []string `json:"include" doc:"Keeps only what matches one of these patterns."`
	Exclude []string `json:"exclude" doc:"Leaves out what matches one of these patterns."`
	Prefix  string   `json:"prefix" doc:"Goes before each tool's name."`
}

// Selects reports whether to keep the thing that goes by these labels.
func (s Selection) Selects(labels ...string) bool {
	matches := func(pattern string) bool {
		return slices.ContainsFunc(labels, func(label string) bool { return glob.Match(pattern, label) })
	}
	return (s.Include == nil || slices.ContainsFunc(s.Include, matches)) && !slices.ContainsFunc(s.Exclude, matches)
}
