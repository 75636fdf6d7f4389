// Package table keeps typed values of one kind in a stores.State, and hashes
// the secrets that name them. It may import stores.
package table

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"encoding/json"
	"errors"
	"time"

	"iter"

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

// Entry returns a row as the store keeps it, to commit together with a write.
func (t Table[T]) Entry(row Row[T]) (stores.Entry, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false) // escapes would make markup several times as long
	err := encoder.Encode(row.Value)
	return stores.Entry{Kind: t.Kind, Key: row.Key, Value: bytes.TrimSpace(text.Bytes()), Version: row.Version, Expires: row.Expires}, err
}

// Put stores a row, unless it has changed since it was read.
func (t Table[T]) Put(ctx context.Context, row Row[T]) error {
	entry, err := t.Entry(row)
	if err != nil {
		return err
	}
	return t.State.Put(ctx, entry)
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

// Seal returns the entry by which a store remembers that it may have revoked something.
// An archive's tokens, grants and accounts go only into a store without it.
func Seal() stores.Entry { return stores.Entry{Kind: "seal", Key: "access", Value: []byte("{}")} }

// Delete removes the row with this key for good, or returns stores.ErrNotFound.
func (t Table[T]) Delete(ctx context.Context, key string) error {
	for {
		entry, err := t.State.Get(ctx, t.Kind, key)
		if err != nil {
			return err
		}
		if err := t.State.Put(ctx, Seal()); err != nil && !errors.Is(err, stores.ErrConflict) {
			return err
		}
		if err := t.State.Delete(ctx, t.Kind, key, entry.Version); !errors.Is(err, stores.ErrConflict) {
			return err
		}
	}
}

// Page returns the rows in a range, whose Kind it sets.
func (t Table[T]) Page(ctx context.Context, r stores.Range) ([]Row[T], error) {
	r.Kind = t.Kind
	entries, err := t.State.List(ctx, r)
	if err != nil {
		return nil, err
	}
	rows := make([]Row[T], len(entries))
	for i, entry := range entries {
		if rows[i], err = decode[T](entry); err != nil {
			return nil, err
		}
	}
	return rows, nil
}

// All yields every row in a range, page by page, or else an error and no more. The
// range's Limit, unless zero, is the size of the first page.
func (t Table[T]) All(ctx context.Context, r stores.Range) iter.Seq2[Row[T], error] {
	const fullPage = 500
	r.Limit = cmp.Or(r.Limit, fullPage)
	return func(yield func(Row[T], error) bool) {
		for page := r; ; page.Limit = min(2*page.Limit, fullPage) {
			rows, err := t.Page(ctx, page)
			if err != nil {
				yield(Row[T]{}, err)
				return
			}
			for _, row := range rows {
				if !yield(row, nil) {
					return
				}
				page.After = row.Key
			}
			if len(rows) < page.Limit {
				return
			}
		}
	}
}

// List returns the rows whose keys start with prefix, in the order of the keys.
func (t Table[T]) List(ctx context.Context, prefix string) (rows []Row[T], err error) {
	for row, err := range t.All(ctx, stores.Range{Prefix: prefix}) {
		if err != nil {
			return nil, err
		}
		rows = append(rows, row)
	}
	return rows, nil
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
