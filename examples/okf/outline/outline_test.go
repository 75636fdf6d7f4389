package outline

import (
	"slices"
	"strings"
	"testing"
)

func TestWhatNestsTooDeeplyIsText(t *testing.T) {
	const many = 50_000
	for _, opener := range []string{"- ", ">", "[^a]: ", "[a](", "[a](<"} {
		o := Parse(strings.Repeat(opener, many) + "\n\n# End\n[a](b(c).md)")

		if len(o.Blocks) != 3 || len(o.Definitions) > 3*deepest || !slices.Equal(o.Links, []Link{{"a", "b(c).md"}}) {
			t.Errorf("%q: got %d blocks, %d definitions and the links %v", opener, len(o.Blocks), len(o.Definitions), o.Links)
		}
	}
}

func TestASectionRunsToTheNextFirstLevelHeading(t *testing.T) {
	const section = "# A\r\ntext\r\n## B\r\n```\r\n# C\r\n```\r\n\r\n"
	text := "> # A\r\n\r\n" + section + "D\r\n===\r\n"

	sections := Parse(text).Sections("A")

	if len(sections) != 1 || text[sections[0].Start:sections[0].End] != section {
		t.Errorf("got %+v", sections)
	}
}
