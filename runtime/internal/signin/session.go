package signin

import (
	"crypto/rand"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/internal/table"
	"github.com/joinery-mcp/joinery/runtime/internal/throttle"
	"github.com/joinery-mcp/joinery/runtime/stores"
)

const (
	sessionTime   = 8 * time.Hour
	sessionCookie = "joinery_session"
	tokenCookie   = "joinery_token"
)

type session struct {
	Identity runtime.Identity `json:"identity"`
	// Browser is the hash of the key that the page's script adds to each form. With
	// it, the cookie alone changes nothing.
	Browser string `json:"browser"`
}

func (g *Gate) visitor(r *http.Request) (Visitor, error) {
	id, err := g.resume(r)
	if errors.Is(err, runtime.ErrUnauthenticated) && g.Tokens {
		id, err = g.bearer(r, g.cookie(r, tokenCookie))
		return Visitor{Identity: id}, err
	}
	return Visitor{id, true}, err
}

func (g *Gate) resume(r *http.Request) (runtime.Identity, error) {
	secret := g.cookie(r, sessionCookie)
	if secret == "" || g.sessions.State == nil {
		return runtime.Identity{}, runtime.ErrUnauthenticated
	}
	row, err := g.sessions.Get(r.Context(), table.Hash(secret))
	if errors.Is(err, stores.ErrNotFound) || err == nil && r.Method == http.MethodPost && !table.Matches(row.Value.Browser, r.PostFormValue("browser")) {
		err = runtime.ErrUnauthenticated
	}
	if err != nil {
		return runtime.Identity{}, err
	}
	return g.config.Directory.Refresh(r.Context(), row.Value.Identity)
}

// bearer returns who the MCP endpoint takes a token for.
func (g *Gate) bearer(r *http.Request, token string) (runtime.Identity, error) {
	call := r.Clone(r.Context())
	call.URL.Path = g.resource.Endpoints[0]
	if token != "" {
		call.Header.Set("Authorization", "Bearer "+token)
	}
	id, err := g.config.Authenticate(call)
	if err != nil || g.config.Directory == nil {
		return id, err
	}
	fresh, err := g.config.Directory.Refresh(r.Context(), id)
	fresh.Scopes, fresh.Client = id.Scopes, id.Client // no directory widens a token
	return fresh, err
}

func (g *Gate) signIn(w http.ResponseWriter, r *http.Request) error {
	const span = 15 * time.Minute
	ctx, user, address := r.Context(), strings.TrimSpace(r.PostFormValue("user")), throttle.Address(r)
	// The tight limit is per address, so that one stranger cannot lock a person out.
	limits := []throttle.Limit{
		{Key: "sign-in from " + address, Max: 50, Per: span},
		{Key: "sign-in at " + address + " as " + strings.ToLower(user), Max: 10, Per: span},
		{Key: "sign-in as " + strings.ToLower(user), Max: 100, Per: span},
	}
	if err := throttle.Take(ctx, g.sessions.State, limits...); err != nil {
		return err
	}
	id, err := g.config.Directory.SignIn(ctx, user, r.PostFormValue("password"))
	if err == nil && id.User == "" || errors.Is(err, runtime.ErrUnauthenticated) {
		// The name stays out of the log: people type their password there by mistake.
		g.config.Logger.InfoContext(ctx, "refused a sign-in", "address", address)
		return runtime.ErrUnauthenticated
	}
	throttle.Refund(ctx, g.sessions.State, limits...)
	if err != nil {
		return err
	}
	secret := rand.Text()
	err = g.sessions.Put(ctx, table.Row[session]{
		Key: table.Hash(secret), Value: session{id, table.Hash(r.PostFormValue("browser"))}, Expires: time.Now().Add(sessionTime),
	})
	if err == nil {
		g.setCookie(w, sessionCookie, secret)
	}
	return err
}

func (g *Gate) useToken(w http.ResponseWriter, r *http.Request) error {
	token := strings.TrimSpace(r.PostFormValue("token"))
	_, err := g.bearer(r, token)
	if err == nil {
		g.setCookie(w, tokenCookie, token)
	}
	return err
}

func (g *Gate) signOut(w http.ResponseWriter, r *http.Request) error {
	g.setCookie(w, tokenCookie, "")
	g.setCookie(w, sessionCookie, "")
	if g.sessions.State == nil {
		return nil
	}
	if err := g.sessions.Delete(r.Context(), table.Hash(g.cookie(r, sessionCookie))); !errors.Is(err, stores.ErrNotFound) {
		return err
	}
	return nil
}

// newCookie returns a cookie that, over HTTPS, no other host can set.
func (g *Gate) newCookie(name string) *http.Cookie {
	c := &http.Cookie{Name: name, Path: "/", HttpOnly: true, SameSite: http.SameSiteLaxMode}
	if strings.HasPrefix(g.resource.Public, "https:") {
		c.Name, c.Secure = "__Host-"+name, true
	} else if name == tokenCookie {
		c.Path = "/console" // keeps the token from other programs' pages on this host
	}
	return c
}

func (g *Gate) cookie(r *http.Request, name string) string {
	c, err := r.Cookie(g.newCookie(name).Name)
	if err != nil {
		return ""
	}
	return c.Value
}

func (g *Gate) setCookie(w http.ResponseWriter, name, value string) {
	c := g.newCookie(name)
	c.Value = value
	if value == "" {
		c.MaxAge = -1
	}
	http.SetCookie(w, c)
}
