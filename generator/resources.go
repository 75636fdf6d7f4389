package generator

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gobuffalo/flect"

	"github.com/joinery-mcp/joinery/internal/names"
	"github.com/joinery-mcp/joinery/internal/resource"
	"github.com/joinery-mcp/joinery/internal/text/suggest"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/config"
	"github.com/joinery-mcp/joinery/spec/schema"
)

// everyResource, as a name under resources, stands for every JOE itemtype, and
// holds the prefix, operations, dateOrder, include and exclude that all resources share.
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
	var joeWrites, joePlans bool
	for _, tool := range r.server.Tools {
		joeWrites = joeWrites || tool.Binding.Kind == spec.BindJOE && tool.Effect != spec.Read
		joePlans = joePlans || tool.Binding.Kind == spec.BindJOE && tool.Binding.Operation == "applyChanges"
	}
	offered := map[string]bool{}
	var labels []string
	for _, res := range r.server.Resources {
		own := r.config.Resources[res.Name]
		res.DateOrder = every.DateOrder
		if res.JOE {
			res.SharedDateOrder = every.DateOrder
		}
		if own != nil {
			res.DateOrder = cmp.Or(own.DateOrder, every.DateOrder)
			r.adjustResource(res, own, known)
		}
		forms := r.forms(res)
		r.noteCredentials(res)
		res.Def = r.schemas.Define(cmp.Or(res.Def, names.Go(res.Name)), forms.Record())
		var operations []string
		if own != nil || every.Node != nil && res.JOE {
			var toolNames []string
			operations, toolNames = r.addTypedTools(res, forms, cmp.Or(own, new(config.Resource)), every)
			labels = append(append(labels, res.Name), toolNames...)
		}
		// JOE's own tools write every JOE itemtype, whatever the typed ones do.
		if len(r.config.Resources) == 0 || joeWrites && res.JOE {
			continue
		}
		for _, action := range []spec.Action{spec.ActCreate, spec.ActUpdate, spec.ActDelete} {
			if slices.Contains(operations, string(action)) {
				offered[string(action)] = true
			} else {
				res.Withheld = append(res.Withheld, action)
			}
		}
	}
	if !joePlans {
		labels = append(labels, r.addSharedTools(offered, every)...)
	}
	r.checkSelection(every, labels)
}

func (r *reading) checkSelection(c *config.Resource, labels []string) {
	(&reading{diags: r.diags, selection: c.Selection, labels: labels}).checkPatterns(c.Node)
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

// addTypedTools returns the operations that it gave a tool, and the plain names
// of all five tools.
func (r *reading) addTypedTools(res *spec.Resource, forms *resource.Forms, c, every *config.Resource) (added, all []string) {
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
		all = append(all, name)
		wanted := slices.Contains(c.Operations, op) || c.Operations == nil && (every.Operations == nil || slices.Contains(every.Operations, op))
		if !wanted || !every.Selects(res.Name, name) || !c.Selects(op, name) {
			continue
		}
		tool := forms.Tool(resource.Operation(op), strings.ReplaceAll(one, "_", " "), strings.ReplaceAll(many, "_", " "))
		tool.Name = cmp.Or(c.Names[op], cmp.Or(c.Prefix, every.Prefix)+name)
		tool.Description, tool.Pos = cmp.Or(c.Descriptions[op], tool.Description), cmp.Or(c.Node, every.Node).PosOf("names", op)
		r.server.Tools, added = append(r.server.Tools, tool), append(added, op)
	}
	r.checkSelection(c, slices.Concat(typedOperations, all))
	return added, all
}

func plural(snake string) string {
	last := strings.LastIndex(snake, "_") + 1
	return snake[:last] + flect.Pluralize(snake[last:])
}

// addSharedTools adds history, plans and restore where there is a write for
// them to serve, and returns their plain names.
func (r *reading) addSharedTools(offered map[string]bool, every *config.Resource) (all []string) {
	writes := offered["create"] || offered["update"] || offered["delete"]
	for _, shared := range []struct {
		name   string
		op     resource.Operation
		wanted bool
	}{
		{"get_history", resource.History, writes}, {"preview_changes", resource.Preview, writes},
		{"apply_changes", resource.Apply, writes}, {"restore_record", resource.Restore, offered["delete"]},
	} {
		all = append(all, shared.name)
		if shared.wanted && (config.Selection{Exclude: every.Exclude}).Selects(shared.name) {
			tool := resource.Shared(shared.op, "id")
			tool.Name, tool.Pos = every.Prefix+shared.name, r.config.Node.PosOf("resources")
			tool.Binding = spec.Binding{Kind: spec.BindResource, Operation: string(shared.op)}
			r.server.Tools = append(r.server.Tools, tool)
		}
	}
	return all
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
