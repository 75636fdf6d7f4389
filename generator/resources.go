package generator

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gobuffalo/flect"

	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/config"
	"github.com/joinery-mcp/joinery/spec/names"
	"github.com/joinery-mcp/joinery/spec/resource"
	"github.com/joinery-mcp/joinery/spec/schema"
	"github.com/joinery-mcp/joinery/spec/suggest"
)

// everyResource, as a name under resources, stands for every JOE itemtype, and
// holds the prefix, operations, include and exclude that all resources share.
const everyResource = "*"

var typedOperations = []string{"list", "get", "create", "update", "delete"}

// readTypedResources gives every itemtype its record definition, and those that
// the config names their typed tools.
func readTypedResources(r *reading) {
	every := cmp.Or(r.config.Resources[everyResource], new(config.Resource))
	r.declareResources()
	known := map[string]bool{}
	for _, res := range r.server.Resources {
		known[res.Name] = true
	}
	// JOE's own tools write every JOE itemtype, and serve plans for all.
	hasPlans := slices.ContainsFunc(r.server.Tools, func(t *spec.Tool) bool {
		return t.Binding.Kind == spec.BindJOE && t.Binding.Operation == "applyChanges"
	})
	offered := map[string]bool{}
	for _, res := range r.server.Resources {
		own := r.config.Resources[res.Name]
		if own != nil {
			r.adjustResource(res, own, known)
		}
		forms := r.forms(res)
		res.Def = r.schemas.Define(cmp.Or(res.Def, names.Go(res.Name)), forms.Record())
		var operations []string
		if own != nil || every.Node != nil && res.JOE {
			operations = r.addTypedTools(res, forms, cmp.Or(own, new(config.Resource)), every)
		}
		for _, op := range typedOperations {
			if slices.Contains(operations, op) {
				offered[op] = true
			} else if op != "list" && op != "get" && len(r.config.Resources) > 0 && !(hasPlans && res.JOE) {
				res.Withheld = append(res.Withheld, spec.Action(op))
			}
		}
	}
	if !hasPlans {
		r.addSharedTools(offered, every)
	}
}

// forms shares the filters' definitions between itemtypes.
func (r *reading) forms(res *spec.Resource) *resource.Forms {
	res.Defs = r.server.Defs.Get
	return resource.NewForms(res, func(name string, s *schema.Schema) string {
		key := "filter#" + name
		if r.server.Defs[key] == nil {
			r.server.Defs[key] = s
		}
		return key
	})
}

// addTypedTools returns the operations that it gave a tool.
func (r *reading) addTypedTools(res *spec.Resource, forms *resource.Forms, c, every *config.Resource) (added []string) {
	for key, byOperation := range map[string]map[string]string{"names": c.Names, "descriptions": c.Descriptions} {
		for op := range byOperation {
			if !slices.Contains(typedOperations, op) {
				r.diags.Errorf(c.Node.PosOf(key, op), "UNKNOWN_KEY", "unknown operation %q; %s", op, suggest.Hint(op, typedOperations))
			}
		}
	}
	one := cmp.Or(names.Snake(res.Name), res.Name)
	many := cmp.Or(c.Plural, plural(one))
	for _, op := range typedOperations {
		name := op + "_" + one
		if op == "list" {
			name = op + "_" + many
		}
		wanted := slices.Contains(c.Operations, op) || c.Operations == nil && (every.Operations == nil || slices.Contains(every.Operations, op))
		if !wanted || !every.Selects(res.Name, name) || !c.Selects(op, name) {
			continue
		}
		tool := forms.Tool(resource.Operation(op), strings.ReplaceAll(one, "_", " "), strings.ReplaceAll(many, "_", " "))
		tool.Name = cmp.Or(c.Names[op], cmp.Or(c.Prefix, every.Prefix)+name)
		tool.Description, tool.Pos = cmp.Or(c.Descriptions[op], tool.Description), cmp.Or(c.Node, every.Node).PosOf("names", op)
		r.server.Tools, added = append(r.server.Tools, tool), append(added, op)
	}
	return added
}

func plural(snake string) string {
	last := strings.LastIndex(snake, "_") + 1
	return snake[:last] + flect.Pluralize(snake[last:])
}

// addSharedTools adds history, plans and restore where there is a write for them to serve.
func (r *reading) addSharedTools(offered map[string]bool, every *config.Resource) {
	writes := offered["create"] || offered["update"] || offered["delete"]
	for _, shared := range []struct {
		name   string
		op     resource.Operation
		wanted bool
	}{
		{"get_history", resource.History, writes}, {"preview_changes", resource.Preview, writes},
		{"apply_changes", resource.Apply, writes}, {"restore_record", resource.Restore, offered["delete"]},
	} {
		if shared.wanted && (config.Selection{Exclude: every.Exclude}).Selects(shared.name) {
			tool := resource.Shared(shared.op, "id")
			tool.Name, tool.Pos = every.Prefix+shared.name, r.config.Node.PosOf("resources")
			tool.Binding = spec.Binding{Kind: spec.BindResource, Operation: string(shared.op)}
			r.server.Tools = append(r.server.Tools, tool)
		}
	}
}

// shapeOfResource returns one of the schemas that a declared tool can reuse, or nil.
func shapeOfResource(r *reading, res *spec.Resource, shape string) *schema.Schema {
	switch shape {
	case "record":
		return &schema.Schema{Ref: res.Def}
	case "create":
		return r.forms(res).Create()
	case "update":
		return r.forms(res).Update()
	case "filter":
		return r.forms(res).Filter()
	}
	return nil
}
