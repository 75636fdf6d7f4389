package main

import (
	"cmp"
	"context"

	"github.com/joinery-mcp/joinery/examples/okf/bundle"
	"github.com/joinery-mcp/joinery/examples/okf/folder"
	"github.com/joinery-mcp/joinery/examples/okf/generated/okf"
	"github.com/joinery-mcp/joinery/examples/okf/outline"
	"github.com/joinery-mcp/joinery/runtime"
)

func (s *server) PreviewV02Migration(ctx context.Context, in okf.PreviewV02MigrationInput) (out okf.PreviewV02MigrationOutput, err error) {
	files, err := s.roots.Load(ctx, in.BundlePath)
	if err != nil {
		return out, coded(err)
	}
	in.BundlePath = "" // no part of the digest
	plan, outcome, err := planMigration(ctx, files, in)
	if err != nil {
		return out, coded(err)
	}
	out = okf.PreviewV02MigrationOutput{
		Status: okf.PreviewV02MigrationOutputStatusApplicable, Source: resolution(ctx, files, in.From, outcome),
		BaseRevision: plan.Base, ResultRevision: &plan.Result, PlanDigest: plan.Digest, AffectedPaths: plan.Paths,
		Blockers: each(capped(ctx, "blockers", outcome.Blockers), blocker), Diagnostics: diagnostics(ctx, outcome.Diagnostics),
	}
	if plan.Refused {
		out.Status, out.ResultRevision = okf.PreviewV02MigrationOutputStatusBlocked, nil
	} else if plan.Paths == nil {
		out.Status = okf.PreviewV02MigrationOutputStatusNoop
	}
	for _, b := range outcome.Blockers {
		action := okf.PreviewV02MigrationOutputManualActionsItem{Code: b.Action, Path: b.Path, Message: b.Message, LegacyEntry: orNil(b.Entry)}
		if b.Number > 0 {
			action.LegacyNumber = new(int64(b.Number))
		}
		if b.Action != "" {
			out.ManualActions = append(out.ManualActions, action)
		}
	}
	out.Diff, out.DiffTruncated = plan.Diff()
	return out, nil
}

func (s *server) ApplyV02Migration(ctx context.Context, in okf.ApplyV02MigrationInput) (okf.ApplyV02MigrationOutput, error) {
	request := okf.PreviewV02MigrationInput{
		From: in.From, GeneratedBy: in.GeneratedBy, GeneratedAt: in.GeneratedAt, TimestampPolicy: in.TimestampPolicy,
		TimestampConflictPolicy: in.TimestampConflictPolicy, CitationMappings: in.CitationMappings, Computations: in.Computations,
	}
	runtime.CallerFrom(ctx).Target(in.ExpectedRevision)
	out, err := folder.Apply(ctx, s.roots, in.BundlePath, request, in.ExpectedRevision, in.ExpectedPlanDigest,
		func(files folder.Files) (plan *folder.Plan, out okf.ApplyV02MigrationOutput, err error) {
			plan, outcome, err := planMigration(ctx, files, request)
			if err != nil {
				return nil, out, err
			}
			out = okf.ApplyV02MigrationOutput{
				Source:       resolution(ctx, files, in.From, outcome),
				BaseRevision: plan.Base, ResultRevision: plan.Result, PlanDigest: plan.Digest, ChangedPaths: plan.Paths,
			}
			out.Status, out.Diagnostics = applied(ctx, plan, outcome.Diagnostics)
			return plan, out, nil
		})
	return out, coded(err)
}

func planMigration(ctx context.Context, files folder.Files, request okf.PreviewV02MigrationInput) (*folder.Plan, *bundle.Outcome, error) {
	m := bundle.Bundle(files).Migration()
	m.Author, m.Winner = orZero(request.GeneratedBy), string(orZero(request.TimestampConflictPolicy))
	m.DropTimestamps = request.TimestampPolicy == okf.TimestampPolicyRemoveAfterCopy
	for _, t := range request.GeneratedAt {
		m.Date(t.ConceptID, t.At)
	}
	for _, mapping := range request.CitationMappings {
		m.Expect(mapping.Path)
		for _, e := range mapping.Entries {
			named := bundle.Source{ID: e.SourceID, Title: orZero(e.Title), Resource: orZero(e.Resource)}
			m.NameSource(mapping.Path, int(orZero(e.LegacyNumber)), orZero(e.LegacyEntry), named)
		}
	}
	for _, c := range request.Computations {
		asset := bundle.Bundle{}
		if c.Asset != nil {
			asset[c.Asset.Path] = c.Asset.Content
		}
		m.Attest(c.ConceptID, contract(c.Contract), asset)
	}
	outcome, err := m.Run(ctx, string(orZero(request.From)))
	if err != nil {
		return nil, nil, err
	}
	plan, err := folder.NewPlan(request, files, folder.Files(outcome.Writes), outcome.Blockers != nil)
	if err == nil && plan.Paths == nil {
		plan.Digest = ""
	}
	return plan, outcome, err
}

func location(s outline.Span) okf.Location {
	return okf.Location{Start: int64(s.Start), End: int64(s.End)}
}

func blocker(b bundle.Blocker) okf.Blocker {
	return okf.Blocker{Code: b.Code, Path: b.Path, Location: location(b.Span), Message: b.Message}
}

func resolution(ctx context.Context, files folder.Files, from *okf.Selector, o *bundle.Outcome) okf.Resolution {
	declared := bundle.Bundle(files).Declaration()
	r := okf.Resolution{
		RequestedSelector: cmp.Or(orZero(from), okf.SelectorAuto), DeclarationPresent: declared.Present, DeclarationValid: declared.Version != "",
		DeclarationRaw: declared.Raw, DeclaredVersion: orNil(declared.Version), ResolutionSource: okf.ResolutionResolutionSource(o.Basis),
		ResolvedSource: o.From, FromVersion: o.From, ToVersion: string(okf.Selector02), Transition: okf.ResolutionTransition(o.Transition),
		Candidates: each(capped(ctx, "candidates", o.Evidence), func(e bundle.Evidence) okf.ResolutionCandidatesItem {
			return okf.ResolutionCandidatesItem{Kind: okf.ResolutionCandidatesItemKind(e.Kind), Path: e.Path, Location: location(e.Span)}
		}),
	}
	if r.Transition == okf.ResolutionTransitionBlocked {
		r.Blockers = each(o.Blockers, blocker)
	}
	return r
}
