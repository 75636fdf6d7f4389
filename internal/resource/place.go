package resource

import (
	"maps"
	"slices"
	"strings"

	"github.com/joinery-mcp/joinery/spec/jsonvalue"
	"github.com/joinery-mcp/joinery/spec/schema"
)

// A place is where in a record the value of a schema lies. Under no mask every
// place is the zero one.
type place struct {
	mask *Mask
	path string
	// namesFields says that text here is a field's name, perhaps after a "-".
	namesFields bool
	// losesMembers says that some schema of the place mentions a hidden member.
	losesMembers bool
}

// anyName stands in a path for the members that no schema names.
const anyName = "*"

func (at place) hides(name string) bool { return at.mask != nil && at.mask.Hides(Join(at.path, name)) }

func (at place) member(name string) place {
	if at.mask == nil {
		return at
	}
	return place{mask: at.mask, path: Join(at.path, name)}
}

// class is equal for places in which the same is hidden.
func (at place) class() place {
	if at.path != "" && !slices.ContainsFunc(at.mask.Named, func(named string) bool { return Within(named, at.path) }) {
		at.path = anyName
	}
	return at
}

// membersThatLose lists the visible members in which the mask names a hidden field.
func (at place) membersThatLose() (names []string) {
	if at.mask == nil {
		return nil
	}
	for _, named := range at.mask.Named {
		rest, inside := strings.CutPrefix(named, Join(at.path, ""))
		if name, _, nested := strings.Cut(rest, "."); inside && nested && !at.hides(name) && at.hides(rest) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// dropMentions takes hidden members out of the rules of out, a copy of s.
func (at place) dropMentions(out, s *schema.Schema) (edited bool) {
	if !at.losesMembers {
		return false
	}
	out.Withheld = slices.DeleteFunc(memberNames(s), func(name string) bool { return !at.hides(name) })
	out.Required = slices.DeleteFunc(slices.Clone(s.Required), at.hides)
	out.DependentRequired = maps.Clone(s.DependentRequired)
	for name, needed := range s.DependentRequired {
		if at.hides(name) {
			delete(out.DependentRequired, name)
		} else {
			out.DependentRequired[name] = slices.DeleteFunc(slices.Clone(needed), at.hides)
		}
	}
	out.MinProperties = nil
	return len(out.Withheld) > 0 || s.MinProperties != nil
}

// dropQuotes takes what is hidden out of the values that s allows. It also reports
// a default or an example that holds some.
func (at place) dropQuotes(s *schema.Schema) (edited bool) {
	if at.mask == nil {
		return false
	}
	visible := func(values []any) []any {
		shown := at.visible(values).([]any)
		edited = edited || !jsonvalue.Equal(shown, values)
		return shown
	}
	visible(s.Examples)
	if s.Default != nil {
		visible([]any{*s.Default})
	}
	if s.Enum != nil {
		s.Enum = visible(s.Enum)
		s.Never = s.Never || len(s.Enum) == 0
	}
	if s.Const != nil {
		if shown := visible([]any{*s.Const}); len(shown) > 0 {
			s.Const = &shown[0]
		} else {
			s.Const, s.Never = nil, true
		}
	}
	return edited
}

// visible returns a copy of a value without what is hidden in it.
func (at place) visible(value any) any {
	switch value := value.(type) {
	case map[string]any:
		shown := map[string]any{}
		for name, member := range value {
			if !at.hides(name) {
				shown[name] = at.member(name).visible(member)
			}
		}
		return shown
	case []any:
		shown := []any{}
		for _, item := range value {
			if name, isText := item.(string); !isText || !at.namesFields || !at.hides(strings.TrimPrefix(name, "-")) {
				shown = append(shown, at.visible(item))
			}
		}
		return shown
	}
	return value
}
