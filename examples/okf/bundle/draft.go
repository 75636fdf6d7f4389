package bundle

import (
	"context"
	"errors"

	fm "github.com/joinery-mcp/joinery/examples/okf/frontmatter"
)

// A Draft gathers edits to a bundle, which stays as it is.
type Draft struct {
	bundle  Bundle
	editors map[string]Editor
}

var errNoConcept = errors.New("there is no such concept")

// Draft starts a set of edits.
func (b Bundle) Draft() *Draft { return &Draft{b, map[string]Editor{}} }

// Concept returns the editor of a concept.
func (d *Draft) Concept(id string) Editor { return d.open(PathOf(id), parseConcept) }

// SetVersion declares a version in the top index, which it creates if need be.
func (d *Draft) SetVersion(version string) {
	d.open(Index, fm.Parse).doc.Set(fm.String(version), versionKey)
}

func (d *Draft) open(file string, parse func(string) (*fm.Document, error)) Editor {
	if _, opened := d.editors[file]; !opened {
		doc, err := parse(d.bundle[file])
		if !d.bundle.has(file) && file != Index {
			err = errNoConcept
		}
		if err != nil {
			doc, _ = fm.Parse("") // it takes the edits, and keeps the error
			doc.Err = err
		}
		d.editors[file] = Editor{doc}
	}
	return d.editors[file]
}

// Finish returns the edited files. They must not be written if a diagnostic is an Error.
func (d *Draft) Finish(ctx context.Context) (Bundle, Diagnostics, error) {
	writes := Bundle{}
	var refusals Diagnostics
	for file, e := range d.editors {
		if e.doc.Err == nil {
			writes[file] = e.doc.String()
			continue
		}
		code := "edit_refused"
		if errors.Is(e.doc.Err, errNoConcept) {
			code = "concept_not_found"
		}
		refusals = append(refusals, Diagnostic{Severity: Error, Code: code, File: file, Message: e.doc.Err.Error()})
	}
	found, err := d.bundle.Review(ctx, writes)
	return writes, append(refusals, found...).sorted(), err
}
