package bundle

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	fm "github.com/joinery-mcp/joinery/examples/okf/frontmatter"
	"github.com/joinery-mcp/joinery/examples/okf/outline"
)

// A sourceName says which source a citation becomes.
type sourceName struct {
	number int
	text   string
	source Source
}

func (s *step) inFile(span outline.Span) outline.Span {
	return outline.Span{Start: s.offset + span.Start, End: s.offset + span.End}
}

func (s *step) askAbout(entry citation, code, action, format string, args ...any) {
	b := s.ask(code, action, s.inFile(entry.Span), "citation %d (%.200s) %s", entry.number, entry.text, fmt.Sprintf(format, args...))
	b.Number, b.Entry = entry.number, entry.text
}

// citations turns the Citations section into sources and footnotes.
func (s *step) citations() {
	sections := s.concept.citationSections()
	var entries []citation
	for _, section := range sections {
		s.out.Evidence = append(s.out.Evidence, Evidence{"citations", s.concept.Path, s.inFile(section.Span)})
		entries = append(entries, citations(s.doc.Body, section)...)
	}
	switch stray := slices.IndexFunc(entries, func(c citation) bool { return c.number == 0 }); {
	case len(sections) > 1:
		s.ask("citations_repeated", "normalize_citations_section", s.inFile(sections[1].Span), "the body has several Citations sections")
	case stray >= 0:
		s.ask("citations_malformed", "normalize_citations_section", s.inFile(entries[stray].Span), "each line under Citations must be one numbered or bulleted citation")
	case sections != nil && s.doc.Get("sources").Present():
		s.ask("citations_beside_sources", "reconcile_sources_and_citations", s.inFile(sections[0].Span), "the concept has both sources and a Citations section")
	default:
		if sources := s.sourcesOf(entries); sections != nil && s.out.Blockers == nil {
			s.rewrite(sections[0], entries, sources)
		}
	}
}

// match returns the sources that the caller has named for each entry.
func (s *step) match(entries []citation) [][]Source {
	places := map[sourceName][]int{}
	for i, e := range entries {
		for _, key := range []sourceName{{number: e.number}, {text: e.text}, {text: e.line}, {number: e.number, text: e.text}, {number: e.number, text: e.line}} {
			places[key] = append(places[key], i)
		}
	}
	named := make([][]Source, len(entries))
	for _, name := range s.names {
		found := places[sourceName{number: name.number, text: strings.TrimRight(name.text, " \t\r\n")}]
		if found == nil {
			s.out.Diagnostics = append(s.out.Diagnostics, Diagnostic{
				Severity: Warn, Code: "citation_mapping_unused", File: s.concept.Path,
				Message: fmt.Sprintf("no entry under # Citations matches the mapping to %q", name.source.ID),
			})
		}
		for _, i := range found {
			if len(named[i]) < 2 && !slices.Contains(named[i], name.source) {
				named[i] = append(named[i], name.source)
			}
		}
	}
	return named
}

// sourcesOf returns each entry's source, and blocks where that is in doubt.
func (s *step) sourcesOf(entries []citation) []Source {
	footnotes, numbers, labels := map[string]bool{}, map[int]bool{}, map[string]int{}
	for _, a := range s.concept.Attributions() {
		footnotes[a.Normalized] = true
	}
	sources := make([]Source, len(entries))
	for i, named := range s.match(entries) {
		entry := entries[i]
		if named == nil {
			s.askAbout(entry, "citation_unmapped", "provide_citation_mapping", "needs a source_id in citation_mappings")
			continue
		}
		found, certain := entry.source()
		sources[i] = Source{ID: named[0].ID, Resource: cmp.Or(named[0].Resource, found.Resource), Title: cmp.Or(named[0].Title, found.Title)}
		label := outline.Normalize(sources[i].ID)
		switch first, taken := labels[label]; {
		case len(named) > 1:
			s.askAbout(entry, "citation_ambiguous", "disambiguate_citation_entry", "matches several mappings")
		case entry.written && numbers[entry.number]:
			s.askAbout(entry, "citation_ambiguous", "disambiguate_citation_entry", "has the number of another; renumber it in the file")
		case !certain && named[0].Resource == "":
			s.askAbout(entry, "citation_ambiguous", "disambiguate_citation_destination", "has no link, or several; give its mapping a resource")
		case footnotes[label] || taken && (sources[first] != sources[i] || entries[first].text != entry.text):
			s.askAbout(entry, "normalized_footnote_label_collision", "provide_citation_mapping", "cannot have the id %q, which another footnote has", sources[i].ID)
		}
		labels[label], numbers[entry.number] = i, numbers[entry.number] || entry.written
	}
	return sources
}

// rewrite puts a footnote with each citation's own words where the section was, and points the markers at them.
func (s *step) rewrite(section outline.Section, entries []citation, sources []Source) {
	body, newline := s.doc.Body, s.doc.Newline
	var definitions strings.Builder
	var list []fm.Value
	ids, defined := map[string]string{}, map[string]bool{}
	for i, entry := range entries {
		id := sources[i].ID
		if entry.written {
			ids[strconv.Itoa(entry.number)] = id
		}
		if !defined[id] {
			defined[id], list = true, append(list, sources[i].yaml())
			definitions.WriteString("[^" + id + "]: " + entry.text + newline)
		}
	}
	marked := func(from, to int) string {
		var text strings.Builder
		for _, marker := range s.concept.outline().Numbers {
			if id := ids[marker.Label]; id != "" && marker.Start >= from && marker.End <= to {
				text.WriteString(body[from:marker.Start] + "[^" + id + "]")
				from = marker.End
			}
		}
		return text.String() + body[from:to]
	}
	before, end := marked(0, section.Start), section.End
	if entries != nil {
		before, end = s.endBlock(before), entries[len(entries)-1].End
		s.doc.Set(fm.List(list...), "sources")
	}
	s.doc.Body = before + definitions.String() + marked(end, len(body))
}
