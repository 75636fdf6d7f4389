package bundle

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/joinery-mcp/joinery/examples/okf/frontmatter"
	"github.com/joinery-mcp/joinery/examples/okf/outline"
	"github.com/joinery-mcp/joinery/examples/okf/parallel"
)

// Severity says whether a diagnostic breaks conformance, which only Error does.
type Severity string

// The severities.
const (
	Error Severity = "ERROR"
	Warn  Severity = "WARN"
	Info  Severity = "INFO"
)

// A Diagnostic is a finding. Section is of the 0.2 specification, and empty for a rule of this server's.
type Diagnostic struct {
	Severity                            Severity
	Code, File, Field, Section, Message string
}

// Diagnostics are findings, the gravest first.
type Diagnostics []Diagnostic

// Count returns how many have a severity.
func (all Diagnostics) Count(severity Severity) (n int) {
	for _, d := range all {
		if d.Severity == severity {
			n++
		}
	}
	return n
}

func (all Diagnostics) sorted() Diagnostics {
	rank := map[Severity]int{Error: 0, Warn: 1, Info: 2}
	slices.SortStableFunc(all, func(a, b Diagnostic) int {
		return cmp.Or(rank[a.Severity]-rank[b.Severity], strings.Compare(a.File, b.File))
	})
	return all
}

// A report gathers the diagnostics of one file.
type report struct {
	file string
	Diagnostics
}

func (r *report) add(severity Severity, code, field, section, format string, args ...any) {
	r.Diagnostics = append(r.Diagnostics, Diagnostic{severity, code, r.file, field, section, fmt.Sprintf(format, args...)})
}

func (r *report) unreadable(err error) {
	code := "frontmatter_invalid"
	if errors.Is(err, frontmatter.ErrEncoding) {
		code = "invalid_utf8"
	}
	r.add(Error, code, "", "11", "%v", err)
}

// A Validation is the check of each of a bundle's Markdown files for conformance.
// Its methods add the checks that only give guidance.
type Validation struct {
	bundle Bundle
	files  []*checked
}

type checked struct {
	report
	concept *Concept
	// outline is nil if the file cannot be read.
	outline func() *outline.Outline
}

// Validate checks the bundle's conformance.
func (b Bundle) Validate(ctx context.Context) (*Validation, error) {
	files, err := parallel.Map(ctx, b.files(isMarkdown), func(file string) (*checked, error) { return b.check(file), nil })
	return &Validation{b, files}, err
}

func (b Bundle) check(file string) *checked {
	c, parse := &checked{report: report{file: file}}, frontmatter.Parse
	if isConcept(file) {
		parse = parseConcept
	}
	doc, err := parse(b[file])
	switch {
	case err != nil:
		c.unreadable(err)
	case isConcept(file):
		c.concept = project(file, doc)
		c.outline = c.concept.outline
		if c.concept.Type == "" {
			c.add(Error, "type_missing", "type", "4.1", "type must be given once, as a string that is not empty")
		}
	case path.Base(file) == Index:
		c.outline = lazyOutline(doc)
		c.checkIndex(doc, b)
	default:
		c.outline = lazyOutline(doc)
		c.checkLog()
	}
	return c
}

// Scanned counts the files that were checked.
func (v *Validation) Scanned() int { return len(v.files) }

// Diagnostics returns what has been found.
func (v *Validation) Diagnostics() (all Diagnostics) {
	for _, file := range v.files {
		all = append(all, file.Diagnostics...)
	}
	return all.sorted()
}

// Strict adds the guidance of a version. With a time, that includes staleness.
func (v *Validation) Strict(ctx context.Context, version Version, asOf string) error {
	return parallel.Each(ctx, v.files, func(c *checked) error {
		if c.concept != nil && version.Effective == v01 {
			c.strict01(c.concept)
		} else if c.concept != nil {
			c.strict02(c.concept, asOf)
		}
		return nil
	})
}

func (r *report) strict01(c *Concept) {
	for _, f := range [][2]string{{"title", c.Title}, {"description", c.Description}, {"tags", strings.Join(c.Tags, "")}, {"timestamp", c.timestamp}} {
		if f[1] == "" {
			r.add(Warn, "field_missing", f[0], "4.1", "%s is recommended", f[0])
		}
	}
	if c.timestamp != "" && !aTime.fits(c.timestamp) {
		r.add(Warn, "malformed_field", "timestamp", "13.1", "timestamp must be %s", aTime.name)
	}
	if _, err := url.Parse(c.Resource); err != nil || strings.ContainsAny(c.Resource, " \t") {
		r.add(Warn, "malformed_field", "resource", "4.1", "resource must be a URI")
	}
	for _, section := range c.citationSections() {
		entries := slices.DeleteFunc(citations(c.Body, section), func(entry citation) bool { return entry.number == 0 })
		for i, entry := range entries {
			if entry.number != i+1 {
				r.add(Warn, "citation_numbering", "", "", "citation %d has the number %d", i+1, entry.number)
				break
			}
		}
	}
}

func (r *report) strict02(c *Concept, asOf string) {
	r.Diagnostics = append(r.Diagnostics, c.faults.Diagnostics...)
	seen := map[string]bool{}
	for _, source := range c.Sources {
		id := outline.Normalize(source.ID)
		if seen[id] && id != "" {
			r.add(Warn, "source_id_duplicate", "sources", "5.1", "several sources have the id %q", source.ID)
		}
		seen[id] = true
	}
	for _, a := range c.Attributions() {
		if a.Sources == nil {
			r.add(Warn, "footnote_unmatched", "sources", "5.1", "no source has the id of the footnote [^%s]", a.ID)
		}
	}
	if !c.FromCitations && c.Sources != nil && c.citationSections() != nil {
		r.add(Warn, "citations_ignored", "sources", "13.1", "the Citations section is not read, because there are sources")
	}
	if c.Contract != nil {
		if blocks := len(computationCode(c.outline())); c.Contract.File == "" && blocks != 1 || c.Contract.File != "" && blocks > 0 {
			r.add(Warn, "computation_unusable", "computation", "10.3", "give the code either as one block under # Computation or as a file")
		}
	}
	if stale := c.Stale(asOf); stale != nil && *stale {
		r.add(Warn, "stale", "stale_after", "5.5", "the concept is stale since %s", c.StaleAfter)
	}
}

func (v *Validation) byPath() map[string]*checked {
	files := make(map[string]*checked, len(v.files))
	for _, c := range v.files {
		if c.outline != nil {
			files[c.file] = c
		}
	}
	return files
}

// Links reports links to files and anchors that are not in the bundle.
func (v *Validation) Links(ctx context.Context) error {
	readable, folders := v.byPath(), map[string]bool{}
	for file := range v.bundle {
		for dir := path.Dir(file); !folders[dir]; dir = path.Dir(dir) {
			folders[dir] = true
		}
	}
	return parallel.Each(ctx, v.files, func(c *checked) error {
		if c.outline == nil {
			return nil
		}
		for _, link := range c.outline().Links {
			switch file, fragment := resolve(c.file, link.Target); {
			case file == "" || folders[file]:
			case !v.bundle.has(file):
				c.add(Info, "link_target_missing", "", "6.1", "the bundle has no %s", link.Target)
			case fragment != "" && readable[file] != nil && !readable[file].outline().Anchors[fragment]:
				c.add(Warn, "link_anchor_missing", "", "", "%s has no heading for #%s", file, fragment)
			}
		}
		return nil
	})
}

// Orphans reports the concepts that their folder's index does not list.
func (v *Validation) Orphans() {
	readable, listings := v.byPath(), map[string]map[string]bool{}
	for _, c := range v.files {
		if c.concept == nil {
			continue
		}
		index := path.Join(path.Dir(c.file), Index)
		listed, seen := listings[index]
		switch {
		case !seen && readable[index] != nil:
			listed = map[string]bool{}
			for _, link := range readable[index].outline().Links {
				file, _ := resolve(index, link.Target)
				listed[file] = true
			}
		case !seen && !v.bundle.has(index):
			c.Diagnostics = append(c.Diagnostics, Diagnostic{Severity: Info, Code: "index_missing", File: index, Message: "the folder has concepts, and no index"})
		}
		listings[index] = listed
		if listed != nil && !listed[c.file] {
			c.add(Warn, "orphan", "", "", "%s does not list the concept", index)
		}
	}
}

// Review checks files that are about to be written to the bundle, strictly.
// Conformance is a matter of each file alone, so faults in the others do not count.
func (b Bundle) Review(ctx context.Context, writes Bundle) (Diagnostics, error) {
	if writes.has(Index) {
		b = writes
	}
	v, err := writes.Validate(ctx)
	if err != nil {
		return nil, err
	}
	err = v.Strict(ctx, b.Declaration().Auto(), "")
	return v.Diagnostics(), err
}
