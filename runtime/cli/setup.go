package cli

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/stores"
	"github.com/joinery-mcp/joinery/spec/policy"
)

// A Phase is a step of set-up. Every part's work of one phase ends before any work of
// the next begins. Work reads only what earlier phases settled, so the order of the
// parts does not matter.
type Phase int

// The phases, in order.
const (
	// Settings is for a program's own changes to [App.Config].
	Settings Phase = iota
	// Sources says where records, schemas and people come from; see [App.SetSource].
	Sources
	// Services builds on those: backends, and ways to sign in.
	Services
	// Pages is for work that asks what the server has, such as [App.HasStore].
	Pages
)

// setup is the work that parts have left for later, and how far it has come.
type setup struct {
	work   [Pages + 1][]func(context.Context) error
	mounts []func(context.Context, *runtime.Server, *http.ServeMux) error
	phase  Phase
	source Source
}

// On adds work to a phase. It runs once flags are parsed, for each [Task], and an error
// ends the command.
func (a *App) On(phase Phase, work func(context.Context) error) {
	a.setup.work[phase] = append(a.setup.work[phase], work)
}

// OnSetup adds work to the phase [Settings].
func (a *App) OnSetup(work func(context.Context) error) { a.On(Settings, work) }

// OnServe adds pages to the HTTP server, once the MCP server is built.
func (a *App) OnServe(mount func(context.Context, *runtime.Server, *http.ServeMux) error) {
	a.setup.mounts = append(a.setup.mounts, mount)
}

// A Source takes the place of the store's records and the compiled itemtypes.
type Source struct {
	// Flag names the source in messages.
	Flag string
	// Records is nil for the store's, and Catalog for the compiled itemtypes.
	Records stores.Records
	Catalog stores.Catalog
	// Secret, if set, returns what a person signs in to Config.Directory with, for
	// [CreateToken] and [ServeStdio].
	Secret func(ctx context.Context, user string) (string, error)
}

// SetSource gives the server its one source. It fails for a second, and after the
// phase [Sources], when others may have built on the store's records.
func (a *App) SetSource(source Source) error {
	switch other := a.setup.source.Flag; {
	case source.Flag == "" || a.setup.phase > Sources:
		return errors.New("a source needs a Flag, and must be set in the phase Sources")
	case other != "":
		return fmt.Errorf("%s and %s each give the server its schemas; leave one out", min(other, source.Flag), max(other, source.Flag))
	}
	a.setup.source = source
	return nil
}

// Source returns what [App.SetSource] was given, or the zero Source. It is settled from
// the phase [Services] on.
func (a *App) Source() Source { return a.setup.source }

// Setup loads the policy file, and runs the phases. The commands that are a [Task] call it,
// once; a part's own command may too, for the task that it is most like.
func (a *App) Setup(ctx context.Context, task Task) (err error) {
	a.Task = task
	if a.policyFile != "" {
		if a.Config.Policy, err = policy.Load(a.policyFile); err != nil {
			return err
		}
	}
	for phase := Settings; phase <= Pages; phase++ {
		a.setup.phase = phase
		for i := 0; i < len(a.setup.work[phase]); i++ { //nolint:intrange // work may add more
			if err := a.setup.work[phase][i](ctx); err != nil {
				return err
			}
		}
	}
	return nil
}
