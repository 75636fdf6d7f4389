package released

import (
	"context"

	"github.com/joinery-mcp/joinery/examples/okf/generated/okf"
	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/typed"
)

// The generated names that examples/okf uses. They hold the generator to its rules
// for naming nested types, enum values and the variants of a union.

var (
	_ func(okf.Handlers, ...runtime.Option) *runtime.Config = okf.New
	_ okf.Handlers                                          = zero[interface {
		ApplyConceptPatch(context.Context, okf.ApplyConceptPatchInput) (okf.ApplyConceptPatchOutput, error)
		ApplyV02Migration(context.Context, okf.ApplyV02MigrationInput) (okf.ApplyV02MigrationOutput, error)
		GetSemanticGraph(context.Context, okf.GetSemanticGraphInput) (okf.GetSemanticGraphOutput, error)
		ListConcepts(context.Context, okf.ListConceptsInput) (okf.ListConceptsOutput, error)
		PreviewConceptPatch(context.Context, okf.PreviewConceptPatchInput) (okf.PreviewConceptPatchOutput, error)
		PreviewV02Migration(context.Context, okf.PreviewV02MigrationInput) (okf.PreviewV02MigrationOutput, error)
		ReadConcept(context.Context, okf.ReadConceptInput) (okf.ReadConceptOutput, error)
		ValidateBundle(context.Context, okf.ValidateBundleInput) (okf.ValidateBundleOutput, error)
		WriteConcept(context.Context, okf.WriteConceptInput) (okf.WriteConceptOutput, error)
	}]()
)

var (
	_ func() (okf.OperationEnsureVerification, bool)     = okf.Operation{}.AsEnsureVerification
	_ func() (okf.OperationPutAttestedComputation, bool) = okf.Operation{}.AsPutAttestedComputation
	_ func() (okf.OperationPutSource, bool)              = okf.Operation{}.AsPutSource
	_ func() (okf.OperationRemoveSource, bool)           = okf.Operation{}.AsRemoveSource
	_ func() (okf.OperationRemoveVerification, bool)     = okf.Operation{}.AsRemoveVerification
	_ func() (okf.OperationSetBundleVersion, bool)       = okf.Operation{}.AsSetBundleVersion
	_ func() (okf.OperationSetGenerated, bool)           = okf.Operation{}.AsSetGenerated
	_ func() (okf.OperationSetLifecycle, bool)           = okf.Operation{}.AsSetLifecycle
	_ func() (okf.OperationSetUsageWindow, bool)         = okf.Operation{}.AsSetUsageWindow
)

const (
	_ okf.ApplyStatus                     = okf.ApplyStatusApplied
	_ okf.ApplyStatus                     = okf.ApplyStatusNoop
	_ okf.ApplyStatus                     = okf.ApplyStatusRejected
	_ okf.PreviewConceptPatchOutputStatus = okf.PreviewConceptPatchOutputStatusApplicable
	_ okf.PreviewConceptPatchOutputStatus = okf.PreviewConceptPatchOutputStatusNoop
	_ okf.PreviewConceptPatchOutputStatus = okf.PreviewConceptPatchOutputStatusRejected
	_ okf.PreviewV02MigrationOutputStatus = okf.PreviewV02MigrationOutputStatusApplicable
	_ okf.PreviewV02MigrationOutputStatus = okf.PreviewV02MigrationOutputStatusBlocked
	_ okf.PreviewV02MigrationOutputStatus = okf.PreviewV02MigrationOutputStatusNoop
	_ okf.ResolutionTransition            = okf.ResolutionTransitionBlocked
	_ okf.Selector                        = okf.Selector02
	_ okf.Selector                        = okf.SelectorAuto
	_ okf.TimestampPolicy                 = okf.TimestampPolicyRemoveAfterCopy
	_ okf.WriteConceptOutputStatus        = okf.WriteConceptOutputStatusSuccess
)

var (
	_ = okf.ApplyConceptPatchInput{
		Actor:              zero[string](),
		BundlePath:         zero[string](),
		ExpectedPlanDigest: zero[string](),
		ExpectedRevision:   zero[string](),
		Operations:         zero[[]okf.Operation](),
	}
	_ = okf.ApplyConceptPatchOutput{
		BaseRevision:   zero[string](),
		ChangedPaths:   zero[okf.Paths](),
		Diagnostics:    zero[okf.Diagnostics](),
		PlanDigest:     zero[string](),
		ResultRevision: zero[string](),
		Status:         zero[okf.ApplyStatus](),
	}
	_ = okf.ApplyV02MigrationInput{
		BundlePath:              zero[string](),
		CitationMappings:        zero[[]okf.CitationMapping](),
		Computations:            zero[[]okf.NewComputation](),
		ExpectedPlanDigest:      zero[string](),
		ExpectedRevision:        zero[string](),
		From:                    zero[*okf.Selector](),
		GeneratedAt:             zero[[]okf.GenerationTime](),
		GeneratedBy:             zero[*string](),
		TimestampConflictPolicy: zero[*okf.ConflictPolicy](),
		TimestampPolicy:         zero[okf.TimestampPolicy](),
	}
	_ = okf.ApplyV02MigrationOutput{
		BaseRevision:   zero[string](),
		ChangedPaths:   zero[okf.Paths](),
		Diagnostics:    zero[okf.Diagnostics](),
		PlanDigest:     zero[string](),
		ResultRevision: zero[string](),
		Source:         zero[okf.Resolution](),
		Status:         zero[okf.ApplyStatus](),
	}
	_ = okf.Attribution{
		Definitions:  zero[[]okf.AttributionDefinitionsItem](),
		ID:           zero[string](),
		NormalizedID: zero[string](),
		References:   zero[[]okf.AttributionReferencesItem](),
		Sources:      zero[[]okf.StoredSource](),
	}
	_ = okf.AttributionDefinitionsItem{ID: zero[string](), Raw: zero[string](), Text: zero[string]()}
	_ = okf.AttributionReferencesItem{ID: zero[string](), Raw: zero[string]()}
	_ = okf.Blocker{Code: zero[string](), Location: zero[okf.Location](), Message: zero[string](), Path: zero[string]()}
	_ = okf.CitationMapping{Entries: zero[[]okf.CitationMappingEntriesItem](), Path: zero[string]()}
	_ = okf.CitationMappingEntriesItem{
		LegacyEntry:  zero[*string](),
		LegacyNumber: zero[*int64](),
		Resource:     zero[*string](),
		SourceID:     zero[string](),
		Title:        zero[*string](),
	}
	_ = okf.Contract{
		Attester:          zero[okf.ContractAttester](),
		ComputationPath:   zero[*string](),
		Executor:          zero[okf.ContractExecutor](),
		InlineComputation: zero[*string](),
		InlineLanguage:    zero[*string](),
		Parameters:        zero[[]okf.Parameter](),
		Runtime:           zero[string](),
	}
	_ = okf.ContractAttester{Resource: zero[string]()}
	_ = okf.ContractExecutor{Receipt: zero[[]string](), Resource: zero[string]()}
	_ = okf.Declaration{Present: zero[bool](), Raw: zero[*string](), Valid: zero[bool](), Value: zero[*string]()}
	_ = okf.Diagnostic{
		Code:          zero[string](),
		Field:         zero[string](),
		File:          zero[string](),
		Message:       zero[string](),
		PolicyFailure: zero[bool](),
		Severity:      zero[okf.Severity](),
		SpecRef:       zero[string](),
	}
	_ = okf.GenerationTime{At: zero[string](), ConceptID: zero[string]()}
	_ = okf.GetSemanticGraphInput{AsOf: zero[*string](), BundlePath: zero[string]()}
	_ = okf.GetSemanticGraphOutput{Context: zero[typed.Object](), Graph: zero[[]typed.Object]()}
	_ = okf.ListConceptsInput{AsOf: zero[*string](), BundlePath: zero[string]()}
	_ = okf.ListConceptsOutput{
		AsOf:               zero[*string](),
		Concepts:           zero[[]okf.Summary](),
		Version:            zero[okf.Version](),
		VersionDeclaration: zero[okf.Declaration](),
	}
	_ = okf.Location{End: zero[int64](), Start: zero[int64]()}
	_ = okf.NewComputation{Asset: zero[*okf.NewComputationAsset](), ConceptID: zero[string](), Contract: zero[okf.Contract]()}
	_ = okf.NewComputationAsset{Content: zero[string](), Path: zero[string]()}
	_ = okf.OperationEnsureVerification{ConceptID: zero[string](), Verification: zero[okf.Verification]()}
	_ = okf.OperationPutAttestedComputation{AttestedComputation: zero[okf.Contract](), ConceptID: zero[string]()}
	_ = okf.OperationPutSource{ConceptID: zero[string](), Source: zero[okf.Source]()}
	_ = okf.OperationRemoveSource{ConceptID: zero[string](), Source: zero[*okf.Source](), SourceID: zero[*string]()}
	_ = okf.OperationRemoveVerification{ConceptID: zero[string](), Verification: zero[okf.Verification]()}
	_ = okf.OperationSetBundleVersion{Version: zero[okf.OperationSetBundleVersionVersion]()}
	_ = okf.OperationSetGenerated{ConceptID: zero[string](), Generated: zero[okf.OperationSetGeneratedGenerated]()}
	_ = okf.OperationSetGeneratedGenerated{At: zero[*string](), By: zero[string]()}
	_ = okf.OperationSetLifecycle{ConceptID: zero[string](), Lifecycle: zero[okf.OperationSetLifecycleLifecycle]()}
	_ = okf.OperationSetLifecycleLifecycle{StaleAfter: zero[*string](), Status: zero[*okf.Status]()}
	_ = okf.OperationSetUsageWindow{
		ConceptID:   zero[string](),
		Source:      zero[*okf.Source](),
		SourceID:    zero[*string](),
		UsageWindow: zero[*okf.Window](),
	}
	_ = okf.PreviewConceptPatchInput{Actor: zero[string](), BundlePath: zero[string](), Operations: zero[[]okf.Operation]()}
	_ = okf.PreviewConceptPatchOutput{
		AffectedPaths:    zero[okf.Paths](),
		BaseRevision:     zero[string](),
		Diagnostics:      zero[okf.Diagnostics](),
		Diff:             zero[string](),
		DiffTruncated:    zero[bool](),
		PlanDigest:       zero[string](),
		ResultRevision:   zero[*string](),
		Status:           zero[okf.PreviewConceptPatchOutputStatus](),
		UnknownPreserved: zero[bool](),
	}
	_ = okf.PreviewV02MigrationInput{
		BundlePath:              zero[string](),
		CitationMappings:        zero[[]okf.CitationMapping](),
		Computations:            zero[[]okf.NewComputation](),
		From:                    zero[*okf.Selector](),
		GeneratedAt:             zero[[]okf.GenerationTime](),
		GeneratedBy:             zero[*string](),
		TimestampConflictPolicy: zero[*okf.ConflictPolicy](),
		TimestampPolicy:         zero[okf.TimestampPolicy](),
	}
	_ = okf.PreviewV02MigrationOutput{
		AffectedPaths:  zero[okf.Paths](),
		BaseRevision:   zero[string](),
		Blockers:       zero[[]okf.Blocker](),
		Diagnostics:    zero[okf.Diagnostics](),
		Diff:           zero[string](),
		DiffTruncated:  zero[bool](),
		ManualActions:  zero[[]okf.PreviewV02MigrationOutputManualActionsItem](),
		PlanDigest:     zero[string](),
		ResultRevision: zero[*string](),
		Source:         zero[okf.Resolution](),
		Status:         zero[okf.PreviewV02MigrationOutputStatus](),
	}
	_ = okf.PreviewV02MigrationOutputManualActionsItem{
		Code:         zero[string](),
		LegacyEntry:  zero[*string](),
		LegacyNumber: zero[*int64](),
		Message:      zero[string](),
		Path:         zero[string](),
	}
	_ = okf.Projection{
		Attributions: zero[[]okf.Attribution](),
		Computation:  zero[*okf.StoredContract](),
		Description:  zero[*string](),
		Generated:    zero[*okf.ProjectionGenerated](),
		Resource:     zero[*string](),
		Sources:      zero[[]okf.StoredSource](),
		StaleAfter:   zero[*string](),
		Status:       zero[*okf.Status](),
		StatusState:  zero[okf.StatusState](),
		Tags:         zero[[]string](),
		Title:        zero[*string](),
		Trust:        zero[okf.Trust](),
		Type:         zero[*string](),
		UsageWindow:  zero[*okf.StoredWindow](),
		Verified:     zero[[]okf.ProjectionVerifiedItem](),
	}
	_ = okf.ProjectionGenerated{At: zero[*string](), By: zero[*string]()}
	_ = okf.ProjectionVerifiedItem{At: zero[string](), By: zero[string]()}
	_ = okf.ReadConceptInput{BundlePath: zero[string](), ConceptID: zero[string]()}
	_ = okf.ReadConceptOutput{
		Body:               zero[string](),
		FrontmatterYAML:    zero[string](),
		ID:                 zero[string](),
		LegacyFallback:     zero[okf.ReadConceptOutputLegacyFallback](),
		Path:               zero[string](),
		Projection:         zero[okf.Projection](),
		Version:            zero[okf.Version](),
		VersionDeclaration: zero[okf.Declaration](),
	}
	_ = okf.ReadConceptOutputLegacyFallback{GeneratedFromTimestamp: zero[bool](), SourcesFromCitations: zero[bool]()}
	_ = okf.Resolution{
		Blockers:           zero[[]okf.Blocker](),
		Candidates:         zero[[]okf.ResolutionCandidatesItem](),
		DeclarationPresent: zero[bool](),
		DeclarationRaw:     zero[string](),
		DeclarationValid:   zero[bool](),
		DeclaredVersion:    zero[*string](),
		FromVersion:        zero[string](),
		RequestedSelector:  zero[okf.Selector](),
		ResolutionSource:   zero[okf.ResolutionResolutionSource](),
		ResolvedSource:     zero[string](),
		ToVersion:          zero[string](),
		Transition:         zero[okf.ResolutionTransition](),
	}
	_ = okf.ResolutionCandidatesItem{
		Kind:     zero[okf.ResolutionCandidatesItemKind](),
		Location: zero[okf.Location](),
		Path:     zero[string](),
	}
	_ = okf.Source{
		Author:       zero[*string](),
		ID:           zero[*string](),
		LastModified: zero[*string](),
		Resource:     zero[string](),
		Title:        zero[*string](),
		UsageCount:   zero[*string](),
		UsageWindow:  zero[*okf.Window](),
	}
	_ = okf.StatusState{Effective: zero[*okf.Status](), Present: zero[bool](), Raw: zero[*string](), Valid: zero[bool]()}
	_ = okf.StoredContract{
		Attester:    zero[*okf.StoredContractAttester](),
		Computation: zero[string](),
		Executor:    zero[*okf.StoredContractExecutor](),
		Parameters:  zero[[]okf.StoredContractParametersItem](),
		Runtime:     zero[string](),
	}
	_ = okf.StoredContractAttester{Resource: zero[string]()}
	_ = okf.StoredContractExecutor{Receipt: zero[[]string](), Resource: zero[string]()}
	_ = okf.StoredSource{
		Author:       zero[string](),
		ID:           zero[string](),
		LastModified: zero[*string](),
		Resource:     zero[string](),
		Title:        zero[string](),
		UsageCount:   zero[*string](),
		UsageWindow:  zero[*okf.StoredWindow](),
	}
	_ = okf.Summary{
		Computation:   zero[okf.SummaryComputation](),
		GeneratedAt:   zero[*string](),
		ID:            zero[string](),
		LegacyDerived: zero[okf.SummaryLegacyDerived](),
		Path:          zero[string](),
		SourceCount:   zero[int64](),
		Stale:         zero[*bool](),
		StaleAfter:    zero[*string](),
		Status:        zero[*okf.Status](),
		StatusState:   zero[okf.StatusState](),
		Title:         zero[string](),
		Trust:         zero[okf.Trust](),
		Type:          zero[string](),
	}
	_ = okf.SummaryComputation{
		Attester: zero[*string](),
		Executor: zero[*string](),
		Present:  zero[bool](),
		Runtime:  zero[*string](),
	}
	_ = okf.SummaryLegacyDerived{Citations: zero[bool](), Generated: zero[bool]()}
	_ = okf.ValidateBundleInput{
		AsOf:          zero[*string](),
		BundlePath:    zero[string](),
		CheckLinks:    zero[*bool](),
		CheckOrphans:  zero[*bool](),
		Strict:        zero[*bool](),
		TargetVersion: zero[*okf.Selector](),
	}
	_ = okf.ValidateBundleOutput{
		AsOf:               zero[*string](),
		Conformance:        zero[okf.ValidateBundleOutputConformance](),
		Diagnostics:        zero[okf.Diagnostics](),
		Guidance:           zero[okf.ValidateBundleOutputGuidance](),
		ScannedFiles:       zero[int64](),
		Version:            zero[okf.Version](),
		VersionDeclaration: zero[okf.Declaration](),
	}
	_ = okf.ValidateBundleOutputConformance{Conformant: zero[bool](), Errors: zero[int64]()}
	_ = okf.ValidateBundleOutputGuidance{Info: zero[int64](), Warnings: zero[int64]()}
	_ = okf.Verification{At: zero[string](), By: zero[string]()}
	_ = okf.Version{
		Compatibility: zero[*okf.VersionCompatibility](),
		Declared:      zero[*string](),
		Effective:     zero[*okf.VersionEffective](),
		Resolution:    zero[*okf.VersionResolution](),
	}
	_ = okf.WriteConceptInput{
		Body:        zero[string](),
		BundlePath:  zero[string](),
		ConceptID:   zero[string](),
		Frontmatter: zero[string](),
	}
	_ = okf.WriteConceptOutput{
		Diagnostics: zero[[]okf.WriteConceptOutputDiagnosticsItem](),
		Path:        zero[string](),
		Status:      zero[okf.WriteConceptOutputStatus](),
	}
	_ = okf.WriteConceptOutputDiagnosticsItem{File: zero[string](), Message: zero[string](), Severity: zero[okf.Severity]()}
)
