package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/joinery-mcp/joinery/cmd/joinery/internal/baseline"
	"github.com/joinery-mcp/joinery/generator"
	"github.com/joinery-mcp/joinery/internal/source"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/config"
	"github.com/joinery-mcp/joinery/spec/policy"
)

const formatMarkdown = "markdown"

type diffCommand struct {
	*project
	against, policy string
}

func newDiffCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "diff {OLD NEW | --against GITREF [NEW]}",
		Short: "Compare two versions of the contracts",
		Long: "Diff compares two contracts folders, or one with what a git commit holds at the same path. NEW\n" +
			"defaults to the project's. Breaking and security changes exit 1, unless the config accepts them.",
		Example: "  joinery diff --against origin/main --format markdown",
	}
	d := &diffCommand{project: newProject(cmd, formatMarkdown)}
	cmd.Flags().StringVar(&d.against, "against", "", "take the old contracts from this git `ref`")
	cmd.Flags().StringVar(&d.policy, "policy", "", "also show what each role of this policy `file` gains")
	cmd.RunE = func(_ *cobra.Command, args []string) error { return d.run(args) }
	return cmd
}

func (d *diffCommand) run(dirs []string) error {
	if d.against == "" && len(dirs) != 2 || d.against != "" && len(dirs) > 1 {
		return errors.New("name two contracts folders, or give --against a git ref")
	}
	var review config.Review
	var rules *policy.Policy
	ofProject := len(dirs) == 0
	if _, err := os.Stat(d.file); err == nil || ofProject || d.cmd.Flags().Changed("config") {
		var diags spec.Diagnostics
		cfg := config.Load(d.file, &diags)
		if err := diags.Err(); err != nil {
			return fmt.Errorf("cannot use the config:\n%w", err)
		}
		review = cfg.Review
		if ofProject {
			dirs = []string{cfg.Path(cfg.Output)}
		}
	}
	if d.policy != "" {
		var err error
		if rules, err = policy.Load(d.policy); err != nil {
			return fmt.Errorf("cannot use the policy:\n%w", err)
		}
	}
	dir := baseline.Folder(dirs[len(dirs)-1])
	before, after, err := d.versions(baseline.Folder(dirs[0]), dir)
	if err != nil {
		return err
	}
	report, err := generator.Diff(before, after, review, rules)
	if err != nil {
		return err
	}
	if ofProject && d.stale(after) {
		report.Diagnostics.Warnf(spec.Pos{File: d.file}, "OUTPUT_STALE", "the sources say other things than the contracts that were compared; run go generate ./... first")
	}
	if err := d.report(report, dir); err != nil {
		return err
	}
	if report.Blocks() || report.Diagnostics.Err() != nil {
		return errFindings
	}
	return nil
}

func (d *diffCommand) versions(oldDir, newDir string) (before, after *spec.Server, err error) {
	if d.against != "" {
		if after, err = baseline.Read(newDir); err == nil {
			before, err = baseline.ReadCommit(d.cmd.Context(), newDir, d.against, after.Name)
		}
		return before, after, err
	}
	var oldErr error
	var reading sync.WaitGroup
	reading.Go(func() { before, oldErr = baseline.Read(oldDir) })
	after, err = baseline.Read(newDir)
	reading.Wait()
	return before, after, cmp.Or(oldErr, err)
}

// stale reports whether the project's sources no longer give these contracts.
func (d *diffCommand) stale(onDisk *spec.Server) bool {
	_, server, diags, err := d.load()
	if err != nil || diags.Err() != nil {
		return true
	}
	want, wantErr := server.ContractFiles()
	got, gotErr := onDisk.ContractFiles()
	return wantErr != nil || gotErr != nil || !maps.EqualFunc(want, got, bytes.Equal)
}

func (d *diffCommand) report(report *generator.Report, dir string) error {
	if d.format == formatJSON {
		return d.json(report)
	}
	for _, finding := range report.Diagnostics {
		d.diagnostic(finding)
	}
	switch d.format {
	case formatMarkdown:
		_, err := io.WriteString(d.cmd.OutOrStdout(), report.Markdown())
		return err
	case formatGitHub:
		files := map[string]*source.Node{}
		for _, change := range report.Changes {
			path := filepath.Join(dir, change.File)
			if _, read := files[path]; !read {
				files[path] = source.ReadFile(path, spec.Pos{}, new(spec.Diagnostics)) // nil where the change removed the file
			}
			finding := spec.Diagnostic{Pos: spec.Pos{File: path}, Severity: spec.Note, Rule: string(change.Rule), Message: strings.Join(change.Lines(), "\n")}
			if files[path] != nil {
				finding.Pos = files[path].PosOf(change.Keys...)
			}
			if change.Blocks() {
				finding.Severity = spec.Error
			}
			d.diagnostic(finding)
		}
		d.print([]string{report.Summary()})
	default:
		d.print(report.Lines())
	}
	return nil
}

// print writes lines that may hold a source's text.
func (r *reporter) print(lines []string) {
	for _, line := range lines {
		fmt.Fprintln(r.cmd.OutOrStdout(), oneLine(line))
	}
}
