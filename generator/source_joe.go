package generator

import (
	"path/filepath"
	"strconv"

	"github.com/joinery-mcp/joinery/generator/internal/joejs"
	"github.com/joinery-mcp/joinery/internal/joe"
	"github.com/joinery-mcp/joinery/internal/source"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

type joeOptions struct {
	Manifest string   `json:"manifest" doc:"The instance's manifest, or a tools/list result from it."`
	Schemas  []string `json:"schemas" doc:"A JSON export of the schemas, or a _schemas folder. In a list of them, a later itemtype overrides an earlier one."`
}

func readJOE(r *reading, o joeOptions) {
	if o.Manifest == "" && len(o.Schemas) == 0 {
		r.diags.Errorf(r.node.Pos, "KEY_MISSING", "the source names no file; add \"manifest: PATH\" and \"schemas: PATH\"")
	}
	if o.Manifest != "" {
		forward := map[string]spec.Pos{}
		for name, tool := range r.config.Tools {
			if tool.Forward {
				forward[name] = tool.Node.PosOf("forward")
			}
		}
		if m := joe.ReadManifest(source.ReadFile(r.config.Path(o.Manifest), r.node.PosOf("manifest"), r.diags), r.diags); m != nil {
			m.AddTo(r.server, r.schemas, forward, r.diags)
		}
	}
	reader := joejs.Reader{Project: filepath.Dir(r.config.File)}
	byName := map[string]joe.Definition{}
	for i, path := range o.Schemas {
		for _, def := range reader.Read(r.config.Path(path), r.node.PosOf("schemas", strconv.Itoa(i)), r.diags) {
			byName[def.Name] = def
		}
	}
	for _, name := range jsonvalue.Keys(byName) {
		if summary := byName[name].Summary(r.diags); summary != nil {
			r.server.Resources = append(r.server.Resources, summary.Resource())
		}
	}
}
