package generator

import (
	"cmp"
	"slices"

	"github.com/joinery-mcp/joinery/internal/advertise"
	"github.com/joinery-mcp/joinery/internal/text/glob"
	"github.com/joinery-mcp/joinery/internal/text/suggest"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/config"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

// settleToolsets names each toolset's members. A toolset of the config replaces
// a source's of the same name.
func (l *loader) settleToolsets() {
	for toolset, patterns := range l.config.Toolsets {
		l.toolsets[toolset] = nil
		for _, pattern := range patterns {
			before := len(l.toolsets[toolset])
			for _, tool := range l.server.Tools {
				if glob.Match(pattern, tool.Name) || glob.Match(pattern, cmp.Or(l.sourceNames[tool], tool.Name)) {
					l.toolsets[toolset] = append(l.toolsets[toolset], tool)
				}
			}
			if len(l.toolsets[toolset]) == before {
				l.diags.Errorf(l.config.Node.PosOf("toolsets", toolset), "PATTERN_UNMATCHED", "no tool matches %q; %s", pattern, suggest.Hint(pattern, toolNames(l.server.Tools)))
			}
		}
	}
	for toolset, tools := range l.toolsets {
		l.server.Toolsets[toolset] = toolNames(tools)
	}
}

func toolNames(tools []*spec.Tool) []string {
	names := make([]string, len(tools))
	for i, tool := range tools {
		names[i] = tool.Name
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (l *loader) settleEndpoints() {
	entries := l.config.Endpoints
	if len(entries) == 0 {
		entries = []*config.Endpoint{{Path: "/mcp"}}
		if slices.ContainsFunc(l.server.Tools, func(tool *spec.Tool) bool { return tool.Binding.Kind == spec.BindJOE }) {
			entries = append(entries, &config.Endpoint{Path: "/mcp/v2"})
		}
	}
	for _, entry := range entries {
		endpoint := spec.Endpoint{
			Path: entry.Path, Toolsets: slices.Compact(slices.Sorted(slices.Values(entry.Toolsets))), Listing: cmp.Or(entry.Listing, l.config.Listing),
		}
		for _, toolset := range endpoint.Toolsets {
			if _, known := l.server.Toolsets[toolset]; !known {
				l.diags.Errorf(entry.Node.PosOf("toolsets"), "TOOLSET_UNKNOWN", "there is no toolset %q; %s", toolset, suggest.Hint(toolset, jsonvalue.Keys(l.server.Toolsets)))
			}
		}
		if endpoint.Listing == spec.ListAuto {
			endpoint.Listing = l.listingFor(advertise.ToolsAt(l.server, endpoint))
		}
		l.server.Endpoints = append(l.server.Endpoints, endpoint)
	}
}

// listingFor returns the mode that "auto" means for these tools.
func (l *loader) listingFor(tools []*spec.Tool) spec.Listing {
	if len(tools) > spec.MaxDirectTools {
		return spec.ListSearch
	}
	size := len(`{"tools":[]}`)
	for _, tool := range tools {
		listed, _ := advertise.Tool(tool, l.server.Defs.Get) // lint reports a tool that cannot be advertised
		data, _ := jsonvalue.Encode(listed)
		size += len(data) + len(",")
		if size > spec.MaxDirectBytes {
			return spec.ListSearch
		}
	}
	return spec.ListDirect
}
