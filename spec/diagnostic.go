package spec

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Pos is a place in a source file. Line and Col count from 1.
type Pos struct {
	File string `json:"file"`
	Line int    `json:"line"`
	Col  int    `json:"col"`
}

func (p Pos) String() string {
	return fmt.Sprintf("%s:%d:%d", p.File, max(p.Line, 1), max(p.Col, 1))
}

// Severity says whether a diagnostic stops the work.
type Severity string

// The severities. Only Error stops the work; a Note records a repair.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
	Note    Severity = "note"
)

// A Diagnostic is one finding. Its message reads "what is wrong; how to fix it".
type Diagnostic struct {
	Pos
	Severity Severity `json:"severity"`
	Rule     string   `json:"rule"`
	Message  string   `json:"message"`
}

func (d Diagnostic) String() string {
	label := ""
	if d.Severity != Error {
		label = string(d.Severity) + ": "
	}
	return fmt.Sprintf("%s: %s%s [%s]", d.Pos, label, d.Message, d.Rule)
}

// Diagnostics collects findings, so that one run reports them all.
type Diagnostics []Diagnostic

// Errorf adds an error.
func (ds *Diagnostics) Errorf(pos Pos, rule, format string, args ...any) {
	*ds = append(*ds, Diagnostic{pos, Error, rule, fmt.Sprintf(format, args...)})
}

// Warnf adds a warning.
func (ds *Diagnostics) Warnf(pos Pos, rule, format string, args ...any) {
	*ds = append(*ds, Diagnostic{pos, Warning, rule, fmt.Sprintf(format, args...)})
}

// Notef adds a note.
func (ds *Diagnostics) Notef(pos Pos, rule, format string, args ...any) {
	*ds = append(*ds, Diagnostic{pos, Note, rule, fmt.Sprintf(format, args...)})
}

// Sorted returns the findings by position, each once.
func (ds Diagnostics) Sorted() Diagnostics {
	return slices.Compact(slices.SortedFunc(slices.Values(ds), func(a, b Diagnostic) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Col, b.Col),
			cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Message, b.Message))
	}))
}

// Err returns the errors among ds as one error of type Diagnostics, or nil.
func (ds Diagnostics) Err() error {
	errs := slices.DeleteFunc(ds.Sorted(), func(d Diagnostic) bool { return d.Severity != Error })
	if len(errs) == 0 {
		return nil
	}
	return errs
}

func (ds Diagnostics) Error() string {
	lines := make([]string, len(ds))
	for i, d := range ds {
		lines[i] = d.String()
	}
	return strings.Join(lines, "\n")
}
