package resource

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/joinery-mcp/joinery/internal/shape"
	"github.com/joinery-mcp/joinery/internal/text/suggest"
	"github.com/joinery-mcp/joinery/internal/text/typo"
	"github.com/joinery-mcp/joinery/spec"
)

// Declares reports whether an itemtype, whose shape is given, accounts for a stored
// value at a dotted path. A field that was renamed or dropped is not declared.
func Declares(r *spec.Resource, sh *shape.Shape, path string) bool {
	return sh.Describes(path) || Owned(r, path) || path != "" && path == r.Label ||
		slices.ContainsFunc(r.References, func(ref spec.Reference) bool { return Within(ref.Field, path) }) || r.JOE && inUndescribed(r, sh, path)
}

// inUndescribed reports whether a path lies in an object of which JOE's summary names only
// references. Such a summary does not try to list the object's members.
func inUndescribed(r *spec.Resource, sh *shape.Shape, path string) bool {
	outer := ""
	for name := range strings.SplitSeq(path, ".") {
		if sh.Field(name) == nil {
			break
		}
		outer, sh = Join(outer, name), sh.Field(name)
	}
	for member := range sh.Element().Fields() {
		if !slices.ContainsFunc(r.References, func(ref spec.Reference) bool { return Within(ref.Field, Join(outer, member)) }) {
			return false
		}
	}
	return outer != "" && sh.Element().Extra() != nil
}

// Misspelt judges a path that a list of fields names and no schema declares. It
// returns how to mend one that looks like a slip for one of the fields, and otherwise "".
// A field that the list names as well was not what the path meant.
func Misspelt(path string, list, fields []string) (hint string) {
	if path == "" || strings.ContainsAny(path, "*,[") {
		return suggest.Hint(path, fields)
	}
	name := lastName(path)
	typos := 1
	if len(name) > 5 {
		typos = max(2, len(name)/3)
	}
	near := slices.DeleteFunc(slices.Clone(fields), func(field string) bool {
		return Within(field, list...) || lastName(field) != name && typo.Count([]rune(fold(path)), []rune(fold(field)), typos) > typos
	})
	if len(near) == 0 {
		return ""
	}
	return fmt.Sprintf("did you mean %q?", cmp.Or(suggest.Nearest(path, near), near[0]))
}

var separators = strings.NewReplacer("_", "", "-", "", " ", "")

func fold(path string) string { return separators.Replace(strings.ToLower(path)) }

func lastName(path string) string { return fold(path[strings.LastIndexAny(path, "./")+1:]) }
