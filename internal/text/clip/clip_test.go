package clip_test

import (
	"testing"

	"github.com/joinery-mcp/joinery/internal/text/clip"
)

func TestTextCountsCharacters(t *testing.T) {
	for text, want := range map[string]string{"": "", "abc": "abc", "abcd": "abc…", "åäö": "åäö", "日本語です": "日本語…"} {
		if got := clip.Text(text, 3); got != want {
			t.Errorf("Text(%q, 3) = %q, want %q", text, got, want)
		}
	}
}
