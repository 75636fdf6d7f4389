// Package joetools answers JOE's object, schema and app tools, such as search and
// saveObject. Give [Part] to cli.Main beside records.Part, or call [Install]. The records
// are the store's own unless package gateway puts a live instance behind them.
//
// It is a thin face on the records service, and may import that, runtime and JOE's formats.
package joetools

import (
	"context"
	"encoding/json"

	"github.com/joinery-mcp/joinery/internal/joe"
	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/internal/joeaccess"
	"github.com/joinery-mcp/joinery/runtime/internal/partapi"
	"github.com/joinery-mcp/joinery/runtime/internal/wiring"
	"github.com/joinery-mcp/joinery/runtime/records"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

// Install gives a server the handlers of JOE's tools, and its [Rules]. The server also
// needs [records.Install].
func Install(cfg *runtime.Config) {
	Rules(cfg)
	w := wiring.Of(cfg)
	w.Backends[spec.BindJOE], w.UnknownMethod = serve, legacyAdvice(cfg.Contracts)
}

// Rules is the [runtime.Option] that keeps JOE's own rules on its itemtypes, such as that a
// "_protected" record is for its members. A generated New applies it where it is needed.
func Rules(cfg *runtime.Config) { joeaccess.Install(cfg) }

type object = map[string]any

// arguments holds those of every tool. A tool's contract admits only its own.
type arguments struct {
	ID       string `json:"_id"`
	Itemtype string
	// Schema is the older spelling of Itemtype.
	Schema string

	Name             string
	Names, Itemtypes []string
	SummaryOnly      *bool

	Query                      object
	Q, Status, Cursor          string
	IDs, Tags, Fields          []string
	Source, SortBy, SortDir    string
	Limit, Offset, Depth       json.Number
	Slim, WithCount, CountOnly bool
	Deleted                    bool
	Flatten                    *bool

	Object      object
	Objects     []object
	StopOnError *bool
	Unset       []string
	Add, Remove map[string][]any
	Each        map[string]records.MemberPatch
}

// A call is one use of a tool.
type call struct {
	arguments
	tool    *spec.Tool
	caller  *partapi.Call
	records *records.Session
}

var handlers = map[string]func(*call, context.Context) (object, error){
	"listSchemas":         (*call).listSchemas,
	"getSchema":           (*call).getSchema,
	"getSchemas":          (*call).getSchemas,
	"hydrate":             (*call).hydrate,
	"listApps":            (*call).listApps,
	"getObject":           (*call).getObject,
	"understandObject":    (*call).understandObject,
	"search":              (*call).search,
	"fuzzySearch":         (*call).fuzzySearch,
	"findObjectsByTag":    (*call).findObjectsByTag,
	"findObjectsByStatus": (*call).findObjectsByStatus,
	"saveObject":          (*call).saveObject,
	"saveObjects":         (*call).saveObjects,
}

func serve(ctx context.Context, tool *spec.Tool, args map[string]any) (any, error) {
	session, err := records.Open(ctx)
	if err != nil {
		return nil, err
	}
	if op, ok := joe.Additions[tool.Binding.Operation]; ok {
		return session.Serve(ctx, op, args)
	}
	handler := handlers[tool.Binding.Operation]
	if handler == nil {
		return nil, runtime.Errorf(runtime.Unsupported, "this server has no handler for %s; its operator must generate it again", tool.Name)
	}
	c := &call{tool: tool, caller: partapi.CallFrom(ctx), records: session}
	if err := jsonvalue.Into(args, &c.arguments); err != nil {
		return nil, err
	}
	if c.Itemtype == "" {
		c.Itemtype = c.Schema
	} else if c.Schema != "" && c.Schema != c.Itemtype {
		return nil, invalid("schema", "is the older spelling of itemtype, and differs from it; send only itemtype")
	}
	return handler(c, ctx)
}

// number returns a whole argument however it is spelled, or else the default
// that its contract states.
func (c *call) number(name string, n json.Number, otherwise int) int {
	const beyondEveryLimit = 1 << 30
	if declared := c.tool.Input.Properties[name]; n == "" && declared != nil && declared.Default != nil {
		n, _ = (*declared.Default).(json.Number)
	}
	switch r := jsonvalue.Rat(n); {
	case r == nil:
		return otherwise
	case !r.Num().IsInt64():
		return beyondEveryLimit
	default:
		return int(min(r.Num().Int64(), beyondEveryLimit))
	}
}

func invalid(field, format string, args ...any) error {
	return runtime.Errorf(runtime.InvalidArguments, "the arguments are not valid").At(field, format, args...)
}

// list makes a list of open JSON, which is never null.
func list[T any](items []T) []any {
	out := make([]any, len(items))
	for i, item := range items {
		out[i] = item
	}
	return out
}
