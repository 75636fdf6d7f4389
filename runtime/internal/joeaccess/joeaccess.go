// Package joeaccess holds JOE's own rules on who reaches which records: a
// "_protected" record is for its members and admins, and each of a user's lists limits
// them when it is not empty. It also says which statuses and tags an itemtype has. It may
// import runtime, partapi, stores and query.
package joeaccess

import (
	"context"
	"slices"

	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/internal/partapi"
	"github.com/joinery-mcp/joinery/runtime/internal/wiring"
	"github.com/joinery-mcp/joinery/runtime/stores/query"
	"github.com/joinery-mcp/joinery/spec"
)

// A User is what a user's record in JOE says about their rights, beside their role.
type User struct {
	ID                   string
	Apps, Schemas, Items []string
}

// Users returns the JOE user behind an identity.
type Users func(context.Context, runtime.Identity) (User, error)

// Install has the server's records service keep these rules. Any part that can bring
// JOE's itemtypes calls it.
func Install(cfg *runtime.Config) {
	wiring.Shared[partapi.Records](wiring.Of(cfg)).Restrict = func(ctx context.Context, id runtime.Identity) (partapi.Restriction, error) {
		return Of(ctx, id)
	}
}

// InstallWith is Install for a server whose callers are users of an instance.
func InstallWith(cfg *runtime.Config, users Users) {
	Install(cfg)
	*wiring.Shared[Users](wiring.Of(cfg)) = users
}

// Access is the rules as they bear on one caller. It is a [partapi.Restriction].
type Access struct {
	caller runtime.Identity
	user   User
}

// Of returns the access of a request's caller, who without an instance has no lists.
func Of(ctx context.Context, id runtime.Identity) (access Access, err error) {
	access.caller = id
	if users := partapi.SharedFrom[Users](ctx); users != nil {
		access.user, err = (*users)(ctx, id)
	}
	return access, err
}

func omits(list []string, name string) bool { return len(list) > 0 && !slices.Contains(list, name) }

// HasApp reports whether the caller may know of an app.
func (a Access) HasApp(name string) bool { return !omits(a.user.Apps, name) }

// Closes implements [partapi.Restriction].
func (a Access) Closes(r *spec.Resource) bool { return r.JOE && omits(a.user.Schemas, r.Name) }

// Aliases implements [partapi.Restriction]: JOE's records hold a user's id.
func (a Access) Aliases() []string {
	if a.user.ID == "" {
		return nil
	}
	return []string{a.user.ID}
}

// Rows implements [partapi.Restriction].
func (a Access) Rows(r *spec.Resource, own func() ([]string, error)) (test query.Expr, err error) {
	test = query.All()
	if r.JOE && len(a.user.Items) > 0 {
		test = query.ID.OneOf(a.user.Items...)
	}
	if roles := a.caller.AllRoles(); !r.JOE || slices.Contains(roles, spec.Admin) || slices.Contains(roles, spec.Super) {
		return test, nil
	}
	ids := a.Aliases()
	if ids == nil {
		if ids, err = own(); err != nil {
			return query.Any(), err
		}
	}
	mark, members := query.Field{Path: "_protected", Kind: query.Bool}, query.Field{Path: "members", Kind: query.Text}
	protected := query.Any(mark.Is(true), mark.Unreadable())
	return query.All(test, query.Any(query.Negate(protected), members.OneOf(append(slices.Clip(ids), a.caller.User)...))), nil
}
