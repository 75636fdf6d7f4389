// Package index is what the SQLite and MongoDB stores share: which keys and words
// a record is filed under, and how a query is answered from them. An index only
// proposes records; package query decides. It may import stores, query and spec.
package index

import (
	"slices"
	"strings"
	"unicode/utf8"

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
	// Words fields have a token for each word, and one for their number.
	Words Role = "words"
	// Tag fields have a token for each value, which narrows a text search.
	Tag Role = "tag"
)

// A Field is one index of an itemtype. Stores keep its JSON form.
type Field struct {
	// ID is unique in the store, and never used again.
	ID   int64      `json:"id"`
	Path string     `json:"path"`
	Kind query.Kind `json:"kind"`
	Role Role       `json:"role"`
	// Ready says that older records are indexed too, so that queries may use it.
	Ready bool `json:"ready,omitempty"`
}

// Query returns the field that f indexes.
func (f Field) Query() query.Field { return query.Field{Path: f.Path, Kind: f.Kind} }

// Keyed reports whether f has keys rather than tokens.
func (f Field) Keyed() bool { return f.Role == Filter || f.Role == Sort }

// A Layout is the indexes of one itemtype. The store keeps it, so that every
// process that writes maintains the same ones.
type Layout []Field

// Redefine returns the layout that r asks for. It keeps the fields that l has;
// new ones have the ID zero.
func (l Layout) Redefine(r *spec.Resource) Layout {
	var next Layout
	add := func(role Role, f query.Field) {
		field := Field{Path: f.Path, Kind: f.Kind, Role: role}
		sameIndex := func(o Field) bool { return o.Path == f.Path && (o.Role == role || o.Keyed() && field.Keyed()) }
		if f.Path == "" || field.Keyed() && (f == query.ID || f == query.Itemtype) || slices.ContainsFunc(next, sameIndex) {
			return
		}
		if i := slices.IndexFunc(l, func(o Field) bool { return o.Query() == f && o.Role == role }); i >= 0 {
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

// find returns the ready index of a field in one of the roles, or nil.
func (l Layout) find(f query.Field, roles ...Role) *Field {
	for i, o := range l {
		if o.Ready && o.Query() == f && slices.Contains(roles, o.Role) {
			return &l[i]
		}
	}
	return nil
}

// Keys that stand for no value. They sort after those that do.
const (
	Absent    = "z"
	objectKey = "{"
)

// longestKey bounds a key, in characters. Longer values share their key.
const longestKey = 64

// Keys returns, sorted, the keys that a live record has in f.
func (f Field) Keys(fields map[string]any) []string {
	var keys []string
	for _, v := range f.Query().Values(fields) {
		keys = append(keys, key(v))
	}
	if keys != nil {
		slices.Sort(keys)
		return slices.Compact(keys)
	}
	if f.Role == Sort {
		keys = append(keys, Absent)
	}
	if f.Query().Exists().Match(fields) {
		keys = append(keys, objectKey)
	}
	return keys
}

// key is query.Key, cut to longestKey or at a NUL, which databases mishandle.
// Cutting never reverses the order of two values.
func key(v any) string {
	k, n := query.Key(v), 0
	for i, r := range k {
		n++
		if n > longestKey {
			return k[:i]
		}
		if r <= 1 {
			return k[:i] + "\x01"
		}
	}
	return k
}

// isExactKey reports whether only one value has the key k.
func isExactKey(k string) bool {
	return utf8.RuneCountInString(k) < longestKey && !strings.HasSuffix(k, "\x01")
}

// A Span is the keys from From up to, but not including, To.
type Span struct{ From, To string }

// valueKeys spans the keys of all values.
var valueKeys = Span{"n", "u"}

// Only spans one key. No key lies between k and its To.
func Only(k string) Span { return Span{k, k + "\x01"} }

// Point reports whether s spans just the key From.
func (s Span) Point() bool { return s == Only(s.From) }

// Within returns the part of s that is also in other.
func (s Span) Within(other Span) Span { return Span{max(s.From, other.From), min(s.To, other.To)} }

func (s Span) has(k string) bool { return s.From <= k && k < s.To }
