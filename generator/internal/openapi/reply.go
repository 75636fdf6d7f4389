package openapi

import (
	"cmp"
	"maps"
	"net/http"
	"reflect"
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
	"github.com/joinery-mcp/joinery/spec/schema"
)

// reply says how the route's replies are read, and returns the tool's output.
func (r *reader) reply(responses *openapi3.Responses, route *spec.Route) *schema.Schema {
	var bodies []*schema.Schema
	var offered []string
	typed := ""
	for _, status := range jsonvalue.Keys(responses.Map()) {
		response := responses.Value(status).Value
		for _, header := range carried(response.Extensions).Get("headers").Members() {
			if name := strings.ToLower(header.Key); !strings.HasPrefix(name, "access-control-") && name != "set-cookie" {
				route.Reply.Headers = append(route.Reply.Headers, name)
			}
		}
		if len(response.Content) == 0 {
			continue
		}
		mediaType := preferred(response.Content, false)
		offered = append(append(offered, mediaType), jsonvalue.Keys(response.Content)...)
		if !isJSON(mediaType) && !isWild(mediaType) || route.Method == http.MethodHead {
			continue
		}
		if !strings.Contains(mediaType, "*") {
			typed = cmp.Or(typed, mediaType)
		}
		raw := r.read(schemaNode(response.Content[mediaType]))
		if types := raw.Admits(r.raw) | schema.Null; types == schema.String|schema.Null || types == schema.Any {
			continue
		}
		body := r.shape(raw, outbound, nil)
		if !slices.ContainsFunc(bodies, func(other *schema.Schema) bool { return reflect.DeepEqual(body, other) }) {
			bodies = append(bodies, body)
		}
	}
	slices.Sort(route.Reply.Headers)
	route.Reply.Headers = slices.Compact(route.Reply.Headers)
	if bodies == nil {
		route.Reply.Kind, route.Reply.Accept = spec.ReplyRaw, accept(offered)
		return r.rawReply()
	}
	route.Reply.Accept = cmp.Or(typed, "application/json, */*;q=0.8")
	if object := r.oneObject(bodies); object != nil {
		route.Reply.Kind = spec.ReplyObject
		return object
	}
	body := bodies[0]
	if len(bodies) > 1 {
		body = &schema.Schema{AnyOf: bodies}
	}
	if list := r.present(body); list.Type&^schema.Null == schema.Array {
		route.Reply.Kind = spec.ReplyList
		list = list.Copy()
		list.Type = schema.Array
		return envelope(map[string]*schema.Schema{"items": list})
	}
	route.Reply.Kind = spec.ReplyValue
	return envelope(map[string]*schema.Schema{"value": body})
}

func accept(offered []string) string {
	var once []string
	for _, mediaType := range offered {
		if !slices.Contains(once, mediaType) {
			once = append(once, mediaType)
		}
	}
	return strings.Join(once, ", ")
}

// oneObject returns the object that holds what any of the bodies does, or nil
// unless all are plain objects. No member of a reply is required, so that is
// hardly looser than their union.
func (r *reader) oneObject(bodies []*schema.Schema) *schema.Schema {
	all := &schema.Schema{Type: schema.Object, Properties: map[string]*schema.Schema{}}
	for _, body := range bodies {
		object := r.present(body)
		if object.Type&^schema.Null != schema.Object || object.AnyOf != nil || object.AllOf != nil {
			return nil
		}
		if len(bodies) == 1 && body.Ref != "" && len(object.Properties) > 0 && body.Admits(r.shaped.Get) == schema.Object {
			return body
		}
		for name, property := range object.Properties {
			if other := all.Properties[name]; other != nil && !reflect.DeepEqual(other, property) {
				property = &schema.Schema{AnyOf: []*schema.Schema{other, property}}
			}
			all.Properties[name] = property
		}
		if open := object.AdditionalProperties; open != nil && len(bodies) == 1 {
			all.AdditionalProperties = open
		} else if open != nil || len(object.Properties) == 0 {
			all.AdditionalProperties = new(schema.Schema)
		}
	}
	return all
}

// envelope returns the result that holds a body which is no object.
func envelope(members map[string]*schema.Schema) *schema.Schema {
	properties := map[string]*schema.Schema{
		"headers": {
			Type: schema.Object, AdditionalProperties: &schema.Schema{Type: schema.String},
			Description: "The reply's headers about paging, and those that the API documents.",
		},
		"nextPage": {
			Type: schema.Object, AdditionalProperties: new(schema.Schema),
			Description: "When there is more: the arguments to change for the next page.",
		},
	}
	maps.Copy(properties, members)
	return &schema.Schema{Type: schema.Object, Properties: properties}
}

// rawReply refers to the result that all untyped replies share.
func (r *reader) rawReply() *schema.Schema {
	if r.shaped[rawReplyKey] == nil {
		r.shaped[rawReplyKey] = envelope(map[string]*schema.Schema{
			"status":    {Type: schema.Integer, Description: "The HTTP status."},
			"mediaType": {Type: schema.String, Description: "The media type of text or data."},
			"value":     {Description: "The body, when it is JSON."},
			"text":      {Type: schema.String, Description: "The body, when it is text."},
			"data":      {Type: schema.String, ContentEncoding: "base64", Description: "Any other body, in base64."},
		})
		r.shaped[rawReplyKey].Description = "A reply that is empty, or whose body has no JSON schema."
	}
	return r.refer(rawReplyKey)
}
