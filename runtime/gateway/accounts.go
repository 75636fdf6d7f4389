package gateway

import (
	"context"
	"errors"
	"maps"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/internal/joestore"
)

// accounts remembers JOE's last answer for each kept credential, refusals included.
type accounts struct {
	reads   singleflight.Group
	mu      sync.Mutex
	answers map[string]answer
	swept   time.Time
}

type answer struct {
	account joestore.Account
	err     error
	asked   time.Time
}

func (a *accounts) get(ctx context.Context, id runtime.Identity, age time.Duration, read func(context.Context) (joestore.Account, error)) (joestore.Account, error) {
	key := id.User + "\x00" + string(id.Credential)
	a.mu.Lock()
	kept := a.answers[key]
	a.mu.Unlock()
	if time.Since(kept.asked) < age {
		return kept.account, kept.err
	}
	select {
	case <-ctx.Done():
		return joestore.Account{}, ctx.Err()
	case result := <-a.reads.DoChan(key, func() (any, error) {
		fresh := answer{asked: time.Now()}
		fresh.account, fresh.err = read(context.WithoutCancel(ctx))
		if fresh.err == nil || errors.Is(fresh.err, runtime.ErrUnauthenticated) {
			a.keep(key, fresh, age)
		}
		return fresh.account, fresh.err
	}):
		return result.Val.(joestore.Account), result.Err
	}
}

func (a *accounts) keep(key string, fresh answer, age time.Duration) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.answers == nil {
		a.answers = map[string]answer{}
	}
	if time.Since(a.swept) > age {
		maps.DeleteFunc(a.answers, func(_ string, old answer) bool { return time.Since(old.asked) > age })
		a.swept = time.Now()
	}
	a.answers[key] = fresh
}
