package openapi

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/getkin/kin-openapi/openapi2"
	"github.com/getkin/kin-openapi/openapi2conv"
	"github.com/getkin/kin-openapi/openapi3"

	"github.com/joinery-mcp/joinery/internal/source"
)

// nodeKey is the extension under which the model carries a schema's source.
const nodeKey = "x-node"

func carry(n *source.Node) map[string]any { return map[string]any{nodeKey: n} }

func carried(extensions map[string]any) *source.Node {
	n, _ := extensions[nodeKey].(*source.Node)
	return n
}

func stub(n *source.Node) *openapi3.SchemaRef {
	return &openapi3.SchemaRef{Value: &openapi3.Schema{Extensions: carry(n)}}
}

// schemaNode returns the source of a media type's schema, or nil.
func schemaNode(media *openapi3.MediaType) *source.Node {
	if media == nil || media.Schema == nil || media.Schema.Value == nil {
		return nil
	}
	return carried(media.Schema.Value.Extensions)
}

// model returns an operation in OpenAPI 3 terms, with its path's parameters
// and with references followed.
func (r *reader) model(op *operation) (*openapi3.Operation, error) {
	parameters, err := r.parameterNodes(op)
	if err != nil {
		return nil, err
	}
	if r.swagger {
		return r.convert(op, parameters)
	}
	model := &openapi3.Operation{Responses: openapi3.NewResponsesWithCapacity(1)}
	for _, n := range parameters {
		p := &openapi3.Parameter{
			Name: text(n.Get("name")), In: location(n), Description: n.Get("description").Str(),
			Required: flag(n.Get("required")) || location(n) == openapi3.ParameterInPath, Deprecated: flag(n.Get("deprecated")),
			Style: n.Get("style").Str(), Explode: explode(n), Content: content(n),
		}
		// A description that was converted by hand keeps the type beside the name.
		p.Extensions = carry(cmp.Or(n.Get("schema"), n))
		if len(p.Content) == 0 {
			p.Schema = stub(nil)
		}
		if err := p.Validate(context.Background()); err != nil {
			r.diags.Warnf(n.Pos, "OPENAPI_INVALID", "%v; mend the description", err)
		}
		model.AddParameter(p)
	}
	body, err := r.follow(op.node.Get("requestBody"))
	if err != nil {
		return nil, err
	}
	if body != nil {
		model.RequestBody = &openapi3.RequestBodyRef{Value: &openapi3.RequestBody{
			Description: body.Get("description").Str(), Required: flag(body.Get("required")), Content: content(body),
		}}
	}
	for status, n := range r.successes(op) {
		response := &openapi3.Response{Content: content(n), Extensions: carry(n)}
		model.Responses.Set(status, &openapi3.ResponseRef{Value: response})
	}
	return model, nil
}

func location(parameter *source.Node) string { return strings.ToLower(parameter.Get("in").Str()) }

func explode(n *source.Node) *bool {
	if n.Get("explode") == nil {
		return nil
	}
	return new(flag(n.Get("explode")))
}

func content(n *source.Node) openapi3.Content {
	var all openapi3.Content
	for _, member := range n.Get("content").Members() {
		media := &openapi3.MediaType{Schema: stub(member.Get("schema"))}
		for _, field := range member.Get("encoding").Members() {
			media.WithEncoding(field.Key, &openapi3.Encoding{
				ContentType: field.Get("contentType").Str(), Style: field.Get("style").Str(), Explode: explode(field),
			})
		}
		if all == nil {
			all = openapi3.Content{}
		}
		all[mendMediaType(member.Key)] = media
	}
	return all
}

// parameterNodes returns the path's parameters and the operation's, which
// replace those of the same place and name.
func (r *reader) parameterNodes(op *operation) ([]*source.Node, error) {
	var nodes []*source.Node
	index := map[[2]string]int{}
	for _, owner := range []*source.Node{op.item, op.node} {
		for _, item := range owner.Get("parameters").Items() {
			n, err := r.follow(item)
			if err != nil {
				return nil, fmt.Errorf("a parameter is unknown, since %w", err)
			}
			key := [2]string{location(n), text(n.Get("name"))}
			switch key[0] {
			case "body":
				key[1] = ""
			case openapi3.ParameterInHeader:
				key[1] = strings.ToLower(key[1])
			}
			if i, again := index[key]; again {
				nodes[i] = n
			} else {
				index[key], nodes = len(nodes), append(nodes, n)
			}
		}
	}
	return nodes, nil
}

// successes returns the responses that a good call gets, by status. "default"
// counts only where nothing else does: it usually describes errors.
func (r *reader) successes(op *operation) map[string]*source.Node {
	all := map[string]*source.Node{}
	responses := op.node.Get("responses")
	for _, member := range responses.Members() {
		if strings.HasPrefix(member.Key, "2") || member.Key == "default" && len(responses.Members()) == 1 {
			n, err := r.follow(member)
			if err != nil {
				r.weaken("the reply is untyped, since %v", err)
			}
			all[member.Key] = n
		}
	}
	return all
}

// convert reads a Swagger 2.0 operation.
func (r *reader) convert(op *operation, parameters []*source.Node) (*openapi3.Operation, error) {
	inherited := func(key string) (mediaTypes []string) {
		for _, written := range texts(cmp.Or(op.node.Get(key), r.root.Get(key))) {
			mediaTypes = append(mediaTypes, mendMediaType(written))
		}
		return mediaTypes
	}
	stub := func(n *source.Node) *openapi2.SchemaRef {
		return &openapi2.SchemaRef{Value: &openapi2.Schema{Extensions: carry(n)}}
	}
	old := &openapi2.Operation{Produces: inherited("produces"), Responses: new(openapi2.Responses)}
	consumes := inherited("consumes")
	for _, n := range parameters {
		p := &openapi2.Parameter{
			Name: text(n.Get("name")), In: location(n), Description: n.Get("description").Str(),
			Required: flag(n.Get("required")), Extensions: carry(n),
		}
		switch p.In {
		case "body":
			p.Schema = stub(n.Get("schema"))
		case "formdata":
			p.In, consumes = "formData", formType(consumes, n)
		}
		old.Parameters = append(old.Parameters, p)
	}
	for status, n := range r.successes(op) {
		response := &openapi2.Response{Extensions: carry(n)}
		if n.Get("schema") != nil || len(old.Produces) > 0 {
			response.Schema = stub(n.Get("schema"))
		}
		old.Responses.Set(status, response)
	}
	return openapi2conv.ToV3Operation(&openapi3.Components{}, nil, old, consumes)
}

// formType returns the one media type that can carry a form field. Swagger
// operations often inherit a list that holds none.
func formType(consumes []string, field *source.Node) []string {
	multipart := field.Get("type").Str() == "file" || field.Get("items", "type").Str() == "file"
	for _, mediaType := range consumes {
		if bareMediaType(mediaType) == formMedia && !multipart {
			return []string{mediaType}
		}
	}
	for _, mediaType := range consumes {
		multipart = multipart || bareMediaType(mediaType) == multipartMedia
	}
	if multipart {
		return []string{multipartMedia}
	}
	return []string{formMedia}
}
