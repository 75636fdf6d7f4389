package records

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"hash"
	"slices"
	"strings"

	fast "github.com/segmentio/encoding/json"

	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/plan"
	"github.com/joinery-mcp/joinery/runtime/stores"
	"github.com/joinery-mcp/joinery/runtime/stores/query"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
	"github.com/joinery-mcp/joinery/spec/suggest"
)

// A Session is the service as one caller sees it, on the itemtypes of one
// moment. It serves one call, and is not safe for concurrent use. Its errors are
// ready to return from a handler.
type Session struct {
	*service
	catalog *catalog
	caller  *runtime.Caller
	key     viewKey
	// typed says that results pass through the closed contracts of records.
	typed  bool
	decide func(itemtype string, action spec.Action) runtime.Decision
	scopes map[permit]*scope
	// relied holds the records that a Tx has read.
	relied map[string]stores.Record
	mac    hash.Hash
	buffer []byte
}

// Open returns the session of the caller of ctx.
func Open(ctx context.Context) (*Session, error) { return open(ctx, false) }

func open(ctx context.Context, handwritten bool) (*Session, error) {
	svc, caller := runtime.SharedFrom[service](ctx), runtime.CallerFrom(ctx)
	if svc == nil || svc.records == nil {
		return nil, runtime.Errorf(runtime.Unsupported, "this server keeps no records; its main.go needs records.Part")
	}
	c, err := svc.catalog(ctx)
	if err != nil {
		return nil, explain(err)
	}
	secret, err := plan.Secret(ctx)
	if err != nil {
		return nil, explain(err)
	}
	return &Session{
		service: svc, catalog: c, caller: caller, typed: handwritten,
		key: viewKey{strings.Join(caller.AllRoles(), "\x00"), handwritten},
		decide: func(itemtype string, action spec.Action) runtime.Decision {
			return caller.Decide(ctx, itemtype, action)
		},
		scopes: map[permit]*scope{},
		mac:    hmac.New(sha256.New, secret),
	}, nil
}

// revision follows a record's whole content. It is keyed, so that a caller who
// knows the visible fields cannot try out values for the hidden ones.
func (s *Session) revision(fields map[string]any) string {
	// A store returns only open JSON, which always encodes.
	s.buffer, _ = fast.Append(s.buffer[:0], fields, fast.SortMapKeys)
	s.mac.Reset()
	s.mac.Write(s.buffer)
	return base64.RawURLEncoding.EncodeToString(s.mac.Sum(s.buffer[:0])[:12])
}

// view returns an itemtype as the caller's roles see it, or nil if there is none.
func (s *Session) view(name string) *view {
	t := s.catalog.itemtypes[name]
	if t == nil {
		return nil
	}
	v, ok := t.views.Load(s.key)
	if !ok {
		v, _ = t.views.LoadOrStore(s.key, newView(t, s.caller.Grants, s.key.handwritten))
	}
	return v.(*view)
}

// Can reports whether the caller may do this to some records of an itemtype.
func (s *Session) Can(itemtype string, action spec.Action) bool {
	v := s.view(itemtype)
	return v != nil && s.scope(v, action).allowed
}

// Itemtypes lists, sorted, the itemtypes that the caller may read.
func (s *Session) Itemtypes() []string {
	names := []string{}
	for _, r := range s.catalog.resources {
		if s.Can(r.Name, spec.ActRead) {
			names = append(names, r.Name)
		}
	}
	return names
}

// named returns the view of an itemtype that the caller names in order to act on
// it. One that is closed to the caller is refused like one that does not exist.
func (s *Session) named(name string, action spec.Action) (*view, error) {
	if v := s.view(name); v != nil {
		rows := s.scope(v, action)
		switch {
		case rows.allowed:
			return v, rows.err
		case rows.reason != "":
			return nil, runtime.Errorf(runtime.Forbidden, "%s", rows.reason)
		case s.Can(name, spec.ActRead):
			return nil, runtime.Errorf(runtime.Forbidden, "you may not %s %s records", action, name)
		}
		s.caller.Denied()
	}
	return nil, runtime.Errorf(runtime.NotFound, "there is no itemtype %s; %s", quote(name), suggest.Hint(name, s.Itemtypes()))
}

type permit struct {
	view   *view
	action spec.Action
}

// A scope is the rows of one itemtype on which the caller may do one action.
type scope struct {
	allowed bool
	// reason is Config.Decide's, when it denies.
	reason string
	where  query.Expr
	match  func(map[string]any) bool
	// err is a fault in Config.Decide's filter. The scope then holds no rows.
	err error
}

func (s *Session) scope(v *view, action spec.Action) *scope {
	rows := s.scopes[permit{v, action}]
	if rows != nil {
		return rows
	}
	decision := s.decide(v.Name, action)
	rows = &scope{reason: decision.Deny, where: query.Any()}
	rows.allowed = decision.Deny == "" && (decision.Grant || v.access.Allows(action)) &&
		!(v.JOE && s.listOmits("schemas", v.Name)) && (s.key.handwritten || !slices.Contains(v.Withheld, action))
	if rows.allowed {
		rows.where, rows.err = s.rows(v, action, decision)
	}
	rows.match = rows.where.Matcher()
	s.scopes[permit{v, action}] = rows
	return rows
}

// listOmits reports whether one of the lists that limit a JOE user leaves a name out.
func (s *Session) listOmits(list, name string) bool {
	names := s.caller.Attributes[list]
	return len(names) > 0 && !slices.Contains(names, name)
}

// rows joins every rule on rows: the policy's, Decide's, tenancy and JOE's own.
func (s *Session) rows(v *view, action spec.Action, decision runtime.Decision) (query.Expr, error) {
	var rules []query.Expr
	if filters, all := v.access.Rows(action); !all && !decision.Grant {
		var ofRoles []query.Expr
		for _, filter := range filters {
			if where, err := parseRule(v.itemtype, filter.Value(), s.caller.Identity); err == nil {
				ofRoles = append(ofRoles, where)
			}
		}
		rules = append(rules, query.Any(ofRoles...))
	}
	if decision.Where != nil {
		var where query.Expr
		filter, err := jsonvalue.From(decision.Where)
		if err == nil {
			where, err = parseRule(v.itemtype, filter, s.caller.Identity)
		}
		if err != nil {
			// The text may name hidden fields, so it is for the log alone.
			return query.Any(), fmt.Errorf("the filter that Decide gave for %s: %s", v.Name, err.Error())
		}
		rules = append(rules, where)
	}
	if v.TenantField != "" {
		rules = append(rules, oneOf(v.field(v.TenantField), s.caller.Tenant))
	}
	if items := s.caller.Attributes["items"]; v.JOE && len(items) > 0 {
		rules = append(rules, oneOf(query.ID, items...))
	}
	if roles := s.caller.AllRoles(); v.JOE && !slices.Contains(roles, spec.Admin) && !slices.Contains(roles, spec.Super) {
		protected, members := query.Field{Path: "_protected", Kind: query.Bool}, query.Field{Path: "members", Kind: query.Text}
		rules = append(rules, query.Any(query.Negate(protected.Is(true)), oneOf(members, userNames(s.caller.Identity)...)))
	}
	return query.All(rules...), nil
}

// userNames lists what records call a user: JOE's hold the id, others the name.
func userNames(id runtime.Identity) []string {
	if id.User == "" {
		return nil
	}
	return append([]string{id.User}, id.Attributes["id"]...)
}

func oneOf(f query.Field, texts ...string) query.Expr {
	if e := f.Is(anys(texts)...); len(e.Values) > 0 {
		return e
	}
	return query.Any()
}

func anys(texts []string) []any {
	values := make([]any, len(texts))
	for i, text := range texts {
		values[i] = text
	}
	return values
}

// reach returns the view of a record, live or deleted, that the caller may read.
func (s *Session) reach(fields map[string]any) *view {
	v := s.view(stores.Record{Fields: fields}.Itemtype())
	if v == nil || !s.scope(v, spec.ActRead).match(fields) {
		return nil
	}
	return v
}

// present returns a stored record as the caller may see it.
func (s *Session) present(v *view, fields map[string]any) Record {
	record := v.record(fields)
	record["_rev"] = s.revision(fields)
	return record
}
