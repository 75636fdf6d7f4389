package console

import (
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/joinery-mcp/joinery/runtime/internal/grant"
	"github.com/joinery-mcp/joinery/runtime/internal/page"
	"github.com/joinery-mcp/joinery/runtime/internal/protected"
	"github.com/joinery-mcp/joinery/runtime/internal/wiring"
	"github.com/joinery-mcp/joinery/runtime/state"
	"github.com/joinery-mcp/joinery/runtime/stores"
	"github.com/joinery-mcp/joinery/spec"
)

const (
	maxTokens    = 100
	maxTokenName = 60
	maxTokenDays = 365
)

var accessPage = page.Parse[accessData](pages, "pages/access.html")

type accessData struct {
	OAuth   bool
	Grants  []grant.Grant
	Tokens  []state.Token
	Problem string
	// Secret is a token that was just made, with the set-up lines that use it.
	Secret string
	Setups []clientSetup
}

// Level words scopes as the consent page does.
func (accessData) Level(scopes []spec.Effect) string {
	switch {
	case scopes == nil || slices.Contains(scopes, spec.Destructive):
		return "Full access"
	case slices.Contains(scopes, spec.Write):
		return "Read and write"
	}
	return "Read only"
}

// Host names where a grant's client lives.
func (accessData) Host(g grant.Grant) string {
	u, err := url.Parse(g.RedirectURI)
	if err != nil {
		return ""
	}
	return u.Hostname()
}

func (c *Console) access(v *visit) (err error) {
	ctx, data := v.r.Context(), accessData{OAuth: wiring.Of(c.config).Challenge != nil}
	if data.Tokens, err = c.tokensOf(v); err != nil {
		return err
	}
	if data.Grants, err = grant.New(c.state).Of(ctx, v.Identity); err != nil {
		return err
	}
	switch id := v.r.PostFormValue("id"); v.action() {
	case "create":
		if err := c.createToken(v, &data); err != nil {
			return err
		}
	case "revoke-token":
		if !slices.ContainsFunc(data.Tokens, func(t state.Token) bool { return t.ID == id }) {
			return stores.ErrNotFound
		}
		return c.auditRevocation(v, state.Tokens{State: c.state}.Revoke(ctx, id), "token revoke", "token:"+id)
	case "revoke-grant":
		i := slices.IndexFunc(data.Grants, func(g grant.Grant) bool { return g.ID == id })
		if i < 0 {
			return stores.ErrNotFound
		}
		return c.auditRevocation(v, grant.New(c.state).End(ctx, id), "assistant revoke", data.Grants[i].Identity.Client)
	}
	return show(v, accessPage, "Access", data)
}

func (c *Console) auditRevocation(v *visit, err error, action, target string) error {
	if err != nil {
		return err
	}
	c.server.Record(v.r.Context(), v.AuditEntry(action, target))
	return v.reload()
}

// tokensOf lists the visitor's tokens, newest first.
func (c *Console) tokensOf(v *visit) ([]state.Token, error) {
	tokens, err := state.Tokens{State: c.state}.List(v.r.Context())
	slices.Reverse(tokens)
	return slices.DeleteFunc(tokens, func(t state.Token) bool { return t.Identity.User != v.User || t.Identity.Tenant != v.Tenant }), err
}

func (c *Console) createToken(v *visit, data *accessData) error {
	id, name := v.Identity, strings.TrimSpace(v.r.PostFormValue("name"))
	id.Scopes = protected.Effects([]string{v.r.PostFormValue("access")})
	days, _ := strconv.Atoi(v.r.PostFormValue("days")) // zero is refused below
	switch {
	case name == "" || utf8.RuneCountInString(name) > maxTokenName || days < 1 || days > maxTokenDays || len(id.Scopes) == 0:
		data.Problem = "A token needs a short name, a level of access, and a life of at most a year."
		return nil
	case len(data.Tokens) >= maxTokens:
		data.Problem = "You have as many tokens as one person may. Revoke some first."
		return nil
	}
	secret, token, err := state.Tokens{State: c.state}.Create(v.r.Context(), id, name, time.Duration(days)*24*time.Hour)
	if err != nil {
		return err
	}
	c.server.Record(v.r.Context(), v.AuditEntry("token create", token.Identity.Client))
	data.Tokens = slices.Insert(data.Tokens, 0, token)
	data.Secret, data.Setups = secret, clientSetups(c.resource.Name, c.url(v, c.resource.Endpoints[0]), secret)
	return nil
}
