// Package joestore is a live JOE instance as a store of records, and as the keeper
// of its users' accounts. It holds every assumption about JOE's search and
// saveObject. It may import runtime, stores, query, joe and joeclient.
package joestore

import (
	"context"
	"errors"
	"fmt"

	"github.com/joinery-mcp/joinery/internal/joe/joeclient"
	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/stores"
)

type object = map[string]any

// A Client reads and writes JOE's records as one person. The errors of its own
// methods have been through [Explain].
type Client struct{ joeclient.Client }

func (c Client) call(ctx context.Context, tool string, args object) (any, error) {
	result, err := c.Call(ctx, tool, args)
	return result, Explain(err)
}

// Run runs any tool, for as long as ctx lasts, and returns its result as open
// JSON. If the tool writes and gives no answer, the outcome is unknown.
func (c Client) Run(ctx context.Context, tool string, args map[string]any, writes bool) (any, error) {
	result, err := c.Forward(ctx, tool, args)
	if writes && joeclient.MayHaveRun(err) {
		return nil, outcomeUnknown(err, "JOE may or may not have run %s, since it gave no usable answer; see what it did before you call it again", tool)
	}
	return result, Explain(err)
}

// Explain words a *joeclient.Fault for the caller of a tool, and gives it the
// meaning that stores share. Any other error stays as it is.
func Explain(err error) error {
	f, ok := errors.AsType[*joeclient.Fault](err)
	if _, worded := errors.AsType[*runtime.Error](err); !ok || worded {
		return err
	}
	e, meaning := runtime.Errorf(runtime.UpstreamError, "%s", f.Error()), stores.ErrUnavailable
	switch f.Problem {
	case joeclient.Unreachable, joeclient.Busy, joeclient.TimedOut, joeclient.Interrupted, joeclient.ServerError:
		e.Retryable = true
	case joeclient.ReplyTooLarge, joeclient.RequestTooLarge:
		e.Code, meaning = runtime.ResourceLimit, stores.ErrBudget
	case joeclient.Rejected, joeclient.Refused, joeclient.Malformed:
		meaning = nil
	}
	e.Cause = f
	if meaning != nil {
		e.Cause = fmt.Errorf("%w: %w", meaning, f)
	}
	if f.Cause != nil {
		e.Cause = fmt.Errorf("%w (%s)", e.Cause, f.Cause.Error())
	}
	return e
}

// unexpected reports a reply that breaks an assumption.
func unexpected(tool, format string, args ...any) error {
	return Explain(joeclient.Unexpected(tool, format, args...))
}

// outcomeUnknown keeps only the text of its cause, which would otherwise say that
// nothing was written.
func outcomeUnknown(cause error, format string, args ...any) *runtime.Error {
	err := runtime.Errorf(runtime.OutcomeUnknown, format, args...)
	err.Cause = stores.ErrOutcomeUnknown
	if cause != nil {
		err.Cause = fmt.Errorf("%w: %s", stores.ErrOutcomeUnknown, cause.Error())
	}
	return err
}

func text(v any) string { s, _ := v.(string); return s }
