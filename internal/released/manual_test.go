package released

// This file and okf_test.go only have to compile. They name what the released
// manual and examples show, so that a change which breaks a user's program breaks
// them first. A type that the manual leaves unnamed is named here only where a
// shown signature needs it; one that is only returned is pinned by its use.

import (
	"context"
	"encoding/json"
	"net/http"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"github.com/joinery-mcp/joinery/examples/helpdesk/generated/helpdesk"
	"github.com/joinery-mcp/joinery/examples/petstore/generated/petstore"
	"github.com/joinery-mcp/joinery/examples/shop/generated/shop"
	"github.com/joinery-mcp/joinery/generated/joe"
	"github.com/joinery-mcp/joinery/generator"
	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/cli"
	"github.com/joinery-mcp/joinery/runtime/console"
	"github.com/joinery-mcp/joinery/runtime/gateway"
	"github.com/joinery-mcp/joinery/runtime/joetools"
	"github.com/joinery-mcp/joinery/runtime/oauth"
	"github.com/joinery-mcp/joinery/runtime/oauth/account"
	"github.com/joinery-mcp/joinery/runtime/oauth/issuer"
	"github.com/joinery-mcp/joinery/runtime/plan"
	"github.com/joinery-mcp/joinery/runtime/records"
	"github.com/joinery-mcp/joinery/runtime/servertest"
	"github.com/joinery-mcp/joinery/runtime/skills"
	"github.com/joinery-mcp/joinery/runtime/state"
	"github.com/joinery-mcp/joinery/runtime/stores"
	"github.com/joinery-mcp/joinery/runtime/stores/mongo"
	"github.com/joinery-mcp/joinery/runtime/stores/query"
	"github.com/joinery-mcp/joinery/runtime/stores/sqlite"
	"github.com/joinery-mcp/joinery/runtime/stores/storetest"
	"github.com/joinery-mcp/joinery/runtime/telemetry"
	"github.com/joinery-mcp/joinery/runtime/typed"
	"github.com/joinery-mcp/joinery/runtime/upstream"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

// A user's own types, for the type parameters.
type (
	input  struct{}
	output struct{}

	tool    = runtime.Tool[input, output]
	handler = runtime.Handler[input, output]
)

// zero stands for any value of a type.
func zero[T any]() (v T) { return v }

// docs/architecture.md

// pipeline accepts the generator's three steps, whatever the types that they pass
// to each other are called.
func pipeline[Config, Diagnostics any, Files interface {
	Write(string, Diagnostics) (int, error)
}](func(Config, Diagnostics) *spec.Server, func(Config, *spec.Server, Diagnostics) Files) {
}

var _ = func() { pipeline(generator.Load, generator.Render) }

// docs/config.md

var (
	_ map[string]any                      = typed.Object{}
	_ func(string) typed.Nullable[string] = typed.Value[string]
	_ func() typed.Nullable[string]       = typed.Null[string]
	_ func() (string, bool)               = typed.Nullable[string]{}.Get
	_ func() bool                         = typed.Nullable[string]{}.IsNull
	_ func() bool                         = typed.Nullable[string]{}.IsZero
)

// docs/connect.md, and runtime/oauth/example_test.go

// directory is what a user's runtime.Directory has. Assigning both ways catches a
// method that is added as well as one that is removed.
type directory interface {
	Secret(ctx context.Context) string
	SignIn(ctx context.Context, user, secret string) (runtime.Identity, error)
	Refresh(ctx context.Context, id runtime.Identity) (runtime.Identity, error)
}

var (
	_ runtime.Directory = directory(nil)
	_ directory         = runtime.Directory(nil)

	_ func(*cli.App) = oauth.Part
	_ func(*cli.App) = issuer.Part
	_ func(*cli.App) = console.Part
	_ func(*cli.App) = skills.Part

	_ *runtime.Directory = &new(runtime.Config).Directory
	_ runtime.Directory  = account.Func(zero[func(context.Context, string, string) (runtime.Identity, error)]())
)

var _ = func(cfg *runtime.Config, st stores.State) (err error) {
	cfg.Authenticate, cfg.Audit = state.Tokens{State: st}.Authenticate, state.Audit{State: st}.Append
	linking, err := oauth.New(cfg, st, oauth.Options{})
	if err != nil {
		return err
	}
	pages, err := console.New(cfg, st, console.Options{})
	_ = []func(*runtime.Server, *http.ServeMux){linking.Mount, pages.Mount}
	return err
}

// docs/custom-tools.md

var (
	_ error                                                       = new(runtime.Error)
	_ func(runtime.Code, string, ...any) *runtime.Error           = runtime.Errorf
	_ func(*runtime.Error, string, string, ...any) *runtime.Error = (*runtime.Error).At
	_                                                             = runtime.Error{Details: zero[map[string]any](), Text: zero[string]()}

	_ func(context.Context) *runtime.Caller                            = runtime.CallerFrom
	_ string                                                           = runtime.Caller{}.User
	_ func(*runtime.Caller, ...string)                                 = (*runtime.Caller).Target
	_ func(*runtime.Caller, string, ...any)                            = (*runtime.Caller).Warn
	_ func(*runtime.Caller, string)                                    = (*runtime.Caller).SetText
	_ func(*runtime.Caller, ...mcp.Content)                            = (*runtime.Caller).Attach
	_ func(*runtime.Caller, context.Context, float64, float64, string) = (*runtime.Caller).Progress

	_ handler                                                                          = zero[func(context.Context, input) (output, error)]()
	_ func(tool, handler) runtime.Option                                               = runtime.Handle[input, output]
	_ func(tool, func(context.Context, input, handler) (output, error)) runtime.Option = runtime.Wrap[input, output]
	_ func(tool, ...runtime.Guard) runtime.Option                                      = runtime.GuardTool[input, output]
	_ func(context.Context, tool, input) (output, error)                               = runtime.Call[input, output]

	_ func(...runtime.Guard) runtime.Option                                    = runtime.GuardAll
	_ func() runtime.Guard                                                     = runtime.SignedIn
	_ func() runtime.Guard                                                     = runtime.HasTenant
	_ func(string) runtime.Guard                                               = runtime.InTenant
	_ func(...string) runtime.Guard                                            = runtime.AnyRole
	_ func(...string) runtime.Guard                                            = runtime.AnyTenantRole
	_ func(string, func(context.Context, runtime.Identity) bool) runtime.Guard = runtime.Require
	_ func(...runtime.Guard) runtime.Guard                                     = runtime.All
	_ func(runtime.Guard, ...runtime.Guard) runtime.Guard                      = runtime.Any

	_ func(spec.Tool, handler) runtime.Option                                                      = runtime.AddTool[input, output]
	_ func(spec.Prompt, func(context.Context, input) ([]*mcp.PromptMessage, error)) runtime.Option = runtime.AddPrompt[input]

	_ = spec.Tool{Name: zero[string](), Description: zero[string](), Effect: spec.Read}
	_ = spec.Prompt{Name: zero[string](), Description: zero[string]()}
	_ = runtime.Identity{User: zero[string](), Roles: zero[[]string](), Tenant: zero[string](), TenantRoles: zero[[]string]()}

	_ *string                = &new(runtime.Config).Version
	_ *string                = &new(runtime.Config).Instructions
	_ *[]func(*mcp.Server)   = &new(runtime.Config).Extend
	_ *runtime.Authenticator = &new(runtime.Config).Authenticate
	_ *bool                  = &new(runtime.Config).Stateful
	_ *string                = &new(runtime.Config).PublicURL

	_ error                                                                            = runtime.ErrUnauthenticated
	_ runtime.Authenticator                                                            = zero[func(*http.Request) (runtime.Identity, error)]()
	_ func(runtime.Authenticator, int, time.Duration, ...string) runtime.Authenticator = runtime.Authenticator.Cached

	_ func(*runtime.Config) (*runtime.Server, error) = runtime.New
	_ http.Handler                                   = new(runtime.Server)
	_ func(*runtime.Server, string) http.Handler     = (*runtime.Server).Endpoint
	_ func(*runtime.Server)                          = (*runtime.Server).Drain
)

var _ = func(t testing.TB, cfg *runtime.Config) (output, error) {
	return servertest.Call(servertest.New(t, cfg).Client(runtime.Identity{}), tool{}, input{})
}

// docs/openapi.md

var (
	_ func(*cli.App)                                = upstream.Part
	_ func(...upstream.API) cli.Part                = upstream.PartWith
	_ func(...upstream.API) (runtime.Option, error) = upstream.Use
	_ string                                        = spec.Scheme{}.Name

	_ = upstream.API{
		Credentials: zero[func(context.Context, runtime.Identity, spec.Scheme) (string, error)](),
		Transport:   zero[http.RoundTripper](),
	}
)

// docs/operating.md

var _ func(*cli.App) = telemetry.Part

// docs/records.md

var (
	_ *int = &new(runtime.Config).Limits.PageSize
	_ *int = &new(runtime.Config).Limits.BatchSize

	_ *func(context.Context, runtime.Question) runtime.Decision = &new(runtime.Config).Decide

	_ = runtime.Question{Itemtype: zero[string](), Action: spec.ActDelete}
	_ = runtime.Decision{Grant: zero[bool](), Deny: zero[string](), Where: zero[map[string]any]()}

	_ func(*runtime.Config, ...cli.Part) = cli.Main
	_ func(*cli.App)                     = records.Part

	_ func(func(context.Context, *records.Write) error) runtime.Option = records.Before
	_ func(func(context.Context, records.Write)) runtime.Option        = records.After

	_ = records.Write{Itemtype: zero[string](), ID: zero[string](), Before: zero[map[string]any](), After: zero[map[string]any]()}

	_ = records.Table[output]{Itemtype: zero[string]()}

	_ func(context.Context, string) (output, error)                      = records.Table[output]{}.Get
	_ func(context.Context, records.Query) ([]output, string, error)     = records.Table[output]{}.List
	_ func(context.Context, output) (output, error)                      = records.Table[output]{}.Create
	_ func(context.Context, string, func(*output) error) (output, error) = records.Table[output]{}.Update
	_ func(context.Context, string, string) error                        = records.Table[output]{}.Delete

	_ func(context.Context, func(*records.Tx) error) error                      = records.Transact
	_ func(*runtime.Config, stores.Records, stores.State, stores.Catalog) error = records.Install
	_ func(context.Context, *runtime.Config) error                              = records.Start

	_ = plan.Plan[int]{
		Name:    zero[string](),
		Request: zero[any](),
		Draft:   zero[func(context.Context, plan.Nonce) (*plan.Work[int], error)](),
		Resume:  zero[func(context.Context, json.RawMessage) error](),
	}
	_ = plan.Work[int]{Summary: zero[string](), Basis: zero[any](), Result: zero[int](), Run: zero[func(context.Context) error]()}

	_ func(context.Context) (*plan.Work[int], string, error) = plan.Plan[int]{}.Preview
	_ func(context.Context, string) (int, error)             = plan.Plan[int]{}.Apply

	_ *string = shop.Order{}.Clerk
)

var _ = func(ctx context.Context) error {
	_, err := records.Open(ctx)
	return err
}

// docs/storage.md

// What a user's store has. These are assigned both ways, as directory is.
type (
	recordStore interface {
		Define(ctx context.Context, resources []*spec.Resource) error
		Get(ctx context.Context, refs []stores.Ref) ([]stores.Record, error)
		Find(ctx context.Context, q query.Query) ([]stores.Record, error)
		Count(ctx context.Context, q query.Query) (int, error)
		Fuzzy(ctx context.Context, text string, scopes []stores.Scope, limit int) ([]stores.Record, error)
		Commit(ctx context.Context, change stores.Change) ([]stores.Record, error)
		Atomic() bool
	}
	stateStore interface {
		Get(ctx context.Context, kind, key string) (stores.Entry, error)
		Put(ctx context.Context, entries ...stores.Entry) error
		Delete(ctx context.Context, kind, key string, version int64) error
		List(ctx context.Context, r stores.Range) ([]stores.Entry, error)
		Kinds(ctx context.Context) ([]string, error)
	}
	database interface {
		Records() stores.Records
		State() stores.State
		Ping(ctx context.Context) error
		Snapshot(ctx context.Context, read func(context.Context) error) error
		Batch() int
		Close() error
	}
)

var (
	_ stores.Records = recordStore(nil)
	_ recordStore    = stores.Records(nil)
	_ stores.State   = stateStore(nil)
	_ stateStore     = stores.State(nil)
	_ stores.DB      = database(nil)
	_ database       = stores.DB(nil)

	_ func(*cli.App) = sqlite.Part
	_ func(*cli.App) = mongo.Part

	_ func(*testing.T, func(*testing.T) storetest.Subject) = storetest.Records
	_ func(*testing.T, func(*testing.T) stores.State)      = storetest.State
)

var _ = func(app *cli.App, scheme string) {
	app.Driver(scheme, func(ctx context.Context, path string) (stores.DB, error) { return sqlite.Open(ctx, path) })
	app.Driver(scheme, func(ctx context.Context, url string) (stores.DB, error) { return mongo.Open(ctx, url) })
}

// cmd/joe-mcp/main.go, and templates/project/main.go.tmpl

var (
	_ func(joe.Handlers, ...runtime.Option) *runtime.Config = joe.New
	_ joe.Handlers                                          = struct{}{}

	_ cli.Part              = zero[func(*cli.App)]()
	_ func([]byte) cli.Part = cli.Demo
	_ func(*cli.App)        = gateway.Part
	_ func(*cli.App)        = gateway.PartForAnyInstance
	_ func(*cli.App)        = joetools.Part
)

// examples/helpdesk

var (
	_ runtime.Code = runtime.NotFound

	_ func(helpdesk.Handlers, ...runtime.Option) *runtime.Config = helpdesk.New
	_ helpdesk.Handlers                                          = zero[interface {
		ChartTickets(context.Context, helpdesk.ChartTicketsInput) (helpdesk.ChartTicketsOutput, error)
		CloseTicket(context.Context, helpdesk.CloseTicketInput) (helpdesk.Ticket, error)
		GetTicket(context.Context, helpdesk.GetTicketInput) (helpdesk.Ticket, error)
	}]()

	_ runtime.Tool[helpdesk.CloseTicketInput, helpdesk.Ticket] = helpdesk.CloseTicketTool
	_ runtime.Tool[helpdesk.GetTicketInput, helpdesk.Ticket]   = helpdesk.GetTicketTool
	_ helpdesk.GetTicketOutput                                 = helpdesk.Ticket{}

	_ = helpdesk.ChartTicketsOutput{Open: zero[int64]()}
	_ = helpdesk.CloseTicketInput{ID: zero[int64](), Reason: helpdesk.ReasonFixed}
	_ = helpdesk.GetTicketInput{ID: zero[int64]()}
	_ = helpdesk.Ticket{ID: zero[int64](), Subject: zero[string](), ClosedBy: zero[*string](), Reason: new(helpdesk.ReasonFixed)}
)

// examples/okf, whose generated names are in okf_test.go

var (
	_ = []runtime.Code{runtime.Forbidden, runtime.PlanMismatch, runtime.ResourceLimit, runtime.RevisionConflict}
	_ = runtime.Error{Code: zero[runtime.Code](), Message: zero[string](), Cause: zero[error]()}

	_ *int           = &new(runtime.Config).Limits.BodyBytes
	_ *int           = &new(runtime.Config).Limits.ResultBytes
	_ *time.Duration = &new(runtime.Config).Limits.CallTime

	_ *cobra.Command                              = new(cli.App).Serve
	_ func(*cli.App, func(context.Context) error) = (*cli.App).OnSetup
	_ func(*cli.App, func() error)                = (*cli.App).OnClose

	_ func(any) ([]byte, error) = jsonvalue.Encode
)

// examples/petstore

var (
	_ func(petstore.Handlers, ...runtime.Option) *runtime.Config = petstore.New
	_ petstore.Handlers                                          = zero[interface {
		AdoptPet(context.Context, petstore.AdoptPetInput) (petstore.AdoptPetOutput, error)
	}]()

	_ runtime.Tool[petstore.AdoptPetInput, petstore.AdoptPetOutput]       = petstore.AdoptPetTool
	_ runtime.Tool[petstore.CreateOrderInput, petstore.CreateOrderOutput] = petstore.CreateOrderTool
	_ runtime.Tool[petstore.CreatePetInput, petstore.Pet]                 = petstore.CreatePetTool
	_ runtime.Tool[petstore.GetPetInput, petstore.Pet]                    = petstore.GetPetTool
	_ petstore.Status                                                     = petstore.StatusAvailable

	_ = petstore.AdoptPetInput{PetID: zero[int64]()}
	_ = petstore.AdoptPetOutput{OrderID: zero[*int64](), PetName: zero[*string]()}
	_ = petstore.CreateOrderInput{Body: petstore.OrderInput{PetID: zero[int64](), Customer: zero[string]()}}
	_ = petstore.CreateOrderOutput{ID: zero[*int64]()}
	_ = petstore.GetPetInput{ID: zero[int64]()}
	_ = petstore.Pet{Name: zero[*string](), Status: zero[*string]()}

	_ string = petstore.CreatePetInput{}.Body.Name
)

// examples/shop

const _ runtime.Code = "not_paid"

var (
	_ runtime.Code                 = runtime.InvalidArguments
	_ func(*runtime.Caller) string = (*runtime.Caller).ToolName

	_ func(*records.Tx) records.TxTable[output] = records.Table[output]{}.In
	_ func(string) (output, error)              = records.TxTable[output]{}.Get
	_ func(string, func(*output) error) error   = records.TxTable[output]{}.Update

	_ func(shop.Handlers, ...runtime.Option) *runtime.Config = shop.New
	_ shop.Handlers                                          = zero[interface {
		FulfillOrder(context.Context, shop.FulfillOrderInput) (shop.Order, error)
	}]()

	_ string = shop.FulfillOrderTool.Name

	_ = shop.FulfillOrderInput{ID: zero[string](), TrackingNumber: zero[string]()}
	_ = shop.Order{Lines: zero[[]shop.OrderLinesItem](), ShippedAt: zero[*string](), Status: new(shop.OrderStatusPaid), TrackingNumber: zero[*string]()}
	_ = shop.OrderLinesItem{Product: zero[string](), Quantity: zero[int64]()}
	_ = shop.Product{Stock: zero[*int64]()}
)

const _ = string(shop.OrderStatusShipped)
