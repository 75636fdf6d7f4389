// Package state keeps a server's tokens, audit trail and leases in a
// stores.State, and encrypts the credentials that it must keep. It may import
// runtime and stores.
package state

import (
	"context"
	"encoding/json"
	"iter"

	"github.com/joinery-mcp/joinery/runtime/stores"
)

// All yields the decoded value of each entry in a range, page by page, with its
// key. It sets *err and stops at the first error. The range's Limit is ignored.
func All[T any](ctx context.Context, st stores.State, r stores.Range, err *error) iter.Seq2[string, T] {
	return func(yield func(string, T) bool) {
		for r.Limit = 500; ; {
			var page []stores.Entry
			if page, *err = st.List(ctx, r); *err != nil {
				return
			}
			for _, entry := range page {
				var value T
				if *err = json.Unmarshal(entry.Value, &value); *err != nil || !yield(entry.Key, value) {
					return
				}
				r.After = entry.Key
			}
			if len(page) < r.Limit {
				return
			}
		}
	}
}
