package openapi

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
	"github.com/joinery-mcp/joinery/spec/schema"
)

// body gives the input its whole-body argument, and the route its encoding.
func (r *reader) body(model *openapi3.RequestBody, route *spec.Route, input *schema.Schema) {
	if len(model.Content) == 0 {
		return
	}
	mediaType := preferred(model.Content, false)
	raw := r.mediaSchema(model.Content[mediaType])
	if raw.Admits(r.raw)&^schema.Null == schema.Array {
		mediaType = preferred(model.Content, true)
	}
	// Only multipart can carry a file, although frameworks list JSON beside it.
	if form := model.Content[multipartMedia]; form != nil && r.hasFiles(r.mediaSchema(form)) {
		mediaType = multipartMedia
	}
	media := model.Content[mediaType]
	raw = r.mediaSchema(media)
	if mediaType == multipartMedia && !raw.Admits(r.raw).Has(schema.Object) {
		r.weaken("its multipart body names no field, so it is sent as \"file\"")
		raw = &schema.Schema{Type: schema.Object, Properties: map[string]*schema.Schema{"file": raw}, Required: []string{"file"}}
	}
	types := raw.Admits(r.raw)
	body := &spec.Body{MediaType: mediaType}
	var value *schema.Schema
	switch plain := bareMediaType(mediaType); {
	case (isJSON(plain) || isWild(plain)) && !r.isFile(raw):
		body.Encoding, value = spec.EncodeJSON, r.shape(raw, inbound, nil)
		if strings.Contains(plain, "*") {
			body.MediaType = jsonMedia
		}
	case plain == formMedia && types.Has(schema.Object):
		body.Encoding, value = spec.EncodeForm, r.form(raw, media, body)
	case strings.HasPrefix(plain, "multipart/") && types.Has(schema.Object):
		body.Encoding = spec.EncodeMultipart
		value = r.withFiles(r.form(raw, media, body), body, 0)
	case (isText(plain) || plain == formMedia) && !r.isFile(raw):
		body.Encoding, value = spec.EncodeText, &schema.Schema{Type: schema.String, ContentMediaType: plain}
		if types&^schema.Null == schema.String {
			value = r.shape(raw, inbound, nil)
		} else if !types.Has(schema.String) {
			r.weaken("its %s body is passed as text, unchecked", plain)
		}
	default:
		body.Encoding, value = spec.EncodeBinary, file(raw.Description)
		if !types.Has(schema.String) {
			r.weaken("its %s body is passed as base64, unchecked", plain)
		}
	}
	if description := strings.TrimSpace(model.Description); description != "" && body.Encoding == spec.EncodeBinary {
		value = file(description)
	} else {
		value.Description = cmp.Or(description, value.Description)
	}
	route.Body, input.Properties[spec.BodyArgument] = body, value
	if model.Required || r.swagger && len(media.Schema.Value.Required) > 0 {
		input.Required = append(input.Required, spec.BodyArgument)
	}
}

// mediaSchema reads a media type's schema, which for a Swagger form is the
// object that kin-openapi made of its fields.
func (r *reader) mediaSchema(media *openapi3.MediaType) *schema.Schema {
	made := media.Schema.Value
	if len(made.Properties) == 0 {
		return r.read(schemaNode(media))
	}
	form := &schema.Schema{Type: schema.Object, Properties: map[string]*schema.Schema{}, Required: made.Required}
	for _, name := range jsonvalue.Keys(made.Properties) {
		n := carried(made.Properties[name].Value.Extensions)
		form.Properties[name] = r.read(n)
		if style, explode := collectionStyle(n, spec.StyleForm); !explode {
			media.WithEncoding(name, &openapi3.Encoding{Style: string(style), Explode: &explode})
		}
	}
	return form
}

// form notes how a form's fields are written, and returns its schema.
func (r *reader) form(raw *schema.Schema, media *openapi3.MediaType, body *spec.Body) *schema.Schema {
	body.Fields = map[string]spec.FormField{}
	for name, encoding := range media.Encoding {
		var field spec.FormField
		if !strings.ContainsAny(encoding.ContentType, "*,") {
			field.MediaType = encoding.ContentType
		}
		if encoding.Style != "" || encoding.Explode != nil {
			method := encoding.SerializationMethod()
			field.Style, field.Explode = spec.Style(method.Style), method.Explode
		}
		body.Fields[name] = field
	}
	value := r.shape(raw, inbound, nil)
	if value.Admits(r.shaped.Get) != schema.Object {
		value.Type = schema.Object
	}
	return value
}

func (r *reader) isFile(raw *schema.Schema) bool { return r.resolve(raw).Format == "binary" }

func (r *reader) hasFiles(raw *schema.Schema) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(r.resolve(raw).Properties)), func(property *schema.Schema) bool {
		items := r.resolve(property).Items
		return r.isFile(property) || items != nil && r.isFile(items)
	})
}

// withFiles returns a form whose files are base64, each with a member beside it
// for its name.
func (r *reader) withFiles(form *schema.Schema, body *spec.Body, depth int) *schema.Schema {
	const deepestUnion = 3
	object := form.Resolve(r.shaped.Get)
	changed, found := object.Copy(), false
	changed.Properties, changed.AnyOf = maps.Clone(object.Properties), slices.Clone(object.AnyOf)
	for _, name := range jsonvalue.Keys(object.Properties) {
		property := object.Properties[name]
		value, filename := file(property.Description), &schema.Schema{Type: schema.String, Description: "The file name for " + name + "."}
		if items := r.present(property).Items; items != nil && r.present(items).Format == "binary" {
			value = &schema.Schema{Type: schema.Array, Description: property.Description, Items: file("")}
			filename = &schema.Schema{Type: schema.Array, Description: "The file names for " + name + ", in order.", Items: &schema.Schema{Type: schema.String}}
		} else if r.present(property).Format != "binary" {
			continue
		}
		field := body.Fields[name]
		for field.Filename = name + "_filename"; object.Properties[field.Filename] != nil; {
			field.Filename += "_"
		}
		body.Fields[name], changed.Properties[name], changed.Properties[field.Filename], found = field, value, filename, true
	}
	for i, branch := range object.AnyOf {
		if depth < deepestUnion {
			changed.AnyOf[i] = r.withFiles(branch, body, depth+1)
			found = found || changed.AnyOf[i] != branch
		}
	}
	if !found {
		return form
	}
	return changed
}

func file(description string) *schema.Schema {
	return &schema.Schema{
		Type: schema.String, ContentEncoding: "base64",
		Description: strings.TrimSpace(description + "\n\nThe content, in base64."),
	}
}
