package generator

import (
	"fmt"
	"slices"
	"strings"

	"github.com/joinery-mcp/joinery/generator/internal/diff"
	"github.com/joinery-mcp/joinery/generator/internal/gocode"
	"github.com/joinery-mcp/joinery/generator/internal/lint"
	"github.com/joinery-mcp/joinery/internal/closing"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/config"
	"github.com/joinery-mcp/joinery/spec/policy"
)

type (
	// A Report is what [Diff] found: its Changes, gravest first, and Diagnostics
	// about the settings and the Go names. Blocks says whether a merge must stop; Lines and Markdown
	// word it for people, and its JSON is that of "joinery diff --format json".
	Report = diff.Report
	// An EndpointSize is the cost of one endpoint's tools/list, for a caller who
	// has every tool. Lines words it for people.
	EndpointSize = lint.Size
)

// Diff reports what changed between two versions of a server, and whether that
// breaks a caller. Get each version from [Load], or from [spec.Contracts.All]. With
// a policy, which may be nil, it also reports what each role gains. Where no caller
// breaks but code on the generated package may, a warning names the identifiers.
func Diff(before, after *spec.Server, review config.Review, p *policy.Policy) (*Report, error) {
	report, err := diff.Compare(before, after, diff.Options{Review: review, Policy: p})
	if err != nil {
		return nil, err
	}
	breaks := func(c diff.Change) bool { return c.Class == diff.Breaking }
	// Contracts that were edited by hand may have no Go package at all.
	whole := func(s *spec.Server) bool {
		return closing.Check(s, new(spec.Diagnostics)) && !slices.ContainsFunc(s.Tools, func(t *spec.Tool) bool { return t.Input == nil || t.Output == nil })
	}
	if !slices.ContainsFunc(report.Changes, breaks) && whole(before) && whole(after) {
		gone, changed := gocode.Renames(before, after)
		warnOfNames(&report.Diagnostics, "are gone", gone)
		warnOfNames(&report.Diagnostics, "have another meaning or type", changed)
	}
	return report, nil
}

func warnOfNames(diags *spec.Diagnostics, what string, ids []string) {
	const shown = 10
	if len(ids) > shown {
		ids = append(ids[:shown], fmt.Sprintf("and %d more", len(ids)-shown))
	}
	if len(ids) > 0 {
		diags.Warnf(spec.Pos{File: config.FileName}, "GO_NAME_CHANGED", "these generated Go names %s: %s; check the code that uses them", what, strings.Join(ids, ", "))
	}
}

// Lint holds a server from [Load] against the limits of MCP hosts. It adds its
// findings to diags, and returns the size of each endpoint's list.
func Lint(cfg *config.Config, server *spec.Server, diags *spec.Diagnostics) []EndpointSize {
	return lint.Check(cfg, server, diags)
}
