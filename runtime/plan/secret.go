package plan

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"sync/atomic"

	"github.com/google/uuid"

	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/internal/partapi"
	"github.com/joinery-mcp/joinery/runtime/internal/table"
	"github.com/joinery-mcp/joinery/runtime/internal/wiring"
	"github.com/joinery-mcp/joinery/runtime/stores"
)

// keeper is what one server's plans share.
type keeper struct {
	state  stores.State
	secret atomic.Pointer[[]byte]
}

// Install lets a server's tools use plans. The records service calls it.
func Install(cfg *runtime.Config, state stores.State) {
	wiring.Shared[keeper](wiring.Of(cfg)).state = state
}

func keeperOf(ctx context.Context) (*keeper, error) {
	if k := partapi.SharedFrom[keeper](ctx); k != nil && k.state != nil {
		return k, nil
	}
	return nil, runtime.Errorf(runtime.Unsupported, "this server cannot keep plans; its main.go needs records.Part")
}

// Secret returns the key of digests and revisions. It is made once and kept in
// the store, so it is the same on every replica and after a restart.
func Secret(ctx context.Context) ([]byte, error) {
	k, err := keeperOf(ctx)
	if err != nil {
		return nil, err
	}
	if secret := k.secret.Load(); secret != nil {
		return *secret, nil
	}
	const name = "signing"
	keys := table.Table[[]byte]{State: k.state, Kind: "keys"}
	row, err := keys.Get(ctx, name)
	if errors.Is(err, stores.ErrNotFound) {
		row.Value = make([]byte, sha256.Size)
		rand.Read(row.Value)
		if err = keys.Put(ctx, row); errors.Is(err, stores.ErrConflict) { // another replica came first
			row, err = keys.Get(ctx, name)
		}
	}
	if err != nil {
		return nil, err
	}
	k.secret.Store(&row.Value)
	return row.Value, nil
}

// sign returns a keyed hash of a list of JSON values.
func sign(secret []byte, values ...any) ([]byte, error) {
	mac := hmac.New(sha256.New, secret)
	err := json.NewEncoder(mac).Encode(values)
	return mac.Sum(nil), err
}

// A Nonce is a preview's own randomness, which its apply gets again.
type Nonce [partSize]byte

// NewNonce returns a fresh Nonce.
func NewNonce() (n Nonce) {
	rand.Read(n[:])
	return n
}

// ID returns the i'th of the nonce's UUIDs, so that an apply creates records
// under the ids that its preview showed.
func (n Nonce) ID(i int) string {
	sum, _ := sign(n[:], i)
	sum[6], sum[8] = sum[6]&0x0f|0x40, sum[8]&0x3f|0x80 // version 4
	return uuid.UUID(sum).String()
}
