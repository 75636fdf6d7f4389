// Package cli is the command line of every generated server: serve, token, import,
// export, audit and policy. A program's main gives [Main] the generated config and the
// parts that it wants, in any order:
//
//	cli.Main(shop.New(handlers{}), sqlite.Part, records.Part, console.Part)
//
// A [Part] of your own can add flags, commands and pages. This package imports no store
// and no part.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/stores"
	"github.com/joinery-mcp/joinery/spec"
)

// A Part is something that a server's main opts in to. It runs before flags are parsed,
// so it only adds flags and commands, and leaves its work to [App.OnSetup] or [App.On].
// Give each part once: a flag that is added twice panics.
type Part func(*App)

// A Task is a command for which the parts set up.
type Task string

// The tasks.
const (
	ServeHTTP     Task = "serve"
	ServeStdio    Task = "serve --stdio"
	CreateToken   Task = "token create"
	ExplainPolicy Task = "policy explain"
)

// An App is one run of a server's command line, as a [Part] sees it.
type App struct {
	// Config is the server that "serve" will build. Change it in [App.OnSetup].
	Config *runtime.Config
	// Info is contracts/server.json.
	Info *spec.Server
	// Root takes a part's own commands, and Serve and TokenCreate its flags.
	Root, Serve, TokenCreate *cobra.Command

	// Task says why the parts are setting up. Demo, NoAuth and Listen hold the flags of
	// those names. All are set by the time that set-up runs, and are only to be read.
	Task         Task
	Demo, NoAuth bool
	Listen       string

	url         string
	policyFile  string
	ownsProcess bool
	drainDelay  time.Duration
	location    string
	drivers     map[string]Driver
	db          stores.DB
	included    map[string]bool
	setup       setup
	closers     []func() error
}

// New builds the command line, for a program or a test that calls [App.Run] itself.
// Most programs call [Main].
func New(config *runtime.Config, parts ...Part) (*App, error) {
	info, err := config.Contracts.Server()
	if err != nil {
		return nil, err
	}
	a := &App{Config: config, Info: info, drivers: map[string]Driver{}, included: map[string]bool{}}
	a.Root = &cobra.Command{
		Use:           info.Name,
		Short:         "The " + info.Name + " MCP server",
		Long:          "The " + info.Name + " MCP server.\n\nEach flag can also be set in the environment: --rate-limit is JOINERY_RATE_LIMIT.",
		Example:       fmt.Sprintf("  %[1]s token create --user ann --role editor\n  %[1]s serve", info.Name),
		Version:       cmp.Or(config.Version, info.Version),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	flags := a.Root.PersistentFlags()
	flags.StringVar(&a.location, "store", "", "a SQLite `file` or a mongodb:// URL (default \""+a.defaultStore()+"\")")
	format, level := flags.String("log-format", "text", "text or json"), flags.String("log-level", "info", "debug, info, warn or error")
	a.Root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		if err := errors.Join(refusePassword(a.location), readEnvironment(cmd.Flags())); err != nil {
			return err
		}
		return a.setLogger(cmd.ErrOrStderr(), *format, *level)
	}
	a.Root.AddCommand(a.serveCommand(), a.tokenCommand(), a.importCommand(), a.exportCommand(), a.auditCommand(), a.policyCommand(), a.versionCommand())
	for _, part := range parts {
		part(a)
	}
	a.refuseTypos()
	return a, nil
}

// Run runs one command, then closes what it opened.
func (a *App) Run(ctx context.Context, args ...string) error {
	a.Root.SetArgs(append([]string{}, args...))
	err := a.Root.ExecuteContext(ctx)
	for _, closer := range slices.Backward(a.closers) {
		err = errors.Join(err, closer())
	}
	return err
}

// Once runs a part, unless one of that name has run. It is for a part that others include.
func (a *App) Once(name string, part Part) {
	if !a.included[name] {
		a.included[name] = true
		part(a)
	}
}

// OnClose adds work for when the command has ended. The last added runs first.
func (a *App) OnClose(f func() error) { a.closers = append(a.closers, f) }

// URL is where clients reach the server, without a path: the public URL, or else
// the address that it listens on. It is set before set-up runs, and only for [ServeHTTP].
func (a *App) URL() string { return a.url }

// readEnvironment gives each flag that the command line left out its JOINERY_ twin.
func readEnvironment(flags *pflag.FlagSet) (err error) {
	flags.VisitAll(func(f *pflag.Flag) {
		name := "JOINERY_" + strings.ToUpper(strings.ReplaceAll(f.Name, "-", "_"))
		if value := os.Getenv(name); value != "" && !f.Changed && f.Name != "help" && f.Name != "version" && flags.Set(f.Name, value) != nil {
			err = errors.Join(err, fmt.Errorf("%s is not a valid %s", name, f.Value.Type()))
		}
	})
	return err
}
