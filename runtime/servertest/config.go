package servertest

import (
	"slices"
	"testing"
	"testing/fstest"

	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/spec"
)

// Config returns the config that generated code would for a model, without
// generating any. A model without endpoints gets /mcp, and a tool without roles
// those of its effect.
func Config(t testing.TB, model *spec.Server) *runtime.Config {
	t.Helper()
	m := *model
	if len(m.Endpoints) == 0 {
		m.Endpoints = []spec.Endpoint{{Path: "/mcp", Listing: spec.ListDirect}}
	}
	m.Tools = slices.Clone(m.Tools)
	for i, tool := range m.Tools {
		if tool.Roles == nil {
			m.Tools[i] = new(*tool)
			m.Tools[i].Roles = tool.Effect.Roles()
		}
	}
	files, err := m.ContractFiles()
	if err != nil {
		t.Fatal(err)
	}
	folder := fstest.MapFS{}
	for path, data := range files {
		folder[path] = &fstest.MapFile{Data: data}
	}
	return runtime.NewConfig(spec.OpenContracts(folder), fstest.MapFS{})
}
