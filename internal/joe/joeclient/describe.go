package joeclient

import (
	"context"
	"maps"
	"net/http"
	"slices"

	"github.com/joinery-mcp/joinery/internal/joe"
	"github.com/joinery-mcp/joinery/internal/source"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

// SchemaNames lists the itemtypes, sorted. It assumes a list, bare or wrapped.
func (c Client) SchemaNames(ctx context.Context) ([]string, error) {
	reply, err := c.Call(ctx, "listSchemas", nil)
	if err != nil {
		return nil, err
	}
	list, _ := Unwrap(reply, "schemas", "names", "items").([]any)
	var names []string
	for _, item := range list {
		names = append(names, text(Unwrap(item, "name")))
	}
	slices.Sort(names)
	if len(names) == 0 || names[0] == "" {
		return nil, Unexpected("listSchemas", "it is not a list of names")
	}
	return slices.Compact(names), nil
}

// Summaries returns the summary of each itemtype by its name. That of a schema
// which cannot be read is nil, and diags says why.
func (c Client) Summaries(ctx context.Context, diags *spec.Diagnostics) (map[string]*joe.Summary, error) {
	names, err := c.SchemaNames(ctx)
	if err != nil {
		return nil, err
	}
	defined, err := c.definitions(ctx, names, true)
	if err != nil {
		return nil, err
	}
	if len(defined) == 0 {
		return nil, Unexpected("getSchemas", "it is neither a map nor a list of the schemas that listSchemas names")
	}
	// A schema whose summary is missing, or lists no fields, still has its raw fields.
	bare := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		n := defined[name]
		return n.Get("fields").Is(source.List) || n.Get("summary", "fields").Is(source.List) || n.Get("error") != nil
	})
	if len(bare) > 0 {
		full, err := c.definitions(ctx, bare, false)
		if err != nil && ProblemIn(err) != Refused {
			return nil, err
		}
		maps.Copy(defined, full)
	}
	summaries := map[string]*joe.Summary{}
	for _, name := range names {
		summaries[name] = nil
		if defined[name] == nil {
			diags.Errorf(spec.Pos{File: "getSchemas"}, "JOE_SCHEMA_ERROR", "JOE lists the schema %q but does not describe it; mend it there", name)
			continue
		}
		summaries[name] = joe.Definition{Name: name, Node: defined[name]}.Summary(diags)
	}
	return summaries, nil
}

func (c Client) definitions(ctx context.Context, names []string, summaryOnly bool) (map[string]*source.Node, error) {
	reply, err := c.Call(ctx, "getSchemas", object{"names": names, "summaryOnly": summaryOnly})
	if err != nil {
		return nil, err
	}
	// What is wrong with the envelope shows as schemas that are missing.
	var ignored spec.Diagnostics
	defined := map[string]*source.Node{}
	for _, def := range joe.Definitions(parse("getSchemas", Unwrap(reply), &ignored), &ignored) {
		if slices.Contains(names, def.Name) {
			defined[def.Name] = def.Node
		}
	}
	return defined, nil
}

// Apps returns the instance's apps by name, as open JSON.
func (c Client) Apps(ctx context.Context) (map[string]any, error) {
	reply, err := c.Call(ctx, "listApps", nil)
	if err != nil {
		return nil, err
	}
	return joe.Apps(parse("listApps", Unwrap(reply), new(spec.Diagnostics))), nil
}

// Manifest reads the instance's tools: from tools/list with a token, and
// otherwise from the well-known manifest.
func (c Client) Manifest(ctx context.Context, diags *spec.Diagnostics) (*joe.Manifest, error) {
	const what = "a request for its tools"
	reply, err := c.withTimeout(ctx, what, func(ctx context.Context) (any, *Fault) {
		if c.Token != "" {
			return c.listTools(ctx)
		}
		reply, status, f := c.fetch(ctx, http.MethodGet, routeManifest, nil)
		if f == nil && status != http.StatusOK {
			f = &Fault{Problem: problemOfStatus(status), route: routeManifest, Status: status, detail: "other JSON"}
		}
		return reply, f
	})
	if err != nil {
		return nil, err
	}
	manifest := joe.ReadManifest(parse("manifest", reply, diags), diags)
	if manifest == nil {
		return nil, Unexpected(what, "it has none of the three layouts of a manifest")
	}
	return manifest, nil
}

// parse hands a reply to the readers of JOE's files.
func parse(name string, reply any, diags *spec.Diagnostics) *source.Node {
	data, _ := jsonvalue.Encode(reply) // it was decoded from JSON
	return source.Parse(name+".json", data, diags)
}
