package generator

import "github.com/joinery-mcp/joinery/spec/contracts"

func init() { registerSource("contracts", readContracts) }

type contractsOptions struct {
	Dir string `json:"dir" doc:"A folder of <tool>.input.schema.json and <tool>.output.schema.json files."`
}

func readContracts(r *reading, _ contractsOptions) {
	if dir, from, ok := r.path("dir"); ok {
		r.server.Tools = contracts.Read(dir, from, r.selectsName, r.schemas, r.server.Defs, r.diags)
	}
}
