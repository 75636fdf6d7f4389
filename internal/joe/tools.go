package joe

import (
	"cmp"
	"maps"
	"slices"

	"github.com/joinery-mcp/joinery/internal/jsonschema"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
	"github.com/joinery-mcp/joinery/spec/schema"
)

// AddTo adds the manifest's tools and toolsets to a server whose definitions the
// reader fills, with the tools that Joinery adds. A read tool that forward names,
// at the place that asks for it, runs inside JOE.
func (m *Manifest) AddTo(server *spec.Server, schemas *jsonschema.Reader, forward map[string]spec.Pos, diags *spec.Diagnostics) {
	maps.Copy(server.Defs, builtinDefs())
	bound := map[string]spec.Pos{}
	for _, d := range m.Tools {
		pos, forwards := forward[d.Name]
		if !IsBound(d.Name) {
			server.Tools = append(server.Tools, m.forwarded(d, schemas))
			continue
		}
		tool := binding(d.Name)
		if forwards && tool.Effect != spec.Read {
			diags.Errorf(pos, "JOE_FORWARD_WRITE", "%s writes records, and inside JOE it would pass revisions and policy by; remove \"forward\"", d.Name)
		} else if forwards {
			server.Tools = append(server.Tools, m.forwarded(d, schemas))
			continue
		}
		tool.Title, tool.Description, tool.Pos = cmp.Or(d.Title, tool.Title), cmp.Or(d.Description, tool.Description), d.Pos
		narrow(tool, d, schemas.Read(d.Params), server.Defs.Get, diags)
		server.Tools, bound[d.Name] = append(server.Tools, tool), d.Pos
	}
	if server.Toolsets == nil {
		server.Toolsets = map[string][]string{}
	}
	for name, members := range m.Toolsets {
		server.Toolsets[name] = slices.Clone(members)
	}
	// The additions come with saveObject: an instance without it takes no writes.
	pos, writes := bound["saveObject"]
	for _, name := range jsonvalue.Keys(Additions) {
		if !writes || slices.ContainsFunc(m.Tools, func(d Declared) bool { return d.Name == name }) {
			continue
		}
		tool := binding(name)
		server.Tools, tool.Pos = append(server.Tools, tool), pos
		for set, members := range server.Toolsets {
			if set == "all" || set == "read-only" && name == "getHistory" {
				server.Toolsets[set] = append(members, name)
			}
		}
	}
}

// forwarded returns the contract of a tool that runs inside JOE. Row and field
// rules cannot reach it there, so only admins have it.
func (m *Manifest) forwarded(d Declared, schemas *jsonschema.Reader) *spec.Tool {
	tool := &spec.Tool{
		Name:        d.Name,
		Title:       d.Title,
		Description: cmp.Or(d.Description, "Run "+d.Name+" inside JOE."),
		Input:       schemas.Read(d.Params),
		Output:      &schema.Schema{Type: schema.Object, AdditionalProperties: new(schema.Schema)},
		Effect:      m.effect(d),
		Roles:       []string{spec.Admin, spec.Super},
		Binding:     spec.Binding{Kind: spec.BindForward, Operation: d.Name},
		Pos:         d.Pos,
	}
	if d.Returns != nil {
		tool.Output = schemas.Read(d.Returns)
	}
	tool.Annotations = tool.Effect.Annotations()
	for name, hint := range map[string]*bool{"idempotentHint": &tool.Annotations.Idempotent, "openWorldHint": &tool.Annotations.OpenWorld} {
		if stated := d.Annotations.Get(name); stated != nil {
			*hint = stated.True()
		}
	}
	return tool
}

func (m *Manifest) effect(d Declared) spec.Effect {
	readOnly, destructive := d.Annotations.Get("readOnlyHint"), d.Annotations.Get("destructiveHint")
	switch {
	case readOnly.True():
		return spec.Read
	case destructive != nil && !destructive.True():
		return spec.Write
	case readOnly != nil || d.Name == "runThoughtAgent":
		return spec.Destructive
	case IsBound(d.Name), d.Name == "compilePipeline", slices.Contains(m.Toolsets["read-only"], d.Name):
		return spec.Read
	}
	return spec.Destructive
}
