// Package parallel spreads work on a list over goroutines. It imports nothing of this module.
package parallel

import (
	"context"
	"fmt"
	"runtime"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// Map returns f of each item, in order. It stops at the first error, or when ctx ends.
func Map[T, R any](ctx context.Context, items []T, f func(T) (R, error)) ([]R, error) {
	results := make([]R, len(items))
	group, ctx := errgroup.WithContext(ctx)
	var next atomic.Int64
	// More workers than cores, because those that wait for the disk can share its syncs.
	for range min(len(items), max(16, runtime.GOMAXPROCS(0))) {
		group.Go(func() (err error) {
			defer func() { // no caller can recover a panic on this goroutine
				if value := recover(); value != nil {
					err = fmt.Errorf("panic: %v", value)
				}
			}()
			for i := int(next.Add(1)) - 1; i < len(items) && err == nil; i = int(next.Add(1)) - 1 {
				if err = ctx.Err(); err == nil {
					results[i], err = f(items[i])
				}
			}
			return err
		})
	}
	return results, group.Wait()
}

// Each is Map for work without a result.
func Each[T any](ctx context.Context, items []T, f func(T) error) error {
	_, err := Map(ctx, items, func(item T) (struct{}, error) { return struct{}{}, f(item) })
	return err
}
