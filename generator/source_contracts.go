package generator

import "github.com/joinery-mcp/joinery/generator/internal/contracts"

type contractsOptions struct {
	Dir string `json:"dir" doc:"A folder of <tool>.input.schema.json and <tool>.output.schema.json files."`
}

func readContracts(r *reading, _ contractsOptions) {
	if dir, from, ok := r.path("dir"); ok {
		declared := func(name string) bool { return r.config.Tools[r.selection.Prefix+name] != nil }
		r.server.Tools = contracts.Read(dir, from, r.selectsName, declared, r.schemas, r.server.Defs, r.diags)
	}
}
