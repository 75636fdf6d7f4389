package joe

import (
	"slices"
	"strings"

	"github.com/joinery-mcp/joinery/internal/closing"
	"github.com/joinery-mcp/joinery/internal/jsonschema"
	"github.com/joinery-mcp/joinery/internal/source"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/schema"
)

// Forwarded returns closed contracts for the tools that run inside JOE, from a
// live manifest. It reads no file. A tool with an error is reported and left out.
func (m *Manifest) Forwarded(diags *spec.Diagnostics) ([]*spec.Tool, schema.Defs) {
	sound := slices.DeleteFunc(slices.Clone(m.Tools), func(d Declared) bool {
		if IsBound(d.Name) {
			return true
		}
		var own spec.Diagnostics
		if refersOutside(d.Params) || refersOutside(d.Returns) {
			own.Errorf(d.Pos, "JOE_PARAMS", "tool %q refers to a schema outside the manifest; write it in place", d.Name)
		} else {
			m.closed([]Declared{d}, &own)
		}
		*diags = append(*diags, own...)
		return own.Err() != nil
	})
	server := m.closed(sound, new(spec.Diagnostics))
	return server.Tools, server.Defs
}

func (m *Manifest) closed(tools []Declared, diags *spec.Diagnostics) *spec.Server {
	server := &spec.Server{Defs: schema.Defs{}}
	schemas := jsonschema.NewReader(server.Defs, diags)
	for _, d := range tools {
		server.Tools = append(server.Tools, m.forwarded(d, schemas))
	}
	if closing.Check(server, diags) {
		for _, tool := range server.Tools {
			closing.ObjectResult(tool, server.Defs.Get)
		}
		closing.Server(server, diags)
	}
	return server
}

func refersOutside(n *source.Node) bool {
	if n == nil {
		return false
	}
	isReference := n.Is(source.String) && slices.Contains([]string{"$ref", "$dynamicRef", "$recursiveRef"}, n.Key)
	return isReference && !strings.HasPrefix(n.Text, "#") || slices.ContainsFunc(n.Children, refersOutside)
}
