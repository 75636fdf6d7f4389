package records

import (
	"cmp"
	"context"
	"maps"
	"strings"

	"github.com/joinery-mcp/joinery/internal/resource"
	"github.com/joinery-mcp/joinery/internal/shape"
	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/internal/mend"
	"github.com/joinery-mcp/joinery/runtime/stores"
	"github.com/joinery-mcp/joinery/runtime/stores/query"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

func (d *draft) applyStep(ctx context.Context, i int, stored stores.Record) error {
	step := d.steps[i]
	switch {
	case step.Filter != nil:
		return d.updateAll(ctx, i)
	case step.Action == Create || step.Action == Save:
		return d.create(i, stored)
	}
	current := stored.Fields
	if e := d.edits[step.ID]; e != nil {
		current = e.after
	}
	v, err := d.locate(step.ref(), current)
	switch {
	case err != nil:
		return err
	case query.Deleted(current) && step.Action != Restore, stored.Fields == nil && step.Action != Update:
		return notFound(step.ref())
	}
	e := d.edit(v, step.ID, stored, i)
	if err := d.authorize(e, step.Action, current); err != nil {
		return err
	}
	switch {
	case step.Revision == "" && d.mode == direct && step.Action != Restore && stored.Fields != nil:
		return revisionRequired(e)
	case step.Revision != "" && step.Revision != d.revision(stored.Fields):
		return runtime.Errorf(runtime.RevisionConflict, "%s %s has changed since you read it; read it again, then repeat your change", e.Name, quote(e.id))
	case step.Action == Delete:
		e.after[resource.Deleted] = true
	case step.Action == Restore && query.Deleted(current):
		delete(e.after, resource.Deleted)
	case step.Action == Update:
		return d.patch(e, step)
	}
	return nil
}

func revisionRequired(e *edit) error {
	return runtime.Errorf(runtime.RevisionRequired, "%s %s exists; to change it, read it and send its _rev with the change", e.Name, quote(e.id))
}

func (d *draft) edit(v *view, id string, stored stores.Record, step int) *edit {
	e := d.edits[id]
	if e == nil {
		e = &edit{view: v, id: id, before: stored, after: jsonvalue.Clone(stored.Fields).(map[string]any)}
		d.edits[id], d.touched = e, append(d.touched, e)
	}
	e.step = step
	return e
}

func (d *draft) patch(e *edit, step Step) error { return d.patchUnder(d.contract(e.view), e, step) }

func (d *draft) patchUnder(c *contract, e *edit, step Step) error {
	e.updated = e.updated || step.Action == Update
	step, err := d.withIDs(e, step)
	if err != nil {
		return err
	}
	p := patcher{view: e.view, caller: d.caller.Caller, lookup: d.lookup, labels: d.labels, contract: c, before: e.before.Fields}
	return p.apply(e.after, step)
}

// authorize checks an action on a record that the caller can see.
func (d *draft) authorize(e *edit, action Action, fields map[string]any) error {
	if _, err := d.named(e.Name, action.permission()); err != nil {
		return err
	}
	effect := spec.Write
	if action == Delete {
		effect = spec.Destructive
	}
	if d.mode != previewing && !d.caller.HasScope(effect) {
		return runtime.LacksScope(effect)
	}
	if fields != nil && !d.scope(e.view, action.permission()).match(fields) {
		return runtime.Errorf(runtime.Forbidden, "you may not %s %s %s", action, e.Name, quote(e.id))
	}
	return nil
}

func (d *draft) create(i int, stored stores.Record) error {
	step := d.steps[i]
	if d.edits[step.ID] != nil {
		return invalid(resource.ID, "is also that of an earlier step")
	}
	if stored.Fields != nil {
		return d.createAgain(i, stored)
	}
	if step.Itemtype == "" {
		return invalid(resource.Itemtype, "is required to create a record")
	}
	v, err := d.named(step.Itemtype, spec.ActCreate)
	if err = cmp.Or(err, checkNewID(step.ID)); err != nil {
		return err
	}
	e := d.edit(v, step.ID, stored, i)
	e.label = step.Label
	if err := d.authorize(e, Create, nil); err != nil {
		return err
	}
	if v.TenantField != "" && d.caller.Tenant == "" {
		return runtime.Errorf(runtime.Forbidden, "%s records belong to tenants, and you have none", v.Name)
	}
	e.after[resource.ID], e.after[resource.Itemtype] = e.id, v.Name
	d.stampTenant(e)
	if step.Action == Save {
		// JOE's clients stamp new records themselves.
		step.Set = without(step.Set, resource.Created)
	}
	step.Action = Create
	if err := d.patch(e, step); err != nil {
		return err
	}
	v.fillDefaults(e.after, step.Unset)
	return d.fillInitial(e, step.Unset)
}

// createAgain answers a create whose id is taken. It succeeds, and writes
// nothing, only as the repeat of the create that made the record.
func (d *draft) createAgain(i int, stored stores.Record) error {
	step, fields := d.steps[i], stored.Fields
	if step.Itemtype != "" && !d.Can(step.Itemtype, spec.ActRead) {
		if _, err := d.named(step.Itemtype, spec.ActCreate); err != nil {
			return err
		}
	}
	v := d.readableView(fields)
	if v != nil && !query.Deleted(fields) && cmp.Or(step.Itemtype, v.Name) == v.Name {
		e := d.edit(v, step.ID, stored, i)
		e.label = step.Label
		untouched := fields[resource.Created] != nil && jsonvalue.Equal(fields[resource.Created], fields[resource.Updated(v.Resource)])
		if untouched && step.Itemtype != "" && step.Set[resource.Created] == nil && d.authorize(e, Create, fields) == nil &&
			d.repeats(e, step) {
			d.caller.Warn("%s %s was already created; nothing was written", v.Name, quote(e.id))
			return nil
		}
		if step.Action == Save {
			return revisionRequired(e)
		}
	}
	return invalid(resource.ID, "is taken, and a create never overwrites a record; if you are repeating a create, read that record to see whether it is yours, and otherwise choose another id")
}

// repeats reports whether a record holds, as far as the caller can see, what a create
// would give the fields that it names.
func (d *draft) repeats(e *edit, step Step) bool {
	made := &edit{view: e.view, after: map[string]any{resource.ID: e.id, resource.Itemtype: e.Name}}
	d.stampTenant(made)
	step.Action = Create
	if d.patch(made, step) != nil {
		return false
	}
	named := maps.Clone(made.after)
	e.fillDefaults(made.after, step.Unset)
	maps.DeleteFunc(made.after, func(name string, _ any) bool { return named[name] == nil })
	again := Step{Action: Create, Set: e.content(made.after), Unset: step.Unset}
	return d.patch(e, again) == nil && jsonvalue.Equal(e.before.Fields, e.after)
}

func (d *draft) stampTenant(e *edit) {
	if e.TenantField == "" {
		return
	}
	object, names := e.after, strings.Split(e.TenantField, ".")
	if e.shape().Fields()[e.TenantField] != nil {
		names = []string{e.TenantField}
	}
	for _, name := range names[:len(names)-1] {
		inner := map[string]any{}
		object[name], object = inner, inner
	}
	object[names[len(names)-1]], _ = mend.Respell(d.caller.Tenant, cmp.Or(e.at(e.TenantField), shape.Anything()))
}

// updateAll patches the records that matched the filter before the plan began.
func (d *draft) updateAll(ctx context.Context, i int) error {
	step := d.steps[i]
	if d.mode == direct {
		return invalid("filter", "needs a plan that is previewed and applied")
	}
	v, err := d.named(step.Itemtype, spec.ActUpdate)
	if err != nil {
		return err
	}
	parts, err := d.parts(Query{Itemtype: step.Itemtype, Filter: step.Filter, Storage: true})
	if err != nil || len(parts) == 0 {
		return err
	}
	parts[0].query.Sort, parts[0].query.Limit = nil, maxRecords+1
	if err := d.warnOfUnreadable(ctx, Query{}, parts); err != nil {
		return err
	}
	found, err := d.records.Find(ctx, parts[0].query)
	if err != nil {
		return explain(err)
	}
	if len(found) > maxRecords {
		return tooManyRecords()
	}
	const perRecord = 512
	d.spent += len(found) * (size([]any{step.Set, step.Unset, step.Add, step.Remove, step.Each}) + perRecord)
	if d.spent > maxPlanBytes {
		return runtime.Errorf(runtime.ResourceLimit, "the plan's filters would write more than %d MiB; make several plans", maxPlanBytes>>20)
	}
	contract := d.contract(v)
	for _, stored := range found {
		e := d.edit(v, stored.ID(), stored, i)
		if query.Deleted(e.after) {
			continue
		}
		if err := d.authorize(e, Update, stored.Fields); err != nil {
			return err
		}
		if err := d.patchUnder(contract, e, step); err != nil {
			return e.about(err)
		}
	}
	return ctx.Err()
}

func without(object map[string]any, name string) map[string]any {
	object = maps.Clone(object)
	delete(object, name)
	return object
}
