// Package suggest finds the name that a misspelling meant.
package suggest

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/joinery-mcp/joinery/internal/text/typo"
)

// longest keeps the quadratic distance cheap on hostile input.
const longest = 128

var separators = strings.NewReplacer("_", "", "-", "")

// Nearest returns the candidate closest to name, or "" when none is close.
func Nearest(name string, candidates []string) string {
	if len(name) > longest {
		return ""
	}
	name = fold(name)
	best, bestDistance := "", max(2, len(name)/3)+1
	for _, candidate := range candidates {
		d := typo.Count([]rune(name), []rune(fold(candidate)), bestDistance)
		if d < max(len(name), len(candidate)) && (d < bestDistance || d == bestDistance && cmp.Or(len(candidate)-len(best), cmp.Compare(candidate, best)) < 0) {
			best, bestDistance = candidate, d
		}
	}
	return best
}

// Hint says how to mend a name that is not among the candidates.
func Hint(name string, candidates []string) string {
	const listed = 12
	switch nearest := Nearest(name, candidates); {
	case nearest != "":
		return fmt.Sprintf("did you mean %q?", nearest)
	case len(candidates) == 0:
		return "remove it"
	case len(candidates) > listed:
		return "use one of " + strings.Join(candidates[:listed], ", ") + ", …"
	}
	return "use one of " + strings.Join(candidates, ", ")
}

func fold(s string) string { return separators.Replace(strings.ToLower(s)) }
