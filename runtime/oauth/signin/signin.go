// Package signin finds out who is at the browser. It may import runtime, stores,
// account, resource and page.
package signin

import (
	"crypto/rand"
	"embed"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/internal/table"
	"github.com/joinery-mcp/joinery/runtime/oauth/account"
	"github.com/joinery-mcp/joinery/runtime/oauth/internal/throttle"
	"github.com/joinery-mcp/joinery/runtime/oauth/page"
	"github.com/joinery-mcp/joinery/runtime/oauth/resource"
	"github.com/joinery-mcp/joinery/runtime/stores"
)

const (
	sessionTime   = 8 * time.Hour
	sessionCookie = "joinery_session"
	tokenCookie   = "joinery_token"
)

//go:embed signin.html
var files embed.FS

var form = page.Parse[formData](files, "signin.html")

type formData struct {
	Purpose, Problem, User string
	// Secret names what people sign in with, and is empty where there are no accounts.
	Secret        string
	Local, Tokens bool
}

// A Visitor is who is at the browser.
type Visitor struct {
	runtime.Identity
	// InPerson says that they signed in to their account. Otherwise they showed a
	// token, as an agent could, and must get nothing that the token cannot do.
	InPerson bool
}

// A Gate stands before pages that need to know their visitor.
type Gate struct {
	// Tokens also admits whoever the MCP endpoint would.
	Tokens bool

	config   *runtime.Config
	resource *resource.Resource
	sessions table.Table[runtime.Identity]
}

// New returns a gate to the server that cfg makes. People sign in to
// cfg.Directory, which it sets to the local accounts if there is none. Without a
// state there are no sessions, and only tokens admit anyone.
func New(cfg *runtime.Config, res *resource.Resource, state stores.State) *Gate {
	if cfg.Directory == nil && state != nil {
		cfg.Directory = account.New(state)
	}
	return &Gate{config: cfg, resource: res, sessions: table.Table[runtime.Identity]{State: state, Kind: "session"}}
}

// Admit returns the visitor, or answers the request itself. Its forms post to
// the page that was asked for, so no return address is ever passed around.
func (g *Gate) Admit(w http.ResponseWriter, r *http.Request, purpose string) (Visitor, bool) {
	var err error
	switch action := r.PostFormValue("action"); {
	case action == "sign-in" && g.sessions.State != nil:
		err = g.signIn(w, r)
	case action == "use-token" && g.Tokens:
		err = g.useToken(w, r)
	case action == "sign-out":
		err = g.signOut(w, r)
	default:
		visitor, err := g.visitor(r)
		if err == nil {
			return visitor, true
		}
		if errors.Is(err, runtime.ErrUnauthenticated) && r.Method != http.MethodPost {
			err = nil
		}
		g.ask(w, r, purpose, err)
		return Visitor{}, false
	}
	if err != nil {
		g.ask(w, r, purpose, err)
	} else {
		http.Redirect(w, r, r.URL.RequestURI(), http.StatusSeeOther)
	}
	return Visitor{}, false
}

// Insist refuses a visitor who is not there in person, and offers them the form.
func (g *Gate) Insist(w http.ResponseWriter, r *http.Request, why string) {
	data := g.form(r, why)
	data.Tokens = false
	form.Write(w, http.StatusForbidden, page.Frame{Server: g.resource.Name, Title: "Sign in"}, data)
}

func (g *Gate) form(r *http.Request, purpose string) formData {
	data := formData{Purpose: purpose, User: r.PostFormValue("user"), Tokens: g.Tokens}
	if g.sessions.State != nil {
		data.Secret = g.config.Directory.Secret(r.Context())
		_, data.Local = g.config.Directory.(account.Accounts)
	}
	return data
}

func (g *Gate) ask(w http.ResponseWriter, r *http.Request, purpose string, err error) {
	data, status := g.form(r, purpose), http.StatusUnauthorized
	switch action := r.PostFormValue("action"); {
	case err == nil:
		status = http.StatusOK
	case throttle.Refused(w, err):
		status, data.Problem = http.StatusTooManyRequests, page.Sentence(err.Error())
	case !errors.Is(err, runtime.ErrUnauthenticated):
		g.config.Logger.ErrorContext(r.Context(), "cannot check a sign-in", "error", err)
		status, data.Problem = http.StatusServiceUnavailable, "Signing in is not possible just now. Try again shortly."
	case action == "sign-in" && data.Secret != "":
		data.Problem = "That name and " + data.Secret + " do not match."
	case action == "use-token":
		data.Problem = "That token is wrong, expired or revoked."
	default:
		data.Problem = "You are signed out, so nothing was changed."
	}
	form.Write(w, status, page.Frame{Server: g.resource.Name, Title: "Sign in"}, data)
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
	session, err := g.sessions.Get(r.Context(), table.Hash(secret))
	if errors.Is(err, stores.ErrNotFound) {
		err = runtime.ErrUnauthenticated
	}
	if err != nil {
		return runtime.Identity{}, err
	}
	return g.config.Directory.Refresh(r.Context(), session.Value)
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
	return g.config.Directory.Refresh(r.Context(), id)
}

func (g *Gate) signIn(w http.ResponseWriter, r *http.Request) error {
	const span = 15 * time.Minute
	ctx, user, address := r.Context(), strings.TrimSpace(r.PostFormValue("user")), throttle.Address(r)
	// The tight limit is per address, so that one stranger cannot lock a person out.
	limits := []throttle.Limit{
		{Key: "sign-in from " + address, Most: 50, Per: span},
		{Key: "sign-in at " + address + " as " + strings.ToLower(user), Most: 10, Per: span},
		{Key: "sign-in as " + strings.ToLower(user), Most: 100, Per: span},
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
	throttle.Return(ctx, g.sessions.State, limits...)
	if err != nil {
		return err
	}
	secret := rand.Text()
	err = g.sessions.Put(ctx, table.Row[runtime.Identity]{Key: table.Hash(secret), Value: id, Expires: time.Now().Add(sessionTime)})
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
	if c.Value = value; value == "" {
		c.MaxAge = -1
	}
	http.SetCookie(w, c)
}

// Deed is the audit entry for something that the visitor did on a page.
func (v Visitor) Deed(what string, targets ...string) runtime.AuditEntry {
	return runtime.AuditEntry{
		Time: time.Now().UTC(), User: v.User, Roles: v.AllRoles(), Tenant: v.Tenant,
		Client: "browser", Tool: what, Targets: targets, Outcome: runtime.OK,
	}
}
