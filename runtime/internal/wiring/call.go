package wiring

import (
	"sync/atomic"

	"github.com/joinery-mcp/joinery/spec/policy"
)

// CallKey is the key of a request's *[Call] in its context.
type CallKey struct{}

// ConfigKey is the key, in a request's context, of the *runtime.Config that its server was built from.
type ConfigKey struct{}

// A Call is what the call path and a part tell each other about one request.
type Call struct {
	Grants policy.Grants
	// Nulls holds the path of each null in the arguments that was taken as absent.
	Nulls [][]string
	// Marks is shared with the tools that this one calls.
	Marks *Marks
}

// Marks are what a part has found that bears on a call's audit entry.
type Marks struct {
	// Denied has the call audited as a denial although its error does not say so,
	// as when a row out of scope answers not_found.
	Denied atomic.Bool
	// Committed says that the call's write and its audit entry are stored.
	Committed atomic.Bool
}
