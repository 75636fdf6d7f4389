package account

import (
	"context"
	"crypto/rand"
	"crypto/subtle"

	"golang.org/x/crypto/argon2"
	"golang.org/x/sync/semaphore"

	"github.com/joinery-mcp/joinery/runtime"
)

// hashing bounds the memory and cores that sign-ins take from tool calls.
var hashing = semaphore.NewWeighted(2)

// A passwordHash is Argon2id. It records its costs, so that they can rise.
type passwordHash struct {
	Passes uint32 `json:"passes"`
	KiB    uint32 `json:"kib"`
	Salt   string `json:"salt"`
	Key    []byte `json:"argon2id"`
}

// newPasswordHash has today's costs, and matches no password yet.
func newPasswordHash() passwordHash {
	return passwordHash{Passes: 2, KiB: 19 << 10, Salt: rand.Text()}
}

func hashPassword(ctx context.Context, password string) (h passwordHash, err error) {
	h = newPasswordHash()
	h.Key, err = h.derive(ctx, password)
	return h, err
}

func (h passwordHash) derive(ctx context.Context, password string) ([]byte, error) {
	if err := hashing.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer hashing.Release(1)
	return argon2.IDKey([]byte(password), []byte(h.Salt), h.Passes, h.KiB, 1, 32), nil
}

func (h passwordHash) check(ctx context.Context, password string) error {
	key, err := h.derive(ctx, password)
	if err == nil && subtle.ConstantTimeCompare(key, h.Key) != 1 {
		return runtime.ErrUnauthenticated
	}
	return err
}
