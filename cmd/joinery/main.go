// Command joinery turns schemas into MCP servers.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/joinery-mcp/joinery/internal/release"
)

// The exit codes, beside 0.
const (
	exitFindings    = 1
	exitCouldNotRun = 2
)

// errFindings ends a command that has printed what it found.
var errFindings = errors.New("there are findings")

func main() {
	root := &cobra.Command{
		Use:   "joinery",
		Short: "Turn schemas into MCP servers",
		Long: "Joinery reads the sources that joinery.yaml names, and writes typed Go, closed contracts and a skill.\n\n" +
			"Exit codes: 0 clean, 1 findings, 2 could not run.",
		Example:       "  joinery init notes\n  cd notes && joinery dev",
		Version:       release.Version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})
	root.AddCommand(
		newInitCommand(),
		newGenerateCommand(),
		newCheckCommand(),
		newScaffoldCommand(),
		newDevCommand(),
		newDiffCommand(),
		newLintCommand(),
		newPullCommand(),
		newSchemaCommand(),
		newVersionCommand(),
	)
	if err := root.ExecuteContext(context.Background()); errors.Is(err, errFindings) {
		os.Exit(exitFindings)
	} else if err != nil {
		fmt.Fprintln(os.Stderr, "joinery:", err)
		os.Exit(exitCouldNotRun)
	}
}
