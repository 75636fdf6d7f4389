package openapi

import (
	"cmp"
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/joinery-mcp/joinery/internal/source"
	"github.com/joinery-mcp/joinery/spec"
)

func (r *reader) securitySchemes() *source.Node {
	return cmp.Or(r.root.Get("components", "securitySchemes"), r.root.Get("securityDefinitions"))
}

// readSchemes notes the schemes that can be sent, and whether any operation asks for one.
func (r *reader) readSchemes(operations []*operation) {
	for _, n := range r.securitySchemes().Members() {
		if scheme, ok := r.scheme(n.Key); ok {
			r.schemes = append(r.schemes, scheme)
		}
	}
	r.secured = slices.ContainsFunc(operations, func(op *operation) bool { return len(op.node.Get("security").Items()) > 0 })
}

// security returns the operation's alternatives. A description that defines
// schemes and never requires one still means them to be used.
func (r *reader) security(op *operation) [][]spec.Scheme {
	var alternatives [][]spec.Scheme
	requirements := cmp.Or(op.node.Get("security"), r.root.Get("security"))
	if requirements == nil && !r.secured {
		for _, scheme := range r.schemes {
			alternatives = append(alternatives, []spec.Scheme{scheme})
		}
	}
	for _, requirement := range requirements.Items() {
		var all []spec.Scheme
		for _, member := range requirement.Members() {
			if scheme, ok := r.scheme(member.Key); ok {
				all = append(all, scheme)
			} else {
				r.diags.Warnf(cmp.Or(r.securitySchemes(), r.root).PosOf(member.Key), "OPENAPI_SECURITY",
					"the security scheme %q is undefined, or is no header, query parameter or cookie; set JOINERY_UPSTREAM_AUTHORIZATION, or give the upstream its own HTTP client", member.Key)
			}
		}
		if all != nil {
			alternatives = append(alternatives, all)
		}
	}
	return alternatives
}

func (r *reader) scheme(name string) (spec.Scheme, bool) {
	n, _ := r.follow(r.securitySchemes().Get(name)) // a broken reference is an undefined scheme
	scheme := spec.Scheme{Name: name, In: spec.InHeader, Key: "Authorization"}
	switch strings.ToLower(n.Get("type").Str()) {
	case "apikey":
		scheme.In, scheme.Key = spec.Location(location(n)), text(n.Get("name"))
		return scheme, scheme.Key != "" && slices.Contains(locations[1:], scheme.In)
	case "oauth2", "openidconnect":
		scheme.Prefix = "Bearer"
	case "basic":
		scheme.Prefix = "Basic"
	case "http":
		prefix := n.Get("scheme").Str()
		scheme.Prefix = cmp.Or(map[string]string{"basic": "Basic", "bearer": "Bearer"}[strings.ToLower(prefix)], prefix)
	}
	return scheme, scheme.Prefix != "" && !strings.EqualFold(scheme.Prefix, "digest")
}

// credentialNames mark a parameter as a credential although no scheme names it.
var credentialNames = []string{"accesstoken", "apikey", "authorization", "cookie", "xaccesstoken", "xapikey", "xauthtoken", "xsessiontoken"}

var separators = strings.NewReplacer("-", "", "_", "")

// credential reports whether a parameter holds a credential, and if so has the
// route send it from the server's own.
func (r *reader) credential(p *openapi3.Parameter, route *spec.Route) bool {
	key := spec.Scheme{Name: p.Name, In: spec.Location(p.In), Key: p.Name}
	if key.In == spec.InPath {
		return false
	}
	for _, scheme := range r.schemes {
		if scheme.In == key.In && (scheme.Key == key.Key || key.In == spec.InHeader && strings.EqualFold(scheme.Key, key.Key)) {
			route.Keys = append(route.Keys, scheme)
			return true
		}
	}
	if !slices.Contains(credentialNames, separators.Replace(strings.ToLower(p.Name))) {
		return false
	}
	r.diags.Notef(r.root.PosOf("paths"), "OPENAPI_CREDENTIAL", "the %s parameter %q is a credential, so it is no argument; set %s to send it",
		p.In, p.Name, key.Variable(r.Upstream))
	route.Keys = append(route.Keys, key)
	return true
}
