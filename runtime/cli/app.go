// Package cli is the command line of every generated server. Optional parts add
// their own flags and commands to it. It may import runtime, state and stores,
// but no store.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/stores"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/policy"
)

// A Part is something that a server's main opts in to.
type Part func(*App)

// An App is one run of a server's command line.
type App struct {
	Config *runtime.Config
	// Info is contracts/server.json.
	Info                     *spec.Server
	Root, Serve, TokenCreate *cobra.Command
	// Records and Catalog, if a part sets them, replace the store's records and
	// the compiled itemtypes.
	Records stores.Records
	Catalog stores.Catalog
	// TokenSecret returns what a person signs in to Config.Directory with, for
	// "token create" and "serve --stdio".
	TokenSecret func(context.Context) (string, error)

	// Demo, Stdio, Listen and PolicyFile hold the flags of those names.
	Demo, Stdio        bool
	Listen, PolicyFile string

	url          string
	accessLogger *slog.Logger
	ownsProcess  bool
	drainDelay   time.Duration
	location     string
	drivers      map[string]Driver
	db           stores.DB
	setups       []func(context.Context) error
	mounts       []func(context.Context, *runtime.Server, *http.ServeMux) error
	closers      []func() error
}

// Main runs the command line, and exits.
func Main(config *runtime.Config, parts ...Part) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	app, err := New(config, parts...)
	if err == nil {
		app.ownsProcess = true
		app.nameAfter(os.Args[0])
		err = app.Run(ctx, os.Args[1:]...)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// New builds the command line.
func New(config *runtime.Config, parts ...Part) (*App, error) {
	info, err := config.Contracts.Server()
	if err != nil {
		return nil, err
	}
	a := &App{Config: config, Info: info, drivers: map[string]Driver{}}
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
		return a.setLoggers(cmd.ErrOrStderr(), *format, *level)
	}
	a.Root.AddCommand(a.serveCommand(), a.tokenCommand(), a.importCommand(), a.exportCommand(), a.auditCommand(), a.policyCommand(), a.versionCommand())
	underDev(a)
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

// OnSetup adds work for before the server is built, such as changing Config. It
// runs in the order of the parts, once flags are parsed.
func (a *App) OnSetup(f func(context.Context) error) { a.setups = append(a.setups, f) }

// OnServe adds pages to the HTTP server.
func (a *App) OnServe(f func(context.Context, *runtime.Server, *http.ServeMux) error) {
	a.mounts = append(a.mounts, f)
}

// OnClose adds work for when the command has ended. The last added runs first.
func (a *App) OnClose(f func() error) { a.closers = append(a.closers, f) }

// Setup loads the policy file, and runs the parts' set-up, once.
func (a *App) Setup(ctx context.Context) (err error) {
	if a.PolicyFile != "" {
		if a.Config.Policy, err = policy.Load(a.PolicyFile); err != nil {
			return err
		}
	}
	setups := a.setups
	a.setups = nil
	for _, setup := range setups {
		if err := setup(ctx); err != nil {
			return err
		}
	}
	return nil
}

// URL is where clients reach the server, without a path: the public URL, or else
// the address that it listens on. It is set before OnSetup's work runs.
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
