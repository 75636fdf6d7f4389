package upstream_test

import (
	"context"

	"github.com/joinery-mcp/joinery/examples/petstore/generated/petstore"
	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/cli"
	"github.com/joinery-mcp/joinery/runtime/stores/sqlite"
	"github.com/joinery-mcp/joinery/runtime/upstream"
	"github.com/joinery-mcp/joinery/spec"
)

// vault stands for wherever your users' keys are kept.
var vault interface {
	KeyOf(ctx context.Context, user string) (string, error)
}

func ExamplePartWith() {
	part := upstream.PartWith(upstream.API{
		Credentials: func(ctx context.Context, id runtime.Identity, scheme spec.Scheme) (string, error) {
			if scheme.Name != "apiKey" {
				return "", nil
			}
			return vault.KeyOf(ctx, id.User)
		},
	})
	cli.Main(petstore.New(nil), sqlite.Part, part)
}
