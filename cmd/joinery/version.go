package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/joinery-mcp/joinery/internal/release"
)

func newVersionCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print the version of Joinery",
		Example: "  joinery version",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := fmt.Fprintln(cmd.OutOrStdout(), release.Line())
			return err
		},
	}
}
