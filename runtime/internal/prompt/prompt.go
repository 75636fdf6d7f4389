// Package prompt asks the person at a command line for a secret. It may import source.
package prompt

import (
	"bufio"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/joinery-mcp/joinery/internal/source"
)

// Password returns the first line of standard input, which may be empty. A
// terminal is shown the question, and not the answer.
func Password(cmd *cobra.Command, question string) (string, error) {
	if file, ok := cmd.InOrStdin().(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		cmd.PrintErr(question + ": ")
		defer cmd.PrintErrln()
		password, err := term.ReadPassword(int(file.Fd()))
		return string(password), err
	}
	lines := bufio.NewScanner(source.Text(cmd.InOrStdin()))
	lines.Scan()
	return lines.Text(), lines.Err()
}
