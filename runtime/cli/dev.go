package cli

import (
	"context"
	"io"
)

// untilClosed returns a context that ends with stdin. "joinery dev" holds the
// standard input of the server that it starts, so the server cannot outlive it,
// however it ends.
func untilClosed(ctx context.Context, stdin io.Reader) context.Context {
	ctx, stop := context.WithCancel(ctx)
	go func() {
		_, _ = io.Copy(io.Discard, stdin)
		stop()
	}()
	return ctx
}
