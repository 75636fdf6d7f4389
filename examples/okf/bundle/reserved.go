package bundle

import (
	"time"

	"github.com/joinery-mcp/joinery/examples/okf/frontmatter"
	"github.com/joinery-mcp/joinery/examples/okf/outline"
)

func (c *checked) checkIndex(doc *frontmatter.Document, b Bundle) {
	fail := func(code, format string, args ...any) { c.add(Error, code, "", "8", format, args...) }
	if c.file != Index && doc.Fenced() {
		fail("index_frontmatter", "only the top index may have frontmatter")
	}
	if c.file == Index && b.Declaration().malformed() {
		c.add(Error, "version_malformed", versionKey, "12", `%s must be given once, as a version such as "0.2"`, versionKey)
	}
	// empty is the last heading, until it has entries or headings under it.
	var empty *outline.Block
	headed := false
	for _, block := range c.outline().Blocks {
		switch block.Kind {
		case outline.Heading:
			if empty != nil && block.Level <= empty.Level {
				fail("index_group_empty", "the group %q has no entries", empty.Text)
			}
			empty, headed = &block, true
		case outline.List:
			if !headed {
				fail("index_entry_ungrouped", "entries come before the first heading")
			}
			empty = nil
			if block.Unlinked > 0 {
				fail("index_entry_unlinked", "%d of a list's entries have no link", block.Unlinked)
			}
		default:
		}
	}
	if empty != nil {
		fail("index_group_empty", "the group %q has no entries", empty.Text)
	}
}

func (c *checked) checkLog() {
	fail := func(code, format string, args ...any) { c.add(Error, code, "", "9", format, args...) }
	date, empty := "", false
	closeGroup := func() {
		if empty {
			fail("log_group_empty", "%s has no entries", date)
		}
	}
	for _, block := range c.outline().Blocks {
		switch {
		case block.Level == 2:
			closeGroup()
			if _, err := time.Parse(time.DateOnly, block.Text); err != nil {
				fail("log_date_malformed", "the heading %q is not a date in the form YYYY-MM-DD", block.Text)
			} else if aMoment.fits(date) && block.Text > date {
				fail("log_order", "%s comes after %s; the newest goes first", block.Text, date)
			}
			date, empty = block.Text, true
		case block.Kind == outline.List && date == "":
			fail("log_entry_undated", "entries come before the first date")
		case block.Kind == outline.List:
			empty = false
		case block.Kind != outline.Unseen && date != "":
			fail("log_entry_malformed", "%s holds something other than a list", date)
		}
	}
	closeGroup()
}
