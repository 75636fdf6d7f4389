// Package config reads joinery.yaml. Call [Load], and hand the [Config] to the
// generator's Load. A field's doc tag describes its key, to editors too.
//
// The package may import spec and the module's internal packages.
package config

import (
	"path/filepath"

	"github.com/joinery-mcp/joinery/internal/names"
	"github.com/joinery-mcp/joinery/internal/source"
	"github.com/joinery-mcp/joinery/spec"
)

// FileName is what a config is called unless the user says otherwise.
const FileName = "joinery.yaml"

// A Config is one joinery.yaml, with its defaults filled in.
type Config struct {
	Version       int                  `json:"version" doc:"The version of this file's format: 1."`
	Name          string               `json:"name" doc:"The server's name."`
	ServerVersion string               `json:"serverVersion" doc:"The version that the server reports to clients."`
	Output        string               `json:"output" doc:"The folder for generated files. The default is generated/<name>."`
	Package       string               `json:"package" doc:"The generated Go package's name. The default follows the output folder."`
	Instructions  string               `json:"instructions" doc:"What clients tell the model about the server."`
	Sources       []*source.Node       `json:"sources" doc:"Where tools come from."`
	Resources     map[string]*Resource `json:"resources" doc:"Itemtypes that get typed tools. \"*\" takes all that a JOE source defines."`
	Tools         map[string]*Tool     `json:"tools" doc:"Declares tools, or adjusts those that a source gave."`
	Prompts       map[string]*Prompt   `json:"prompts" doc:"Message templates that a person picks in a client."`
	Toolsets      map[string][]string  `json:"toolsets" doc:"Named groups of tools, as names or patterns."`
	Endpoints     []*Endpoint          `json:"endpoints" doc:"The URL paths that speak MCP. The default is /mcp, with every tool."`
	Listing       spec.Listing         `json:"listing" enum:"direct,search,auto" doc:"How endpoints offer their tools."`
	Open          []string             `json:"open" doc:"Objects that stay open: a definition's name, then the properties that lead there, joined by dots."`
	MaxToolName   int                  `json:"maxToolName" doc:"Longer tool names are shortened. The default is 64."`
	Skill         Skill                `json:"skill" doc:"Your part of SKILL.md."`
	Review        Review               `json:"review" doc:"Settings of joinery diff and joinery lint."`

	// File is the config's path, as the user gave it.
	File string       `json:"-"`
	Node *source.Node `json:"-" source:"node"`
}

// A Resource asks for typed tools on one itemtype.
type Resource struct {
	Selection
	Schema         *source.Node      `json:"schema" doc:"The record's fields: a path or an inline schema. Omit it when a JOE source defines the itemtype."`
	Description    string            `json:"description" doc:"What a record is."`
	Plural         string            `json:"plural" doc:"The plural in the list tool's name."`
	Operations     []string          `json:"operations" enum:"list,get,create,update,delete" doc:"The tools to generate. The default is all five."`
	TenantField    string            `json:"tenantField" doc:"The field that holds a record's tenant."`
	References     map[string]string `json:"references" doc:"The itemtype that each field refers to."`
	HideFields     []string          `json:"hideFields" doc:"Fields that no caller sees."`
	ReadOnlyFields []string          `json:"readOnlyFields" doc:"Fields that no caller writes."`
	DateOrder      spec.DateOrder    `json:"dateOrder" enum:"dmy,mdy" doc:"Whether a stored date such as 03/12/2026 has its day or its month first. The default is the month."`
	Names          map[string]string `json:"names" doc:"Tool names, by operation."`
	Descriptions   map[string]string `json:"descriptions" doc:"Tool descriptions, by operation."`

	Node *source.Node `json:"-" source:"node"`
}

// A Tool declares a tool, or adjusts one that a source gave.
type Tool struct {
	Name        string       `json:"name" doc:"Renames a tool that a source gave."`
	Title       string       `json:"title" doc:"The name that people see."`
	Description string       `json:"description" doc:"What the tool does, for the model."`
	Input       *source.Node `json:"input" doc:"The arguments: a path, an inline schema, or a shape such as resource:task/create."`
	Output      *source.Node `json:"output" doc:"The result: a path, an inline schema, or a shape such as resource:task."`
	Effect      spec.Effect  `json:"effect" enum:"read,write,destructive" doc:"The worst that the tool can do. The default is destructive."`
	Roles       []string     `json:"roles" doc:"Who has the tool when no policy file says otherwise."`
	Annotations Annotations  `json:"annotations" doc:"Overrides the hints that the effect sets."`
	Open        []string     `json:"open" doc:"Objects that stay open: input or output, then the properties that lead there, joined by dots."`
	Forward     bool         `json:"forward" doc:"Runs one of JOE's read tools inside the instance."`

	Node *source.Node `json:"-" source:"node"`
}

// Annotations are the hints that the user or a source states; the others are nil.
type Annotations struct {
	ReadOnly    *bool `json:"readOnlyHint"`
	Destructive *bool `json:"destructiveHint"`
	Idempotent  *bool `json:"idempotentHint"`
	OpenWorld   *bool `json:"openWorldHint"`
}

// Over returns base with the stated hints in place of its own.
func (a Annotations) Over(base spec.Annotations) spec.Annotations {
	for hint, stated := range map[*bool]*bool{
		&base.ReadOnly: a.ReadOnly, &base.Destructive: a.Destructive,
		&base.Idempotent: a.Idempotent, &base.OpenWorld: a.OpenWorld,
	} {
		if stated != nil {
			*hint = *stated
		}
	}
	return base
}

// A Prompt declares a message template.
type Prompt struct {
	Title       string       `json:"title" doc:"The name that people see."`
	Description string       `json:"description" doc:"What the prompt is for."`
	Arguments   *source.Node `json:"arguments" doc:"An object schema: a path or inline."`
	Text        string       `json:"text" doc:"The message, with {{name}} where an argument goes."`

	Node *source.Node `json:"-" source:"node"`
}

// An Endpoint is one URL path that speaks MCP.
type Endpoint struct {
	Path     string       `json:"path" doc:"The URL path, such as /mcp."`
	Toolsets []string     `json:"toolsets" doc:"Limits the endpoint to these toolsets."`
	Listing  spec.Listing `json:"listing" enum:"direct,search,auto" doc:"Overrides the server's listing."`

	Node *source.Node `json:"-" source:"node"`
}

// Skill is the user's part of SKILL.md.
type Skill struct {
	Description string `json:"description" doc:"When an agent should load the skill."`
	Text        string `json:"text" doc:"Markdown to add to the skill."`
	File        string `json:"file" doc:"A Markdown file to add to the skill."`

	Node *source.Node `json:"-" source:"node"`
}

// Load reads a config, and adds what is wrong with it to diags. It returns nil
// when the file cannot be parsed, and otherwise as much as it understood, so that
// one run reports every fault.
func Load(file string, diags *spec.Diagnostics) *Config {
	return Decode(file, source.ReadFile(file, spec.Pos{File: file}, diags), diags)
}

// Decode is [Load] for a file that is already parsed.
func Decode(file string, root *source.Node, diags *spec.Diagnostics) *Config {
	if root == nil {
		return nil
	}
	c := &Config{File: file, Listing: spec.ListAuto, MaxToolName: names.MaxTool}
	source.Decode(root, c, diags)
	if c.Node == nil {
		return nil
	}
	c.dropUnreadable()
	c.check(diags)
	if c.Output == "" {
		c.Output = "generated/" + names.Tool(c.Name, names.MaxTool)
	}
	if c.Package == "" {
		c.Package = packageName(filepath.Base(c.Output), c.Name)
	}
	c.checkOutput(diags)
	return c
}

// Path resolves a path that the config holds, such as its Output, against its folder.
func (c *Config) Path(path string) string {
	path = filepath.FromSlash(path)
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(c.File), path)
}
