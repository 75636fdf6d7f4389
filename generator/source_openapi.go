package generator

import (
	"regexp"

	"github.com/joinery-mcp/joinery/generator/internal/openapi"
	"github.com/joinery-mcp/joinery/internal/source"
)

type openAPIOptions struct {
	File     string `json:"file" doc:"A Swagger 2.0 or OpenAPI 3 description, in JSON or YAML."`
	Upstream string `json:"upstream" doc:"Names the API, for a server that calls several: --upstream NAME=URL."`
}

var upstreamName = regexp.MustCompile(`^([a-z][a-z0-9]*)?$`)

func readOpenAPI(r *reading, o openAPIOptions) {
	if !upstreamName.MatchString(o.Upstream) {
		r.diags.Errorf(r.node.PosOf("upstream"), "UPSTREAM_NAME", "%q cannot name an upstream; use lower-case letters and digits, such as billing", o.Upstream)
	}
	path, from, ok := r.path("file")
	if !ok {
		return
	}
	if root := source.ReadFile(path, from, r.diags); root != nil {
		openapi.Read(root, openapi.Options{Upstream: o.Upstream, Selects: r.selects}, r.server, r.diags)
	}
}
