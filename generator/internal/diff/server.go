package diff

import (
	"slices"
	"strings"

	"github.com/joinery-mcp/joinery/internal/advertise"
	"github.com/joinery-mcp/joinery/spec"
)

const serverFile = "server.json"

func promptsOf(s *spec.Server) map[string]spec.Prompt {
	return byName(s.Prompts, func(p spec.Prompt) string { return p.Name })
}

func endpointsOf(s *spec.Server) map[string]spec.Endpoint {
	return byName(s.Endpoints, func(e spec.Endpoint) string { return e.Path })
}

func (c *comparison) onServer(rule Rule, key, name, message string, detail ...string) {
	change := Change{Path: key, Rule: rule, Message: message, File: serverFile, Keys: []string{key}, where: "server", detail: encode(detail)}
	if name != "" {
		change.Path, change.where = key+"."+name, strings.TrimSuffix(key, "s")+" "+name
	}
	c.add(change)
}

func (c *comparison) server() {
	was, is := c.before, c.after
	if was.Name != is.Name {
		c.onServer(serverRenamed, "name", "", describeSetting("the name", was.Name, is.Name))
	}
	if was.Version != is.Version {
		c.onServer(docsChanged, "version", "", describeSetting("the version", was.Version, is.Version))
	}
	if was.Instructions != is.Instructions {
		c.onServer(docsChanged, "instructions", "", "its instructions changed")
	}
	c.endpoints()
	pairs(was.Toolsets, is.Toolsets, func(name string, before, after []string) {
		if gone := without(before, after); len(gone) > 0 {
			c.onServer(toolsetChanged, "toolsets", name, "no longer holds "+some(gone))
		}
		if added := without(after, before); len(added) > 0 {
			c.onServer(toolsetChanged, "toolsets", name, "now holds "+some(added))
		}
	})
	pairs(promptsOf(was), promptsOf(is), func(name string, before, after spec.Prompt) {
		before.Arguments, after.Arguments = nil, nil
		switch {
		case before.Name == "":
			c.onServer(promptAdded, "prompts", name, "is new")
		case after.Name == "":
			c.onServer(promptRemoved, "prompts", name, "is gone")
		case before != after:
			c.onServer(docsChanged, "prompts", name, "its wording changed")
		}
	})
}

func (c *comparison) endpoints() {
	had, has := toolsOf(c.before), toolsOf(c.after)
	// served leaves out the tools that came or went, which have rules of their own.
	served := func(s *spec.Server, e spec.Endpoint) (names []string) {
		for _, tool := range advertise.ToolsAt(s, e) {
			if had[tool.Name] != nil && has[tool.Name] != nil {
				names = append(names, tool.Name)
			}
		}
		return names
	}
	pairs(endpointsOf(c.before), endpointsOf(c.after), func(path string, was, is spec.Endpoint) {
		switch {
		case was.Path == "":
			c.onServer(endpointAdded, "endpoints", path, "is new")
			return
		case is.Path == "":
			c.onServer(endpointRemoved, "endpoints", path, "is gone")
			return
		case was.Listing != is.Listing:
			c.onServer(listingChanged, "endpoints", path, describeSetting("the listing", was.Listing, is.Listing)+", so clients see other tools")
		}
		before, after := served(c.before, was), served(c.after, is)
		if gone := without(before, after); len(gone) > 0 {
			c.onServer(endpointToolRemoved, "endpoints", path, "no longer serves "+some(gone), gone...)
		}
		if added := without(after, before); len(added) > 0 {
			c.onServer(endpointToolAdded, "endpoints", path, "now serves "+some(added), added...)
		}
	})
	// A mode that an endpoint shows was judged there; "auto" is no mode of its own.
	was, is := c.before.Listing, c.after.Listing
	if was != is && is != spec.ListAuto && !slices.ContainsFunc(c.after.Endpoints, func(e spec.Endpoint) bool { return e.Listing == is }) {
		c.onServer(listingChanged, "listing", "", describeSetting("the listing", was, is))
	}
}
