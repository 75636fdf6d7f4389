package openapi

import (
	"cmp"
	"errors"
	"net/http"
	"strings"

	"github.com/joinery-mcp/joinery/internal/source"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/schema"
)

// tool makes an operation's tool, or says why it cannot.
func (r *reader) tool(op *operation) (*spec.Tool, error) {
	if op.failure != nil {
		return nil, op.failure
	}
	if !op.node.Is(source.Object) {
		return nil, errors.New("it is not an object")
	}
	model, err := r.model(op)
	if err != nil {
		return nil, err
	}
	route := &spec.Route{Upstream: r.Upstream, Method: op.method, Security: r.security(op)}
	input := &schema.Schema{Type: schema.Object, Properties: map[string]*schema.Schema{}}
	if model.RequestBody != nil {
		r.body(model.RequestBody.Value, route, input)
	}
	if err := r.parameters(op.path, model.Parameters, route, input); err != nil {
		return nil, err
	}
	if own := cmp.Or(serverOf(op.node), serverOf(op.item)); own != "" && serverOf(r.root) != "" && own != serverOf(r.root) {
		r.weaken("it has its own server, %s, but calls the same upstream as the rest (give it a source with its own \"upstream\")", own)
	}
	effect := spec.Write
	switch op.method {
	case http.MethodGet, http.MethodHead:
		effect = spec.Read
	case http.MethodDelete:
		effect = spec.Destructive
	}
	annotations := effect.Annotations()
	annotations.Idempotent = annotations.Idempotent || op.method == http.MethodPut || op.method == http.MethodDelete
	return &spec.Tool{
		Name: op.name, Description: describe(op), Annotations: annotations, Effect: effect,
		Input: input, Output: r.reply(model.Responses, route),
		// One shared credential gives every caller its whole reach.
		Roles:   []string{spec.Admin, spec.Super},
		Binding: spec.Binding{Kind: spec.BindUpstream, Operation: op.id(), Route: route},
		Pos:     op.pos,
	}, nil
}

func describe(op *operation) string {
	field := func(key string) string {
		return strings.TrimSpace(cmp.Or(op.node.Get(key).Str(), op.item.Get(key).Str()))
	}
	summary, description := field("summary"), field("description")
	if !strings.HasPrefix(strings.ToLower(description), strings.ToLower(strings.TrimSuffix(summary, "."))) {
		description = strings.TrimSpace(summary + "\n\n" + description)
	}
	description = cmp.Or(description, op.String())
	if flag(op.node.Get("deprecated")) {
		return "Deprecated. " + description
	}
	return description
}
