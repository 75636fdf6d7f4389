// Package parts says which of the runtime's parts a tool needs. "joinery init"
// links them, and a server that lacks one names it at start.
package parts

import "github.com/joinery-mcp/joinery/spec"

// A Part is a package of the runtime that answers built-in tools.
type Part struct {
	// Package is its folder under runtime.
	Package string
	// Binding is the kind of tool that it answers.
	Binding spec.BindingKind
	// Install does for a program without the command line what the package's Part does.
	Install string
}

var (
	records  = Part{"records", spec.BindResource, "records.Install"}
	joetools = Part{"joetools", spec.BindJOE, "joetools.Install"}
	gateway  = Part{"gateway", spec.BindForward, "Gateway.Install or gateway.WithoutInstance"}
	upstream = Part{"upstream", spec.BindUpstream, "upstream.Use"}
)

// For returns the parts that the tools of one kind need.
func For(kind spec.BindingKind) []Part {
	return map[spec.BindingKind][]Part{
		spec.BindResource: {records},
		spec.BindJOE:      {records, joetools},
		spec.BindForward:  {gateway},
		spec.BindUpstream: {upstream},
	}[kind]
}
