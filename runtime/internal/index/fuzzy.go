package index

import (
	"maps"
	"slices"
	"strings"

	"github.com/joinery-mcp/joinery/runtime/stores"
	"github.com/joinery-mcp/joinery/runtime/stores/query"
)

// tierCandidates is how many records of one tier are ranked, unless more are asked for. Of
// a larger tier these are the oldest that the scopes admit, so the choice depends
// on nothing outside the scopes.
const tierCandidates = 200

// Fuzzy implements stores.Records.Fuzzy. It returns the best records, in the order
// of query.Rank.
func Fuzzy(r Reader, text string, scopes []stores.Scope, limit int) ([]stores.Record, error) {
	s := searcher{r: r, search: query.NewSearch(text), limit: limit, seen: map[string]bool{}}
	if len(s.search.Words) == 0 || limit <= 0 {
		return nil, nil
	}
	if err := s.prepare(scopes); err != nil {
		return nil, err
	}
	for tier := query.ExactLabel; tier >= query.SomeWords && len(s.indexed) > 0; tier-- {
		if err := s.collect(tier); err != nil {
			return nil, err
		}
		s.rank()
		if len(s.hits) == limit && s.hits[limit-1].Tier >= tier || tier <= query.Respaced && len(s.hits) > 0 && s.hits[0].Tier >= query.Respaced {
			break
		}
	}
	s.rank()
	records := make([]stores.Record, len(s.hits))
	for i, hit := range s.hits {
		records[i] = hit.Record.Record()
	}
	return records, nil
}

type searcher struct {
	r       Reader
	search  *query.Search
	limit   int
	read    members
	indexed []indexedScope
	// vocabulary holds, by field, the words that may match the search.
	vocabulary map[int64]map[string]bool
	seen       map[string]bool
	hits       []query.Hit[Row]
}

type indexedScope struct {
	stores.Scope
	match func(map[string]any) bool
	// words are the indexes of Fields.
	words []int64
	tags  []Tokens
}

// prepare scans the scopes that have no index, and reads the vocabulary for the others.
func (s *searcher) prepare(scopes []stores.Scope) error {
	var fields []query.Field
	for _, sc := range scopes {
		fields = append(append(fields, sc.Fields...), sc.Where.Fields()...)
	}
	s.read = membersOf(fields)
	itemtypes, err := s.r.Itemtypes(sharedItemtype(scopes))
	if err != nil {
		return err
	}
	for _, sc := range scopes {
		for _, t := range itemtypes {
			if sc.Itemtype != "" && sc.Itemtype != t.Name {
				continue
			}
			if err := s.add(sc, t); err != nil {
				return err
			}
		}
	}
	var prefixes []string
	for _, word := range s.search.Words {
		prefixes = append(prefixes, likePrefixes(word)...)
	}
	for _, word := range slices.Concat(s.search.Respacings...) {
		prefixes = append(prefixes, exactPrefix(word))
	}
	slices.Sort(prefixes)
	s.vocabulary = map[int64]map[string]bool{}
	for _, sc := range s.indexed {
		for _, field := range sc.words {
			s.vocabulary[field] = map[string]bool{}
		}
	}
	return s.r.Terms(slices.Compact(prefixes), func(term string) {
		if word, field := parseTerm(term); s.vocabulary[field] != nil {
			s.vocabulary[field][word] = true
		}
	})
}

func sharedItemtype(scopes []stores.Scope) string {
	if len(scopes) == 1 {
		return scopes[0].Itemtype
	}
	return ""
}

func (s *searcher) add(given stores.Scope, t Itemtype) error {
	sc := indexedScope{Scope: given, match: query.Query{Itemtype: t.Name, Where: given.Where}.Matcher()}
	for _, f := range sc.Fields {
		words := t.Layout.find(f, Words)
		if words == nil {
			return s.scan(sc, t)
		}
		sc.words = append(sc.words, words.ID)
	}
	for _, e := range conjuncts(sc.Where) {
		if tag := t.Layout.find(e.Field, Tag); tag != nil && e.Op == query.In && len(e.Values) <= maxTests {
			var values []Tokens
			for _, v := range e.Values {
				values = append(values, Tokens{Token: tagToken(tag.ID, v)})
			}
			sc.tags = append(sc.tags, anyOf(values...))
		}
	}
	if len(sc.words) > 0 {
		s.indexed = append(s.indexed, sc)
	}
	return nil
}

// scan considers every record in a scope whose words have no index.
func (s *searcher) scan(sc indexedScope, t Itemtype) error {
	visit := func(row Row) bool {
		s.consider(row, []indexedScope{sc})
		if len(s.hits) > 2*s.limit+tierCandidates {
			s.rank()
		}
		return true
	}
	c, _, err := newNarrower(s.r, t).cond(sc.Where)
	if err == nil {
		err = scan(s.r, t, c, Walk{}, visit)
	}
	if err != nil || t.Layout.current() {
		return err
	}
	return scan(s.r, t, Cond{}, Walk{Deleted: true}, visit)
}

// consider scores a record in the first scope in which it matches, if any.
func (s *searcher) consider(row Row, scopes []indexedScope) bool {
	if s.seen[row.ID] {
		return false
	}
	fields := decode(row.JSON, s.read)
	for _, sc := range scopes {
		if !sc.match(fields) {
			continue
		}
		if m := s.search.Match(fields, sc.Fields); m.Score > 0 {
			s.seen[row.ID] = true
			s.hits = append(s.hits, query.Hit[Row]{Record: row, ID: row.ID, Match: m})
			return true
		}
	}
	return false
}

func (s *searcher) rank() {
	s.hits = query.Best(s.hits)
	s.hits = s.hits[:min(len(s.hits), s.limit)]
}

// collect considers the records of one tier.
func (s *searcher) collect(tier query.Tier) error {
	var inScope []Tokens
	for _, sc := range s.indexed {
		inScope = append(inScope, allOf(append([]Tokens{s.tokens(tier, sc.words)}, sc.tags...)...))
	}
	tokens, room := anyOf(inScope...), max(tierCandidates, s.limit)
	if tokens.never() {
		return nil
	}
	return s.r.Matching(tokens, func(row Row) bool {
		if s.consider(row, s.indexed) {
			room--
		}
		return room > 0
	})
}

// tokens returns the condition that records of a tier, or a higher one, meet.
func (s *searcher) tokens(tier query.Tier, fields []int64) Tokens {
	words := s.search.Words
	length := Tokens{Token: lengthToken(fields[0], len(words))}
	var choices []Tokens
	switch tier {
	case query.ExactLabel:
		return allOf(append(s.each(words, fields[:1], s.exact), length)...)
	case query.ExactWords:
		return allOf(s.each(words, fields, s.exact)...)
	case query.NearLabel:
		return allOf(append(s.each(words, fields[:1], s.like), length)...)
	case query.NearWords:
		return allOf(s.each(words, fields, s.like)...)
	case query.Respaced:
		for _, respaced := range s.search.Respacings {
			choices = append(choices, allOf(s.each(respaced, fields, s.exact)...))
		}
	case query.AllButOne:
		near := s.each(words, fields, s.like)
		for i := range near {
			choices = append(choices, allOf(slices.Concat(near[:i], near[i+1:])...))
		}
	default:
		choices = s.each(words, fields, s.like)
	}
	return anyOf(choices...)
}

// each returns, for each word, the condition that one of the fields has it.
func (s *searcher) each(words []string, fields []int64, has func(int64, string) Tokens) []Tokens {
	conditions := make([]Tokens, len(words))
	for i, word := range words {
		var places []Tokens
		for _, field := range fields {
			places = append(places, has(field, word))
		}
		conditions[i] = anyOf(places...)
	}
	return conditions
}

func (s *searcher) exact(field int64, word string) Tokens {
	if !s.vocabulary[field][word] {
		return Tokens{}
	}
	return Tokens{Token: wordToken(field, word)}
}

func (s *searcher) like(field int64, typed string) Tokens {
	var begun, others []Tokens
	for _, word := range slices.Sorted(maps.Keys(s.vocabulary[field])) {
		switch {
		case query.Likeness(typed, word) == 0:
		case strings.HasPrefix(word, typed):
			begun = append(begun, s.exact(field, word))
		default:
			others = append(others, s.exact(field, word))
		}
	}
	// Past a few words, one look-up of their prefix is cheaper.
	if len(begun) > 16 {
		begun = []Tokens{{Token: wordToken(field, typed), Prefix: true}}
	}
	return anyOf(append(begun, others...)...)
}
