package openapi

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/joinery-mcp/joinery/internal/names"
	"github.com/joinery-mcp/joinery/internal/source"
	"github.com/joinery-mcp/joinery/spec"
)

var placeholder = regexp.MustCompile(`\{[^{}]*\}`)

// bindPath sets the route's path, and returns the parameters with exactly one
// for each placeholder. Real paths end in "#variant" or "?fixed=query" to tell
// operations apart, and mark a placeholder that spans segments with "+" or "*".
func (r *reader) bindPath(path string, declared []*openapi3.Parameter, route *spec.Route) (bound []*openapi3.Parameter, spanning map[string]bool) {
	path, _, _ = strings.Cut(path, "#")
	path, query, _ := strings.Cut(queryTemplate.ReplaceAllString(path, ""), "?")
	take := func(in, name string) *openapi3.Parameter {
		i := slices.IndexFunc(declared, func(p *openapi3.Parameter) bool { return p.In == in && p.Name == name })
		if i < 0 && in == openapi3.ParameterInPath {
			i = slices.IndexFunc(declared, func(p *openapi3.Parameter) bool {
				return p.In == in && names.Snake(p.Name) == names.Snake(name) && !strings.Contains(path, "{"+p.Name+"}")
			})
		}
		if i < 0 {
			return nil
		}
		p := declared[i]
		declared = slices.Delete(declared, i, i+1)
		return p
	}
	bind := func(in, name, written string) {
		p := take(openapi3.ParameterInPath, written)
		if p == nil {
			p = take(in, name)
		}
		if p == nil {
			r.weaken("no parameter describes {%s}, so it is a required string", written)
			p = &openapi3.Parameter{Extensions: carry(anyString)}
		}
		p.Name, p.In, p.Required = name, in, p.Required || p.In != openapi3.ParameterInQuery
		bound = append(bound, p)
	}
	spanning = map[string]bool{}
	route.Path = "/" + strings.TrimPrefix(placeholder.ReplaceAllStringFunc(path, func(match string) string {
		written := match[1 : len(match)-1]
		name := cmp.Or(strings.Trim(written, "+* "), "path")
		if _, again := spanning[name]; !again {
			spanning[name] = strings.ContainsAny(written, "+*")
			bind(openapi3.ParameterInPath, name, written)
		}
		return "{" + name + "}"
	}), "/")
	var fixed []string
	for pair := range strings.SplitSeq(query, "&") {
		if key, value, _ := strings.Cut(pair, "="); placeholder.FindString(value) == value && value != "" {
			bind(openapi3.ParameterInQuery, key, value[1:len(value)-1])
		} else if pair != "" {
			fixed = append(fixed, pair)
			take(openapi3.ParameterInQuery, key)
		}
	}
	if fixed != nil {
		route.Path += "?" + strings.Join(fixed, "&")
	}
	for _, p := range declared {
		if p.In == openapi3.ParameterInPath {
			r.weaken("the path has no place for its parameter %q, which is left out", p.Name)
		} else {
			bound = append(bound, p)
		}
	}
	return bound, spanning
}

// queryTemplate is a URI template's "{?page,size}", which query parameters repeat.
var queryTemplate = regexp.MustCompile(`\{[?&][^{}]*\}`)

var anyString = &source.Node{Kind: source.Object, Children: []*source.Node{{Key: "type", Kind: source.String, Text: "string"}}}
