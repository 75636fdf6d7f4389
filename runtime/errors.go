package runtime

import (
	"fmt"
	"strings"

	"github.com/joinery-mcp/joinery/spec"
)

// Code says what kind of failure a call met. A tool may add its own.
type Code string

// The codes that every server uses.
const (
	InvalidArguments Code = "invalid_arguments"
	NotFound         Code = "not_found"
	Forbidden        Code = "forbidden"
	RevisionRequired Code = "revision_required"
	RevisionConflict Code = "revision_conflict"
	PlanMismatch     Code = "plan_mismatch"
	ApprovalRequired Code = "approval_required"
	ResourceLimit    Code = "resource_limit"
	RateLimited      Code = "rate_limited"
	Cancelled        Code = "cancelled"
	UpstreamError    Code = "upstream_error"
	OutcomeUnknown   Code = "outcome_unknown"
	Unsupported      Code = "unsupported"
	Internal         Code = "internal"
)

// OK is the outcome, in an [AuditEntry], of a call that succeeded.
const OK Code = "ok"

// An Error is a failure that the caller may read. Any other error that a
// handler returns is logged, and reaches the caller only as [Internal].
// Make one with [Errorf].
type Error struct {
	Code    Code   `json:"code"`
	Message string `json:"message"`
	// Retryable says that the call may succeed later, or after a fresh read.
	Retryable   bool         `json:"retryable"`
	Diagnostics []Diagnostic `json:"diagnostics"`
	// Details is the tool's own data, as open JSON.
	Details map[string]any `json:"details,omitempty"`
	// Text follows the envelope as a second text block.
	Text string `json:"-"`
	// Cause is logged and never sent.
	Cause error `json:"-"`

	// scope, unless empty, would allow the call.
	scope spec.Effect
}

// A Diagnostic is what is wrong with one field.
type Diagnostic struct {
	Field   string `json:"field"`
	Message string `json:"message"`
}

// Errorf returns an [Error], retryable if its code usually is. Name the fields at
// fault with [Error.At].
func Errorf(code Code, format string, args ...any) *Error {
	return &Error{
		Code:      code,
		Message:   fmt.Sprintf(format, args...),
		Retryable: code == RevisionConflict || code == RateLimited || code == Cancelled,
	}
}

// LacksScope returns the refusal of work that needs one more scope. An OAuth
// client gets it with a challenge, on which it can ask its person for that scope.
func LacksScope(scope spec.Effect) *Error {
	e := Errorf(Forbidden, "this connection lacks the %s scope; the person can link the assistant again to grant it", scope)
	e.scope = scope
	return e
}

// At adds a diagnostic for a field, and returns e.
func (e *Error) At(field, format string, args ...any) *Error {
	e.Diagnostics = append(e.Diagnostics, Diagnostic{field, fmt.Sprintf(format, args...)})
	return e
}

func (e *Error) Error() string {
	parts := []string{string(e.Code) + ": " + e.Message}
	for _, d := range e.Diagnostics {
		parts = append(parts, d.Field+" "+d.Message)
	}
	return strings.Join(parts, "; ")
}

func (e *Error) Unwrap() error { return e.Cause }
