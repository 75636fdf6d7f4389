package cli

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
)

// nameAfter has help and completion use the program's name, which is what people
// type, in place of the server's.
func (a *App) nameAfter(program string) {
	name := strings.TrimSuffix(filepath.Base(program), ".exe")
	inExamples := strings.NewReplacer("  "+a.Info.Name+" ", "  "+name+" ", "| "+a.Info.Name+" ", "| "+name+" ")
	var rename func(*cobra.Command)
	rename = func(cmd *cobra.Command) {
		cmd.Example = inExamples.Replace(cmd.Example)
		for _, under := range cmd.Commands() {
			rename(under)
		}
	}
	a.Root.Use = name
	rename(a.Root)
}

// refuseTypos makes a misspelt command under a group, such as "token creat", an
// error. Cobra would print help and succeed, and a script would take that for a token.
func (a *App) refuseTypos() {
	for _, group := range a.Root.Commands() {
		if !group.Runnable() {
			group.Args, group.RunE = cobra.NoArgs, func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
		}
	}
	a.Root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})
}
