package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/joinery-mcp/joinery/internal/text/suggest"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

// The formats that every command has.
const (
	formatText   = "text"
	formatJSON   = "json"
	formatGitHub = "github"
)

// A reporter prints in the format that --format names.
type reporter struct {
	cmd     *cobra.Command
	format  string
	formats []string
}

// newReporter gives cmd the flag --format, with any formats of its own.
func newReporter(cmd *cobra.Command, more ...string) *reporter {
	r := &reporter{cmd, formatText, append([]string{formatText, formatJSON, formatGitHub}, more...)}
	cmd.Flags().Var(r, "format", "how to print findings: "+strings.Join(r.formats, ", "))
	_ = cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(r.formats, cobra.ShellCompDirectiveNoFileComp))
	return r
}

func (r *reporter) String() string { return r.format }
func (r *reporter) Type() string   { return "format" }

func (r *reporter) Set(format string) error {
	if !slices.Contains(r.formats, format) {
		return fmt.Errorf("unknown format; %s", suggest.Hint(format, r.formats))
	}
	r.format = format
	return nil
}

// diagnostics prints the findings, and returns errFindings if one is an error.
// Text goes to standard error, and the formats for programs to standard output.
func (r *reporter) diagnostics(diags spec.Diagnostics) error {
	diags = diags.Sorted()
	if r.format == formatJSON {
		if err := r.json(map[string]spec.Diagnostics{"diagnostics": append(spec.Diagnostics{}, diags...)}); err != nil {
			return err
		}
	} else {
		for _, d := range diags {
			r.diagnostic(d)
		}
	}
	if diags.Err() != nil {
		return errFindings
	}
	return nil
}

func (r *reporter) diagnostic(d spec.Diagnostic) {
	if r.format == formatGitHub {
		fmt.Fprintln(r.cmd.OutOrStdout(), annotation(d))
	} else {
		fmt.Fprintln(r.cmd.ErrOrStderr(), oneLine(d.String()))
	}
}

// json prints v as the command's whole output.
func (r *reporter) json(v any) error {
	data, err := jsonvalue.Indent(v)
	if err == nil {
		_, err = r.cmd.OutOrStdout().Write(data)
	}
	return err
}

// sayf prints a line for people, in the text format only.
func (r *reporter) sayf(format string, args ...any) {
	if r.format == formatText {
		fmt.Fprintf(r.cmd.OutOrStdout(), format+"\n", args...)
	}
}

var (
	annotationData     = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	annotationProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// annotation writes a finding as a workflow command of GitHub Actions.
func annotation(d spec.Diagnostic) string {
	level := string(d.Severity)
	if d.Severity == spec.Note {
		level = "notice"
	}
	return fmt.Sprintf("::%s file=%s,line=%d,col=%d,title=%s::%s", level, annotationProperty.Replace(filepath.ToSlash(d.File)),
		max(d.Line, 1), max(d.Col, 1), annotationProperty.Replace(d.Rule), annotationData.Replace(d.Message))
}

// oneLine spells out control characters, so that a source's text can neither
// start a line of a CI log nor steer a terminal.
func oneLine(text string) string {
	var b strings.Builder
	for _, r := range text {
		if unicode.IsControl(r) {
			b.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// count writes a number with a noun whose plural ends in s.
func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}
