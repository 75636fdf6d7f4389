package generator

import (
	"github.com/joinery-mcp/joinery/generator/internal/diff"
	"github.com/joinery-mcp/joinery/generator/internal/lint"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/config"
	"github.com/joinery-mcp/joinery/spec/policy"
)

type (
	// A Report is what [Diff] found: its Changes, gravest first, and Diagnostics
	// about the settings. Blocks says whether a merge must stop; Lines and Markdown
	// word it for people, and its JSON is that of "joinery diff --format json".
	Report = diff.Report
	// An EndpointSize is the cost of one endpoint's tools/list, for a caller who
	// has every tool. Lines words it for people.
	EndpointSize = lint.Size
)

// Diff reports what changed between two versions of a server, and whether that
// breaks a caller. Get each version from [Load], or from [spec.Contracts.All]. With
// a policy, which may be nil, it also reports what each role gains.
func Diff(before, after *spec.Server, review config.Review, p *policy.Policy) (*Report, error) {
	return diff.Compare(before, after, diff.Options{Review: review, Policy: p})
}

// Lint holds a server from [Load] against the limits of MCP hosts. It adds its
// findings to diags, and returns the size of each endpoint's list.
func Lint(cfg *config.Config, server *spec.Server, diags *spec.Diagnostics) []EndpointSize {
	return lint.Check(cfg, server, diags)
}
