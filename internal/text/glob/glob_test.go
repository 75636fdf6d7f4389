package glob_test

import (
	"testing"

	"github.com/joinery-mcp/joinery/internal/text/glob"
)

func TestMatch(t *testing.T) {
	for _, c := range []struct {
		pattern, name string
		want          bool
	}{
		{"get_task", "get_task", true},
		{"get_task", "get_tasks", false},
		{"get_*", "get_", true},
		{"*_task", "get_task", true},
		{"a*a", "a", false},
		{"path:/pets/*/photos*", "path:/pets/{id}/x/photos", true},
		{"*b*c", "acb", false},
		{"[a]", "a", false},
	} {
		if got := glob.Match(c.pattern, c.name); got != c.want {
			t.Errorf("Match(%q, %q) = %v", c.pattern, c.name, got)
		}
	}
}
