package upstream

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"fmt"
	"mime"
	"mime/multipart"
	"net/http"
	"net/textproto"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
	"github.com/joinery-mcp/joinery/spec/schema"
)

func (c *call) encodeBody(r *request, value any) (err error) {
	body := c.route.Body
	mediaType := body.MediaType
	members, _ := value.(map[string]any)
	switch body.Encoding {
	case spec.EncodeJSON:
		r.body, err = jsonvalue.Encode(value)
	case spec.EncodeText:
		r.body = []byte(text(value))
	case spec.EncodeBinary:
		r.body, err = c.decodeFile(spec.BodyArgument, value)
	case spec.EncodeForm:
		var encoded []string
		for _, name := range jsonvalue.Keys(members) {
			for _, pair := range formPairs(name, body.Fields[name], members[name], escape) {
				encoded = append(encoded, escape(pair.name)+"="+pair.value)
			}
		}
		r.body = []byte(strings.Join(encoded, "&"))
	case spec.EncodeMultipart:
		var boundary string
		r.body, boundary, err = c.multipart(members)
		mediaType += "; boundary=" + boundary
	}
	if strings.Contains(mediaType, "*") {
		mediaType = http.DetectContentType(r.body)
	}
	r.header.Set("Content-Type", mediaType)
	return err
}

// formPairs writes one member of a form. Without a style, a list repeats its
// name and an object is JSON.
func formPairs(name string, field spec.FormField, value any, esc escaper) []pair {
	p := spec.Parameter{Name: name, Style: field.Style, Explode: field.Explode}
	if p.Style == "" {
		p.Style, p.Explode = spec.StyleForm, true
		if t := schema.TypeOf(value); t == schema.Object || t != schema.String && isJSON(field.MediaType) {
			p.Style = spec.StyleJSON
		}
	}
	return pairs(p, value, esc)
}

func (c *call) decodeFile(argument string, value any) ([]byte, error) {
	data, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(text(value), "=\r\n"))
	if err != nil {
		return nil, c.invalid(argument, "is not base64; encode the file's bytes")
	}
	return data, nil
}

// A part is one member, or one item of a member, of a multipart body.
type part struct {
	name, filename, mediaType string
	content                   []byte
}

// multipart puts files last: some APIs read the fields that describe a file first.
func (c *call) multipart(members map[string]any) (body []byte, boundary string, err error) {
	fields := c.route.Body.Fields
	filenames := map[string]bool{}
	for _, field := range fields {
		filenames[field.Filename] = field.Filename != ""
	}
	var parts, files []part
	for _, name := range jsonvalue.Keys(members) {
		field, value := fields[name], members[name]
		if field.Filename != "" {
			more, err := c.fileParts(name, field, list(value), list(members[field.Filename]))
			if err != nil {
				return nil, "", err
			}
			files = append(files, more...)
		} else if !filenames[name] {
			if field.Style == "" && slices.ContainsFunc(list(value), func(item any) bool { return schema.TypeOf(item) == schema.Object }) {
				field.MediaType, field.Style, field.Explode = cmp.Or(field.MediaType, "application/json"), spec.StyleForm, true
				value = list(value)
			}
			for _, pair := range formPairs(name, field, value, verbatim) {
				parts = append(parts, part{name: pair.name, mediaType: field.MediaType, content: []byte(pair.value)})
			}
		}
	}
	var buffer bytes.Buffer
	w := multipart.NewWriter(&buffer)
	for _, p := range append(parts, files...) {
		if strings.ContainsFunc(p.name+p.filename, unicode.IsControl) {
			return nil, "", c.invalid(spec.BodyArgument, "has a field or file name with a control character")
		}
		header := textproto.MIMEHeader{"Content-Disposition": {`form-data; name="` + quotes.Replace(p.name) + `"`}}
		if p.filename != "" {
			header.Set("Content-Disposition", multipart.FileContentDisposition(p.name, p.filename))
		}
		if p.mediaType != "" {
			header.Set("Content-Type", p.mediaType)
		}
		content, _ := w.CreatePart(header) // a buffer takes every write
		_, _ = content.Write(p.content)
	}
	err = w.Close()
	return buffer.Bytes(), w.Boundary(), err
}

var quotes = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

func (c *call) fileParts(name string, field spec.FormField, contents, filenames []any) ([]part, error) {
	var parts []part
	for i, content := range contents {
		data, err := c.decodeFile(fmt.Sprintf("%s.%s", spec.BodyArgument, name), content)
		if err != nil {
			return nil, err
		}
		filename := name
		if i < len(filenames) {
			filename = cmp.Or(text(filenames[i]), name)
		}
		mediaType := cmp.Or(field.MediaType, mime.TypeByExtension(path.Ext(filename)), "application/octet-stream")
		parts = append(parts, part{name, filename, mediaType, data})
	}
	return parts, nil
}

// list returns a list's items, or any other value as a list of one.
func list(value any) []any {
	if items, ok := value.([]any); ok || value == nil {
		return items
	}
	return []any{value}
}
