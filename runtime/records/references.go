package records

import (
	"context"
	"fmt"
	"slices"

	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/stores"
	"github.com/joinery-mcp/joinery/runtime/stores/query"
	"github.com/joinery-mcp/joinery/spec"
)

// anyItemtype, as a reference's target, stands for every itemtype.
const anyItemtype = "*"

// A Link is one id in a reference field.
type Link struct {
	// Field is a dotted path.
	Field string
	Many  bool
	// Ref has an itemtype only where the field allows just one.
	stores.Ref
}

// Links lists the ids in a record's visible reference fields.
func (s *Session) Links(r Record) []Link {
	v := s.view(stores.Record{Fields: r}.Itemtype())
	if v == nil {
		return nil
	}
	var links []Link
	for _, ref := range v.References {
		if v.hidden(ref.Field) {
			continue
		}
		for _, id := range textsAt(r, ref.Field) {
			links = append(links, Link{ref.Field, ref.Many, s.refTo(ref, id)})
		}
	}
	return links
}

func (s *Session) soleTarget(ref spec.Reference) string {
	if len(ref.Targets) == 1 && s.catalog.itemtypes[ref.Targets[0]] != nil {
		return ref.Targets[0]
	}
	return ""
}

func (s *Session) refTo(ref spec.Reference, id string) stores.Ref {
	return stores.Ref{Itemtype: s.soleTarget(ref), ID: id}
}

// knowsTargets reports whether every record that a reference may name is one of the server's.
func (s *Session) knowsTargets(ref spec.Reference) bool {
	unknown := func(target string) bool { return target != anyItemtype && s.catalog.itemtypes[target] == nil }
	return len(ref.Targets) > 0 && !slices.ContainsFunc(ref.Targets, unknown)
}

func (t *itemtype) reference(path string) (spec.Reference, bool) {
	for _, ref := range t.References {
		if ref.Field == path {
			return ref, true
		}
	}
	return spec.Reference{}, false
}

func aims(ref spec.Reference, itemtype string) bool {
	return slices.Contains(ref.Targets, itemtype) || slices.Contains(ref.Targets, anyItemtype)
}

// referring holds for the records of t that refer to one of the targets through
// a field that counts.
func (t *itemtype) referring(targets []stores.Ref, counts func(path string) bool) query.Expr {
	var either []query.Expr
	for _, ref := range t.References {
		var ids []string
		for _, target := range targets {
			if aims(ref, target.Itemtype) {
				ids = append(ids, target.ID)
			}
		}
		if len(ids) > 0 && counts(ref.Field) {
			either = append(either, t.field(ref.Field).OneOf(ids...))
		}
	}
	return query.Any(either...)
}

// referrers returns the queries for the visible records that refer to a target through
// visible fields, up to limit of each itemtype.
func (s *Session) referrers(target stores.Ref, limit int) (parts []part) {
	for _, name := range s.Itemtypes() {
		v := s.view(name)
		where := v.referring([]stores.Ref{target}, func(path string) bool { return !v.hidden(path) })
		if !never(where) {
			parts = append(parts, part{view: v, query: query.Query{Itemtype: name, Where: query.All(where, s.scope(v, spec.ActRead).where), Limit: limit}})
		}
	}
	return parts
}

// A claim is a reference that a write makes, or brings back by a restore.
type claim struct {
	edit     *edit
	ref      spec.Reference
	id       string
	restored bool
}

func (d *draft) claims(e *edit) []claim {
	var claims []claim
	for _, ref := range e.References {
		if !d.knowsTargets(ref) || e.hidden(ref.Field) {
			continue
		}
		had := map[string]bool{}
		for _, id := range textsAt(e.before.Fields, ref.Field) {
			had[id] = true
		}
		for _, id := range textsAt(e.after, ref.Field) {
			given := e.action == Create && id == d.initial[fieldKey{e.Name, ref.Field}]
			if !given && (!had[id] || e.action == Restore) {
				claims = append(claims, claim{e, ref, id, had[id]})
			}
		}
	}
	return claims
}

// checkReferences reads, in one batch, what the draft newly refers to.
func (d *draft) checkReferences() error {
	var claims []claim
	var refs []stores.Ref
	for _, e := range d.writes {
		for _, c := range d.claims(e) {
			claims = append(claims, c)
			if d.edits[c.id] == nil {
				refs = append(refs, d.refTo(c.ref, c.id))
			}
		}
	}
	if err := d.lookup.load(refs); err != nil {
		return err
	}
	for _, c := range claims {
		if err := d.checkClaim(c); err != nil {
			return d.blame(c.edit, err)
		}
	}
	return nil
}

func (d *draft) checkClaim(c claim) error {
	target := d.lookup.byID[d.refTo(c.ref, c.id)]
	var v *view
	if e := d.edits[c.id]; e != nil {
		v, target.Fields = e.view, e.after
	} else {
		v = d.readableView(target.Fields)
	}
	found := v != nil && aims(c.ref, v.Name)
	switch live := found && !query.Deleted(target.Fields); {
	case live && !c.restored && !d.restriction.Suits(c.edit.Resource, c.ref, target):
		return invalid(c.ref.Field, "has the %s %s (%s), which is not for %s records; %s",
			v.Name, quote(c.id), quote(d.Label(target.Fields)), c.edit.Name, d.lookup.nearest(c.edit.itemtype, c.ref, ""))
	case live && d.edits[c.id] == nil:
		d.unchanged[c.id] = target
	case live, c.restored && !found:
	case c.restored:
		return invalid(c.ref.Field, "refers to the deleted %s %s; restore that too", v.Name, quote(c.id))
	default:
		return invalid(c.ref.Field, "%s", d.lookup.unnamed(c.edit.itemtype, c.ref, c.id))
	}
	return nil
}

// checkDeletes refuses to delete what any live record, visible or not, would
// still refer to.
func (d *draft) checkDeletes(ctx context.Context) error {
	var deleted []stores.Ref
	for _, e := range d.writes {
		if e.action == Delete {
			deleted = append(deleted, e.ref())
		}
	}
	if deleted == nil {
		return nil
	}
	every := func(string) bool { return true }
	var parts []part
	for _, r := range d.catalog.resources {
		// JOE's history is about records, and does not keep them alive.
		if where := d.catalog.itemtypes[r.Name].referring(deleted, every); !never(where) && r.Name != "_history" {
			d.empty = append(d.empty, query.Query{Itemtype: r.Name, Where: where})
			parts = append(parts, part{query: query.Query{Itemtype: r.Name, Where: where, Limit: len(d.edits) + 1}})
		}
	}
	found, err := each(ctx, parts, d.records.Find)
	if err != nil {
		return err
	}
	referrers := slices.DeleteFunc(slices.Concat(found...), func(r stores.Record) bool { return d.edits[r.ID()] != nil })
	for _, e := range d.edits {
		if !query.Deleted(e.after) {
			referrers = append(referrers, stores.Record{Fields: e.after})
		}
	}
	held := map[string]bool{}
	for _, r := range referrers {
		for _, ref := range d.catalog.itemtypes[r.Itemtype()].References {
			for _, id := range textsAt(r.Fields, ref.Field) {
				held[id] = held[id] || d.edits[id] != nil && aims(ref, d.edits[id].Name)
			}
		}
	}
	for _, ref := range deleted {
		if held[ref.ID] {
			return d.stillReferred(ctx, d.edits[ref.ID])
		}
	}
	return nil
}

// stillReferred names the first few visible records that would still refer to a deleted
// one, once the draft's own changes are made.
func (d *draft) stillReferred(ctx context.Context, e *edit) error {
	parts := d.referrers(e.ref(), len(d.edits)+listed+1)
	found, err := each(ctx, parts, d.records.Find)
	if err != nil {
		return err
	}
	var blockers []stores.Record
	for i, pt := range parts {
		blockers = append(blockers, slices.DeleteFunc(found[i], func(r stores.Record) bool { return d.edits[r.ID()] != nil })...)
		refers := pt.query.Matcher()
		for _, other := range d.touched {
			if refers(other.after) {
				blockers = append(blockers, stores.Record{Fields: other.after})
			}
		}
	}
	refusal := runtime.Errorf(runtime.InvalidArguments, "other records refer to %s %s; change or delete them first, or in the same plan", e.Name, quote(e.id))
	if blockers == nil {
		refusal.Message = fmt.Sprintf("something that you cannot see refers to %s %s; ask someone with wider rights", e.Name, quote(e.id))
	}
	for _, r := range blockers[:min(len(blockers), listed)] {
		refusal = refusal.At("id", "is referred to by %s %s", r.Itemtype(), quote(r.ID()))
	}
	if len(blockers) > listed {
		refusal = refusal.At("id", "is referred to by more")
	}
	return d.blame(e, refusal)
}
