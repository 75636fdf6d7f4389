// Package grant keeps what people have allowed their assistants, and the codes
// and tokens that stand for it. It may import runtime, stores and table.
//
// A grant is one entry, and every code and token starts with its id. So a call
// costs one read, each step is one atomic write, and deleting the entry revokes
// everything at once. Secrets are stored as hashes.
package grant

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/internal/table"
	"github.com/joinery-mcp/joinery/runtime/stores"
	"github.com/joinery-mcp/joinery/spec"
)

const (
	codeTime = 2 * time.Minute
	// IdleTime is how long a grant lasts without a refresh.
	IdleTime = 90 * 24 * time.Hour
	// maxAccessTokens bounds the access tokens that one grant has at a time.
	maxAccessTokens = 8

	codePrefix    = "jac_"
	accessPrefix  = "jat_"
	refreshPrefix = "jrt_"
)

var (
	// ErrInvalid refuses a code or token.
	ErrInvalid = errors.New("the code or token is wrong, expired or revoked")
	// ErrReused refuses a code or refresh token that was spent. Someone may hold a
	// copy, so the grant has been ended.
	ErrReused = errors.New("the code or token was used before, so the grant has ended")
)

// A Grant is one person's consent to one client.
type Grant struct {
	ID string `json:"id"`
	// Identity holds the scopes that the person allowed.
	Identity   runtime.Identity `json:"identity"`
	ClientID   string           `json:"clientId"`
	ClientName string           `json:"clientName"`
	// RedirectURI and Challenge are those of the authorization request.
	RedirectURI string `json:"redirectUri"`
	Challenge   string `json:"challenge"`
	// Audience lists the endpoints that tokens are good for.
	Audience []string  `json:"audience"`
	Created  time.Time `json:"created"`
	// Renewed is when tokens were last issued, and zero until the code is spent.
	Renewed time.Time `json:"renewed,omitzero"`
}

type entry struct {
	Grant
	Code string `json:"code"`
	// Family is in every refresh token of the grant, and Refresh only in the
	// newest. That tells a spent token from a guess without keeping the old ones.
	Family  string   `json:"family,omitempty"`
	Refresh string   `json:"refresh,omitempty"`
	Access  []access `json:"access,omitempty"`
}

type access struct {
	Hash string `json:"hash"`
	Terms
}

// Terms are what one access token is good for.
type Terms struct {
	Scopes   []spec.Effect `json:"scopes"`
	Audience []string      `json:"audience"`
	Expires  time.Time     `json:"expires"`
}

// Tokens answer a code or a refresh token.
type Tokens struct {
	Access, Refresh string
	Terms
}

// A Check decides whether a request may spend a grant's code or refresh token,
// and on what terms. Its runtime.ErrUnauthenticated ends the grant.
type Check func(Grant) (Terms, error)

// Grants is the grants in a store.
type Grants struct{ table table.Table[entry] }

// New returns the grants in a store.
func New(state stores.State) Grants { return Grants{table.Table[entry]{State: state, Kind: "grant"}} }

// Start records a consent, and returns its authorization code.
func (gs Grants) Start(ctx context.Context, g Grant) (string, error) {
	g.ID, g.Created = table.Owner(g.Identity.User, g.Identity.Tenant)+rand.Text(), time.Now().UTC()
	code := codePrefix + g.ID + "_" + rand.Text()
	return code, gs.table.Put(ctx, table.Row[entry]{Key: g.ID, Value: entry{Grant: g, Code: table.Hash(code)}, Expires: g.Created.Add(codeTime)})
}

// Exchange spends a code.
func (gs Grants) Exchange(ctx context.Context, code string, check Check) (Tokens, error) {
	return gs.spend(ctx, idOf(code), rand.Text(), check, func(e entry) (known, fresh bool) {
		return table.Matches(e.Code, code), e.Renewed.IsZero()
	})
}

// Rotate spends a refresh token.
func (gs Grants) Rotate(ctx context.Context, token string, check Check) (Tokens, error) {
	return gs.spend(ctx, idOf(token), familyOf(token), check, func(e entry) (known, fresh bool) {
		return table.Matches(e.Family, familyOf(token)), table.Matches(e.Refresh, token)
	})
}

func (gs Grants) spend(ctx context.Context, id, family string, check Check, judge func(entry) (known, fresh bool)) (Tokens, error) {
	tokens := Tokens{
		Access:  accessPrefix + id + "_" + rand.Text(),
		Refresh: refreshPrefix + id + "_" + family + "_" + rand.Text(),
	}
	err := gs.table.Update(ctx, id, func(row *table.Row[entry]) (err error) {
		e, now := &row.Value, time.Now().UTC()
		known, fresh := judge(*e)
		if !known {
			return ErrInvalid
		}
		// The check comes first, so that only the client itself can end its grant.
		if tokens.Terms, err = check(e.Grant); err != nil {
			return err
		}
		if !fresh {
			return ErrReused
		}
		e.Access = slices.DeleteFunc(e.Access, func(a access) bool { return now.After(a.Expires) })
		e.Access = append(e.Access[max(0, len(e.Access)-maxAccessTokens+1):], access{table.Hash(tokens.Access), tokens.Terms})
		e.Family, e.Refresh = table.Hash(family), table.Hash(tokens.Refresh)
		e.Renewed, row.Expires = now, now.Add(IdleTime)
		return nil
	})
	if errors.Is(err, ErrReused) || errors.Is(err, runtime.ErrUnauthenticated) {
		if err := gs.End(context.WithoutCancel(ctx), id); err != nil {
			return Tokens{}, err
		}
	}
	if err != nil {
		return Tokens{}, err
	}
	return tokens, nil
}

// Identify returns who an access token stands for at an audience.
func (gs Grants) Identify(ctx context.Context, token, audience string) (runtime.Identity, error) {
	if !strings.HasPrefix(token, accessPrefix) {
		return runtime.Identity{}, runtime.ErrUnauthenticated
	}
	e, err := gs.find(ctx, token)
	if err != nil {
		return runtime.Identity{}, err
	}
	a, ok := e.access(token)
	if !ok || time.Now().After(a.Expires) || !slices.Contains(a.Audience, audience) {
		return runtime.Identity{}, runtime.ErrUnauthenticated
	}
	e.Identity.Scopes = a.Scopes
	return e.Identity, nil
}

// RevokeToken ends the grant that a client's access or refresh token belongs to.
// Any other token changes nothing.
func (gs Grants) RevokeToken(ctx context.Context, token, clientID string) error {
	e, err := gs.find(ctx, token)
	if _, ok := e.access(token); err != nil || e.ClientID != clientID || !ok && !table.Matches(e.Family, familyOf(token)) {
		return err
	}
	return gs.End(ctx, e.ID)
}

// Of lists a person's grants, newest first.
func (gs Grants) Of(ctx context.Context, person runtime.Identity) ([]Grant, error) {
	rows, err := gs.table.List(ctx, table.Owner(person.User, person.Tenant))
	var grants []Grant
	for _, row := range rows {
		if !row.Value.Renewed.IsZero() {
			grants = append(grants, row.Value.Grant)
		}
	}
	slices.SortFunc(grants, func(a, b Grant) int { return b.Created.Compare(a.Created) })
	return grants, err
}

// End revokes a grant, with all its tokens.
func (gs Grants) End(ctx context.Context, id string) error {
	return ignoreNotFound(gs.table.Delete(ctx, id))
}

// find returns the entry that a token names, or an empty one, which matches no secret.
func (gs Grants) find(ctx context.Context, token string) (entry, error) {
	row, err := gs.table.Get(ctx, idOf(token))
	return row.Value, ignoreNotFound(err)
}

func ignoreNotFound(err error) error {
	if errors.Is(err, stores.ErrNotFound) {
		return nil
	}
	return err
}

func (e entry) access(token string) (access, bool) {
	i := slices.IndexFunc(e.Access, func(a access) bool { return table.Matches(a.Hash, token) })
	if i < 0 {
		return access{}, false
	}
	return e.Access[i], true
}

func idOf(token string) string     { return field(token, 1) }
func familyOf(token string) string { return field(token, 2) }

func field(token string, i int) string {
	if fields := strings.SplitN(token, "_", i+2); i < len(fields) {
		return fields[i]
	}
	return ""
}
