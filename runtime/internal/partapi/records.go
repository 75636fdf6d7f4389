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
	// Rows returns the test that each row of an itemtype must pass. Own looks up the id
	// of the user whose record signs in by the caller's name.
	Rows(r *spec.Resource, own func() ([]string, error)) (query.Expr, error)
	// Aliases lists what records call the caller, beside their name.
	Aliases() []string
	// Suits reports whether a record of r may newly refer to a target.
	Suits(r *spec.Resource, ref spec.Reference, target stores.Record) bool
	// Initial returns the id that a new record of r holds in a reference which its
	// creator leaves out, or "".
	Initial(r *spec.Resource, ref spec.Reference, find Find) (string, error)
}

// Find returns the live records of an itemtype, in the caller's tenant, that pass a test.
type Find func(itemtype string, where query.Expr) ([]stores.Record, error)
