package records

import (
	"cmp"
	"context"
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
			links = append(links, Link{ref.Field, ref.Many, stores.Ref{Itemtype: s.soleTarget(ref), ID: id}})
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

// Referrers returns up to limit visible records that refer to r through visible fields.
func (s *Session) Referrers(ctx context.Context, r Record, limit int) ([]Record, error) {
	limit, err := s.pageSize(limit)
	if err != nil {
		return nil, err
	}
	self := stores.Record{Fields: r}
	var parts []part
	for _, name := range s.Itemtypes() {
		v := s.view(name)
		where := v.referring([]stores.Ref{{Itemtype: self.Itemtype(), ID: self.ID()}}, func(path string) bool { return !v.hidden(path) })
		if !never(where) {
			parts = append(parts, part{view: v, query: query.Query{Itemtype: name, Where: query.All(where, s.scope(v, spec.ActRead).where), Limit: limit}})
		}
	}
	found, err := each(ctx, parts, s.records.Find)
	records := []Record{}
	for _, stored := range slices.Concat(found...) {
		if len(records) < limit {
			records = append(records, s.present(s.view(stored.Itemtype()), stored.Fields))
		}
	}
	return records, err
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
		unknown := func(target string) bool { return target != anyItemtype && d.catalog.itemtypes[target] == nil }
		if len(ref.Targets) == 0 || slices.ContainsFunc(ref.Targets, unknown) || e.hidden(ref.Field) {
			continue
		}
		had := map[string]bool{}
		for _, id := range textsAt(e.before.Fields, ref.Field) {
			had[id] = true
		}
		for _, id := range textsAt(e.after, ref.Field) {
			if !had[id] || e.action == Restore {
				claims = append(claims, claim{e, ref, id, had[id]})
			}
		}
	}
	return claims
}

// checkReferences reads, in one batch, what the draft newly refers to.
func (d *draft) checkReferences(ctx context.Context) error {
	var claims []claim
	var refs []stores.Ref
	for _, e := range d.writes {
		for _, c := range d.claims(e) {
			claims = append(claims, c)
			if d.edits[c.id] == nil {
				refs = append(refs, stores.Ref{Itemtype: d.soleTarget(c.ref), ID: c.id})
			}
		}
	}
	stored, err := d.read(ctx, refs)
	if err != nil {
		return err
	}
	for _, c := range claims {
		var v *view
		fields := stored[c.id].Fields
		if e := d.edits[c.id]; e != nil {
			v, fields = e.view, e.after
		} else {
			v = d.readableView(fields)
		}
		switch found := v != nil && aims(c.ref, v.Name); {
		case found && !query.Deleted(fields):
			if d.edits[c.id] == nil {
				d.unchanged[c.id] = stored[c.id]
			}
		case c.restored && found:
			return d.blame(c.edit, invalid(c.ref.Field, "refers to the deleted %s %s; restore that too", v.Name, quote(c.id)))
		case !c.restored:
			kind := "fitting record"
			if target := d.soleTarget(c.ref); d.Can(target, spec.ActRead) {
				kind = target
			}
			return d.blame(c.edit, invalid(c.ref.Field, "refers to %s, but there is no %s with that id%s", quote(c.id), kind, cmp.Or(labelHint(c.id), "; look the record up, and send its _id")))
		}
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

func (d *draft) stillReferred(ctx context.Context, e *edit) error {
	const named = 5
	referrers, err := d.Referrers(ctx, e.after, min(named, d.caller.Limits.PageSize))
	if err != nil {
		return err
	}
	refusal := runtime.Errorf(runtime.InvalidArguments, "other records refer to %s %s; change or delete them first, or in the same plan", e.Name, quote(e.id))
	for _, r := range referrers {
		referrer := stores.Record{Fields: r}
		refusal = refusal.At("id", "is referred to by %s %s", referrer.Itemtype(), quote(referrer.ID()))
	}
	return d.blame(e, refusal)
}
