// Package records holds every rule about records: who sees which rows and fields,
// revisions, patches, references, history and plans. JOE's tools and the typed tools are
// thin faces of it.
//
// Give [Part] to cli.Main, or call [Install] and [Start] yourself. A hand-written tool then
// works on records through a [Table], alone or in [Transact], always as its caller. [Before]
// and [After] add hooks to every write.
//
// It may import runtime, its stores, state, plan and cli, and nothing of JOE's.
package records

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/joinery-mcp/joinery/internal/resource"
	"github.com/joinery-mcp/joinery/internal/shape"
	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/internal/mend"
	"github.com/joinery-mcp/joinery/runtime/internal/partapi"
	"github.com/joinery-mcp/joinery/runtime/internal/wiring"
	"github.com/joinery-mcp/joinery/runtime/plan"
	"github.com/joinery-mcp/joinery/runtime/stores"
	"github.com/joinery-mcp/joinery/runtime/stores/query"
	"github.com/joinery-mcp/joinery/spec"
)

// A Record is a document as one caller may see it, as open JSON: without hidden
// fields, with drifted spellings converted, and with its revision in "_rev".
type Record = map[string]any

// service is what one server's options, parts and handlers share.
type service struct {
	config   *runtime.Config
	shared   *partapi.Records
	records  stores.Records
	state    stores.State
	source   stores.Catalog
	compiled *stores.Schemas
	before   []func(context.Context, *Write) error
	after    []func(context.Context, Write)

	clock   clock
	loading sync.Mutex
	latest  atomic.Pointer[catalog]
}

func serviceOf(cfg *runtime.Config) *service { return wiring.Shared[service](wiring.Of(cfg)) }

// Install gives a server its records service, the typed tools' handlers and the
// joinery://schemas resources. A nil catalog stands for the compiled contracts. Call
// [Start] next, once the config has its policy. [Part] does both.
func Install(cfg *runtime.Config, records stores.Records, state stores.State, catalog stores.Catalog) error {
	compiled, err := cfg.Contracts.Resources()
	if err != nil {
		return err
	}
	w, svc := wiring.Of(cfg), serviceOf(cfg)
	svc.shared = wiring.Shared[partapi.Records](w)
	svc.shared.Store = records
	svc.config, svc.records, svc.state, svc.source = cfg, records, state, catalog
	svc.compiled = &stores.Schemas{Resources: compiled}
	plan.Install(cfg, state)
	w.Backends[spec.BindResource] = serveTyped
	w.Extend = append(w.Extend, addSchemaResources)
	return nil
}

func (svc *service) schemas(ctx context.Context) (*stores.Schemas, error) {
	if svc.source == nil {
		return svc.compiled, nil
	}
	return svc.source(ctx)
}

// Start reads the itemtypes, checks the policy against them, and has the store
// index them. A catalog that needs a caller is left until the first call.
func Start(ctx context.Context, cfg *runtime.Config) error {
	svc := serviceOf(cfg)
	if svc.records == nil {
		return errors.New("records.Start needs records.Install first")
	}
	if err := checkZone(); err != nil {
		return err
	}
	_, err := svc.catalog(ctx)
	if diags, ok := errors.AsType[spec.Diagnostics](err); ok {
		return diags
	}
	if errors.Is(err, stores.ErrUnavailable) {
		return nil
	}
	return err
}

// checkZone refuses a TZ that Go would silently take for UTC, which moves every day's bounds.
func checkZone() error {
	name := strings.TrimPrefix(os.Getenv("TZ"), ":")
	if _, err := time.LoadLocation(name); err != nil && name != "UTC0" && !filepath.IsAbs(name) {
		return fmt.Errorf("TZ is %q, which names no time zone; write one such as Europe/Berlin or UTC", name)
	}
	return nil
}

// A catalog is one state of the itemtypes, prepared for use.
type catalog struct {
	source    *stores.Schemas
	resources []*spec.Resource
	itemtypes map[string]*itemtype
}

// An itemtype prepares each of its parts on first use, so that start-up does not
// grow with the number of itemtypes.
type itemtype struct {
	*spec.Resource
	shape      func() *shape.Shape
	searchable func() []query.Field
	defaults   *mend.Defaults
	// views holds a *view for each viewKey.
	views sync.Map
}

func newItemtype(r *spec.Resource) *itemtype {
	return &itemtype{
		Resource:   r,
		shape:      sync.OnceValue(func() *shape.Shape { return resource.ShapeOf(r) }),
		searchable: sync.OnceValue(func() []query.Field { return query.Searchable(r) }),
		defaults:   defaultsOf(r),
	}
}

func (svc *service) catalog(ctx context.Context) (*catalog, error) {
	schemas, err := svc.schemas(ctx)
	if err != nil {
		return nil, err
	}
	if c := svc.latest.Load(); c != nil && c.source == schemas {
		return c, nil
	}
	svc.loading.Lock()
	defer svc.loading.Unlock()
	if c := svc.latest.Load(); c != nil && c.source == schemas {
		return c, nil
	}
	resources := resource.Configured(schemas.Resources, svc.compiled.Resources)
	if svc.shared.Restrict == nil && slices.ContainsFunc(resources, func(r *spec.Resource) bool { return r.JOE }) {
		return nil, errors.New("the server has itemtypes of JOE's, but not its rules on who reaches their records; run go generate, or add the option joetools.Rules")
	}
	if err := checkPolicy(svc.config.Policy, resources); err != nil {
		// A misspelt rule hides nothing, so nothing is served under it. A field that
		// goes away later takes only its own rule's rows with it.
		if svc.latest.Load() == nil {
			refusal := runtime.Errorf(runtime.Unsupported, "the server's policy does not fit its schemas; its operator can read why in the log")
			refusal.Cause = err
			return nil, refusal
		}
		svc.config.Logger.ErrorContext(ctx, "the policy no longer fits the schemas", "error", err)
	}
	// Indexing serves every caller, so the one who happens to start it cannot cancel it.
	if err := svc.records.Define(context.WithoutCancel(ctx), resources); err != nil {
		return nil, err
	}
	c := &catalog{schemas, resources, make(map[string]*itemtype, len(resources))}
	for _, r := range resources {
		c.itemtypes[r.Name] = newItemtype(r)
	}
	c.warnOfLostFields(ctx, svc.config)
	svc.latest.Store(c)
	return c, nil
}
