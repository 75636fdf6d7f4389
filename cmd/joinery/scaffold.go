package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/joinery-mcp/joinery/cmd/joinery/internal/scaffold"
)

func newScaffoldCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "scaffold",
		Short: "Write the handlers that are still missing",
		Long: "Scaffold finds the type that your code passes to the generated New, and writes a new file beside it with a\n" +
			"method for each handler that the type lacks. Each answers \"unsupported\" until you fill it in.",
		Example: "  go generate ./... && joinery scaffold",
		Args:    cobra.NoArgs,
	}
	p := newProject(cmd)
	typeName := cmd.Flags().String("type", "", "the `name` of the type that implements Handlers")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		cfg, server, diags, err := p.load()
		if err != nil {
			return err
		}
		if err := p.diagnostics(diags); err != nil {
			return err
		}
		file, methods, err := scaffold.Handlers(cmd.Context(), cfg, server, *typeName)
		if err != nil {
			return err
		}
		if methods == nil {
			p.sayf("no handler is missing")
		} else {
			p.sayf("%s: wrote %s", file, strings.Join(methods, ", "))
		}
		return nil
	}
	return cmd
}
