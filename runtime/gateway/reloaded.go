package gateway

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/joinery-mcp/joinery/internal/joe/joeclient"
)

// reloadWait is how long callers wait for a reload before they go on with the last
// good value. A slow JOE then costs a call its time limit once, not twice.
const reloadWait = time.Second

// reloaded is something read from JOE that all callers share. Whoever finds it old
// reads it again, and a failure leaves the last good value.
type reloaded[T any] struct {
	mu    sync.Mutex
	value *T
	last  *reload
}

type reload struct {
	began time.Time
	done  chan struct{}
	// ended and err are set before done is closed.
	ended time.Time
	err   error
}

func (r *reloaded[T]) get(ctx context.Context, age time.Duration, load func(ctx context.Context, old *T) (*T, error)) (*T, error) {
	r.mu.Lock()
	old, current := r.value, r.last
	running := current != nil && current.ended.IsZero()
	if !running && old != nil && time.Since(current.ended) < age {
		r.mu.Unlock()
		return old, nil
	}
	if !running {
		current = &reload{began: time.Now(), done: make(chan struct{})}
		r.last = current
		go r.run(current, func() (*T, error) { return load(context.WithoutCancel(ctx), old) })
	}
	r.mu.Unlock()

	var enough <-chan time.Time
	if old != nil {
		enough = time.After(reloadWait - time.Since(current.began))
	}
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-enough:
		return old, nil
	case <-current.done:
	}
	r.mu.Lock()
	value := r.value
	r.mu.Unlock()
	switch {
	case value != nil:
		return value, nil
	case running && errors.Is(current.err, joeclient.ErrRejected): // that was someone else's credential
		return r.get(ctx, age, load)
	}
	return nil, current.err
}

func (r *reloaded[T]) run(current *reload, load func() (*T, error)) {
	defer close(current.done)
	value, err := load()
	r.mu.Lock()
	defer r.mu.Unlock()
	current.ended, current.err = time.Now(), err
	if err == nil {
		r.value = value
	}
}
