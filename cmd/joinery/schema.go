package main

import (
	"github.com/spf13/cobra"

	"github.com/joinery-mcp/joinery/generator"
)

func newSchemaCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "schema",
		Short:   "Print the JSON Schema of joinery.yaml, for editors",
		Example: "  joinery schema > joinery.schema.json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			data, err := generator.ConfigSchema()
			if err == nil {
				_, err = cmd.OutOrStdout().Write(data)
			}
			return err
		},
	}
}
