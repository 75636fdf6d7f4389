package query

import (
	"cmp"
	"slices"
)

// MaxWords is how many words of a search count.
const MaxWords = 12

// A Tier is the manner in which a record matches a search. A record of a higher
// tier always ranks first.
type Tier int

// The tiers. The label is the first of the fields that are searched.
const (
	// SomeWords and AllButOne count only when no record has every word.
	SomeWords Tier = iota
	AllButOne
	// Respaced records have every word of one of the search's Respacings.
	Respaced
	// NearWords records have every word, some by Likeness only.
	NearWords
	// NearLabel records have them all in a label of just as many words.
	NearLabel
	ExactWords
	ExactLabel
)

// A Search ranks records by how well their words match a text. A record's score
// depends on nothing but the fields that are searched.
type Search struct {
	Words []string
	// Respacings are the words as they would be without one typo at a space.
	Respacings [][]string
}

// NewSearch prepares a search for text. Pass it to [Rank], or score one record with
// [Search.Match].
func NewSearch(text string) *Search {
	words := Words(text)
	s := &Search{Words: words[:min(len(words), MaxWords)]}
	for i, word := range s.Words {
		if i > 0 {
			s.respace(i-1, i+1, s.Words[i-1]+word)
		}
		letters := []rune(word)
		for cut := 2; Fuzzy(word) && cut < len(letters)-1; cut++ {
			s.respace(i, i+1, string(letters[:cut]), string(letters[cut:]))
			s.respace(i, i+1, string(letters[:cut]), string(letters[cut+1:]))
		}
	}
	return s
}

func (s *Search) respace(from, to int, words ...string) {
	s.Respacings = append(s.Respacings, slices.Concat(s.Words[:from], words, s.Words[to:]))
}

// A Match is how well a record matches a search.
type Match struct {
	Tier Tier
	// Score is at most 1, and 0 for a record that does not match.
	Score float64
}

// Match scores a record by the words of the searched fields, of which the first
// counts most.
func (s *Search) Match(fields map[string]any, searched []Field) Match {
	texts := make([][]string, len(searched))
	for i, f := range searched {
		texts[i] = f.Words(fields)
	}
	t := tally(s.Words, texts)
	tier := t.tier(len(s.Words))
	if tier < Respaced {
		for _, words := range s.Respacings {
			if hasAll(texts, words) {
				t, tier = tally(words, texts), Respaced
				break
			}
		}
	}
	if t.found == 0 {
		return Match{}
	}
	return Match{tier, (float64(tier) + t.quality) / float64(ExactLabel+1)}
}

func hasAll(texts [][]string, words []string) bool {
	for _, word := range words {
		if !slices.ContainsFunc(texts, func(text []string) bool { return slices.Contains(text, word) }) {
			return false
		}
	}
	return true
}

// counts tells how many typed words a record has, anywhere and in its label.
type counts struct {
	found, exact           int
	foundLabel, exactLabel int
	labelWords             int
	// quality, from 0 to 1, orders the records of a tier.
	quality float64
}

func tally(words []string, texts [][]string) counts {
	var c counts
	for _, typed := range words {
		var best, inLabel, worth float64
		for i, text := range texts {
			like := 0.0
			for _, stored := range text {
				like = max(like, Likeness(typed, stored))
			}
			// A word tells more in the label, and in a short text.
			weight := 0.55
			if i == 0 {
				weight, inLabel, c.labelWords = 0.85, like, len(text)
			}
			best = max(best, like)
			worth = max(worth, like*(weight+0.15*float64(len(words))/float64(max(len(words), len(text)))))
		}
		c.found, c.exact = c.found+count(best > 0), c.exact+count(best == 1)
		c.foundLabel, c.exactLabel = c.foundLabel+count(inLabel > 0), c.exactLabel+count(inLabel == 1)
		c.quality += worth / float64(len(words))
	}
	return c
}

func count(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

func (c counts) tier(words int) Tier {
	switch {
	case c.exactLabel == words && c.labelWords == words:
		return ExactLabel
	case c.exact == words:
		return ExactWords
	case c.foundLabel == words && c.labelWords == words:
		return NearLabel
	case c.found == words:
		return NearWords
	case c.found == words-1:
		return AllButOne
	}
	return SomeWords
}

// A Hit is a record that matches a search.
type Hit[R any] struct {
	Record R
	ID     string
	Match
}

// Rank returns the records that match, best first and then by id. Those that
// lack a word are left out when any record has them all. read returns a record's
// document and the fields to search in it.
func Rank[R any](s *Search, records []R, read func(R) (map[string]any, []Field)) []Hit[R] {
	var hits []Hit[R]
	for _, r := range records {
		fields, searched := read(r)
		if m := s.Match(fields, searched); m.Score > 0 {
			id, _ := fields[ID.Path].(string)
			hits = append(hits, Hit[R]{r, id, m})
		}
	}
	return Best(hits)
}

// Best orders and trims hits as [Rank] does.
func Best[R any](hits []Hit[R]) []Hit[R] {
	slices.SortFunc(hits, func(a, b Hit[R]) int { return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(a.ID, b.ID)) })
	if partial := slices.IndexFunc(hits, func(h Hit[R]) bool { return h.Tier < Respaced }); partial > 0 {
		return hits[:partial]
	}
	return hits
}
