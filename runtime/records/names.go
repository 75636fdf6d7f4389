package records

import (
	"slices"

	"github.com/joinery-mcp/joinery/internal/resource"
	"github.com/joinery-mcp/joinery/runtime/stores"
	"github.com/joinery-mcp/joinery/runtime/stores/query"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

// naming is what a draft knows of the records that its steps refer to.
type naming struct {
	lookup *lookup
	// own holds the ids that the steps name, and says which of those they create.
	own map[string]bool
	// resolved holds the ids that labels and defaults gave, which a preview's digest binds.
	resolved map[string]bool
	// initial holds what a new record's references start with.
	initial map[fieldKey]string
}

type fieldKey struct{ itemtype, path string }

func (s *Session) newNaming() naming {
	return naming{s.newLookup(s.forFilters.ctx, false), map[string]bool{}, map[string]bool{}, map[fieldKey]string{}}
}

// A mention is one text that a step puts in a reference field, or takes out of it.
type mention struct {
	ref     spec.Reference
	text    string
	removed bool
}

// withMentions returns a copy of a step with what replace gives for each of its mentions.
func (v *view) withMentions(step Step, replace func(mention) string) Step {
	if len(v.References) == 0 {
		return step
	}
	replace = onceEach(replace)
	step.Set = v.replaceIn(step.Set, "", false, replace).(map[string]any)
	step.Remove, step.Add = v.replaceInLists(step.Remove, "", true, replace), v.replaceInLists(step.Add, "", false, replace)
	step.Each = v.replaceInEach(step.Each, "", replace)
	return step
}

func onceEach(replace func(mention) string) func(mention) string {
	type key struct {
		path, text string
		removed    bool
	}
	done := map[key]string{}
	return func(m mention) string {
		k := key{m.ref.Field, m.text, m.removed}
		if _, ok := done[k]; !ok {
			done[k] = replace(m)
		}
		return done[k]
	}
}

func (v *view) replaceInEach(patches map[string]MemberPatch, outer string, replace func(mention) string) map[string]MemberPatch {
	out := make(map[string]MemberPatch, len(patches))
	for _, name := range jsonvalue.Keys(patches) {
		patch, path := patches[name], resource.Join(outer, name)
		patch.Set, patch.Each = v.replaceIn(patch.Set, path, false, replace).(map[string]any), v.replaceInEach(patch.Each, path, replace)
		patch.Remove = v.replaceInLists(patch.Remove, path, true, replace)
		out[name] = patch
	}
	return out
}

func (v *view) replaceInLists(lists map[string][]any, outer string, removed bool, replace func(mention) string) map[string][]any {
	out := make(map[string][]any, len(lists))
	for _, path := range jsonvalue.Keys(lists) {
		out[path] = v.replaceIn(lists[path], resource.Join(outer, path), removed, replace).([]any)
	}
	return out
}

func (v *view) replaceIn(value any, path string, removed bool, replace func(mention) string) any {
	if path != "" && !slices.ContainsFunc(v.References, func(ref spec.Reference) bool { return resource.Within(ref.Field, path) }) {
		return value
	}
	switch value := value.(type) {
	case map[string]any:
		out := make(map[string]any, len(value))
		for _, name := range jsonvalue.Keys(value) {
			out[name] = v.replaceIn(value[name], resource.Join(path, name), removed, replace)
		}
		return out
	case []any:
		// A label and an id, or two spellings of a label, name their target once.
		out, given := make([]any, 0, len(value)), map[string]any{}
		for _, member := range value {
			replaced := v.replaceIn(member, path, removed, replace)
			id, isText := replaced.(string)
			if first, again := given[id]; isText && again && first != member {
				continue
			}
			if isText {
				given[id] = member
			}
			out = append(out, replaced)
		}
		return out
	case string:
		if ref, ok := v.reference(path); ok && value != "" && !v.hidden(path) {
			return replace(mention{ref, value, removed})
		}
	}
	return value
}

// needsLookup returns the test of a step's mentions on a record. One needs no look-up if it
// is a record of this plan, or what the field holds already.
func (d *draft) needsLookup(fields map[string]any) func(mention) bool {
	held := map[string][]string{}
	return func(m mention) bool {
		ids, ok := held[m.ref.Field]
		if !ok {
			ids = slices.Sorted(slices.Values(textsAt(fields, m.ref.Field)))
			held[m.ref.Field] = ids
		}
		_, isHeld := slices.BinarySearch(ids, m.text)
		return !isHeld && d.labels[m.text] == "" && !d.own[m.text] && len(d.lookup.targets(m.ref)) > 0
	}
}

// loadMentions reads, in one batch, the records whose ids the steps may mention.
func (d *draft) loadMentions(stored map[string]stores.Record) error {
	for _, step := range d.steps {
		d.own[step.ID] = d.own[step.ID] || step.Action == Create || step.Action == Save
	}
	d.lookup.planned = func(text string) string {
		if d.own[text] {
			return text
		}
		return d.labels[text]
	}
	var refs []stores.Ref
	for _, step := range d.steps {
		record := stored[step.ID]
		v := d.readableView(record.Fields)
		if v == nil {
			v, record = d.view(step.Itemtype), stores.Record{}
		}
		if v == nil {
			continue
		}
		needed := d.needsLookup(record.Fields)
		v.withMentions(step, func(m mention) string {
			if needed(m) {
				refs = append(refs, d.refTo(m.ref, m.text))
			}
			return m.text
		})
	}
	return d.lookup.load(refs)
}

// withIDs returns a step in which each label in a reference field has become the id of
// its target. What names nothing is left for the check of references.
func (d *draft) withIDs(e *edit, step Step) (_ Step, err error) {
	needed := d.needsLookup(e.after)
	step = e.withMentions(step, func(m mention) (id string) {
		if err != nil || !needed(m) {
			return m.text
		}
		id, err = d.idOf(e, m)
		return id
	})
	return step, err
}

func (d *draft) idOf(e *edit, m mention) (string, error) {
	l := d.lookup
	if err := l.load([]stores.Ref{l.refTo(m.ref, m.text)}); err != nil || l.isID(m.ref, m.text) {
		return m.text, err
	}
	targets, err := d.labelled(e, m)
	switch {
	case err != nil:
		return "", err
	case len(targets) > 1:
		return "", l.ambiguous(m.ref.Field, m.text, targets)
	case len(targets) == 1:
		d.resolved[targets[0].ID()] = true
		return targets[0].ID(), nil
	case m.removed && d.knowsTargets(m.ref):
		return m.text, d.checkRemovable(e, m)
	}
	return m.text, nil
}

// labelled returns the targets that a label may mean, as the plan's earlier steps leave them.
func (d *draft) labelled(e *edit, m mention) ([]stores.Record, error) {
	targets, err := d.lookup.labelled(m.ref, m.text)
	targets = slices.DeleteFunc(targets, func(r stores.Record) bool {
		_, named := d.own[r.ID()]
		return named && d.edits[r.ID()] != nil
	})
	for _, v := range d.lookup.targets(m.ref) {
		hasLabel := d.lookup.withLabel(v, m.text).Matcher()
		for id := range d.own {
			if other := d.edits[id]; other != nil && other.Name == v.Name && (m.removed || !query.Deleted(other.after)) && hasLabel(other.after) {
				targets = append(targets, stores.Record{Fields: other.after})
			}
		}
	}
	if m.removed && len(targets) > 1 {
		had := textsAt(e.after, m.ref.Field)
		if held := slices.DeleteFunc(slices.Clone(targets), func(r stores.Record) bool { return !slices.Contains(had, r.ID()) }); len(held) > 0 {
			return held, err
		}
	}
	if suit, _ := d.lookup.suiting(e.itemtype, m.ref, targets); len(suit) > 0 {
		return suit, err
	}
	return targets, err
}

// checkRemovable refuses to remove what names nothing, unless other records hold it.
func (d *draft) checkRemovable(e *edit, m mention) error {
	held, err := d.lookup.holds(e.itemtype, e.field(m.ref.Field).OneOf(m.text), false)
	if err == nil && !held {
		return invalid(m.ref.Field, "%s", d.lookup.unnamed(e.itemtype, m.ref, m.text))
	}
	return err
}

// fillInitial gives a new record the references that its itemtype's owner says it starts
// with, whether or not its creator may see their targets.
func (d *draft) fillInitial(e *edit, unset []string) error {
	find := func(itemtype string, where query.Expr) ([]stores.Record, error) {
		const most = 1000
		if v := d.view(itemtype); v != nil {
			return d.forRules.find(v, where, most)
		}
		return nil, nil
	}
	for _, ref := range e.References {
		if len(members(e.after[ref.Field])) > 0 || slices.Contains(unset, ref.Field) {
			continue
		}
		key := fieldKey{e.Name, ref.Field}
		if _, asked := d.initial[key]; !asked {
			id, err := d.restriction.Initial(e.Resource, ref, find)
			if err != nil {
				return err
			}
			d.initial[key] = id
		}
		if id := d.initial[key]; id != "" {
			e.after[ref.Field], d.resolved[id] = id, true
		}
	}
	return nil
}
