package state

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/internal/table"
	"github.com/joinery-mcp/joinery/runtime/stores"
)

const (
	// tokenPrefix lets secret scanners and people recognise a token.
	tokenPrefix = "jnr"
	tokenIDSize = 12
)

// DefaultTokenTTL is how long a token lasts unless its maker says otherwise.
const DefaultTokenTTL = 90 * 24 * time.Hour

// Tokens keeps bearer tokens in a store, which holds only their hashes. Make one with
// [Tokens.Create], and set Authenticate as [runtime.Config.Authenticate].
type Tokens struct{ State stores.State }

func (t Tokens) table() table.Table[Token] { return table.Table[Token]{State: t.State, Kind: "token"} }

// A Token is what is kept of one bearer token.
type Token struct {
	ID string `json:"id"`
	// Name is its owner's label for it.
	Name     string           `json:"name,omitempty"`
	Identity runtime.Identity `json:"identity"`
	Created  time.Time        `json:"created"`
	Expires  time.Time        `json:"expires,omitzero"`
	Hash     []byte           `json:"hash"`
}

// Create makes a token for id that lasts for ttl, or with zero for ever. The
// secret cannot be had again.
func (t Tokens) Create(ctx context.Context, id runtime.Identity, name string, ttl time.Duration) (secret string, token Token, err error) {
	token = Token{ID: strings.ToLower(rand.Text()[:tokenIDSize]), Name: name, Identity: id, Created: time.Now().UTC()}
	token.Identity.Client = "token:" + token.ID
	if ttl != 0 {
		token.Expires = token.Created.Add(ttl)
	}
	secret = tokenPrefix + "_" + token.ID + "_" + rand.Text()
	token.Hash = hash(secret)
	return secret, token, t.table().Put(ctx, table.Row[Token]{Key: token.ID, Value: token, Expires: token.Expires})
}

func hash(secret string) []byte {
	sum := sha256.Sum256([]byte(secret))
	return sum[:]
}

// Authenticate is the runtime.Authenticator for these tokens.
func (t Tokens) Authenticate(r *http.Request) (runtime.Identity, error) {
	return t.Check(r.Context(), runtime.BearerToken(r))
}

// Check returns the identity of a token. It asks the store each time, so that a
// revocation holds at once on every replica.
func (t Tokens) Check(ctx context.Context, secret string) (runtime.Identity, error) {
	parts := strings.SplitN(secret, "_", 3)
	if len(parts) != 3 || parts[0] != tokenPrefix || len(parts[1]) != tokenIDSize {
		return runtime.Identity{}, runtime.ErrUnauthenticated
	}
	token, err := t.Get(ctx, parts[1])
	if errors.Is(err, stores.ErrNotFound) || err == nil && subtle.ConstantTimeCompare(token.Hash, hash(secret)) == 0 {
		return runtime.Identity{}, runtime.ErrUnauthenticated
	}
	return token.Identity, err
}

// Get returns a token by its id, or stores.ErrNotFound.
func (t Tokens) Get(ctx context.Context, id string) (Token, error) {
	row, err := t.table().Get(ctx, id)
	return row.Value, err
}

// List returns the tokens that have not expired, oldest first.
func (t Tokens) List(ctx context.Context) (tokens []Token, err error) {
	rows, err := t.table().List(ctx, "")
	for _, row := range rows {
		tokens = append(tokens, row.Value)
	}
	slices.SortFunc(tokens, func(a, b Token) int { return cmp.Or(a.Created.Compare(b.Created), cmp.Compare(a.ID, b.ID)) })
	return tokens, err
}

// Revoke ends a token, or returns stores.ErrNotFound.
func (t Tokens) Revoke(ctx context.Context, id string) error {
	return t.table().Delete(ctx, id)
}
