// Package spec is the model: a [Server], with its [Tool] contracts and its itemtypes, each
// a [Resource]. The generator fills it from a project's sources and saves it as a contracts
// folder, which servers and reviewers read back with [OpenContracts]. What is wrong with a
// source is told in [Diagnostics].
//
// Servers link it, so it may import only schema, jsonvalue and names.
package spec

import "github.com/joinery-mcp/joinery/spec/schema"

// A Server is everything that a project's sources say. Its JSON form is
// contracts/server.json; tools, definitions and resources have their own files.
type Server struct {
	Name         string `json:"name"`
	Version      string `json:"version,omitempty"`
	Instructions string `json:"instructions,omitempty"`
	// Endpoints is never empty once resolved.
	Endpoints []Endpoint          `json:"endpoints"`
	Toolsets  map[string][]string `json:"toolsets,omitempty"`
	Prompts   []Prompt            `json:"prompts,omitempty"`
	// Listing is the mode that the config asks for; each endpoint holds the outcome.
	Listing Listing `json:"listing"`
	// Bindings lists the kinds of built-in handler that the tools need.
	Bindings []BindingKind `json:"bindings,omitempty"`
	// Handlers lists the tools that need a handler of the user's. ContractFiles sets it.
	Handlers []string `json:"handlers,omitempty"`
	// Roles lists the roles that tools name beside the default ones. ContractFiles sets it.
	Roles []string `json:"roles,omitempty"`

	// Tools is sorted by name.
	Tools []*Tool     `json:"-"`
	Defs  schema.Defs `json:"-"`
	// Resources is sorted by name.
	Resources []*Resource `json:"-"`
}

// Listing is how an endpoint offers its tools.
type Listing string

// The listing modes.
const (
	ListDirect Listing = "direct"
	ListSearch Listing = "search"
	ListAuto   Listing = "auto"
)

// Past either bound, ListAuto means ListSearch.
const (
	MaxDirectTools = 128
	MaxDirectBytes = 100_000
)

// An Endpoint is one URL path that speaks MCP.
type Endpoint struct {
	Path string `json:"path"`
	// Toolsets limits the endpoint to their tools. Empty means every tool.
	Toolsets []string `json:"toolsets,omitempty"`
	// Listing is ListDirect or ListSearch.
	Listing Listing `json:"listing"`
}
