// Package resource derives contracts from an itemtype: its record, its typed
// tools, and the tools that serve every itemtype. Servers link it; it may import
// spec, schema and jsonvalue.
package resource

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/schema"
)

// The fields that the server owns, beside the one that Updated names.
const (
	ID       = "_id"
	Itemtype = "itemtype"
	Rev      = "_rev"
	Created  = "created"
	Deleted  = "_deleted"
)

// Updated names the field that holds the time of a record's last change.
func Updated(r *spec.Resource) string {
	if r.JOE {
		return "joeUpdated"
	}
	return "updated"
}

// Owned reports whether the server owns a field.
func Owned(r *spec.Resource, field string) bool {
	return field == ID || field == Itemtype || field == Rev || field == Created || field == Deleted || field == Updated(r)
}

// An Operation is what a tool on the records service does.
type Operation string

// The operations.
const (
	List    Operation = "list"
	Get     Operation = "get"
	Create  Operation = "create"
	Update  Operation = "update"
	Delete  Operation = "delete"
	Restore Operation = "restore"
	History Operation = "history"
	Preview Operation = "preview"
	Apply   Operation = "apply"
)

// Within reports whether a dotted path is one of the fields, or lies inside one.
func Within(path string, fields ...string) bool {
	return slices.ContainsFunc(fields, func(field string) bool {
		rest, ok := strings.CutPrefix(path, field)
		return ok && (rest == "" || rest[0] == '.')
	})
}

// Join appends a name to a dotted path.
func Join(path, name string) string {
	if path == "" {
		return name
	}
	return path + "." + name
}

// Configured lays over live itemtypes what the project's config says of them,
// and adds those that only the config declares.
func Configured(live, compiled []*spec.Resource) []*spec.Resource {
	byName := map[string]*spec.Resource{}
	for _, r := range live {
		byName[r.Name] = r
	}
	for _, c := range compiled {
		switch r := byName[c.Name]; {
		case !c.JOE:
			byName[c.Name] = c
		case r != nil && r != c:
			r = new(*r)
			r.TenantField, r.Withheld = cmp.Or(c.TenantField, r.TenantField), c.Withheld
			r.Hidden, r.ReadOnly = slices.Concat(r.Hidden, c.Hidden), slices.Concat(r.ReadOnly, c.ReadOnly)
			for _, ref := range c.References {
				if ref.Configured {
					r.References = slices.DeleteFunc(slices.Clone(r.References), func(own spec.Reference) bool { return own.Field == ref.Field })
					r.References = append(r.References, ref)
				}
			}
			byName[c.Name] = r
		}
	}
	return slices.SortedFunc(maps.Values(byName), func(a, b *spec.Resource) int { return cmp.Compare(a.Name, b.Name) })
}

// Without returns s less the properties whose dotted paths drop reports. It
// inlines a definition only where that loses something.
func Without(s *schema.Schema, defs schema.Lookup, drop func(path string) bool) *schema.Schema {
	return pruner{defs, drop}.prune(s, "", nil)
}

type pruner struct {
	defs schema.Lookup
	drop func(path string) bool
}

func (p pruner) prune(s *schema.Schema, path string, open []string) *schema.Schema {
	dropped := func(name string) bool { return p.drop(Join(path, name)) }
	changed := slices.ContainsFunc(s.Required, dropped)
	for name, needed := range s.DependentRequired {
		changed = changed || dropped(name) || slices.ContainsFunc(needed, dropped)
	}
	out := s.Map(func(st schema.Step, child *schema.Schema) *schema.Schema {
		var pruned *schema.Schema
		if st.Keyword != "properties" && (st.Keyword != "dependentSchemas" || !dropped(st.Key)) {
			pruned = p.prune(child, path, open)
		} else if !dropped(st.Key) {
			pruned = p.prune(child, Join(path, st.Key), open)
		}
		changed = changed || pruned != child
		return pruned
	})
	out.Required = slices.DeleteFunc(slices.Clone(s.Required), dropped)
	out.DependentRequired = maps.Clone(s.DependentRequired)
	for name, needed := range s.DependentRequired {
		if out.DependentRequired[name] = slices.DeleteFunc(slices.Clone(needed), dropped); dropped(name) {
			delete(out.DependentRequired, name)
		}
	}
	if s.Ref != "" && !slices.Contains(open, s.Ref) && p.defs(s.Ref) != nil {
		def := p.defs(s.Ref)
		if pruned := p.prune(def, path, append(open, s.Ref)); pruned != def {
			if out.Ref = ""; out.IsTrue() {
				return pruned
			}
			out.AllOf, changed = append(out.AllOf, pruned), true
		}
	}
	if !changed {
		return s
	}
	// These may quote what was dropped.
	out.Default, out.Examples = nil, nil
	return out
}
