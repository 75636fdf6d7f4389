package records

import (
	"context"
	"encoding/json"
	"errors"
	"net/url"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/joinery-mcp/joinery/internal/resource"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

// narrow returns the itemtype without a trace of its hidden fields.
func (v *view) narrow() *spec.Resource {
	r := *v.Resource
	visible := func(paths []string) []string { return slices.DeleteFunc(slices.Clone(paths), v.hidden) }
	r.Schema, r.Defs = v.redacted()
	r.Hidden = nil
	r.Sorts, r.Searchable = visible(r.Sorts), visible(r.Searchable)
	r.References = slices.DeleteFunc(slices.Clone(r.References), func(ref spec.Reference) bool { return v.hidden(ref.Field) })
	for _, path := range []*string{&r.Label, &r.Sort, &r.TenantField} {
		if v.hidden(strings.TrimPrefix(*path, "-")) {
			*path = ""
		}
	}
	r.ReadOnly = v.fieldNames(func(path string) bool { return v.locked(path) && !v.hidden(path) && !resource.Owned(&r, path) })
	return &r
}

// Schema returns an itemtype as the caller may see it, with the fields that the
// caller cannot set in ReadOnly. It must not be changed.
func (s *Session) Schema(itemtype string) (*spec.Resource, error) {
	v, err := s.named(itemtype, spec.ActRead)
	if err != nil {
		return nil, err
	}
	return v.narrowed(), nil
}

// Source returns the whole of an itemtype that the caller may read, or nil. It
// names hidden fields, so it is for look-ups and never for results.
func (s *Session) Source(itemtype string) *spec.Resource {
	if !s.Can(itemtype, spec.ActRead) {
		return nil
	}
	return s.view(itemtype).Resource
}

// Apps returns the catalog's apps by name, whoever may see them. Like [Session.Source],
// it is for look-ups, and must not be changed.
func (s *Session) Apps() map[string]any { return s.catalog.source.Apps }

const schemasURI, jsonType = "joinery://schemas", "application/json"

func addSchemaResources(server *mcp.Server) {
	server.AddResource(&mcp.Resource{URI: schemasURI, Name: "schemas", MIMEType: jsonType,
		Description: "The itemtypes that you may read, and what you may do to each."}, readSchemas)
	server.AddResourceTemplate(&mcp.ResourceTemplate{URITemplate: schemasURI + "/{name}", Name: "schema", MIMEType: jsonType,
		Description: "One itemtype's fields and references, as far as you may see them."}, readSchemas)
}

func readSchemas(ctx context.Context, req *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
	uri := req.Params.URI
	s, err := Open(ctx)
	if err != nil {
		// The cause is not for the caller.
		return nil, errors.New("the schemas cannot be read just now; try again shortly")
	}
	var content any
	if escaped, one := strings.CutPrefix(uri, schemasURI+"/"); one {
		name, _ := url.PathUnescape(escaped)
		r, err := s.Schema(name)
		if err != nil {
			return nil, mcp.ResourceNotFoundError(uri)
		}
		content, err = s.describe(r)
		if err != nil {
			return nil, err
		}
	} else {
		list := []summary{}
		for _, name := range s.Itemtypes() {
			list = append(list, s.summarize(s.view(name).Resource))
		}
		content = map[string]any{"schemas": list}
	}
	data, err := jsonvalue.Encode(content)
	return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{{URI: uri, MIMEType: jsonType, Text: string(data)}}}, err
}

type summary struct {
	Name        string        `json:"name"`
	URI         string        `json:"uri"`
	Description string        `json:"description,omitempty"`
	Actions     []spec.Action `json:"actions"`
}

func (s *Session) summarize(r *spec.Resource) summary {
	actions := slices.DeleteFunc([]spec.Action{spec.ActRead, spec.ActCreate, spec.ActUpdate, spec.ActDelete}, func(a spec.Action) bool { return !s.Can(r.Name, a) })
	return summary{r.Name, schemasURI + "/" + url.PathEscape(r.Name), r.Description, actions}
}

type description struct {
	summary
	Schema      json.RawMessage  `json:"schema"`
	References  []spec.Reference `json:"references,omitempty"`
	ReadOnly    []string         `json:"readOnlyFields,omitempty"`
	TenantField string           `json:"tenantField,omitempty"`
}

func (s *Session) describe(r *spec.Resource) (description, error) {
	bundle, err := r.Schema.Bundle(r.Defs)
	return description{s.summarize(r), bundle, r.References, r.ReadOnly, r.TenantField}, err
}
