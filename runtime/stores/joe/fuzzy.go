package joe

import (
	"context"
	"fmt"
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
		exact, near = append(exact, spelt(letters)), append(near, misspelt(letters))
		if loose = append(loose, misspelt(letters)); len(letters) >= query.LongWord {
			loose = append(loose, spelt(letters[:query.Stem]))
		}
	}
	found := map[string]object{}
	gather := func(labelOnly bool, patterns ...string) (all bool, err error) {
		one := search{filter: s.wording(scopes, labelOnly, patterns), limit: min(max(limit, fewRecords), s.left())}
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

// wording matches the live records in scope that have each pattern in a searched
// field. Scopes that search the same fields share the patterns, which are long.
func (s *scan) wording(scopes []stores.Scope, labelOnly bool, patterns []string) filter {
	rows, fields := map[string][]filter{}, map[string][]query.Field{}
	for _, scope := range scopes {
		searched := scope.Fields
		if labelOnly {
			searched = searched[:min(1, len(searched))]
		}
		key := fmt.Sprint(searched)
		fields[key] = searched
		rows[key] = append(rows[key], and(on(query.Itemtype.Path, "$eq", scope.Itemtype), s.maybe(scope.Where)))
	}
	var groups []filter
	for _, key := range jsonvalue.Keys(rows) {
		parts := []filter{or(rows[key]...)}
		// The short patterns are the quick ones.
		for _, pattern := range slices.SortedStableFunc(slices.Values(patterns), func(a, b string) int { return len(a) - len(b) }) {
			var places []filter
			for _, field := range fields[key] {
				if !s.reaches(field.Path) {
					continue
				}
				places = append(places, on(field.Path, "$regex", pattern))
				if jsonvalue.IsNumber(pattern) {
					places = append(places, s.maybe(query.Field{Path: field.Path, Kind: query.Text}.Is(pattern)))
				}
			}
			parts = append(parts, or(places...))
		}
		groups = append(groups, and(parts...))
	}
	return and(or(groups...), live)
}

func rank(asked *query.Search, found map[string]object, scopes []stores.Scope) []query.Hit[object] {
	matchers := make([]func(object) bool, len(scopes))
	for i, scope := range scopes {
		matchers[i] = query.Query{Itemtype: scope.Itemtype, Where: scope.Where}.Matcher()
	}
	records := make([]object, 0, len(found))
	for _, record := range found {
		records = append(records, record)
	}
	return query.Rank(asked, records, func(record object) (object, []query.Field) {
		if i := slices.IndexFunc(matchers, func(matches func(object) bool) bool { return matches(record) }); i >= 0 {
			return record, scopes[i].Fields
		}
		return record, nil
	})
}
