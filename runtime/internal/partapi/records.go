package partapi

import (
	"context"

	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/stores"
	"github.com/joinery-mcp/joinery/runtime/stores/query"
	"github.com/joinery-mcp/joinery/spec"
)

// Records is what the records service and other parts tell each other, through
// wiring.Shared.
type Records struct {
	// Store is what the service reads and writes, once it is installed.
	Store stores.Records
	// Restrict, if a part sets it, returns the restriction on one caller. The service
	// asks once for each session.
	Restrict func(context.Context, runtime.Identity) (Restriction, error)
}

// A Restriction is what the system that owns some itemtypes says of one caller. It
// holds beside the policy, and nothing can grant past it.
type Restriction interface {
	// Closes reports whether the caller may do nothing to an itemtype.
	Closes(*spec.Resource) bool
	// Rows returns the tests that each row of an itemtype must pass.
	Rows(*spec.Resource) []query.Expr
	// Aliases lists what records call the caller, beside their name.
	Aliases() []string
}
