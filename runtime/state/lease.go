package state

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/joinery-mcp/joinery/runtime/stores"
)

const leaseKind = "lease"

// Lease waits until it holds all the keys at once, across replicas, for ttl. The
// keys that release is told to keep, as after a write whose outcome is unknown,
// keep the others out until then.
func Lease(ctx context.Context, st stores.State, ttl time.Duration, keys ...string) (release func(keep ...string), err error) {
	const longestPause = 100 * time.Millisecond
	keys = slices.Compact(slices.Sorted(slices.Values(keys)))
	entries := make([]stores.Entry, len(keys))
	for pause := time.Millisecond; ; pause = min(2*pause, longestPause) {
		expires := time.Now().Add(ttl)
		for i, key := range keys {
			entries[i] = stores.Entry{Kind: leaseKind, Key: key, Value: []byte("{}"), Expires: expires}
		}
		if err = st.Put(ctx, entries...); err == nil {
			return func(keep ...string) {
				releaseAll(ctx, st, slices.DeleteFunc(keys, func(key string) bool { return slices.Contains(keep, key) }), expires)
			}, nil
		}
		if !errors.Is(err, stores.ErrConflict) {
			return nil, err
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(pause/2 + rand.N(pause)):
		}
	}
}

// releaseAll stops at the expiry, after which a key may be someone else's.
func releaseAll(ctx context.Context, st stores.State, keys []string, expires time.Time) {
	ctx, cancel := context.WithDeadline(context.WithoutCancel(ctx), expires)
	defer cancel()
	for _, key := range keys {
		if ctx.Err() != nil || st.Delete(ctx, leaseKind, key, 1) != nil {
			return // the rest expire
		}
	}
}
