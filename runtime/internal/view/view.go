// Package view narrows contracts to what a set of roles may see. Listing,
// describing, tidying, validation and output all use one [View], so a hidden field
// cannot show in one and not in another. It may import spec and the operations on
// schemas.
package view

import (
	"encoding/json"
	"strings"
	"sync"

	"cmp"

	"github.com/joinery-mcp/joinery/internal/shape"
	"github.com/joinery-mcp/joinery/internal/validate"
	"github.com/joinery-mcp/joinery/runtime/internal/mend"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/policy"
	"github.com/joinery-mcp/joinery/spec/schema"
)

// Views holds one server's views. Set its fields before first use; it is then
// safe for concurrent use.
type Views struct {
	Policy    *policy.Policy
	Defs      schema.Lookup
	Resources map[string]*spec.Resource
	// Roles holds the roles that the policy or a tool names. Others do not count,
	// which bounds the number of views.
	Roles map[string]bool
	// List encodes a tool's entry in tools/list.
	List func(*Tool) (json.RawMessage, error)

	byRoles  memo[*View]
	outlines memo[outline]
	shapes   memo[*shape.Shape]
}

// Of returns the view of someone who holds these roles, which are sorted.
func (all *Views) Of(held []string) *View {
	var roles []string
	for _, role := range held {
		if all.Roles[role] {
			roles = append(roles, role)
		}
	}
	return all.byRoles.get(strings.Join(roles, "\x00"), func() *View {
		return &View{Grants: all.Policy.Grants(roles), all: all}
	})
}

// A View is the contracts as one set of roles meets them. Everything in it is made
// on first use.
type View struct {
	Grants policy.Grants

	all   *Views
	tools memo[*Tool]
}

// Access returns what the roles may do to an itemtype.
func (v *View) Access(itemtype string) policy.Access {
	return v.Grants.Records(cmp.Or(v.all.Resources[itemtype], &spec.Resource{Name: itemtype}))
}

// A Tool is one contract in a view.
type Tool struct {
	*spec.Tool
	// Whole is the contract that Tool narrows.
	Whole                       *spec.Tool
	Defs                        schema.Lookup
	InputChecker, OutputChecker func() (*Checker, error)
	// Defaults is nil unless the arguments take them.
	Defaults *mend.Defaults
	// Listed returns the tool's entry in tools/list.
	Listed func() (json.RawMessage, error)
}

// Tool narrows a contract. Defs is nil unless the contract was read at run time,
// and so brings its own definitions.
func (v *View) Tool(whole *spec.Tool, defs schema.Lookup) *Tool {
	live := defs != nil
	if !live {
		defs = v.all.Defs
	}
	build := func() *Tool {
		t := &Tool{Tool: new(*whole), Whole: whole, Defs: defs}
		if live || v.all.speaksOfRecords(whole) {
			redactor := v.redactor(whole, defs)
			t.Input, t.Output, t.Defs = redactor.Redact(whole.Input, nil), redactor.Redact(whole.Output, nil), redactor.Def
		}
		t.InputChecker, t.OutputChecker = LazyChecker(t.Input, t.Defs), LazyChecker(t.Output, t.Defs)
		if whole.Binding.Kind == spec.BindHandler {
			t.Defaults = v.all.defaults(t.Input, t.Defs)
		}
		t.Listed = sync.OnceValues(func() (json.RawMessage, error) { return v.all.List(t) })
		return t
	}
	t := v.tools.get(whole.Name, build)
	if t.Whole != whole { // a tool that is read at run time has changed
		t = build()
		v.tools.values.Store(whole.Name, t)
	}
	return t
}

// A Checker is a compiled schema.
type Checker struct {
	*validate.Validator
	mend.Mender
}

// At returns the schema of the member at a path of names, passing through lists,
// or nil when none is declared.
func (c *Checker) At(path []string) *schema.Schema {
	at := c.Shape
	for _, name := range path {
		at = at.Field(name)
		if at == nil {
			return nil
		}
	}
	return at.Schema
}

// LazyChecker returns a function that compiles s on its first call.
func LazyChecker(s *schema.Schema, defs schema.Lookup) func() (*Checker, error) {
	return sync.OnceValues(func() (*Checker, error) {
		validator, err := validate.Compile(s, defs)
		return &Checker{validator, mend.Mender{Shape: shape.Admitted(s, defs)}}, err
	})
}

// A memo is a concurrent map whose values are built on first use.
type memo[V any] struct{ values sync.Map }

func (m *memo[V]) get(key string, build func() V) V {
	v, ok := m.values.Load(key)
	if !ok {
		v, _ = m.values.LoadOrStore(key, build())
	}
	return v.(V)
}
