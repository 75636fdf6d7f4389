package joestore

import (
	"context"
	"regexp"
	"slices"

	"github.com/joinery-mcp/joinery/runtime/stores"
	"github.com/joinery-mcp/joinery/runtime/stores/query"
)

// get returns each record that exists once, in the order of refs.
func (s *scan) get(ctx context.Context, refs []stores.Ref) ([]object, error) {
	asked, err := s.locate(ctx, refs)
	if err != nil {
		return nil, err
	}
	found, err := s.fetch(ctx, asked, false)
	var records []object
	for _, ref := range refs {
		if record := found[ref.ID]; record != nil && (ref.Itemtype == "" || ref.Itemtype == record["itemtype"]) {
			records = append(records, record)
			delete(found, ref.ID)
		}
	}
	return records, err
}

// locate rewrites refs so that they take the fewest calls. Where storage answers
// only by itemtype, the cache tells each id's; just those that it lacks are then
// looked for everywhere.
func (s *scan) locate(ctx context.Context, refs []stores.Ref) ([]stores.Ref, error) {
	if !slices.ContainsFunc(refs, func(ref stores.Ref) bool { return ref.Itemtype == "" || ref.Itemtype != refs[0].Itemtype }) {
		return refs, nil
	}
	if spans, err := s.spansItemtypes(ctx); spans || err != nil {
		return untyped(refs), err
	}
	cached, err := s.fetch(ctx, slices.DeleteFunc(slices.Clone(refs), func(ref stores.Ref) bool { return ref.Itemtype != "" }), true)
	located := slices.Clone(refs)
	for i, ref := range located {
		if ref.Itemtype == "" {
			located[i].Itemtype = text(cached[ref.ID]["itemtype"])
		}
	}
	return located, err
}

// fetch makes one search for each itemtype among refs, and returns the records by id.
func (s *scan) fetch(ctx context.Context, refs []stores.Ref, cached bool) (map[string]object, error) {
	records, _, err := inParallel(ctx, searchesFor(refs, cached), s.byIDs)
	found := make(map[string]object, len(records))
	for _, record := range records {
		found[idOf(record)] = record
	}
	return found, err
}

func untyped(refs []stores.Ref) []stores.Ref {
	bare := make([]stores.Ref, len(refs))
	for i, ref := range refs {
		bare[i].ID = ref.ID
	}
	return bare
}

// searchesFor batches ids by itemtype, in requests that fit a Node server's usual
// limit of 100 kB.
func searchesFor(refs []stores.Ref, cached bool) []search {
	const batch = 1000
	ids, seen := map[string][]any{}, map[stores.Ref]bool{}
	for _, ref := range refs {
		if !seen[ref] {
			seen[ref], ids[ref.Itemtype] = true, append(ids[ref.Itemtype], ref.ID)
		}
	}
	var searches []search
	for itemtype, all := range ids {
		for some := range slices.Chunk(all, batch) {
			searches = append(searches, search{itemtype: itemtype, ids: some, cached: cached})
		}
	}
	return searches
}

var objectID = regexp.MustCompile(`^[0-9a-f]{24}$`)

// byIDs asks with a query, which leaves JOE no shortcut through its index in
// memory. A query may miss an id that is stored as an ObjectId, so for those it
// then uses the parameter "ids".
func (s *scan) byIDs(ctx context.Context, one search) ([]object, int, error) {
	ids := one.ids
	one.ids, one.filter, one.maxMatches, one.limit = nil, oneOf(query.ID.Path, ids), len(ids), len(ids)+1
	found, _, err := s.acrossItemtypes(ctx, one, s.readToEnd)
	unfound := map[any]bool{}
	for _, id := range ids {
		unfound[id] = true
	}
	for _, record := range found {
		if !unfound[idOf(record)] && !slices.Contains(ids, record["_id"]) {
			return nil, 0, unexpected("search", "it holds records that the query does not match")
		}
		delete(unfound, idOf(record))
	}
	one.filter = everything
	one.ids = slices.DeleteFunc(slices.Clone(ids), func(id any) bool { return !unfound[id] || !objectID.MatchString(text(id)) })
	if err != nil || len(one.ids) == 0 {
		return found, 0, err
	}
	more, _, err := s.acrossItemtypes(ctx, one, func(ctx context.Context, one search) ([]object, int, error) { return s.client.search(ctx, one) })
	return append(found, slices.DeleteFunc(more, func(record object) bool { return !unfound[idOf(record)] })...), 0, err
}
