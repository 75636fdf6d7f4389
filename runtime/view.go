package runtime

import (
	"context"
	"encoding/json"
	"strings"
	"sync"

	"github.com/joinery-mcp/joinery/internal/validate"
	"github.com/joinery-mcp/joinery/runtime/internal/shape"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/policy"
	"github.com/joinery-mcp/joinery/spec/schema"
)

// A view is the contracts as one set of roles meets them. Listing, describing,
// tidying, validation and output all use it. Everything in it is made on first use.
type view struct {
	server *Server
	grants policy.Grants
	defs   memo[string, *schema.Schema]
	tools  memo[string, *viewed]
}

// viewed is one tool in a view.
type viewed struct {
	*spec.Tool
	// origin is the contract that Tool narrows.
	origin        *spec.Tool
	defs          schema.Lookup
	input, output func() (*checker, error)
	listed        func() (json.RawMessage, error)
}

// A checker is a compiled schema.
type checker struct {
	*validate.Validator
	*shape.Shape
}

func lazyChecker(s *schema.Schema, defs schema.Lookup) func() (*checker, error) {
	return sync.OnceValues(func() (*checker, error) {
		validator, err := validate.Compile(s, defs)
		return &checker{validator, shape.Of(s, defs)}, err
	})
}

// viewOf counts only roles that the policy or a tool names, which bounds the number of views.
func (s *Server) viewOf(id Identity) *view {
	var roles []string
	for _, role := range id.AllRoles() {
		if s.roles[role] {
			roles = append(roles, role)
		}
	}
	return s.views.get(strings.Join(roles, "\x00"), func() *view {
		return &view{server: s, grants: s.config.Policy.Grants(roles)}
	})
}

func (v *view) def(name string) *schema.Schema {
	return v.defs.get(name, func() *schema.Schema { return v.narrow(v.server.config.Contracts.Def(name), nil) })
}

func (v *view) tool(origin *spec.Tool) *viewed {
	build := func() *viewed {
		tool := *origin
		tool.Input, tool.Output = v.narrow(tool.Input, tool.Binding.Arguments), v.narrow(tool.Output, nil)
		t := &viewed{Tool: &tool, origin: origin, defs: v.def}
		if live := v.server.live.Load(); live != nil && (!v.server.known[tool.Name] || live.Newer[tool.Name] == origin) {
			t.defs = live.Defs.Get
		}
		t.input, t.output = lazyChecker(tool.Input, t.defs), lazyChecker(tool.Output, t.defs)
		t.listed = sync.OnceValues(func() (json.RawMessage, error) { return v.server.listEntry(t) })
		return t
	}
	t := v.tools.get(origin.Name, build)
	if t.origin != origin { // a live tool has changed
		t = build()
		v.tools.values.Store(origin.Name, t)
	}
	return t
}

// mayUse returns why the caller cannot use a tool, or nil.
func (c *Caller) mayUse(ctx context.Context, tool *spec.Tool) *Error {
	decision := c.ask(ctx, Question{Tool: tool.Name})
	allowed := decision.Grant || c.Grants.Tool(tool)
	if b := tool.Binding; allowed && decision.Deny == "" && b.Itemtype != "" && b.Action != "" {
		decision = c.Decide(ctx, b.Itemtype, b.Action)
		allowed = decision.Grant || c.view.access(b.Itemtype).Allows(b.Action)
	}
	switch {
	case decision.Deny != "":
		return Errorf(Forbidden, "%s", decision.Deny)
	case !allowed:
		return Errorf(Forbidden, "your roles do not allow %s", tool.Name)
	}
	return nil
}

func (v *view) access(itemtype string) policy.Access {
	resource := v.server.resources[itemtype]
	if resource == nil {
		resource = &spec.Resource{Name: itemtype}
	}
	return v.grants.Records(resource)
}

// A memo is a concurrent map whose values are built on first use.
type memo[K comparable, V any] struct{ values sync.Map }

func (m *memo[K, V]) get(key K, build func() V) V {
	v, ok := m.values.Load(key)
	if !ok {
		v, _ = m.values.LoadOrStore(key, build())
	}
	return v.(V)
}
