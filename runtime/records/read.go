package records

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/joinery-mcp/joinery/internal/text/clip"
	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/stores"
	"github.com/joinery-mcp/joinery/runtime/stores/query"
	"github.com/joinery-mcp/joinery/spec"
)

// read returns stored records by id, whoever may see them.
func (s *Session) read(ctx context.Context, refs []stores.Ref) (map[string]stores.Record, error) {
	refs = slices.DeleteFunc(slices.Clone(refs), func(ref stores.Ref) bool { return ref.ID == "" })
	slices.SortFunc(refs, func(a, b stores.Ref) int { return cmp.Or(cmp.Compare(a.ID, b.ID), cmp.Compare(a.Itemtype, b.Itemtype)) })
	byID := make(map[string]stores.Record, len(refs))
	if len(refs) == 0 {
		return byID, nil
	}
	records, err := s.records.Get(ctx, slices.Compact(refs))
	for _, r := range records {
		byID[r.ID()] = r
	}
	return byID, explain(err)
}

// locate returns the view of the record that ref names, live or deleted. One that
// is out of the caller's scope is refused like one that does not exist.
func (s *Session) locate(ref stores.Ref, fields map[string]any) (*view, error) {
	if ref.Itemtype != "" {
		if _, err := s.named(ref.Itemtype, spec.ActRead); err != nil {
			return nil, err
		}
	}
	v := s.readableView(fields)
	if v == nil && fields != nil {
		s.caller.Denied()
	}
	if v == nil || ref.Itemtype != "" && ref.Itemtype != v.Name {
		return nil, notFound(ref)
	}
	return v, nil
}

// fetch reads one record, live or deleted, that the caller may see.
func (s *Session) fetch(ctx context.Context, ref stores.Ref) (*view, stores.Record, error) {
	s.caller.Target(target(ref.Itemtype, ref.ID))
	if ref.Itemtype != "" {
		if _, err := s.named(ref.Itemtype, spec.ActRead); err != nil {
			return nil, stores.Record{}, err
		}
	}
	byID, err := s.read(ctx, []stores.Ref{ref})
	if err != nil {
		return nil, stores.Record{}, err
	}
	v, err := s.locate(ref, byID[ref.ID].Fields)
	return v, byID[ref.ID], err
}

func (s *Session) fetchLive(ctx context.Context, ref stores.Ref) (*view, stores.Record, error) {
	v, stored, err := s.fetch(ctx, ref)
	if err == nil && query.Deleted(stored.Fields) {
		err = notFound(ref)
	}
	return v, stored, err
}

// target names a record in the audit trail.
func target(itemtype, id string) string {
	return strings.Trim(clip.Text(itemtype, maxID)+"/"+clip.Text(id, maxID), "/")
}

// Get returns one live record. Ref's itemtype may be empty.
func (s *Session) Get(ctx context.Context, ref stores.Ref) (Record, error) {
	v, stored, err := s.fetchLive(ctx, ref)
	if err != nil {
		return nil, err
	}
	return s.present(v, stored.Fields), nil
}

// GetMany reads records in one batch, and returns by id those that Get would find.
func (s *Session) GetMany(ctx context.Context, refs []stores.Ref) (map[string]Record, error) {
	refs = slices.DeleteFunc(slices.Clone(refs), func(ref stores.Ref) bool { return ref.Itemtype != "" && !s.Can(ref.Itemtype, spec.ActRead) })
	byID, err := s.read(ctx, refs)
	if err != nil {
		return nil, err
	}
	found := map[string]Record{}
	for _, ref := range refs {
		fields := byID[ref.ID].Fields
		if v := s.readableView(fields); v != nil && found[ref.ID] == nil && !query.Deleted(fields) && (ref.Itemtype == "" || ref.Itemtype == v.Name) {
			found[ref.ID] = s.present(v, fields)
		}
	}
	return found, nil
}

// A Hit is a record that a fuzzy search found.
type Hit struct {
	Record Record
	// Score is at most 1.
	Score float64
}

// Fuzzy ranks the records that match q by how well their visible text matches
// q.Search, typos forgiven. It ignores q's order and cursor.
func (s *Session) Fuzzy(ctx context.Context, q Query) ([]Hit, error) {
	limit, err := s.pageSize(q.Limit)
	if err = cmp.Or(err, checkOffset(q.Offset, true)); err != nil {
		return nil, err
	}
	text := q.Search
	q.Search = ""
	if len(text) > maxPattern {
		return nil, runtime.Errorf(runtime.ResourceLimit, "the text to search for may be at most %d bytes long", maxPattern)
	}
	parts, err := s.parts(q)
	if err != nil {
		return nil, err
	}
	var scopes []stores.Scope
	searched := map[string][]query.Field{}
	for _, pt := range parts {
		searched[pt.Name] = pt.searched()
		if len(searched[pt.Name]) > 0 {
			scopes = append(scopes, stores.Scope{Itemtype: pt.Name, Where: pt.query.Where, Fields: searched[pt.Name]})
		}
	}
	hits := []Hit{}
	if len(scopes) == 0 {
		return hits, nil
	}
	found, err := s.records.Fuzzy(ctx, text, scopes, q.Offset+limit)
	ranked := query.Rank(query.NewSearch(text), found, func(r stores.Record) (map[string]any, []query.Field) {
		return r.Fields, searched[r.Itemtype()]
	})
	for _, hit := range ranked[min(q.Offset, len(ranked)):min(q.Offset+limit, len(ranked))] {
		hits = append(hits, Hit{project(s.present(s.view(hit.Record.Itemtype()), hit.Record.Fields), q.Fields), hit.Score})
	}
	return hits, explain(err)
}

// Label returns what a record is called, or "".
func (s *Session) Label(r Record) string {
	v := s.view(stores.Record{Fields: r}.Itemtype())
	if v == nil {
		return ""
	}
	for _, path := range v.labelPaths() {
		if labels := textsAt(r, path); len(labels) > 0 && !v.hidden(path) {
			return labels[0]
		}
	}
	return ""
}

// labelPaths lists the fields of which the first that has a value is a record's label.
func (t *itemtype) labelPaths() []string {
	return append([]string{t.Label}, slices.DeleteFunc([]string{"name", "title"}, func(path string) bool { return path == t.Label })...)
}

func textsAt(fields map[string]any, path string) []string {
	return texts(query.Field{Path: path, Kind: query.Text}.Values(fields))
}
