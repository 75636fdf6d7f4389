package resource

import (
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/schema"
)

// Tool returns the unnamed typed tool for List, Get, Create, Update or Delete.
// One and many are what its description calls the records.
func (f *Forms) Tool(op Operation, one, many string) *spec.Tool {
	r := f.resource
	record := &schema.Schema{Ref: r.Def}
	var tool *spec.Tool
	action := spec.Action(op)
	switch op {
	case List:
		action, tool = spec.ActRead, newTool(spec.Read, "List "+many+", a page at a time.", f.list(), page(record))
		if r.Description != "" {
			tool.Description += " " + r.Description
		}
	case Get:
		action, tool = spec.ActRead, newTool(spec.Read, "Get one "+one+" by its id.", object(properties{"id": id()}, "id"), record)
	case Create:
		tool = newTool(spec.Write, "Create one "+one+".", f.Create(), record)
	case Update:
		tool = newTool(spec.Write, "Change one "+one+". Fields that you leave out stay as they are.", f.Update(), record)
		tool.Annotations.Destructive, tool.Annotations.Idempotent = true, true
	default:
		tool = Shared(Delete, "id")
		tool.Description = "Delete one " + one + ". It can be restored. Refused while other records refer to it."
		delete(tool.Input.Properties, Itemtype)
	}
	tool.Binding = spec.Binding{Kind: spec.BindResource, Operation: string(op), Itemtype: r.Name, Action: action, TenantField: r.TenantField}
	return tool
}

// Shared returns the unnamed, unbound tool that does Delete, Restore, History,
// Preview or Apply for every itemtype. IDName is its argument for a record's id.
func Shared(op Operation, idName string) *spec.Tool {
	target := properties{idName: id(), Itemtype: text("Its itemtype, if you know it.")}
	state := object(properties{ID: text(""), Itemtype: text(""), Rev: text(""), Deleted: {Type: schema.Boolean}}, ID, Rev, Deleted, Itemtype)
	var tool *spec.Tool
	switch op {
	case Delete:
		target["expected_revision"] = revision()
		tool = newTool(spec.Destructive, "Delete one record. It can be restored. Refused while other records refer to it: mend them in the same plan.",
			object(target, idName, "expected_revision"), state)
		tool.Annotations.Idempotent = true
	case Restore:
		target["expected_revision"] = text("The _rev that the delete returned.")
		tool = newTool(spec.Write, "Bring back a deleted record.", object(target, idName), state)
		tool.Roles, tool.Annotations.Idempotent = spec.Destructive.Roles(), true
	case History:
		target["limit"], target["cursor"] = limit(), cursor()
		entry := object(properties{
			"time": {Type: schema.String, Format: "date-time"}, "user": text(""), "client": text(""), "tool": text(""),
			"action": action(), "before": openObject(""), "after": openObject(""),
		}, "action", "time")
		tool = newTool(spec.Read, "List who changed a record through this server, when and how, newest first. Works on deleted records too.",
			object(target, idName), page(entry))
	case Preview:
		change := object(properties{
			"action": action(), Itemtype: text(""), "id": text(""), "label": text(""), "before": openObject(""), "after": openObject(""),
		}, "action", "id")
		tool = newTool(spec.Read, "Check a plan of several writes and show what it would change. Stores nothing. To carry it out, apply the same steps with the digest.",
			object(properties{"steps": steps()}, "steps"),
			object(properties{
				"digest": text(""), "summary": text(""), "counts": counts(), "changes": list(change, "The first few changes."),
				"omitted": {Type: schema.Integer, Description: "How many changes are not shown."},
			}, "changes", "counts", "digest", "omitted", "summary"))
		tool.Roles = spec.Write.Roles()
	default:
		created := object(properties{ID: text(""), Itemtype: text(""), "label": text("")}, ID, Itemtype)
		tool = newTool(spec.Write, "Carry out a previewed plan. Refused if its records have changed since. Repeating the call is safe.",
			object(properties{"steps": steps(), "digest": text("From the preview of these same steps.")}, "digest", "steps"),
			object(properties{"summary": text(""), "counts": counts(), "created": list(created, "")}, "counts", "created", "summary"))
		tool.Annotations.Destructive, tool.Annotations.Idempotent = true, true
	}
	return tool
}

func steps() *schema.Schema {
	members := func(description string) *schema.Schema {
		s := openObject(description)
		s.AdditionalProperties = list(&schema.Schema{}, "")
		return s
	}
	each := openObject(`Changes members of lists in place: {"lines":{"where":{"sku":"a"},"set":{"qty":2}}}.`)
	each.AdditionalProperties = object(properties{"where": openObject(""), "set": openObject(""), "unset": list(text(""), ""), "remove": members(""), "each": openObject("")})
	s := list(object(properties{
		"action":            action(),
		Itemtype:            text("Needed to create, and with a filter."),
		"id":                text(""),
		"label":             text(`Names a created record. Other steps write "$label" for its id.`),
		"filter":            openObject(`In place of id, updates all that match: {"status":"open","due":{"lt":"2030-01-31"}}.`),
		"expected_revision": text(""),
		"set":               openObject("Fields to give or change."),
		"unset":             list(text(""), "Fields to clear."),
		"add":               members(`Members to add to lists: {"tags":["…"]}.`),
		"remove":            members("Members to remove from lists."),
		"each":              each,
	}, "action"), "The writes, in order.")
	s.MinItems = new(1)
	return s
}

func action() *schema.Schema {
	return &schema.Schema{Type: schema.String, Enum: []any{"create", "update", "delete", "restore"}}
}

func counts() *schema.Schema {
	s := object(properties{}, "create", "delete", "restore", "unchanged", "update")
	for _, name := range s.Required {
		s.Properties[name] = &schema.Schema{Type: schema.Integer}
	}
	return s
}

func newTool(effect spec.Effect, description string, input, output *schema.Schema) *spec.Tool {
	tool := &spec.Tool{Description: description, Input: input, Output: output, Effect: effect, Roles: effect.Roles(), Annotations: effect.Annotations()}
	tool.Annotations.OpenWorld = false
	return tool
}

type properties = map[string]*schema.Schema

func object(p properties, required ...string) *schema.Schema {
	return &schema.Schema{Type: schema.Object, Properties: p, Required: required, AdditionalProperties: schema.False()}
}

func openObject(description string) *schema.Schema {
	return &schema.Schema{Type: schema.Object, Description: description, AdditionalProperties: &schema.Schema{}}
}

func list(items *schema.Schema, description string) *schema.Schema {
	return &schema.Schema{Type: schema.Array, Description: description, Items: items}
}

func text(description string) *schema.Schema {
	return &schema.Schema{Type: schema.String, Description: description}
}

func page(item *schema.Schema) *schema.Schema {
	return object(properties{"items": list(item, ""), "nextCursor": text("Present when there are more.")}, "items")
}

func id() *schema.Schema       { return text("The record's _id.") }
func revision() *schema.Schema { return text("The _rev that you last read.") }
func cursor() *schema.Schema   { return text("The nextCursor of the page before.") }
func limit() *schema.Schema {
	return &schema.Schema{Type: schema.Integer, Minimum: "1", Description: "The page size."}
}
