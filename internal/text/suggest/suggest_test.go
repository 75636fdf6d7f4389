package suggest_test

import (
	"testing"

	"github.com/joinery-mcp/joinery/internal/text/suggest"
)

func TestHint(t *testing.T) {
	for name, want := range map[string]string{
		"hideField":   `did you mean "hideFields"?`,
		"hide_fields": `did you mean "hideFields"?`,
		"opne":        `did you mean "open"?`,
		"xy":          "use one of -open, done, hideFields, id, open",
	} {
		if got := suggest.Hint(name, []string{"-open", "done", "hideFields", "id", "open"}); got != want {
			t.Errorf("Hint(%q) = %s, want %s", name, got, want)
		}
	}
}
