package policy

import (
	"slices"
	"strings"

	"github.com/joinery-mcp/joinery/internal/resource"
	"github.com/joinery-mcp/joinery/internal/source"
	"github.com/joinery-mcp/joinery/spec"
)

// Access is what a set of roles may do to one itemtype.
type Access struct {
	resource *spec.Resource
	rules    []Rule
	// undeclared says that the paths asked about are not in the schema.
	undeclared bool
}

// Undeclared returns the access to stored fields that the schema does not declare.
// Any of them may be a hidden field under an old name, so a role from which anything
// is hidden has only those that it shows.
func (a Access) Undeclared() Access {
	a.undeclared, a.rules = true, slices.Clone(a.rules)
	for i, r := range a.rules {
		if len(r.undeclared) == 0 {
			continue
		}
		// To show a declared object does not show what else is stored in it.
		sh := resource.ShapeOf(a.resource)
		a.rules[i].undeclared = slices.DeleteFunc(slices.Clone(r.undeclared), sh.Describes)
	}
	return a
}

// Allows reports whether some role may do this to some rows.
func (a Access) Allows(action spec.Action) bool {
	return slices.ContainsFunc(a.rules, func(r Rule) bool { return slices.Contains(r.Allow, action) })
}

// Rows returns the filters of which a row must match one, unless all is true.
func (a Access) Rows(action spec.Action) (filters []*source.Node, all bool) {
	for _, r := range a.rules {
		if !slices.Contains(r.Allow, action) {
			continue
		}
		if r.Where == nil {
			return nil, true
		}
		filters = append(filters, r.Where)
	}
	return filters, false
}

// Hidden reports whether the field at a dotted path, without list indexes, does
// not exist for the caller.
func (a Access) Hidden(path string) bool {
	return resource.Within(path, a.resource.Hidden...) || a.withholds(spec.ActRead, func(r Rule) bool { return a.hides(r, path) })
}

// Locked reports whether the caller cannot set the field, on create or update.
// Seeing it through one role does not let another, which hides it, set it.
func (a Access) Locked(path string) bool {
	return a.Hidden(path) || resource.Within(path, a.resource.ReadOnly...) ||
		a.withholds(spec.ActUpdate, func(r Rule) bool { return resource.Within(path, r.Lock...) || a.hides(r, path) })
}

// Named lists the paths that these rules name. Away from them, Hidden and Locked go
// by a field's own name alone.
func (a Access) Named() []string {
	named := slices.Concat(a.resource.Hidden, a.resource.ReadOnly)
	for _, r := range a.rules {
		named = slices.Concat(named, r.Hide, r.Lock, r.Show, r.undeclared)
	}
	return named
}

// withholds settles a field between roles. One role's objection stands unless a
// role that reaches every row has none: otherwise a field that one role shows on
// its few rows would show on all the rows of the other.
func (a Access) withholds(action spec.Action, objects func(Rule) bool) bool {
	if len(a.rules) == 0 {
		return objects(Rule{})
	}
	withheld, allowed := false, a.Allows(action)
	for _, r := range a.rules {
		switch {
		case allowed && !slices.Contains(r.Allow, action):
			// A lock binds what a role creates, too.
			withheld = withheld || action == spec.ActUpdate && slices.Contains(r.Allow, spec.ActCreate) && objects(r)
		case objects(r):
			withheld = true
		case r.Where == nil:
			return false
		}
	}
	return withheld
}

func (a Access) hides(r Rule, path string) bool {
	return r.hides(path) || a.undeclared && a.hidesAny(r) && !resource.Within(path, r.undeclared...)
}

// hidesAny leaves out the names of credentials, which are hidden from everyone.
func (a Access) hidesAny(r Rule) bool {
	return len(a.resource.Hidden) > 0 || slices.ContainsFunc(r.Hide, func(field string) bool { return !slices.Contains(r.Show, field) })
}

// hides lets the most exact entry decide. Showing an object does not show the
// credentials in it: they must be named outright.
func (r Rule) hides(path string) bool {
	shown := 0
	for _, field := range r.Show {
		if resource.Within(path, field) {
			shown = max(shown, len(field))
		}
	}
	return hasCredential(path[shown:]) ||
		slices.ContainsFunc(r.Hide, func(field string) bool { return len(field) > shown && resource.Within(path, field) })
}

func hasCredential(path string) bool {
	for name := range strings.SplitSeq(path, ".") {
		if IsCredential(name) {
			return true
		}
	}
	return false
}
