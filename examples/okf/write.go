package main

import (
	"context"

	"github.com/joinery-mcp/joinery/examples/okf/bundle"
	"github.com/joinery-mcp/joinery/examples/okf/folder"
	"github.com/joinery-mcp/joinery/examples/okf/frontmatter"
	"github.com/joinery-mcp/joinery/examples/okf/generated/okf"
	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/typed"
)

func (s *server) WriteConcept(ctx context.Context, in okf.WriteConceptInput) (out okf.WriteConceptOutput, err error) {
	path, text := bundle.PathOf(in.ConceptID), frontmatter.Join(in.Frontmatter, in.Body)
	runtime.CallerFrom(ctx).Target(path)
	files, err := s.roots.Read(ctx, in.BundlePath, path, bundle.Index)
	if err != nil {
		return out, coded(err)
	}
	found, err := bundle.Bundle(files).Review(ctx, bundle.Bundle{path: text})
	if err != nil {
		return out, err
	}
	if found.Count(bundle.Error) > 0 {
		failure := runtime.Errorf(operationRejected, "the concept would not conform, so nothing was written").At("frontmatter", "%s", found[0].Message)
		failure.Details = typed.Object{"status": "rejected", "path": path}
		return out, failure
	}
	out = okf.WriteConceptOutput{Status: okf.WriteConceptOutputStatusSuccess, Path: path}
	for _, d := range diagnostics(ctx, found) {
		out.Diagnostics = append(out.Diagnostics, okf.WriteConceptOutputDiagnosticsItem{Severity: d.Severity, Message: d.Message, File: d.File})
	}
	return out, coded(s.roots.Write(ctx, in.BundlePath, path, text))
}

func (s *server) PreviewConceptPatch(ctx context.Context, in okf.PreviewConceptPatchInput) (out okf.PreviewConceptPatchOutput, err error) {
	files, err := s.roots.Load(ctx, in.BundlePath)
	if err != nil {
		return out, coded(err)
	}
	plan, found, err := planPatch(ctx, files, okf.PreviewConceptPatchInput{Actor: in.Actor, Operations: in.Operations})
	if err != nil {
		return out, coded(err)
	}
	out = okf.PreviewConceptPatchOutput{
		Status: okf.PreviewConceptPatchOutputStatusApplicable, BaseRevision: plan.Base, ResultRevision: &plan.Result, PlanDigest: plan.Digest,
		AffectedPaths: plan.Paths, Diagnostics: diagnostics(ctx, found), UnknownPreserved: !plan.Refused,
	}
	if plan.Refused {
		out.Status, out.ResultRevision = okf.PreviewConceptPatchOutputStatusRejected, nil
	} else if plan.Paths == nil {
		out.Status = okf.PreviewConceptPatchOutputStatusNoop
	}
	out.Diff, out.DiffTruncated = plan.Diff()
	return out, nil
}

func (s *server) ApplyConceptPatch(ctx context.Context, in okf.ApplyConceptPatchInput) (okf.ApplyConceptPatchOutput, error) {
	request := okf.PreviewConceptPatchInput{Actor: in.Actor, Operations: in.Operations}
	out, err := folder.Apply(ctx, s.roots, in.BundlePath, request, in.ExpectedRevision, in.ExpectedPlanDigest,
		func(files folder.Files) (plan *folder.Plan, out okf.ApplyConceptPatchOutput, err error) {
			plan, found, err := planPatch(ctx, files, request)
			if err != nil {
				return nil, out, err
			}
			out = okf.ApplyConceptPatchOutput{BaseRevision: plan.Base, ResultRevision: plan.Result, PlanDigest: plan.Digest, ChangedPaths: plan.Paths}
			out.Status, out.Diagnostics = applied(ctx, plan, found)
			return plan, out, nil
		})
	for _, path := range out.ChangedPaths {
		runtime.CallerFrom(ctx).Target(path)
	}
	return out, coded(err)
}

func applied(ctx context.Context, plan *folder.Plan, found bundle.Diagnostics) (okf.ApplyStatus, okf.Diagnostics) {
	switch {
	case plan.Refused:
		return okf.ApplyStatusRejected, diagnostics(ctx, found)
	case plan.Paths == nil:
		return okf.ApplyStatusNoop, nil
	}
	return okf.ApplyStatusApplied, nil
}

// planPatch takes a request without its bundle_path, which has many spellings and is no part of the digest.
func planPatch(ctx context.Context, files folder.Files, request okf.PreviewConceptPatchInput) (*folder.Plan, bundle.Diagnostics, error) {
	draft := bundle.Bundle(files).Draft()
	for _, operation := range request.Operations {
		if err := ctx.Err(); err != nil {
			return nil, nil, err
		}
		edit(draft, operation)
	}
	writes, found, err := draft.Finish(ctx)
	if err != nil {
		return nil, nil, err
	}
	plan, err := folder.NewPlan(request, files, folder.Files(writes), found.Count(bundle.Error) > 0)
	return plan, found, err
}

func edit(draft *bundle.Draft, operation okf.Operation) {
	if op, ok := operation.AsSetGenerated(); ok {
		draft.Concept(op.ConceptID).SetGenerated(bundle.Event{By: op.Generated.By, At: orZero(op.Generated.At)})
	}
	if op, ok := operation.AsEnsureVerification(); ok {
		draft.Concept(op.ConceptID).EnsureVerification(bundle.Event{By: op.Verification.By, At: op.Verification.At})
	}
	if op, ok := operation.AsRemoveVerification(); ok {
		draft.Concept(op.ConceptID).RemoveVerification(bundle.Event{By: op.Verification.By, At: op.Verification.At})
	}
	if op, ok := operation.AsPutSource(); ok {
		draft.Concept(op.ConceptID).PutSource(source(op.Source))
	}
	if op, ok := operation.AsRemoveSource(); ok {
		draft.Concept(op.ConceptID).RemoveSource(selector(op.SourceID, op.Source))
	}
	if op, ok := operation.AsSetUsageWindow(); ok {
		draft.Concept(op.ConceptID).SetWindow(selector(op.SourceID, op.Source), (*bundle.Window)(op.UsageWindow))
	}
	if op, ok := operation.AsSetLifecycle(); ok {
		draft.Concept(op.ConceptID).SetLifecycle(string(orZero(op.Lifecycle.Status)), orZero(op.Lifecycle.StaleAfter))
	}
	if op, ok := operation.AsPutAttestedComputation(); ok {
		draft.Concept(op.ConceptID).PutContract(contract(op.AttestedComputation))
	}
	if op, ok := operation.AsSetBundleVersion(); ok {
		draft.SetVersion(string(op.Version))
	}
}

func source(s okf.Source) bundle.Source {
	return bundle.Source{
		Resource: s.Resource, ID: orZero(s.ID), Title: orZero(s.Title), Author: orZero(s.Author),
		UsageCount: orZero(s.UsageCount), LastModified: orZero(s.LastModified), Window: (*bundle.Window)(s.UsageWindow),
	}
}

func selector(id *string, s *okf.Source) bundle.Source {
	if s != nil {
		return source(*s)
	}
	return bundle.Source{ID: orZero(id)}
}

func contract(c okf.Contract) bundle.Contract {
	return bundle.Contract{
		Runtime: c.Runtime, Parameters: each(c.Parameters, func(p okf.Parameter) bundle.Parameter { return bundle.Parameter(p) }),
		Executor: c.Executor.Resource, Receipt: c.Executor.Receipt, Attester: c.Attester.Resource,
		File: orZero(c.ComputationPath), Code: orZero(c.InlineComputation), Language: orZero(c.InlineLanguage),
	}
}
