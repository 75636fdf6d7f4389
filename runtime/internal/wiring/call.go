package wiring

import (
	"sync/atomic"

	"github.com/joinery-mcp/joinery/spec/policy"
)

// The keys, in a request's context, of its *[Call] and of the *runtime.Config that
// its server was built from.
type (
	CallKey   struct{}
	ConfigKey struct{}
)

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
