package main

import (
	"github.com/spf13/cobra"

	"github.com/joinery-mcp/joinery/generator"
	"github.com/joinery-mcp/joinery/spec"
)

func newLintCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "lint",
		Short:   "Check the tools against the limits of MCP hosts",
		Long:    "Lint checks what tools/list shows against the limits of MCP hosts, and prints each endpoint's size.\nWarnings alone exit 0.",
		Example: "  joinery lint\n  joinery lint --format github",
		Args:    cobra.NoArgs,
	}
	p := newProject(cmd)
	cmd.RunE = func(*cobra.Command, []string) error {
		cfg, server, diags, err := p.load()
		if err != nil {
			return err
		}
		sizes := []generator.EndpointSize{}
		if diags.Err() == nil {
			sizes = generator.Lint(cfg, server, &diags)
		}
		if p.format == formatJSON {
			if err := p.json(map[string]any{"diagnostics": append(spec.Diagnostics{}, diags.Sorted()...), "endpoints": sizes}); err != nil || diags.Err() == nil {
				return err
			}
			return errFindings
		}
		err = p.diagnostics(diags)
		for _, size := range sizes {
			p.print(size.Lines())
		}
		return err
	}
	return cmd
}
