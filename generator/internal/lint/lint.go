// Package lint holds what tools/list shows against the limits of MCP hosts. It
// may import spec and the module's internal packages.
//
// The limits on the shape of a schema have no rule here: package advertise
// meets them for every contract.
package lint

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/joinery-mcp/joinery/internal/advertise"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/config"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

// The limits of hosts on one endpoint.
const (
	maxTools       = 128
	maxCursorTools = 40
	heaviest       = 5
)

// A Size is the cost of one endpoint's tools/list, for a caller who has every tool.
type Size struct {
	Path    string       `json:"path"`
	Listing spec.Listing `json:"listing"`
	// Tools counts the tools served, and Listed those in the list.
	Tools    int      `json:"tools"`
	Listed   int      `json:"listed"`
	Bytes    int      `json:"bytes"`
	Budget   int      `json:"budget"`
	Heaviest []Weight `json:"heaviest"`
	// Toolsets holds what each toolset that the endpoint serves would add to a direct list.
	Toolsets []Weight `json:"toolsets,omitempty"`
}

// A Weight is the share of a tool or a toolset in a list.
type Weight struct {
	Name  string `json:"name"`
	Bytes int    `json:"bytes"`
}

// Lines describes the size for people.
func (s Size) Lines() []string {
	head := fmt.Sprintf("%s lists %d tools", s.Path, s.Listed)
	if s.Listed == 1 {
		head = strings.TrimSuffix(head, "s")
	}
	if s.Listing == spec.ListSearch {
		head += fmt.Sprintf(", which search %d,", s.Tools)
	}
	lines := []string{fmt.Sprintf("%s in %d bytes; the budget is %d", head, s.Bytes, s.Budget)}
	for _, w := range s.Heaviest {
		lines = append(lines, fmt.Sprintf("%9d  %s", w.Bytes, w.Name))
	}
	for _, w := range s.Toolsets {
		lines = append(lines, fmt.Sprintf("%9d  toolset %s", w.Bytes, w.Name))
	}
	return lines
}

// Refusals reports what would make a host refuse the server. It is cheap enough
// for every generate. A list of too many tools is a warning here, since roles
// may shorten it.
func Refusals(cfg *config.Config, server *spec.Server, diags *spec.Diagnostics) {
	l := linter{cfg: cfg, server: server, diags: diags}
	for _, tool := range l.direct() {
		l.refusals(tool)
	}
	for _, e := range server.Endpoints {
		l.count(e, diags.Warnf)
	}
}

// Check reports every finding, and returns the size of each endpoint's list.
func Check(cfg *config.Config, server *spec.Server, diags *spec.Diagnostics) []Size {
	l := linter{cfg, server, diags, map[*spec.Tool]int{}}
	for _, tool := range l.direct() {
		l.refusals(tool)
		l.portability(tool)
	}
	for _, tool := range server.Tools {
		l.descriptions(tool)
	}
	if len(server.Instructions) > maxDescription {
		diags.Warnf(cfg.Node.PosOf("instructions"), "DESCRIPTION_CUT", "Claude Code cuts the instructions at %d bytes, and they have %d; move the rest to the skill", maxDescription, len(server.Instructions))
	}
	sizes := make([]Size, len(server.Endpoints))
	for i, e := range server.Endpoints {
		l.count(e, diags.Errorf)
		sizes[i] = l.size(e)
	}
	return sizes
}

type linter struct {
	cfg     *config.Config
	server  *spec.Server
	diags   *spec.Diagnostics
	weights map[*spec.Tool]int
}

// direct returns the tools that some endpoint lists. Hosts never see the others.
func (l linter) direct() []*spec.Tool {
	var tools []*spec.Tool
	for _, e := range l.server.Endpoints {
		if e.Listing != spec.ListSearch {
			tools = append(tools, advertise.ToolsAt(l.server, e)...)
		}
	}
	slices.SortFunc(tools, func(a, b *spec.Tool) int { return strings.Compare(a.Name, b.Name) })
	return slices.Compact(tools)
}

const shorten = "leave tools out, split them between endpoints, or set listing: search"

func (l linter) count(e spec.Endpoint, report func(pos spec.Pos, rule, format string, args ...any)) {
	if n := len(advertise.ListedAt(l.server, e)); n > maxTools {
		report(l.cfg.Node.PosOf("listing"), "HOST_TOOL_COUNT", "%s lists %d tools, and OpenAI and VS Code refuse more than %d; %s", e.Path, n, maxTools, shorten)
	}
}

func (l linter) size(e spec.Endpoint) Size {
	listed, pos := advertise.ListedAt(l.server, e), l.cfg.Node.PosOf("listing")
	size := Size{
		Path: e.Path, Listing: e.Listing, Tools: len(advertise.ToolsAt(l.server, e)), Listed: len(listed),
		Bytes: len(`{"tools":[]}`) + max(0, len(listed)-1), Budget: cmp.Or(l.cfg.Review.MaxListBytes, spec.MaxDirectBytes), Heaviest: []Weight{},
	}
	for _, tool := range listed {
		size.Bytes, size.Heaviest = size.Bytes+l.weigh(tool), append(size.Heaviest, Weight{tool.Name, l.weigh(tool)})
	}
	slices.SortStableFunc(size.Heaviest, func(a, b Weight) int { return b.Bytes - a.Bytes })
	size.Heaviest = size.Heaviest[:min(len(listed), heaviest)]
	for _, name := range jsonvalue.Keys(l.server.Toolsets) {
		if len(e.Toolsets) > 0 && !slices.Contains(e.Toolsets, name) {
			continue
		}
		weight := Weight{Name: name}
		for _, tool := range advertise.ToolsAt(l.server, spec.Endpoint{Toolsets: []string{name}}) {
			weight.Bytes += l.weigh(tool)
		}
		size.Toolsets = append(size.Toolsets, weight)
	}
	if size.Bytes > size.Budget {
		l.diags.Errorf(l.cfg.Node.PosOf("review", "maxListBytes"), "LIST_OVER_BUDGET", "the list of %s has %d bytes, which every host sends to its model, and review.maxListBytes allows %d; %s", e.Path, size.Bytes, size.Budget, shorten)
	}
	if size.Listed > maxCursorTools {
		l.diags.Warnf(pos, "CURSOR_TOOL_COUNT", "%s lists %d tools, and Cursor has been reported to use only %d; %s", e.Path, size.Listed, maxCursorTools, shorten)
	}
	return size
}

func (l linter) weigh(tool *spec.Tool) int {
	if _, ok := l.weights[tool]; !ok {
		data, _ := jsonvalue.Encode(l.listed(tool))
		l.weights[tool] = len(data)
	}
	return l.weights[tool]
}

// listed cannot fail: the loader has refused references that lead nowhere.
func (l linter) listed(tool *spec.Tool) advertise.Listed {
	listed, _ := advertise.Tool(tool, l.server.Defs.Get)
	return listed
}
