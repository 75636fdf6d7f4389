package bundle

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/joinery-mcp/joinery/examples/okf/frontmatter"
	"github.com/joinery-mcp/joinery/examples/okf/outline"
)

// A Concept holds those of a file's values that are well formed. An empty string is a missing one.
type Concept struct {
	ID, Path, YAML, Body               string
	Type, Title, Description, Resource string
	Tags                               []string
	Sources                            []Source
	Window                             *Window
	Generated                          *Event
	Verified                           []Event
	Status                             Status
	StaleAfter                         string
	Contract                           *Contract
	// FromTimestamp and FromCitations say that Generated and Sources come from their 0.1 forms.
	FromTimestamp, FromCitations bool

	timestamp string
	// undated says that stale_after is there, but malformed.
	undated   bool
	relations []relation
	// faults are the values that were left out.
	faults  report
	outline func() *outline.Outline
}

// A Source is something that a concept derives from.
type Source struct {
	Resource, ID, Title, Author, UsageCount, LastModified string
	Window                                                *Window
}

// A Window is the period that a usage count covers.
type Window struct{ From, To string }

// An Event is who generated or verified a concept, and when.
type Event struct{ By, At string }

// A Status is a concept's place in its lifecycle. Effective is empty if Raw is malformed.
type Status struct {
	Present        bool
	Raw, Effective string
}

// A Contract says how an Attested Computation is run and checked.
type Contract struct {
	Runtime            string
	Parameters         []Parameter
	Executor, Attester string
	Receipt            []string
	// File names the code. A contract to write may have Code instead, for the body.
	File, Code, Language string
}

// A Parameter is a value that an agent gives to a computation.
type Parameter struct {
	Name     string
	Required bool
	Type     string
}

type relation struct{ kind, target string }

const attestedComputation = "Attested Computation"

// Concept reads one file as a concept.
func (b Bundle) Concept(file string) (*Concept, error) {
	doc, err := parseConcept(b[file])
	if err != nil {
		return nil, fmt.Errorf("%w: %s: %w", ErrUnreadable, file, err)
	}
	return project(file, doc), nil
}

// Trust returns the tier that the verifications give.
func (c *Concept) Trust() string {
	switch {
	case slices.ContainsFunc(c.Verified, func(e Event) bool { return strings.HasPrefix(e.By, "human:") }):
		return "human-reviewed"
	case len(c.Verified) > 0:
		return "machine-confirmed"
	}
	return "unverified"
}

// Stale reports whether the concept is stale at a time, or nil if that is unknown. It never reads the clock.
func (c *Concept) Stale(asOf string) *bool {
	now, known := parseTimeOrDate(asOf)
	if !known || c.undated {
		return nil
	}
	limit, limited := parseTimeOrDate(c.StaleAfter)
	return new(limited && !now.Before(limit))
}

// An Attribution joins the footnotes of one label to the sources of that id.
type Attribution struct {
	ID, Normalized string
	Sources        []Source
	// References holds each marker's label, as it is spelt.
	References  []string
	Definitions []outline.Definition
}

// Attributions returns one for each footnote label, in order of appearance.
func (c *Concept) Attributions() (all []*Attribution) {
	if !strings.Contains(c.Body, "[^") {
		return nil
	}
	byLabel := map[string]*Attribution{}
	of := func(label string) *Attribution {
		key := outline.Normalize(label)
		if byLabel[key] == nil {
			byLabel[key] = &Attribution{ID: label, Normalized: key}
			all = append(all, byLabel[key])
		}
		return byLabel[key]
	}
	for _, marker := range c.outline().Footnotes {
		a := of(marker.Label)
		a.References = append(a.References, marker.Label)
	}
	for _, definition := range c.outline().Definitions {
		a := of(definition.Label)
		a.Definitions = append(a.Definitions, definition)
	}
	for _, source := range c.Sources {
		if a := byLabel[outline.Normalize(source.ID)]; a != nil {
			a.Sources = append(a.Sources, source)
		}
	}
	return all
}

// references returns the files of the concepts that the body links to, sorted. They need not exist.
func (c *Concept) references() (files []string) {
	for _, link := range c.outline().Links {
		if file, _ := resolve(c.Path, link.Target); isConcept(file) && !strings.HasPrefix(link.Target, "#") && !strings.HasPrefix(file, "../") {
			files = append(files, file)
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}

func lazyOutline(doc *frontmatter.Document) func() *outline.Outline {
	body := doc.Body
	return sync.OnceValue(func() *outline.Outline { return outline.Parse(body) })
}
