package main

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/joinery-mcp/joinery/cmd/joinery/internal/dev"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/config"
)

func newDevCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "dev [flags] [-- FLAGS OF SERVE]",
		Short: "Generate, build and serve, again on every change",
		Long: "Dev serves the project on loopback, and prints a URL and an admin's token. When the config, a source or a Go\n" +
			"file changes, it prints how the contracts changed and replaces the server. After an error the last good\n" +
			"server keeps running. The address, the tokens and the records stay.",
		Example: "  joinery dev\n  joinery dev --listen 127.0.0.1:9000 -- --policy policy.yaml",
	}
	r, flags := &reporter{cmd: cmd, format: formatText}, cmd.Flags()
	o := dev.Options{Print: r.print, Report: func(diags spec.Diagnostics) { _ = r.diagnostics(diags) }}
	flags.StringVarP(&o.Config, "config", "c", config.FileName, "the project's config `file`")
	flags.StringVar(&o.Main, "main", "", "the `folder` of the server's main package (default the config's)")
	listen := flags.String("listen", "", "the loopback `address` to listen on (default as for serve, 127.0.0.1:8765)")
	_ = errors.Join(cmd.MarkFlagFilename("config", "yaml", "yml", "json"), cmd.MarkFlagDirname("main"))

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) > 0 && cmd.ArgsLenAtDash() != 0 {
			return fmt.Errorf("dev takes no argument, but got %q; name the config with -c, and put the flags of serve after --", args[0])
		}
		if _, err := os.Stat(o.Config); err != nil {
			return fmt.Errorf("%w; name the config with -c, or start a project with joinery init", err)
		}
		o.Serve, o.Log = args, cmd.ErrOrStderr()
		if *listen != "" {
			o.Serve = append(o.Serve, "--listen", *listen)
		}
		ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
		defer stop()
		return dev.Run(ctx, o)
	}
	return cmd
}
