package main

import (
	"github.com/spf13/cobra"

	"github.com/joinery-mcp/joinery/generator"
	"github.com/joinery-mcp/joinery/spec"
)

func newGenerateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "generate",
		Short: "Write the Go code, the contracts and the skill",
		Long: "Generate renders in memory, then writes what changed. It overwrites or removes only files that it wrote.\n" +
			"After an error nothing has changed.",
		Example: "  joinery generate\n  joinery generate -c cmd/shop/joinery.yaml",
		Args:    cobra.NoArgs,
	}
	p := newProject(cmd)
	cmd.RunE = func(*cobra.Command, []string) error {
		return p.output(func(files generator.Files, dir string, diags *spec.Diagnostics) error {
			changed, err := files.Write(dir, diags)
			if changed > 0 {
				p.sayf("%s: %s changed", dir, count(changed, "file"))
			}
			return err
		})
	}
	return cmd
}

func newCheckCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "check",
		Short:   "Fail when the generated files are stale",
		Long:    "Check names each file that generate would change, and changes none.",
		Example: "  joinery check --format github",
		Args:    cobra.NoArgs,
	}
	p := newProject(cmd)
	cmd.RunE = func(*cobra.Command, []string) error { return p.output(generator.Files.Check) }
	return cmd
}
