package advertise

import (
	"slices"

	"github.com/joinery-mcp/joinery/spec"
)

// ToolsAt returns the tools that an endpoint serves, sorted by name.
func ToolsAt(s *spec.Server, e spec.Endpoint) []*spec.Tool {
	served := map[string]bool{}
	for _, toolset := range e.Toolsets {
		for _, name := range s.Toolsets[toolset] {
			served[name] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(s.Tools), func(tool *spec.Tool) bool { return len(e.Toolsets) > 0 && !served[tool.Name] })
}

// ListedAt returns the tools that an endpoint's tools/list holds for a caller
// who may use them all.
func ListedAt(s *spec.Server, e spec.Endpoint) []*spec.Tool {
	if e.Listing == spec.ListSearch {
		return spec.SearchTools()
	}
	return ToolsAt(s, e)
}
