// Package signin finds out who is at the browser. It may import runtime, stores,
// account, protected, page, table and throttle.
package signin

import (
	"embed"
	"errors"
	"net/http"

	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/internal/page"
	"github.com/joinery-mcp/joinery/runtime/internal/protected"
	"github.com/joinery-mcp/joinery/runtime/internal/table"
	"github.com/joinery-mcp/joinery/runtime/internal/throttle"
	"github.com/joinery-mcp/joinery/runtime/oauth/account"
	"github.com/joinery-mcp/joinery/runtime/stores"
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

// AuditEntry describes something that the visitor did on a page.
func (v Visitor) AuditEntry(what string, targets ...string) runtime.AuditEntry {
	id := v.Identity
	id.Client = "browser"
	return runtime.NewAuditEntry(id, what, runtime.OK, targets...)
}

// A Gate stands before pages that need to know their visitor.
type Gate struct {
	// Tokens also admits whoever the MCP endpoint would.
	Tokens bool

	config   *runtime.Config
	resource *protected.Resource
	sessions table.Table[session]
}

// New returns a gate to the server that cfg makes. People sign in to
// cfg.Directory, which it sets to the local accounts if there is none. Without a
// state there are no sessions, and only tokens admit anyone.
func New(cfg *runtime.Config, res *protected.Resource, state stores.State) *Gate {
	if cfg.Directory == nil && state != nil {
		cfg.Directory = account.New(state)
	}
	return &Gate{config: cfg, resource: res, sessions: table.Table[session]{State: state, Kind: "session"}}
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
		g.showForm(w, r, purpose, err)
		return Visitor{}, false
	}
	if err != nil {
		g.showForm(w, r, purpose, err)
	} else {
		http.Redirect(w, r, r.URL.RequestURI(), http.StatusSeeOther)
	}
	return Visitor{}, false
}

// RequireSignIn refuses a visitor who is not there in person, and offers them the form.
func (g *Gate) RequireSignIn(w http.ResponseWriter, r *http.Request, why string) {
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

func (g *Gate) showForm(w http.ResponseWriter, r *http.Request, purpose string, err error) {
	data, status := g.form(r, purpose), http.StatusUnauthorized
	switch action := r.PostFormValue("action"); {
	case err == nil:
		status = http.StatusOK
	case throttle.SetRetryAfter(w, err):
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
