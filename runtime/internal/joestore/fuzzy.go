package joestore

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/joinery-mcp/joinery/runtime/stores"
	"github.com/joinery-mcp/joinery/runtime/stores/query"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

// fuzzy looks for candidates with patterns. JOE's own fuzzySearch will not do: it
// reads the cache, ranks by fields that the caller may not see, and cannot apply
// row rules before its limit.
func (s *scan) fuzzy(ctx context.Context, typed string, scopes []stores.Scope, limit int) ([]object, error) {
	asked := query.NewSearch(typed)
	if len(asked.Words) == 0 || len(scopes) == 0 {
		return nil, nil
	}
	var exact, near, loose []string
	for _, word := range asked.Words {
		letters := []rune(word)
		exact, near = append(exact, wordPattern(letters)), append(near, typoPattern(letters))
		loose = append(loose, typoPattern(letters))
		if len(letters) >= query.LongWord {
			loose = append(loose, wordPattern(letters[:query.Stem]))
		}
	}
	found := map[string]object{}
	gather := func(labelOnly bool, patterns ...string) (all bool, err error) {
		one := search{filter: s.textFilter(scopes, labelOnly, patterns), limit: min(max(limit, fewRecords), s.budgetLeft())}
		if len(scopes) == 1 {
			one.itemtype = scopes[0].Itemtype
		}
		records, atLeast, err := s.sample(ctx, one)
		for _, record := range records {
			found[idOf(record)] = record
		}
		return atLeast == len(records), err
	}

	all, err := gather(false, near...)
	if err == nil && !all {
		// Too many are near, so make sure of the best: labels that are the text and
		// no more, then records that have its very words.
		const gap = "[^a-zA-Z0-9]*"
		loosely := "^" + gap + "[a-zA-Z]{0,5}(" + strings.Join(near, ")[a-zA-Z]{0,5}"+gap+"[a-zA-Z]{0,5}(") + ")[a-zA-Z]{0,5}" + gap + "$"
		if all, err = gather(true, loosely); err == nil && !all {
			_, err = gather(true, "^"+gap+strings.Join(exact, gap)+gap+"$")
		}
		if err == nil {
			_, err = gather(false, exact...)
		}
	}
	hits := rank(asked, found, scopes)
	if err == nil && (len(hits) == 0 || hits[0].Tier < query.Respaced) && len(loose) > 1 {
		_, err = gather(false, strings.Join(loose, "|"))
		hits = rank(asked, found, scopes)
	}
	best := make([]object, min(limit, len(hits)))
	for i := range best {
		best[i] = hits[i].Record
	}
	return best, err
}

// textFilter matches the live records in scope that have each pattern in a searched
// field. Patterns are long, so the itemtypes that search a field share them.
func (s *scan) textFilter(scopes []stores.Scope, labelOnly bool, patterns []string) filter {
	var rows []filter
	searchers := map[string][]any{}
	for _, scope := range scopes {
		rows = append(rows, and(on(query.Itemtype.Path, "$eq", scope.Itemtype), s.superset(scope.Where)))
		for i, field := range scope.Fields {
			if s.canFilter(field.Path) && (i == 0 || !labelOnly) {
				searchers[field.Path] = append(searchers[field.Path], scope.Itemtype)
			}
		}
	}
	var parts []filter
	// The short patterns are the quick ones.
	for _, pattern := range slices.SortedStableFunc(slices.Values(patterns), func(a, b string) int { return len(a) - len(b) }) {
		var places []filter
		for _, path := range jsonvalue.Keys(searchers) {
			has := on(path, "$regex", pattern)
			if jsonvalue.IsNumber(pattern) {
				has = or(has, oneOf(path, []any{json.Number(pattern)}))
			}
			if len(searchers[path]) < len(scopes) {
				has = and(oneOf(query.Itemtype.Path, searchers[path]), has)
			}
			places = append(places, has)
		}
		parts = append(parts, or(places...))
	}
	return and(append(parts, or(rows...), live)...)
}

func rank(asked *query.Search, found map[string]object, scopes []stores.Scope) []query.Hit[object] {
	matchers := make([]func(object) bool, len(scopes))
	for i, scope := range scopes {
		matchers[i] = query.Query{Itemtype: scope.Itemtype, Where: scope.Where}.Matcher()
	}
	return query.Rank(asked, slices.Collect(maps.Values(found)), func(record object) (object, []query.Field) {
		if i := slices.IndexFunc(matchers, func(matches func(object) bool) bool { return matches(record) }); i >= 0 {
			return record, scopes[i].Fields
		}
		return record, nil
	})
}
