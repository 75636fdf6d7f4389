package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"cmp"

	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/state"
)

type serveFlags struct {
	identity         runtime.Identity
	stdio, accessLog bool
	// devURL is the address that clients know, when "joinery dev" runs the server.
	devURL string
}

func (a *App) serveCommand() *cobra.Command {
	var f serveFlags
	a.Serve = &cobra.Command{
		Use:   "serve",
		Short: "Serve MCP over HTTP or stdio",
		Example: fmt.Sprintf("  %[1]s serve --demo\n  %[1]s serve --listen :8765 --public-url https://mcp.example.com --policy policy.yaml\n"+
			"  %[1]s serve --stdio --user ann --role editor", a.Info.Name),
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx := cmd.Context()
			if f.stdio {
				return a.serveStdio(ctx, f.identity)
			}
			if f.devURL != "" {
				ctx = untilClosed(ctx, cmd.InOrStdin())
			}
			return a.serveHTTP(ctx, f)
		},
	}
	flags, c := a.Serve.Flags(), a.Config
	flags.StringVar(&a.Listen, "listen", "127.0.0.1:8765", "the `address` to listen on")
	flags.BoolVar(&f.stdio, "stdio", false, "serve one client on standard input and output, as --user, --role and --tenant")
	flags.BoolVar(&a.Demo, "demo", false, "use a throwaway store, and print a token for it")
	flags.BoolVar(&a.NoAuth, "no-auth", false, "give --role to anonymous callers; on loopback only")
	IdentityFlags(a.Serve, &f.identity)
	flags.StringVar(&a.policyFile, "policy", "", "a `file` that says what each role may do")
	flags.BoolVar(&c.Stateful, "stateful", c.Stateful, "give sessions to clients of the revisions before 2026-07-28")
	flags.StringVar(&c.PublicURL, "public-url", c.PublicURL, "the `URL` at which clients reach the server, behind a proxy or tunnel")
	flags.StringSliceVar(&c.Origins, "origin", c.Origins, "a browser `origin` that may call the server")
	flags.BoolVar(&f.accessLog, "access-log", true, "log a line for each request")
	flags.DurationVar(&a.drainDelay, "drain-delay", 0, "how long to go on serving, with /readyz failing, after a signal to stop")
	flags.StringVar(&f.devURL, "dev-url", "", "the `URL` of the joinery dev that started this server")
	_ = flags.MarkHidden("dev-url") // fails only for a flag that does not exist
	limits := &c.Limits
	flags.Float64Var(&limits.Rate, "rate-limit", limits.Rate, "requests per identity and second; 0 is no limit")
	flags.IntVar(&limits.BodyBytes, "max-body", limits.BodyBytes, "the largest request, in bytes")
	flags.IntVar(&limits.ResultBytes, "max-result", limits.ResultBytes, "the largest result, in bytes")
	flags.DurationVar(&limits.CallTime, "call-timeout", limits.CallTime, "the longest that one call may take")
	flags.IntVar(&limits.Sessions, "max-sessions", limits.Sessions, "the most sessions, with --stateful")
	flags.DurationVar(&limits.SessionTime, "session-ttl", limits.SessionTime, "how long a session may be idle")
	return a.Serve
}

// IdentityFlags gives a part's command --user, --role, --tenant and --tenant-role, which fill id.
func IdentityFlags(cmd *cobra.Command, id *runtime.Identity) {
	cmd.Flags().StringVar(&id.User, "user", "", "the person's `name`")
	cmd.Flags().StringSliceVar(&id.Roles, "role", nil, "a `role`, such as viewer, editor or admin; may be repeated")
	cmd.Flags().StringVar(&id.Tenant, "tenant", "", "the `tenant` whose records the person works on")
	cmd.Flags().StringSliceVar(&id.TenantRoles, "tenant-role", nil, "a `role` held only within the tenant")
	cmd.Flags().Func("attribute", "`NAME=VALUE` for a policy's $attributes.NAME; may be repeated", func(text string) error {
		name, value, _ := strings.Cut(text, "=")
		if name == "" || value == "" {
			return errors.New("write NAME=VALUE, such as dept=sales")
		}
		if name == "id" || name == "account" {
			return errors.New("the server keeps that attribute for itself; choose another name")
		}
		if id.Attributes == nil {
			id.Attributes = map[string][]string{}
		}
		id.Attributes[name] = append(id.Attributes[name], value)
		return nil
	})
}

// identify completes an identity from the command line: a directory knows the
// person's roles, and otherwise the flags must give one.
func (a *App) identify(ctx context.Context, id runtime.Identity) (runtime.Identity, error) {
	secretOf := a.Source().Secret
	if a.Config.Directory == nil || secretOf == nil {
		if len(id.AllRoles()) == 0 {
			return id, errors.New("no role is given; add --role, such as --role viewer")
		}
		return id, nil
	}
	if len(id.AllRoles()) > 0 {
		return id, errors.New("roles come from the person's account; leave out --role")
	}
	secret, err := secretOf(ctx, id.User)
	if err != nil {
		return id, err
	}
	signedIn, err := a.Config.Directory.SignIn(ctx, id.User, secret)
	if id.Tenant != "" {
		signedIn.Tenant = id.Tenant
	}
	if id.Attributes != nil {
		maps.Copy(id.Attributes, signedIn.Attributes)
		signedIn.Attributes = id.Attributes
	}
	return signedIn, err
}

func (a *App) serveStdio(ctx context.Context, id runtime.Identity) error {
	if err := a.Setup(ctx, ServeStdio); err != nil {
		return err
	}
	id, err := a.identify(ctx, id)
	if err != nil {
		return err
	}
	id.Client = "stdio"
	a.Config.Authenticate = runtime.Anonymous(runtime.Identity{}) // never asked: nothing listens
	server, err := a.newServer(ctx)
	if err != nil {
		return err
	}
	if err := server.Run(ctx, &mcp.StdioTransport{}, id); ctx.Err() == nil {
		return err
	}
	return nil
}

// newServer keeps tokens and the audit trail in the store, unless nothing needs one.
func (a *App) newServer(ctx context.Context) (*runtime.Server, error) {
	c := a.Config
	if a.HasStore() {
		db, err := a.Store(ctx)
		if err != nil {
			return nil, err
		}
		if tokens := runtime.Authenticator(state.Tokens{State: db.State()}.Authenticate); c.Authenticate == nil {
			c.Authenticate = tokens
		} else {
			c.Authenticate = tokens.Or(c.Authenticate)
		}
		if c.Audit == nil {
			c.Audit = state.Audit{State: db.State()}.Append
		}
	}
	return runtime.New(c)
}

func (a *App) serveHTTP(ctx context.Context, f serveFlags) error {
	if err := a.checkAnonymous(f); err != nil {
		return err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", a.Listen)
	if err != nil {
		return fmt.Errorf("%w; choose another address with --listen", err)
	}
	defer listener.Close()
	a.url = cmp.Or(strings.TrimSuffix(a.Config.PublicURL, "/"), f.devURL, "http://"+listener.Addr().String())
	if err := a.Setup(ctx, ServeHTTP); err != nil {
		return err
	}
	if a.NoAuth {
		if a.Config.Directory != nil {
			return errors.New("each person acts as their own account here, so --no-auth cannot work; use \"token create\"")
		}
		f.identity.Client = "no-auth"
		a.Config.Authenticate = a.Config.Authenticate.Or(runtime.Anonymous(f.identity))
	}
	server, err := a.newServer(ctx)
	if err != nil {
		return err
	}
	handler, err := a.handler(ctx, server, f.accessLog)
	if err != nil {
		return err
	}
	a.Config.Logger.InfoContext(ctx, "listening", "address", listener.Addr().String(), "url", a.url+server.Paths()[0])
	if a.Demo {
		if err := a.welcome(ctx, server); err != nil {
			return err
		}
	}
	return a.listenUntilDone(ctx, listener, handler, server)
}

func (a *App) checkAnonymous(f serveFlags) error {
	switch hasRole := len(f.identity.AllRoles()) > 0; {
	case !a.NoAuth && hasRole:
		return errors.New("over HTTP a caller's roles come from their token; --role needs --stdio or --no-auth")
	case !a.NoAuth:
		return nil
	case !hasRole:
		return errors.New("--no-auth needs the role that anonymous callers get; add --role, such as --role viewer")
	case !runtime.IsLoopback(a.Listen) || a.Config.PublicURL != "":
		return errors.New("--no-auth works on loopback only, and without --public-url; use \"token create\" instead")
	}
	return nil
}

// DemoUser is who the token of "serve --demo" belongs to.
const DemoUser = "demo"

func (a *App) welcome(ctx context.Context, server *runtime.Server) error {
	id := runtime.Identity{User: DemoUser, Roles: []string{"admin"}}
	token, _, err := state.Tokens{State: a.db.State()}.Create(ctx, id, "demo", 0)
	if err != nil {
		return err
	}
	url := a.url + server.Paths()[0]
	_, err = fmt.Fprintf(a.Root.OutOrStdout(), "URL:   %s\nToken: %s\n\nPaste this to connect Claude Code as an admin:\n\n"+
		"  claude mcp add --transport http %[3]s %[1]s --header \"Authorization: Bearer %[2]s\"\n\nThe records are thrown away when the server stops.\n",
		url, token, a.Info.Name)
	return err
}
