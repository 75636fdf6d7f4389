// Package oauthclient knows the applications that may ask for access: those that
// registered (RFC 7591), and those whose id is the URL of a metadata document.
// It may import stores, table and protected.
package oauthclient

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/joinery-mcp/joinery/internal/text/clip"
	"github.com/joinery-mcp/joinery/runtime/internal/protected"
	"github.com/joinery-mcp/joinery/runtime/internal/table"
	"github.com/joinery-mcp/joinery/runtime/stores"
)

const (
	// MaxBytes bounds a registration and a metadata document.
	MaxBytes = 16 << 10
	// unusedClientTime is how long a client is kept that nobody has allowed anything.
	unusedClientTime = 30 * 24 * time.Hour
	maxName          = 80
)

// The ways in which a client proves itself at the token endpoint.
const (
	Public      = "none"
	SecretBasic = "client_secret_basic"
	SecretPost  = "client_secret_post"
)

// A Refusal says why a client cannot be used, in words that anyone may read.
type Refusal struct {
	Code        string `json:"error"`
	Description string `json:"error_description"`
}

func (r *Refusal) Error() string { return r.Description }

func refuse(format string, args ...any) *Refusal {
	return &Refusal{"invalid_client_metadata", fmt.Sprintf(format, args...)}
}

// Metadata is what a client says of itself. Whatever else it says is ignored.
type Metadata struct {
	ID           string   `json:"client_id"`
	Name         string   `json:"client_name,omitempty"`
	RedirectURIs []string `json:"redirect_uris"`
	AuthMethod   string   `json:"token_endpoint_auth_method"`
}

// A Client is a known application.
type Client struct {
	Metadata
	SecretHash string `json:"secret,omitempty"`
	// FreshUntil is when a metadata document is due to be fetched again.
	FreshUntil time.Time `json:"fresh,omitzero"`
}

// Publisher is the host of the client's metadata document: the one thing about
// a client that is proven. It is empty for a client that registered.
func (c Client) Publisher() string {
	if u, err := url.Parse(c.ID); err == nil {
		return u.Host
	}
	return ""
}

// AcceptsSecret reports whether the secret is the client's. A public client needs none.
func (c Client) AcceptsSecret(secret string) bool {
	return c.AuthMethod == Public || table.Matches(c.SecretHash, secret)
}

// Clients is the clients in a store.
type Clients struct {
	table table.Table[Client]
	http  *http.Client
}

// New returns the clients in a store, whose documents it fetches over network.
func New(state stores.State, network Network) *Clients {
	return &Clients{table.Table[Client]{State: state, Kind: "client"}, network.client()}
}

// Register admits a client, and returns it with its secret, if it wants one.
func (cs *Clients) Register(ctx context.Context, m Metadata) (_ Metadata, secret string, _ error) {
	if len(m.RedirectURIs) == 0 || slices.ContainsFunc(m.RedirectURIs, UnsafeRedirect) {
		return m, "", &Refusal{"invalid_redirect_uri", "give redirect_uris that use https, http on loopback or a reversed-domain scheme such as com.example.app, with no fragment"}
	}
	m.ID, m.Name = rand.Text(), cleanName(m.Name)
	switch m.AuthMethod {
	case "":
		m.AuthMethod = SecretBasic
	case Public, SecretBasic, SecretPost:
	default:
		return m, "", refuse("token_endpoint_auth_method must be %s, %s or %s", Public, SecretBasic, SecretPost)
	}
	c := Client{Metadata: m}
	if m.AuthMethod != Public {
		secret = rand.Text() + rand.Text()
		c.SecretHash = table.Hash(secret)
	}
	return m, secret, cs.table.Put(ctx, table.Row[Client]{Key: table.Hash(m.ID), Value: c, Expires: time.Now().Add(unusedClientTime)})
}

// Known returns a client as it was last seen, and fetches nothing.
func (cs *Clients) Known(ctx context.Context, id string) (Client, error) {
	row, err := cs.table.Get(ctx, table.Hash(id))
	if errors.Is(err, stores.ErrNotFound) {
		err = refuse("this server does not know the client; remove the connection in the assistant and add it again")
	}
	return row.Value, err
}

// Keep stops a client from expiring, once a person has allowed it something.
func (cs *Clients) Keep(ctx context.Context, c Client) error {
	return cs.table.Update(ctx, table.Hash(c.ID), func(row *table.Row[Client]) error {
		row.Value, row.Expires = c, time.Time{}
		return nil
	})
}

// editorSchemes are in wide use, though RFC 8252 asks for a reversed domain.
var editorSchemes = []string{"cursor", "vscode", "vscode-insiders", "windsurf", "jetbrains"}

// UnsafeRedirect reports whether a code must not be sent to a redirect URI.
func UnsafeRedirect(redirectURI string) bool {
	u, ok := plainURL(redirectURI)
	return !ok || !protected.IsSecure(u) && !strings.Contains(u.Scheme, ".") && !slices.Contains(editorSchemes, u.Scheme)
}

// plainURL refuses a fragment, and what could pass one host off as another: a
// user name, or look-alike letters.
func plainURL(text string) (*url.URL, bool) {
	u, err := url.Parse(text)
	return u, err == nil && u.User == nil && !strings.Contains(text, "#") &&
		!strings.ContainsFunc(u.Host, func(r rune) bool { return r > unicode.MaxASCII })
}

// cleanName keeps a name from hiding or reordering the text around it.
func cleanName(name string) string {
	runes := []rune(strings.Join(strings.Fields(name), " "))
	runes = slices.DeleteFunc(runes, func(r rune) bool { return !unicode.IsGraphic(r) })
	return clip.Text(string(runes), maxName)
}
