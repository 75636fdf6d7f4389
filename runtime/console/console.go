// Package console is a server's web console, at /console: set-up lines, tools, tokens,
// linked assistants, approvals and the audit trail. Give [Part] to cli.Main. A program
// without the command line calls [New], then [runtime.New], then [Console.Mount].
//
// A person signs in to their account, with or without OAuth. A token opens the console
// too, but only the pages that do what the token can do over MCP. So an agent cannot
// approve its own work or mint itself another token.
//
// This package may import runtime, cli, stores, state and account, but not oauth.
package console

import (
	"cmp"
	"embed"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/internal/page"
	"github.com/joinery-mcp/joinery/runtime/internal/protected"
	"github.com/joinery-mcp/joinery/runtime/internal/signin"
	"github.com/joinery-mcp/joinery/runtime/internal/skillfiles"
	"github.com/joinery-mcp/joinery/runtime/stores"
)

const (
	homePath      = "/console"
	toolsPath     = homePath + "/tools"
	tryPath       = homePath + "/try"
	accessPath    = homePath + "/access"
	approvalsPath = homePath + "/approvals"
	auditPath     = homePath + "/audit"
)

//go:embed pages
var pages embed.FS

// Options adjust a [Console]. A server with a public URL needs none.
type Options struct {
	// URL is where browsers reach a server that has no public URL, such as
	// http://127.0.0.1:8765. Approval links start with it.
	URL string
	// ApprovalTime is how long a request waits, and how long an approval holds.
	// Zero means 15 minutes.
	ApprovalTime time.Duration
}

// A Console is the pages of one server. Make one with [New].
type Console struct {
	config    *runtime.Config
	resource  *protected.Resource
	state     stores.State
	gate      *signin.Gate
	skills    []skillfiles.Skill
	approvals *approvals
	server    *runtime.Server
}

// New returns the console of the server that cfg will make, and sets cfg.Approver if
// that is nil. Then give cfg to [runtime.New], and the result to [Console.Mount].
//
// People sign in to cfg.Directory or, if that is nil, to the local accounts of package
// account. state may be nil: there are then no accounts and no approvals, and so only
// the pages that a token opens. For the console's tokens to work and its audit page to
// fill, set cfg.Authenticate and cfg.Audit from package state.
func New(cfg *runtime.Config, state stores.State, o Options) (*Console, error) {
	res, err := protected.Of(cfg)
	if err != nil {
		return nil, err
	}
	c := &Console{config: cfg, resource: res, state: state, gate: signin.New(cfg, res, state)}
	c.gate.Tokens = true
	if state != nil {
		c.approvals = newApprovals(state, cmp.Or(res.Public, o.URL), o.ApprovalTime)
		if cfg.Approver == nil {
			cfg.Approver = c.approvals.require
		}
	}
	c.skills, err = skillfiles.Read(cfg.Skill)
	return c, err
}

// Mount adds the pages under /console. mux must answer at the root of the host. Add
// server to it yourself.
func (c *Console) Mount(server *runtime.Server, mux *http.ServeMux) {
	c.server = server
	for pattern, show := range map[string]func(*visit) error{
		homePath:                    c.connect,
		homePath + "/{$}":           c.connect,
		homePath + "/skills/{file}": c.reading(c.downloadSkill),
		toolsPath:                   c.listTools,
		toolsPath + "/{tool}":       c.try,
		tryPath:                     c.try,
		accessPath:                  inPerson(c.access),
		approvalsPath:               inPerson(c.reading(c.listApprovals)),
		approvalsPath + "/{id}":     inPerson(c.reading(c.review)),
		auditPath:                   inPerson(c.reading(c.audit)),
		homePath + "/":              func(*visit) error { return stores.ErrNotFound },
	} {
		mux.Handle(pattern, page.Guard(server, c.resource, c.config.Limits.BodyBytes, c.handler(show)))
	}
}

// A visit is one request of someone who has been admitted.
type visit struct {
	signin.Visitor
	w     http.ResponseWriter
	r     *http.Request
	frame page.Frame
}

// action names the button that was pressed. A GET has none, and so changes nothing.
func (v *visit) action() string { return v.r.PostFormValue("action") }

// reload sends the browser back to the page after a change.
func (v *visit) reload() error {
	http.Redirect(v.w, v.r, v.r.URL.RequestURI(), http.StatusSeeOther)
	return nil
}

func show[T any](v *visit, p page.Page[T], title string, data T) error {
	v.frame.Title = title
	p.Write(v.w, http.StatusOK, v.frame, data)
	return nil
}

func inPerson(show func(*visit) error) func(*visit) error {
	return func(v *visit) error {
		if !v.InPerson {
			return errInPerson
		}
		return show(v)
	}
}

// reading keeps a page from those who may read nothing over MCP.
func (c *Console) reading(show func(*visit) error) func(*visit) error {
	return func(v *visit) error {
		if err := c.server.MayRead(v.r.Context(), v.Identity); err != nil {
			return err
		}
		return show(v)
	}
}

var errInPerson = errors.New("this page needs a person")

func (c *Console) handler(show func(*visit) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		visitor, ok := c.gate.Admit(w, r, "Connect assistants, try tools and approve changes.")
		if !ok {
			return
		}
		v := &visit{Visitor: visitor, w: w, r: r}
		err := c.frame(v)
		if err == nil {
			err = show(v)
		}
		switch failure, ours := errors.AsType[*runtime.Error](err); {
		case err == nil:
		case errors.Is(err, errInPerson):
			c.gate.RequireSignIn(w, r, "A token cannot open this page, because an agent could hold it. Sign in to your account.")
		case errors.Is(err, stores.ErrNotFound), ours && failure.Code == runtime.NotFound:
			page.Problem(w, http.StatusNotFound, v.frame, "Not found", "there is no such thing here, or it has expired, or it belongs to someone else")
		case ours && failure.Code == runtime.Forbidden:
			page.Problem(w, http.StatusForbidden, v.frame, "Not allowed", failure.Message)
		default:
			c.config.Logger.ErrorContext(r.Context(), "cannot show a console page", "path", r.URL.Path, "error", err)
			page.Problem(w, http.StatusServiceUnavailable, v.frame, "Something went wrong", "try again shortly; the server's log has the cause")
		}
	}
}

func (c *Console) frame(v *visit) error {
	v.frame = page.Frame{Server: c.resource.Name, Person: v.User, Roles: v.AllRoles()}
	link := func(text, path string, count int) {
		current := v.r.URL.Path == path || path != homePath && strings.HasPrefix(v.r.URL.Path, path)
		v.frame.Nav = append(v.frame.Nav, page.Link{Text: text, Path: path, Current: current, Count: count})
	}
	link("Connect", homePath, 0)
	link("Tools", toolsPath, 0)
	link("Try", tryPath, 0)
	if !v.InPerson {
		return nil
	}
	waiting, err := c.approvals.countPending(v.r.Context(), v.Identity)
	link("Access", accessPath, 0)
	link("Approvals", approvalsPath, waiting)
	if c.isAdmin(v) {
		link("Audit", auditPath, 0)
	}
	return err
}
