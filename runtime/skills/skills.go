// Package skills offers a server's generated skill to MCP clients: as resources, and
// through the skills extension of MCP. Give [Part] to [cli.Main], or call [Serve] in a
// program without the command line.
//
// It may import runtime, cli and skillfiles.
package skills

import (
	"cmp"
	"context"
	"mime"
	"path"
	"slices"
	"unicode/utf8"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/cli"
	"github.com/joinery-mcp/joinery/runtime/internal/sdk"
	"github.com/joinery-mcp/joinery/runtime/internal/skillfiles"
	"github.com/joinery-mcp/joinery/runtime/internal/wiring"
)

// Part calls [Serve] for a server with the command line. Give it to [cli.Main].
func Part(app *cli.App) {
	app.On(cli.Services, func(context.Context) error { return Serve(app.Config) })
}

// Serve has cfg offer each skills/NAME/SKILL.md in cfg.Skill, and the files beside it,
// at skill://NAME/. Call it before [runtime.New]. It does nothing if cfg.Skill is nil,
// and fails if a skill's frontmatter is missing or names another skill.
func Serve(cfg *runtime.Config) error {
	skills, err := skillfiles.Read(cfg.Skill)
	if err != nil || len(skills) == 0 {
		return err
	}
	w := wiring.Of(cfg)
	w.Extensions = append(w.Extensions, "io.modelcontextprotocol/skills")
	w.Extend = append(w.Extend, catalog(skills).extend)
	return nil
}

type catalog []skillfiles.Skill

type params struct {
	mcp.ParamsBase
	URI    string `json:"uri"`
	Cursor string `json:"cursor"`
}

type result struct {
	sdk.CustomResult
	Skills []skillfiles.Skill `json:"skills,omitempty"`
	Skill  *skillfiles.Skill  `json:"skill,omitempty"`
}

func (c catalog) extend(server *mcp.Server) {
	// Adding fails only for the name of a standard method.
	_ = mcp.AddReceivingCustomMethod(server, "skills/list", c.list)
	_ = mcp.AddReceivingCustomMethod(server, "skills/get", c.get)
	for _, skill := range c {
		for _, file := range skill.Files {
			resource := &mcp.Resource{URI: file.URI, Name: file.Path, MIMEType: mediaType(file), Size: int64(file.Size)}
			if file.URI == skill.URI {
				resource.Name, resource.Description = skill.Name, skill.Description
			}
			server.AddResource(resource, func(context.Context, *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
				return read(file), nil
			})
		}
	}
}

func (c catalog) list(_ context.Context, _ *mcp.ServerSession, p *params) (*result, error) {
	if p != nil && p.Cursor != "" {
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: "the list has one page, and no cursor"}
	}
	return &result{CustomResult: sdk.Complete(), Skills: c}, nil
}

func (c catalog) get(_ context.Context, _ *mcp.ServerSession, p *params) (*result, error) {
	i := slices.IndexFunc(c, func(s skillfiles.Skill) bool { return p != nil && s.URI == p.URI })
	if i < 0 {
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: "there is no such skill; skills/list names them"}
	}
	return &result{CustomResult: sdk.Complete(), Skill: &c[i]}, nil
}

func mediaType(f skillfiles.File) string {
	if path.Ext(f.Path) == ".md" {
		return "text/markdown"
	}
	return cmp.Or(mime.TypeByExtension(path.Ext(f.Path)), "application/octet-stream")
}

func read(f skillfiles.File) *mcp.ReadResourceResult {
	contents := &mcp.ResourceContents{URI: f.URI, MIMEType: mediaType(f), Blob: f.Data}
	if utf8.Valid(f.Data) {
		contents.Text, contents.Blob = string(f.Data), nil
	}
	return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{contents}}
}
