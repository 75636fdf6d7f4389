package generator

import (
	"github.com/joinery-mcp/joinery/generator/internal/toolslist"
	"github.com/joinery-mcp/joinery/internal/source"
)

type toolsOptions struct {
	File string `json:"file" doc:"A saved tools/list result."`
}

func readToolsList(r *reading, _ toolsOptions) {
	path, from, ok := r.path("file")
	if !ok {
		return
	}
	if root := source.ReadFile(path, from, r.diags); root != nil {
		r.server.Tools = toolslist.Read(root, r.selectsName, r.schemas, r.diags)
	}
}
