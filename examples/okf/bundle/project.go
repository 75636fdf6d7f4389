package bundle

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	fm "github.com/joinery-mcp/joinery/examples/okf/frontmatter"
)

func parseConcept(text string) (*fm.Document, error) {
	doc, err := fm.Parse(text)
	if err == nil && !doc.Fenced() {
		err = errors.New("the file does not start with frontmatter between --- lines")
	}
	return doc, err
}

// A shape is what a scalar must be.
type shape struct {
	name string
	fits func(string) bool
}

var (
	aText    = shape{"text", func(s string) bool { return strings.TrimSpace(s) != "" }}
	anActor  = shape{"human:<id>, process:<id> or <tool>/<version>", regexp.MustCompile(`^(human:|process:|[^\s/:]+/)\S+$`).MatchString}
	aTime    = shape{"a date and time with an offset", func(s string) bool { _, ok := instant(s); return ok }}
	aMoment  = shape{"a date, or a date and time with an offset", func(s string) bool { _, ok := parseTimeOrDate(s); return ok }}
	aCount   = shape{"a whole number", regexp.MustCompile(`^[0-9]+$`).MatchString}
	aBoolean = shape{"true or false", func(s string) bool { return strings.EqualFold(s, "true") || strings.EqualFold(s, "false") }}
	aStatus  = shape{"draft, stable or deprecated", func(s string) bool { return slices.Contains([]string{"draft", "stable", "deprecated"}, s) }}
)

// A field is a value that is being read. It reports what is wrong with it.
type field struct {
	fm.Value
	name, section string
	faults        *report
}

func (f field) get(key string) field {
	return field{f.Get(key), strings.TrimPrefix(f.name+"."+key, "."), f.section, f.faults}
}

func (f field) in(section string) field {
	f.section = section
	return f
}

func (f field) must(be string) {
	f.faults.add(Warn, "malformed_field", f.name, f.section, "%s must be %s", f.name, be)
}

func (f field) required(s shape) string {
	if !s.fits(f.Text()) {
		f.must(s.name)
		return ""
	}
	return f.Text()
}

func (f field) optional(s shape) string {
	if !f.Present() {
		return ""
	}
	return f.required(s)
}

// isMap reports whether there is a mapping to read.
func (f field) isMap() bool {
	if f.Present() && !f.IsMap() {
		f.must("a mapping")
	}
	return f.IsMap()
}

func (f field) items() (items []field) {
	if f.Present() && !f.IsList() {
		f.must("a list")
	}
	for i, item := range f.Items() {
		items = append(items, field{item, fmt.Sprintf("%s[%d]", f.name, i), f.section, f.faults})
	}
	return items
}

func (f field) texts() (texts []string) {
	for _, item := range f.items() {
		if text := item.required(aText); text != "" {
			texts = append(texts, text)
		}
	}
	return texts
}

func (f field) window() *Window {
	if !f.isMap() {
		return nil
	}
	w := &Window{f.get("from").required(aMoment), f.get("to").required(aMoment)}
	from, okFrom := parseTimeOrDate(w.From)
	to, okTo := parseTimeOrDate(w.To)
	if !okFrom || !okTo {
		return nil
	}
	if from.After(to) {
		f.faults.add(Warn, "window_reversed", f.name, f.section, "%s ends before it starts", f.name)
	}
	return w
}

func (f field) source() Source {
	return Source{
		Resource: f.get("resource").required(aText), ID: f.get("id").optional(aText), Title: f.get("title").optional(aText),
		Author: f.get("author").optional(aText), UsageCount: f.get("usage_count").optional(aCount),
		LastModified: f.get("last_modified").optional(aMoment), Window: f.get("usage_window").window(),
	}
}

func (f field) verifications() (events []Event) {
	items := []field{f}
	if !f.IsMap() {
		items = f.items()
	}
	for _, item := range items {
		if e := (Event{item.get("by").required(anActor), item.get("at").required(aTime)}); e.By != "" && e.At != "" {
			events = append(events, e)
		}
	}
	return events
}

func (f field) contract() *Contract {
	c := &Contract{Runtime: f.get("runtime").required(aText), File: f.get("computation").optional(aText)}
	for _, item := range f.get("parameters").items() {
		required, _ := strconv.ParseBool(item.get("required").optional(aBoolean)) // missing is false
		if p := (Parameter{item.get("name").required(aText), required, item.get("type").required(aText)}); p.Name != "" {
			c.Parameters = append(c.Parameters, p)
		}
	}
	if executor := f.get("executor"); executor.isMap() {
		c.Executor, c.Receipt = executor.get("resource").required(aText), executor.get("receipt").texts()
	}
	if attester := f.get("attester"); attester.isMap() {
		c.Attester = attester.get("resource").required(aText)
	}
	return c
}

func project(file string, doc *fm.Document) *Concept {
	c := &Concept{ID: idOf(file), Path: file, YAML: doc.YAML(), Body: doc.Body, faults: report{file: file}, outline: lazyOutline(doc)}
	top := field{doc.Root(), "", "4.1", &c.faults}
	if kind := top.get("type"); kind.IsString() && aText.fits(kind.Text()) {
		c.Type = kind.Text()
	}
	c.Title, c.Description = top.get("title").optional(aText), top.get("description").optional(aText)
	c.Resource, c.Tags = top.get("resource").optional(aText), top.get("tags").texts()
	c.timestamp = top.get("timestamp").Text()

	c.Window = top.in("5.1").get("usage_window").window()
	c.readSources(top.in("5.1").get("sources"))

	if generated := top.in("5.2").get("generated"); generated.isMap() {
		c.Generated = &Event{generated.get("by").required(anActor), generated.get("at").optional(aTime)}
	} else if !generated.Present() && aMoment.fits(c.timestamp) {
		c.Generated, c.FromTimestamp = &Event{At: c.timestamp}, true
	}
	c.Verified = top.in("5.2").get("verified").verifications()

	c.Status = Status{Effective: "stable"}
	if status := top.in("5.4").get("status"); status.Present() {
		c.Status = Status{true, status.Text(), status.required(aStatus)}
	}
	staleAfter := top.in("5.5").get("stale_after")
	c.StaleAfter = staleAfter.optional(aMoment)
	c.undated = staleAfter.Present() && c.StaleAfter == ""

	if c.Type == attestedComputation {
		c.Contract = top.in("10.2").contract()
	}
	for _, kind := range top.Get("relations").Fields() {
		for _, item := range kind.Value.Items() {
			if target := item.Get("target").Text(); target != "" {
				c.relations = append(c.relations, relation{kind.Key, target})
			}
		}
	}
	return c
}

func (c *Concept) readSources(sources field) {
	if !sources.Present() {
		for _, section := range c.citationSections() {
			for _, entry := range citations(c.Body, section) {
				if entry.number > 0 {
					source, _ := entry.source()
					source.Resource = cmp.Or(source.Resource, entry.text)
					c.Sources, c.FromCitations = append(c.Sources, source), true
				}
			}
		}
	}
	for _, item := range sources.items() {
		source := item.source()
		if source.UsageCount != "" && source.Window == nil && c.Window == nil {
			c.faults.add(Warn, "usage_window_missing", item.name+".usage_count", "5.1", "%s has a usage_count, and no usage_window", item.name)
		}
		if source.Resource != "" {
			c.Sources = append(c.Sources, source)
		}
	}
}
