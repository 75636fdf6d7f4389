package generator

import (
	"path/filepath"
	"slices"
	"strconv"

	"github.com/joinery-mcp/joinery/generator/internal/joejs"
	"github.com/joinery-mcp/joinery/internal/joe"
	"github.com/joinery-mcp/joinery/internal/source"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/config"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

type joeOptions struct {
	Manifest     string   `json:"manifest" doc:"The instance's manifest, or a tools/list result from it."`
	Schemas      []string `json:"schemas" doc:"A JSON export of the schemas, or a _schemas folder. In a list of them, a later itemtype overrides an earlier one."`
	BuiltinTools bool     `json:"builtinTools" doc:"Offer JOE's object, schema and app tools without a manifest."`
}

func readJOE(r *reading, o joeOptions) {
	if o.Manifest == "" && len(o.Schemas) == 0 {
		r.diags.Errorf(r.node.Pos, "KEY_MISSING", "the source names no file; add \"manifest: PATH\" and \"schemas: PATH\"")
	}
	switch {
	case o.Manifest != "" && o.BuiltinTools:
		r.diags.Errorf(r.node.PosOf("builtinTools"), "SOURCE_INVALID", "the manifest says which tools there are; remove it or builtinTools")
	case o.Manifest != "":
		forward := map[string]spec.Pos{}
		for name, tool := range r.config.Tools {
			if tool.Forward {
				forward[name] = tool.Node.PosOf("forward")
			}
		}
		if m := joe.ReadManifest(source.ReadFile(r.config.Path(o.Manifest), r.node.PosOf("manifest"), r.diags), r.diags); m != nil {
			m.AddTo(r.server, r.schemas, forward, r.diags)
		}
	case o.BuiltinTools:
		joe.BuiltinManifest(r.node.PosOf("builtinTools")).AddTo(r.server, r.schemas, nil, r.diags)
	case len(o.Schemas) > 0 && givesNoTool(r.config) && r.config.Sources[0].Get("joe").Pos == r.node.Pos:
		r.diags.Notef(r.node.Pos, "JOE_BUILTIN_TOOLS", "nothing else gives a tool, so the server has JOE's built-in ones; add \"builtinTools: true\" to keep them once something does")
		joe.BuiltinManifest(r.node.Pos).AddTo(r.server, r.schemas, nil, r.diags)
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

// givesNoTool reports whether a config names JOE's schemas and nothing else.
func givesNoTool(cfg *config.Config) bool {
	return len(cfg.Resources) == 0 && len(cfg.Tools) == 0 && !slices.ContainsFunc(cfg.Sources, func(entry *source.Node) bool {
		options := entry.Get("joe")
		return options == nil || options.Get("manifest") != nil || options.Get("builtinTools") != nil
	})
}
