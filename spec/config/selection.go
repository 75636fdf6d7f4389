package config

import (
	"slices"
	"strings"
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
		return slices.ContainsFunc(labels, func(label string) bool { return Match(pattern, label) })
	}
	return (s.Include == nil || slices.ContainsFunc(s.Include, matches)) && !slices.ContainsFunc(s.Exclude, matches)
}

// Match reports whether a name fits a pattern, in which "*" stands for any text.
func Match(pattern, name string) bool {
	literal, pattern, wild := strings.Cut(pattern, "*")
	name, ok := strings.CutPrefix(name, literal)
	if !wild {
		return ok && name == ""
	}
	for ok {
		if literal, pattern, wild = strings.Cut(pattern, "*"); !wild {
			return strings.HasSuffix(name, literal)
		}
		_, name, ok = strings.Cut(name, literal)
	}
	return false
}
