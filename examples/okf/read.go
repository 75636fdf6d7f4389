package main

import (
	"context"

	"github.com/joinery-mcp/joinery/examples/okf/bundle"
	"github.com/joinery-mcp/joinery/examples/okf/generated/okf"
	"github.com/joinery-mcp/joinery/examples/okf/outline"
	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/typed"
)

func (s *server) load(ctx context.Context, dir string) (bundle.Bundle, error) {
	files, err := s.roots.Load(ctx, dir)
	return bundle.Bundle(files), coded(err)
}

func (s *server) ListConcepts(ctx context.Context, in okf.ListConceptsInput) (out okf.ListConceptsOutput, err error) {
	b, err := s.load(ctx, in.BundlePath)
	if err != nil {
		return out, err
	}
	concepts, err := b.Concepts(ctx)
	if err != nil {
		return out, coded(err)
	}
	declared := b.Declaration()
	out.Version, out.VersionDeclaration = versions(declared, declared.Auto())
	out.AsOf = in.AsOf
	out.Concepts = each(concepts, func(c *bundle.Concept) okf.Summary {
		state, contract := statusState(c.Status), orZero(c.Contract)
		return okf.Summary{
			ID: c.ID, Type: c.Type, Title: c.Title, Path: c.Path, Status: state.Effective, StatusState: state, Trust: okf.Trust(c.Trust()),
			Stale: c.Stale(orZero(in.AsOf)), StaleAfter: orNil(c.StaleAfter), GeneratedAt: orNil(orZero(c.Generated).At), SourceCount: int64(len(c.Sources)),
			Computation: okf.SummaryComputation{
				Present: c.Contract != nil, Runtime: orNil(contract.Runtime), Executor: orNil(contract.Executor), Attester: orNil(contract.Attester),
			},
			LegacyDerived: okf.SummaryLegacyDerived{Generated: c.FromTimestamp, Citations: c.FromCitations},
		}
	})
	return out, setText(ctx, typed.Object{"concepts": each(concepts, func(c *bundle.Concept) map[string]string {
		return map[string]string{"id": c.ID, "type": c.Type, "title": c.Title, "path": c.Path}
	})})
}

func (s *server) ReadConcept(ctx context.Context, in okf.ReadConceptInput) (out okf.ReadConceptOutput, err error) {
	path := bundle.PathOf(in.ConceptID)
	files, err := s.roots.Read(ctx, in.BundlePath, path, bundle.Index)
	if err != nil {
		return out, coded(err)
	}
	text, exists := files[path]
	if !exists {
		return out, runtime.Errorf(runtime.NotFound, "the bundle has no concept %q", in.ConceptID)
	}
	c, err := bundle.Bundle(files).Concept(path)
	if err != nil { // with the file, so that the caller can mend it
		return out, &runtime.Error{Code: invalidBundle, Message: err.Error(), Text: text}
	}
	out = okf.ReadConceptOutput{
		ID: c.ID, Path: c.Path, FrontmatterYAML: c.YAML, Body: c.Body, Projection: projection(c),
		LegacyFallback: okf.ReadConceptOutputLegacyFallback{GeneratedFromTimestamp: c.FromTimestamp, SourcesFromCitations: c.FromCitations},
	}
	declared := bundle.Bundle(files).Declaration()
	out.Version, out.VersionDeclaration = versions(declared, declared.Auto())
	runtime.CallerFrom(ctx).SetText(text)
	return out, nil
}

func (s *server) ValidateBundle(ctx context.Context, in okf.ValidateBundleInput) (out okf.ValidateBundleOutput, err error) {
	b, err := s.load(ctx, in.BundlePath)
	if err != nil {
		return out, err
	}
	version, err := b.Declaration().Select(string(orZero(in.TargetVersion)))
	if err != nil {
		return out, coded(err)
	}
	v, err := b.Validate(ctx)
	if err == nil && orZero(in.Strict) {
		err = v.Strict(ctx, version, orZero(in.AsOf))
	}
	if err == nil && orZero(in.CheckLinks) {
		err = v.Links(ctx)
	}
	if err != nil {
		return out, err
	}
	if orZero(in.CheckOrphans) {
		v.Orphans()
	}
	found := v.Diagnostics()
	errors, warnings, info := int64(found.Count(bundle.Error)), int64(found.Count(bundle.Warn)), int64(found.Count(bundle.Info))
	out = okf.ValidateBundleOutput{
		AsOf: in.AsOf, ScannedFiles: int64(v.Scanned()), Diagnostics: diagnostics(ctx, found),
		Conformance: okf.ValidateBundleOutputConformance{Conformant: errors == 0, Errors: errors},
		Guidance:    okf.ValidateBundleOutputGuidance{Warnings: warnings, Info: info},
	}
	out.Version, out.VersionDeclaration = versions(b.Declaration(), version)
	return out, setText(ctx, typed.Object{
		"scanned_files": out.ScannedFiles, "conformant": errors == 0, "errors": errors, "warnings": warnings, "info": info, "diagnostics": out.Diagnostics,
	})
}

func (s *server) GetSemanticGraph(ctx context.Context, in okf.GetSemanticGraphInput) (out okf.GetSemanticGraphOutput, err error) {
	b, err := s.load(ctx, in.BundlePath)
	if err != nil {
		return out, err
	}
	whole, brief, err := b.Graphs(ctx, orZero(in.AsOf))
	if err != nil {
		return out, coded(err)
	}
	out = okf.GetSemanticGraphOutput{Context: whole.Context, Graph: each(whole.Nodes, func(n bundle.Node) typed.Object { return n })}
	return out, setText(ctx, brief)
}

func statusState(s bundle.Status) okf.StatusState {
	return okf.StatusState{Present: s.Present, Valid: s.Effective != "", Raw: orNil(s.Raw), Effective: orNil(okf.Status(s.Effective))}
}

func storedSource(s bundle.Source) okf.StoredSource {
	return okf.StoredSource{
		Resource: s.Resource, ID: s.ID, Title: s.Title, Author: s.Author,
		UsageCount: orNil(s.UsageCount), LastModified: orNil(s.LastModified), UsageWindow: (*okf.StoredWindow)(s.Window),
	}
}

func attribution(a *bundle.Attribution) okf.Attribution {
	return okf.Attribution{
		ID: a.ID, NormalizedID: a.Normalized, Sources: each(a.Sources, storedSource),
		References: each(a.References, func(label string) okf.AttributionReferencesItem {
			return okf.AttributionReferencesItem{ID: label, Raw: "[^" + label + "]"}
		}),
		Definitions: each(a.Definitions, func(d outline.Definition) okf.AttributionDefinitionsItem {
			return okf.AttributionDefinitionsItem{ID: d.Label, Text: d.Text, Raw: d.Raw}
		}),
	}
}

func projection(c *bundle.Concept) okf.Projection {
	state := statusState(c.Status)
	p := okf.Projection{
		Type: orNil(c.Type), Title: orNil(c.Title), Description: orNil(c.Description), Resource: orNil(c.Resource), Tags: c.Tags,
		Sources: each(c.Sources, storedSource), Attributions: each(c.Attributions(), attribution), UsageWindow: (*okf.StoredWindow)(c.Window),
		Verified: each(c.Verified, func(e bundle.Event) okf.ProjectionVerifiedItem { return okf.ProjectionVerifiedItem{By: e.By, At: e.At} }),
		Trust:    okf.Trust(c.Trust()), Status: state.Effective, StatusState: state, StaleAfter: orNil(c.StaleAfter),
	}
	if c.Generated != nil {
		p.Generated = &okf.ProjectionGenerated{By: orNil(c.Generated.By), At: orNil(c.Generated.At)}
	}
	if k := c.Contract; k != nil {
		p.Computation = &okf.StoredContract{
			Runtime: k.Runtime, Computation: k.File,
			Parameters: each(k.Parameters, func(p bundle.Parameter) okf.StoredContractParametersItem { return okf.StoredContractParametersItem(p) }),
		}
		if k.Executor != "" {
			p.Computation.Executor = &okf.StoredContractExecutor{Resource: k.Executor, Receipt: k.Receipt}
		}
		if k.Attester != "" {
			p.Computation.Attester = &okf.StoredContractAttester{Resource: k.Attester}
		}
	}
	return p
}
