package records

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/stores"
)

// explain words a store's error for the caller. An error that is already worded,
// or that the caller must not read, stays as it is.
func explain(err error) error {
	if _, worded := errors.AsType[*runtime.Error](err); worded {
		return err
	}
	var e *runtime.Error
	switch {
	case errors.Is(err, stores.ErrOutcomeUnknown):
		e = runtime.Errorf(runtime.OutcomeUnknown, "the write may or may not have been stored; read its records before you try again")
	case errors.Is(err, stores.ErrBudget):
		e = runtime.Errorf(runtime.ResourceLimit, "the query is too broad to answer exactly; name an itemtype, or add a filter on an exact value")
	case errors.Is(err, stores.ErrTooLarge):
		e = runtime.Errorf(runtime.ResourceLimit, "the write is more than the store can take and index at once, and nothing was written; write fewer records, or shorten their lists and texts")
	case errors.Is(err, stores.ErrFull):
		e = runtime.Errorf(runtime.UpstreamError, "the store's disk is full, or refuses writes, and nothing was written; tell the server's operator, and try again once there is room")
		e.Retryable = true
	case errors.Is(err, stores.ErrUnavailable):
		e = runtime.Errorf(runtime.UpstreamError, "the store is unavailable, and nothing was written; try again shortly")
		e.Retryable = true
	case errors.Is(err, stores.ErrConflict):
		e = runtime.Errorf(runtime.RevisionConflict, "someone else changed a record meanwhile; read it again, then repeat your change")
	default:
		return err
	}
	e.Cause = err
	return e
}

// amend returns a copy of err with more details. An error that the caller must
// not read becomes Internal.
func amend(err error, prefix string, details map[string]any) *runtime.Error {
	e := runtime.Error{Code: runtime.Internal, Message: "the server failed", Cause: err}
	if worded, ok := errors.AsType[*runtime.Error](explain(err)); ok {
		e = *worded
	}
	for key, value := range e.Details {
		if details[key] == nil {
			details[key] = value
		}
	}
	e.Message, e.Details = prefix+e.Message, details
	return &e
}

func notFound(ref stores.Ref) error {
	return runtime.Errorf(runtime.NotFound, "there is no %s with the id %s%s", cmp.Or(ref.Itemtype, "record"), quote(ref.ID), labelHint(ref.ID))
}

func labelHint(id string) string {
	if strings.HasPrefix(id, "$") {
		return `; a "$label" needs an earlier step of the same plan that creates a record with that label`
	}
	return ""
}

func invalid(field, format string, args ...any) *runtime.Error {
	return runtime.Errorf(runtime.InvalidArguments, "%s %s", field, fmt.Sprintf(format, args...)).At(field, format, args...)
}

// quote repeats a caller's text, but not at any length.
func quote(text string) string { return fmt.Sprintf("%.100q", text) }
