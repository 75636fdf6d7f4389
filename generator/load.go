package generator

import (
	"slices"
	"strings"

	"github.com/joinery-mcp/joinery/internal/closing"
	"github.com/joinery-mcp/joinery/internal/jsonschema"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/config"
	"github.com/joinery-mcp/joinery/spec/schema"
)

// Load reads all that a config from [config.Load] names, and adds every fault
// that it finds to diags. The config must not be nil, and the server never is. If
// no finding is an error, hand it to [Render], [Diff] or [Lint].
func Load(cfg *config.Config, diags *spec.Diagnostics) *spec.Server {
	l := &loader{reading: newReading(cfg, diags), toolsets: map[string][]*spec.Tool{}, sourceNames: map[*spec.Tool]string{}}
	server := l.server
	server.Name, server.Version, server.Instructions, server.Listing = cfg.Name, cfg.ServerVersion, cfg.Instructions, cfg.Listing
	defer placeInConfig(diags, cfg)

	for _, entry := range cfg.Sources {
		l.addSource(entry)
	}
	readTypedResources(l.reading)
	slices.SortStableFunc(server.Resources, func(a, b *spec.Resource) int { return strings.Compare(a.Name, b.Name) })
	l.schemas.Schemes = map[string]func(string, spec.Pos) *schema.Schema{resourceScheme: l.shape}
	adjusted := l.declareTools()
	l.declarePrompts()
	l.mendNames()
	l.settleToolsets()
	if !closing.Check(server, diags) {
		return server
	}
	l.mendRoots()
	l.openObjects(adjusted)
	if !closing.Server(server, diags) {
		return server
	}
	l.mendKeys()
	l.checkPrompts()
	nameDefs(server, diags)
	l.settleEndpoints()
	for _, tool := range server.Tools {
		if tool.Roles == nil {
			tool.Roles = tool.Effect.Roles()
		}
		if kind := tool.Binding.Kind; kind != spec.BindHandler && !slices.Contains(server.Bindings, kind) {
			server.Bindings = append(server.Bindings, kind)
		}
	}
	slices.Sort(server.Bindings)
	return server
}

// A loader is the reading of a whole config.
type loader struct {
	*reading
	// toolsets holds those that sources gave.
	toolsets map[string][]*spec.Tool
	// sourceNames holds what each renamed tool was called.
	sourceNames map[*spec.Tool]string
}

func newReading(cfg *config.Config, diags *spec.Diagnostics) *reading {
	server := &spec.Server{Defs: schema.Defs{}, Toolsets: map[string][]string{}}
	return &reading{config: cfg, diags: diags, server: server, schemas: jsonschema.NewReader(server.Defs, diags), node: cfg.Node}
}

// placeInConfig gives the findings that have no position the config's.
func placeInConfig(diags *spec.Diagnostics, cfg *config.Config) {
	for i, d := range *diags {
		if d.File == "" {
			(*diags)[i].Pos = cfg.Node.Pos
		}
	}
}
