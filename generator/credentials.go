package generator

import (
	"strings"

	"github.com/joinery-mcp/joinery/internal/resource"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/policy"
)

// noteCredentials names the declared fields that every role lacks for their names alone.
func (r *reading) noteCredentials(res *spec.Resource) {
	var hidden []string
	for path := range resource.ShapeOf(res).Paths(true) {
		name := path[strings.LastIndexByte(path, '.')+1:]
		if policy.IsCredential(name) && !resource.Within(path, hidden...) && !resource.Within(path, res.Hidden...) {
			hidden = append(hidden, path)
		}
	}
	if hidden != nil {
		r.diags.Notef(res.Pos, "RESOURCE_CREDENTIAL", "no role reads or writes a field that is named like a credential, so %s lacks %s; "+
			"to give a role one, write \"records: {%[1]s: {show: [%[3]s]}}\" under it in the policy", res.Name, strings.Join(hidden, ", "), hidden[0])
	}
}
