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
	"github.com/joinery-mcp/joinery/runtime/internal/wiring"
)

// Part serves the generated skill to MCP clients.
func Part(app *cli.App) {
	app.On(cli.Services, func(context.Context) error { return Serve(app.Config) })
}

// Serve has the server that cfg makes offer cfg.Skill.
func Serve(cfg *runtime.Config) error {
	skills, err := Read(cfg.Skill)
	if err != nil || len(skills) == 0 {
		return err
	}
	w := wiring.Of(cfg)
	w.Extensions = append(w.Extensions, "io.modelcontextprotocol/skills")
	w.Extend = append(w.Extend, catalog(skills).extend)
	return nil
}

type catalog []Skill

type params struct {
	mcp.ParamsBase
	URI    string `json:"uri"`
	Cursor string `json:"cursor"`
}

type result struct {
	sdk.CustomResult
	Skills []Skill `json:"skills,omitempty"`
	Skill  *Skill  `json:"skill,omitempty"`
}

func (c catalog) extend(server *mcp.Server) {
	// Adding fails only for the name of a standard method.
	_ = mcp.AddReceivingCustomMethod(server, "skills/list", c.list)
	_ = mcp.AddReceivingCustomMethod(server, "skills/get", c.get)
	for _, skill := range c {
		for _, file := range skill.Files {
			resource := &mcp.Resource{URI: file.URI, Name: file.path, MIMEType: file.mediaType(), Size: int64(file.Size)}
			if file.URI == skill.URI {
				resource.Name, resource.Description = skill.Name, skill.Description
			}
			server.AddResource(resource, file.read)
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
	i := slices.IndexFunc(c, func(s Skill) bool { return p != nil && s.URI == p.URI })
	if i < 0 {
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: "there is no such skill; skills/list names them"}
	}
	return &result{CustomResult: sdk.Complete(), Skill: &c[i]}, nil
}

func (f File) mediaType() string {
	if path.Ext(f.path) == ".md" {
		return "text/markdown"
	}
	return cmp.Or(mime.TypeByExtension(path.Ext(f.path)), "application/octet-stream")
}

func (f File) read(context.Context, *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
	contents := &mcp.ResourceContents{URI: f.URI, MIMEType: f.mediaType(), Blob: f.data}
	if utf8.Valid(f.data) {
		contents.Text, contents.Blob = string(f.data), nil
	}
	return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{contents}}, nil
}
