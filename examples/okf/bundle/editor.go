package bundle

import (
	"slices"
	"strconv"
	"strings"

	fm "github.com/joinery-mcp/joinery/examples/okf/frontmatter"
	"github.com/joinery-mcp/joinery/examples/okf/outline"
)

// An Editor changes one concept. Each method states a result, so repeating it changes nothing.
type Editor struct{ doc *fm.Document }

func (e Event) yaml() fm.Value {
	return fm.Map(fm.F("by", fm.String(e.By)), fm.F("at", fm.Time(e.At)))
}

func (w *Window) yaml() fm.Value {
	if w == nil {
		return fm.Value{}
	}
	return fm.Map(fm.F("from", fm.Time(w.From)), fm.F("to", fm.Time(w.To)))
}

func (s Source) yaml() fm.Value {
	return fm.Map(
		fm.F("id", fm.String(s.ID)), fm.F("resource", fm.String(s.Resource)), fm.F("title", fm.String(s.Title)),
		fm.F("author", fm.String(s.Author)), fm.F("usage_count", fm.Literal(s.UsageCount)),
		fm.F("last_modified", fm.Time(s.LastModified)), fm.F("usage_window", s.Window.yaml()),
	)
}

// SetGenerated says who wrote the concept.
func (e Editor) SetGenerated(event Event) { e.doc.Set(event.yaml(), "generated") }

// SetLifecycle sets both keys. An empty value removes its key.
func (e Editor) SetLifecycle(status, staleAfter string) {
	e.doc.Set(fm.String(status), "status")
	e.doc.Set(fm.Time(staleAfter), "stale_after")
}

// verifications returns the paths of the entries that record an event.
func (e Editor) verifications(event Event) [][]string {
	return e.entries("verified", func(v fm.Value) bool {
		return v.Get("by").Text() == event.By && sameTime(v.Get("at").Text(), event.At)
	})
}

// entries returns the paths of a list's items that match. A lone mapping is a list of one.
func (e Editor) entries(key string, matches func(fm.Value) bool) (paths [][]string) {
	list := e.doc.Get(key)
	switch {
	case list.IsMap() && key == "verified":
		if matches(list) {
			return [][]string{{key}}
		}
	case list.Present() && !list.IsList() && !list.IsNull():
		e.doc.Refuse("%s is not one list", key)
	}
	for i, item := range list.Items() {
		if matches(item) {
			paths = append(paths, []string{key, strconv.Itoa(i)})
		}
	}
	return paths
}

// EnsureVerification adds a verification, unless it is there.
func (e Editor) EnsureVerification(event Event) {
	if e.verifications(event) == nil {
		e.doc.Append(event.yaml(), "verified")
	}
}

// RemoveVerification removes every record of a verification.
func (e Editor) RemoveVerification(event Event) {
	for _, path := range slices.Backward(e.verifications(event)) {
		e.doc.Set(fm.Value{}, path...)
	}
}

// source returns the path of the one source that matches, or nil.
func (e Editor) source(matches func(Source) bool) []string {
	paths := e.entries("sources", func(v fm.Value) bool { return matches(field{Value: v, faults: new(report)}.source()) })
	if len(paths) > 1 {
		e.doc.Refuse("%d sources match, and the edit needs one", len(paths))
	}
	if paths == nil {
		return nil
	}
	return paths[0]
}

// selects compares ids or, if s has none, all else.
func (s Source) selects(other Source) bool {
	if s.ID != "" {
		return outline.Normalize(s.ID) == outline.Normalize(other.ID)
	}
	sameWindow := s.Window == other.Window || s.Window != nil && other.Window != nil && *s.Window == *other.Window
	s.Window, other.Window = nil, nil
	return sameWindow && s == other
}

// PutSource adds a source, or replaces the one that has its id. Without an id, its resource stands for one.
func (e Editor) PutSource(s Source) {
	path := e.source(s.selects)
	if path == nil && s.ID == "" {
		path = e.source(func(other Source) bool { return other.ID == "" && other.Resource == s.Resource })
	}
	if path == nil {
		e.doc.Append(s.yaml(), "sources")
	} else {
		e.doc.Set(s.yaml(), path...)
	}
}

// RemoveSource removes the source that has selector's id or, if it has none, equals it.
func (e Editor) RemoveSource(selector Source) {
	if path := e.source(selector.selects); path != nil {
		e.doc.Set(fm.Value{}, path...)
	}
}

// SetWindow sets the window of a source, or for the zero Source the shared one. Nil removes it.
func (e Editor) SetWindow(selector Source, w *Window) {
	var path []string
	if selector != (Source{}) {
		path = e.source(selector.selects)
		if path == nil {
			selector.Window = w // as the source is once this edit has been made
			path = e.source(selector.selects)
		}
		if path == nil {
			e.doc.Refuse("no source matches, so its window cannot be set")
		}
	}
	e.doc.Set(w.yaml(), append(path, "usage_window")...)
}

// PutContract makes the concept an Attested Computation.
func (e Editor) PutContract(c Contract) {
	var parameters, receipt []fm.Value
	for _, p := range c.Parameters {
		parameters = append(parameters, fm.Map(fm.F("name", fm.String(p.Name)), fm.F("type", fm.String(p.Type)), fm.F("required", fm.Literal(strconv.FormatBool(p.Required)))))
	}
	for _, name := range c.Receipt {
		receipt = append(receipt, fm.String(name))
	}
	e.doc.Set(fm.String(attestedComputation), "type")
	e.doc.Set(fm.String(c.Runtime), "runtime")
	e.doc.Set(fm.List(parameters...), "parameters")
	e.doc.Set(fm.String(c.File), "computation")
	e.doc.Set(fm.Map(fm.F("resource", fm.String(c.Executor)), fm.F("receipt", fm.List(receipt...))), "executor")
	e.doc.Set(fm.Map(fm.F("resource", fm.String(c.Attester))), "attester")
	e.putCode(c.Code, c.Language)
}

const computationTitle = "Computation"

func computationCode(o *outline.Outline) (code []outline.Block) {
	for _, section := range o.Sections(computationTitle) {
		code = append(code, slices.DeleteFunc(section.Blocks, func(b outline.Block) bool { return b.Kind != outline.Code })...)
	}
	return code
}

// putCode makes code the one block under # Computation. With no code, there is to be none.
func (e Editor) putCode(code, language string) {
	body, newline := e.doc.Body, e.doc.Newline
	lines := func(text string) string {
		return strings.ReplaceAll(strings.TrimSuffix(strings.ReplaceAll(text, "\r\n", "\n"), "\n"), "\n", newline)
	}
	done := func(blocks []outline.Block) bool {
		return code == "" && blocks == nil || code != "" && len(blocks) == 1 && lines(blocks[0].Text) == lines(code) && blocks[0].Language == language
	}
	fenced := ""
	if code != "" {
		longest := 2
		for run := range strings.FieldsFuncSeq(code, func(r rune) bool { return r != '`' }) {
			longest = max(longest, len(run))
		}
		fence := strings.Repeat("`", longest+1)
		fenced = fence + language + newline + lines(code) + newline + fence + newline
	}
	o := outline.Parse(body)
	switch sections, blocks := o.Sections(computationTitle), computationCode(o); {
	case done(blocks):
		return
	case len(sections) > 1 || len(blocks) > 1:
		e.doc.Refuse("the body has several Computation sections, or several code blocks in one")
	case blocks != nil:
		body = body[:blocks[0].Start] + fenced + body[blocks[0].End:]
	case sections != nil:
		at := sections[0].Heading.End
		body = e.endBlock(body[:at]) + fenced + newline + body[at:]
	default:
		body = e.endBlock(body) + "# " + computationTitle + newline + newline + fenced
	}
	e.doc.Body = body
	if !done(computationCode(outline.Parse(body))) {
		e.doc.Refuse("the body cannot take the code; look for a code fence or HTML block that is not closed")
	}
}

// endBlock makes text end in a blank line.
func (e Editor) endBlock(text string) string {
	for text != "" && !strings.HasSuffix(text, "\n\n") && !strings.HasSuffix(text, "\n\r\n") {
		text += e.doc.Newline
	}
	return text
}
