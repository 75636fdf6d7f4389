package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/joinery-mcp/joinery/internal/release"
)

func (a *App) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print the server's version, and that of the Joinery in it",
		Example: "  " + a.Info.Name + " version",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := fmt.Fprintf(cmd.OutOrStdout(), "%s\n%s\n", strings.TrimSpace(a.Info.Name+" "+a.Root.Version), release.Line())
			return err
		},
	}
}
