package generator

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/joinery-mcp/joinery/internal/resource"
	"github.com/joinery-mcp/joinery/internal/shape"
	"github.com/joinery-mcp/joinery/internal/text/suggest"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/config"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
	"github.com/joinery-mcp/joinery/spec/schema"
)

// declareResources adds the itemtypes whose schemas the config gives.
func (r *reading) declareResources() {
	var fromJOE []string
	for _, res := range r.server.Resources {
		fromJOE = append(fromJOE, res.Name)
	}
	for _, name := range jsonvalue.Keys(r.config.Resources) {
		c, pos := r.config.Resources[name], r.config.Node.PosOf("resources", name)
		switch defined := slices.Contains(fromJOE, name); {
		case name == everyResource:
			if fromJOE == nil && len(r.config.Resources) == 1 {
				r.diags.Errorf(pos, "RESOURCE_SCHEMA", `"*" takes the itemtypes of a JOE source, and there are none; give the source "schemas: PATH"`)
			}
			for _, member := range c.Node.Members() {
				if !slices.Contains([]string{"include", "exclude", "prefix", "operations", "dateOrder"}, member.Key) {
					r.diags.Errorf(member.KeyPos, "RESOURCE_KEY", `%s does not go with "*"; give it under an itemtype's own name`, member.Key)
				}
			}
		case defined && c.Schema != nil:
			r.diags.Errorf(c.Node.PosOf("schema"), "RESOURCE_DUPLICATE", "a JOE source defines %q too; leave the schema out, or choose another name", name)
		case defined:
		case c.Schema == nil && fromJOE == nil:
			r.diags.Errorf(pos, "RESOURCE_SCHEMA", `%q has no schema; add "schema: PATH"`, name)
		case c.Schema == nil:
			r.diags.Errorf(pos, "RESOURCE_SCHEMA", "%q has no schema, and no JOE source defines it; %s", name, suggest.Hint(name, fromJOE))
		default:
			r.server.Resources = append(r.server.Resources, r.declareResource(name, c, pos))
		}
	}
	slices.SortFunc(r.server.Resources, func(a, b *spec.Resource) int { return strings.Compare(a.Name, b.Name) })
}

func (r *reading) declareResource(name string, c *config.Resource, pos spec.Pos) *spec.Resource {
	res := &spec.Resource{Name: name, Pos: pos, Defs: r.server.Defs.Get}
	s := r.schema(c.Schema)
	if budget := maxRecordPlaces; !withinBounds(s, res.Defs, nil, &budget) {
		r.diags.Errorf(c.Node.PosOf("schema"), "SCHEMA_TOO_COMPLEX", "with its references followed, a record of %q has more than %d parts or %d levels; "+
			"move what it nests to itemtypes of their own", name, maxRecordPlaces, maxRecordDepth)
		s = &schema.Schema{Type: schema.Object}
	}
	for s.Ref != "" && s.Properties == nil && s.Resolve(res.Defs) != nil && s.Resolve(res.Defs).Ref == "" {
		s = s.Resolve(res.Defs)
	}
	if !s.Admits(res.Defs).Has(schema.Object) {
		r.diags.Errorf(c.Node.PosOf("schema"), "RESOURCE_SCHEMA", `a record of %q would not be an object; give its schema "type: object"`, name)
	}
	// A key such as "created.by" is the schema's own, though it reads like a path.
	owned := &resource.Mask{Named: resource.OwnedFields(res), Hides: func(path string) bool { return resource.Owned(res, path) }}
	res.Schema = resource.Without(s, res.Defs, owned)
	res.Description = s.Description
	for _, field := range jsonvalue.Keys(s.Properties) {
		if resource.Owned(res, field) {
			r.diags.Notef(pos, "RESOURCE_OWNED_FIELD", "the server sets %s.%s, so the schema's own definition is not used; rename the field if it is yours", name, field)
		}
	}
	for path, field := range resource.ShapeOf(res).Paths(true) {
		if field.ReadOnly {
			res.ReadOnly = append(res.ReadOnly, path)
		}
	}
	r.hideWriteOnly(res, c)
	return res
}

// Bounds on a record's schema, whose every path the typed tools spell out.
const maxRecordPlaces, maxRecordDepth = 20_000, 50

// withinBounds reports whether s stays within those bounds.
func withinBounds(s *schema.Schema, defs schema.Lookup, open []string, budget *int) bool {
	*budget--
	if *budget < 0 || len(open) > maxRecordDepth {
		return false
	}
	for _, child := range s.Children() {
		if !withinBounds(child, defs, open, budget) {
			return false
		}
	}
	return s.Ref == "" || slices.Contains(open, s.Ref) || withinBounds(defs(s.Ref), defs, append(open, s.Ref), budget)
}

// adjustResource applies the config's settings, each checked against the schema.
func (r *reading) adjustResource(res *spec.Resource, c *config.Resource, known map[string]bool) {
	shape := resource.ShapeOf(res)
	var fields []string
	for path := range shape.Paths(true) {
		fields = append(fields, path)
	}
	field := func(path string, at ...string) bool {
		switch {
		case resource.Owned(res, path):
			r.diags.Errorf(c.Node.PosOf(at...), "RESOURCE_FIELD", "the server owns %q; name a field of the schema", path)
		case shape.Fields()[path] == nil && shape.At(path) == nil:
			r.diags.Errorf(c.Node.PosOf(at...), "RESOURCE_FIELD", "%s has no field %q; %s", res.Name, path, suggest.Hint(path, fields))
		default:
			return true
		}
		return false
	}
	for i, path := range c.HideFields {
		// Records may hold a field that no schema declares.
		if resource.Owned(res, path) || shape.Fields()[path] != nil || shape.At(path) != nil {
			field(path, "hideFields", strconv.Itoa(i))
		} else if hint := resource.Misspelt(path, c.HideFields, fields); hint != "" {
			r.diags.Errorf(c.Node.PosOf("hideFields", strconv.Itoa(i)), "RESOURCE_FIELD", "%s has no field %q; %s", res.Name, path, hint)
		}
	}
	for i, path := range c.ReadOnlyFields {
		field(path, "readOnlyFields", strconv.Itoa(i))
	}
	res.Description = cmp.Or(c.Description, res.Description)
	res.Hidden = slices.Compact(slices.Sorted(slices.Values(slices.Concat(res.Hidden, c.HideFields))))
	res.ReadOnly = slices.Compact(slices.Sorted(slices.Values(slices.Concat(res.ReadOnly, c.ReadOnlyFields))))
	r.setTenantField(res, c, shape, fields)
	for _, path := range jsonvalue.Keys(c.References) {
		targets := strings.Split(strings.ReplaceAll(c.References[path], " ", ""), "|")
		for _, target := range targets {
			if !known[target] && target != everyResource {
				r.diags.Errorf(c.Node.PosOf("references", path), "RESOURCE_REFERENCE", "there is no itemtype %q; %s", target, suggest.Hint(target, jsonvalue.Keys(known)))
			}
		}
		if field(path, "references", path) {
			res.References = slices.DeleteFunc(slices.Clone(res.References), func(ref spec.Reference) bool { return ref.Field == path })
			many := cmp.Or(shape.Fields()[path], shape.At(path)).Is(schema.Array)
			res.References = append(res.References, spec.Reference{Field: path, Targets: targets, Many: many, Configured: res.JOE})
		}
	}
}

// setTenantField adds the field to a schema that leaves it out, since no caller
// writes it, unless it looks like a misspelling.
func (r *reading) setTenantField(res *spec.Resource, c *config.Resource, shape *shape.Shape, fields []string) {
	path, pos := c.TenantField, c.Node.PosOf("tenantField")
	res.TenantField = path
	if path == "" {
		return
	}
	switch field := cmp.Or(shape.Fields()[path], shape.At(path)); {
	case resource.Owned(res, path) || field != nil && !field.Types.Has(schema.String|schema.Integer):
		r.diags.Errorf(pos, "RESOURCE_FIELD", "%q cannot hold a tenant; name a text field of the schema", path)
	case field == nil && (strings.Contains(path, ".") || suggest.Nearest(path, slices.DeleteFunc(fields, func(f string) bool { return resource.Owned(res, f) })) != ""):
		r.diags.Errorf(pos, "RESOURCE_FIELD", "%s has no field %q; %s", res.Name, path, suggest.Hint(path, fields))
	case field == nil:
		res.Schema = res.Schema.Copy()
		res.Schema.Properties = maps.Clone(res.Schema.Properties)
		if res.Schema.Properties == nil {
			res.Schema.Properties = map[string]*schema.Schema{}
		}
		res.Schema.Properties[path] = &schema.Schema{Type: schema.String, Description: "The tenant."}
	}
}
