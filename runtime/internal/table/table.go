// Package table keeps typed values of one kind in a stores.State, and hashes
// the secrets that name them. It may import stores.
package table

import (
	"bytes"
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"encoding/json"
	"errors"
	"time"

	"github.com/joinery-mcp/joinery/runtime/stores"
)

// A Table is the entries of one kind.
type Table[T any] struct {
	State stores.State
	Kind  string
}

// A Row is one entry. Its Version is zero until it has been stored.
type Row[T any] struct {
	Key     string
	Value   T
	Version int64
	Expires time.Time
}

// Get returns a row, or an empty one with that key and stores.ErrNotFound.
func (t Table[T]) Get(ctx context.Context, key string) (Row[T], error) {
	entry, err := t.State.Get(ctx, t.Kind, key)
	if err != nil {
		return Row[T]{Key: key}, err
	}
	return decode[T](entry)
}

// Put stores a row, unless it has changed since it was read.
func (t Table[T]) Put(ctx context.Context, row Row[T]) error {
	value, err := json.Marshal(row.Value)
	if err != nil {
		return err
	}
	return t.State.Put(ctx, stores.Entry{Kind: t.Kind, Key: row.Key, Value: value, Version: row.Version, Expires: row.Expires})
}

// Update changes the row with this key, which may be new. It starts again when
// another writer came first, and stores nothing when change fails.
func (t Table[T]) Update(ctx context.Context, key string, change func(*Row[T]) error) error {
	for {
		row, err := t.Get(ctx, key)
		if err != nil && !errors.Is(err, stores.ErrNotFound) {
			return err
		}
		if err := change(&row); err != nil {
			return err
		}
		if err := t.Put(ctx, row); !errors.Is(err, stores.ErrConflict) {
			return err
		}
	}
}

// Delete removes the row with this key, or returns stores.ErrNotFound.
func (t Table[T]) Delete(ctx context.Context, key string) error {
	for {
		entry, err := t.State.Get(ctx, t.Kind, key)
		if err != nil {
			return err
		}
		if err := t.State.Delete(ctx, t.Kind, key, entry.Version); !errors.Is(err, stores.ErrConflict) {
			return err
		}
	}
}

// List returns the rows whose keys start with prefix, in the order of the keys.
func (t Table[T]) List(ctx context.Context, prefix string) ([]Row[T], error) {
	var rows []Row[T]
	page := stores.Range{Kind: t.Kind, Prefix: prefix, Limit: 200}
	for {
		entries, err := t.State.List(ctx, page)
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			row, err := decode[T](entry)
			if err != nil {
				return nil, err
			}
			rows, page.After = append(rows, row), entry.Key
		}
		if len(entries) < page.Limit {
			return rows, nil
		}
	}
}

func decode[T any](entry stores.Entry) (Row[T], error) {
	row := Row[T]{Key: entry.Key, Version: entry.Version, Expires: entry.Expires}
	decoder := json.NewDecoder(bytes.NewReader(entry.Value))
	decoder.UseNumber()
	err := decoder.Decode(&row.Value)
	return row, err
}

// Hash is what is stored in place of a random secret.
func Hash(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}

// Matches reports whether hash is the secret's.
func Matches(hash, secret string) bool {
	return subtle.ConstantTimeCompare([]byte(hash), []byte(Hash(secret))) == 1
}

// Owner is the prefix of the keys of one person's rows.
func Owner(user, tenant string) string { return Hash(Hash(user) + tenant)[:24] }
