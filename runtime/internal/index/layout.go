// Package index is what the SQLite and MongoDB stores share: which keys and words
// a record is filed under, and how a query is answered from them. An index only
// proposes records; package query decides. It may import stores, query and spec.
package index

import (
	"slices"
	"strings"

	"github.com/joinery-mcp/joinery/runtime/stores/query"
	"github.com/joinery-mcp/joinery/spec"
)

// A Role is how a field is indexed.
type Role string

// The roles. Only live records are indexed.
const (
	// Filter fields have a key for each value.
	Filter Role = "filter"
	// Sort fields also have the key Absent when there is no value.
	Sort Role = "sort"
	// Odd fields have a key if a value is unreadable, and one if a time names no zone.
	// Each Filter and Sort field with a type has one, so that its own keys stay single.
	Odd Role = "odd"
	// Words fields have a token for each word, and one for their number.
	Words Role = "words"
	// Tag fields have a token for each value, which narrows a text search.
	Tag Role = "tag"
)

// format changes with the keys or tokens that a record gets, and with which records are
// live. An index of another format is never used, and Define replaces it.
const format = 1

// A Field is one index of an itemtype. Stores keep its JSON form.
type Field struct {
	// ID is unique in the store, and never used again.
	ID        int64          `json:"id"`
	Path      string         `json:"path"`
	Kind      query.Kind     `json:"kind"`
	DateOrder spec.DateOrder `json:"dateOrder,omitempty"`
	Enum      string         `json:"enum,omitempty"`
	Role      Role           `json:"role"`
	Format    int            `json:"format,omitempty"`
	// Ready says that older records are indexed too, so that queries may use it.
	Ready bool `json:"ready,omitempty"`
}

// Query returns the field that f indexes.
func (f Field) Query() query.Field {
	return query.Field{Path: f.Path, Kind: f.Kind, DateOrder: f.DateOrder, Enum: f.Enum}
}

// Keyed reports whether f has keys rather than tokens.
func (f Field) Keyed() bool { return f.ordered() || f.Role == Odd }

func (f Field) ordered() bool { return f.Role == Filter || f.Role == Sort }

func (f Field) usable() bool { return f.Ready && f.Format == format }

// A Layout is the indexes of one itemtype. The store keeps it, so that every
// process that writes maintains the same ones.
type Layout []Field

// Redefine returns the layout that r asks for. It keeps the fields that l has;
// new ones have the ID zero.
func (l Layout) Redefine(r *spec.Resource) Layout {
	var next Layout
	add := func(role Role, f query.Field) {
		field := Field{Path: f.Path, Kind: f.Kind, DateOrder: f.DateOrder, Enum: f.Enum, Role: role, Format: format}
		sameIndex := func(o Field) bool { return o.Path == f.Path && (o.Role == role || o.ordered() && field.ordered()) }
		if f.Path == "" || field.Keyed() && (f == query.ID || f == query.Itemtype) || slices.ContainsFunc(next, sameIndex) {
			return
		}
		if i := slices.IndexFunc(l, func(o Field) bool { return o.Query() == f && o.Role == role && o.Format == format }); i >= 0 {
			field = l[i]
		}
		next = append(next, field)
	}
	at := func(path string) query.Field {
		f, _ := query.FieldOf(r, path)
		return f
	}
	for _, path := range append([]string{query.Created.Path, query.Updated(r).Path, r.Label, r.Sort}, r.Sorts...) {
		add(Sort, at(strings.TrimPrefix(path, "-")))
	}
	add(Filter, at(r.TenantField))
	for _, ref := range r.References {
		add(Filter, at(ref.Field))
	}
	if r.JOE {
		// JOE's rule for protected records is part of most queries.
		add(Filter, query.Field{Path: "_protected", Kind: query.Bool})
		add(Filter, query.Field{Path: "members", Kind: query.Text})
	}
	for _, f := range query.Declared(r) {
		add(Filter, f)
	}
	for _, f := range next {
		if f.Kind != query.Untyped {
			// Whether a value is readable does not depend on its enum.
			add(Odd, query.Field{Path: f.Path, Kind: f.Kind, DateOrder: f.DateOrder})
		}
	}
	for _, f := range query.Searchable(r) {
		add(Words, f)
	}
	add(Tag, at(r.TenantField))
	return next
}

// Number gives the new fields the IDs that follow last, and returns the last ID.
func (l Layout) Number(last int64) int64 {
	for i := range l {
		if l[i].ID == 0 {
			last++
			l[i].ID = last
		}
	}
	return last
}

// Pending lists the fields that are not ready.
func (l Layout) Pending() Layout {
	return slices.DeleteFunc(slices.Clone(l), func(f Field) bool { return f.Ready })
}

// Has reports whether l has the field with f's ID.
func (l Layout) Has(f Field) bool {
	return slices.ContainsFunc(l, func(o Field) bool { return o.ID == f.ID })
}

// Finish returns l with the fields of done marked ready.
func (l Layout) Finish(done Layout) Layout {
	l = slices.Clone(l)
	for i, f := range l {
		l[i].Ready = f.Ready || done.Has(f)
	}
	return l
}

// current reports whether the store's marks of the itemtype's deleted records, and its
// count of the others, follow this format. Until then a live record may be marked deleted.
func (l Layout) current() bool { return slices.ContainsFunc(l, Field.usable) }

// find returns the usable index of a field in one of the roles, or nil.
func (l Layout) find(f query.Field, roles ...Role) *Field {
	f.Zone = nil
	for i, o := range l {
		if o.Path == f.Path && o.usable() && o.Query() == f && slices.Contains(roles, o.Role) {
			return &l[i]
		}
	}
	return nil
}
