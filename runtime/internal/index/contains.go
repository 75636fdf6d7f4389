package index

import (
	"regexp"
	"slices"

	"github.com/joinery-mcp/joinery/runtime/stores/query"
)

// The word index finds a rare text at once. A common one is left to a walk, which
// soon meets it.
const (
	rareWords   = 200
	rareRecords = 5000
)

// plainRun is text that is part of one word wherever it occurs, whatever its case.
var plainRun = regexp.MustCompile(`[a-z]{3,30}|[0-9]{3,30}`)

// visitContaining visits a superset of the live records that match e, if e asks for a
// rare text in fields whose words are indexed. It reports whether it has.
func visitContaining(r Reader, t Itemtype, e query.Expr, visit Visit) (bool, error) {
	c := substringSearch{r: r, layout: t.Layout, terms: map[string][]string{}}
	tokens, ok := c.tokens(e)
	if c.err != nil || !ok {
		return ok, c.err
	}
	if n, err := r.CountMatching(tokens, rareRecords); err != nil || n == rareRecords {
		return false, err
	}
	return true, r.Matching(tokens, visit)
}

type substringSearch struct {
	r      Reader
	layout Layout
	// terms holds the terms that contain a text, up to rareWords of them.
	terms map[string][]string
	err   error
}

// tokens returns a condition that holds wherever e does, if there is one.
func (c *substringSearch) tokens(e query.Expr) (Tokens, bool) {
	if e.Op == query.Contains {
		return c.tokensContaining(e)
	}
	var parts []Tokens
	for _, arg := range e.Args {
		if part, ok := c.tokens(arg); ok {
			parts = append(parts, part)
		}
	}
	if e.Op == query.And && len(parts) > 0 {
		return allOf(parts...), true
	}
	return anyOf(parts...), e.Op == query.Or && len(parts) > 0 && len(parts) == len(e.Args)
}

func (c *substringSearch) tokensContaining(e query.Expr) (Tokens, bool) {
	text, _ := e.Values[0].(string)
	field, runs := c.layout.find(e.Field, Words), plainRun.FindAllString(query.Fold(text), -1)
	if field == nil || len(runs) == 0 || len(c.terms) == query.MaxWords || c.err != nil {
		return Tokens{}, false
	}
	run := slices.MaxFunc(runs, func(a, b string) int { return len(a) - len(b) })
	terms, ok := c.terms[run]
	if !ok {
		terms, c.err = c.r.TermsContaining(wordTerms, run, rareWords)
		c.terms[run] = terms
	}
	words := []Tokens{{Token: cutToken(field.ID)}}
	for _, term := range terms {
		if word, id := parseTerm(term); id == field.ID {
			words = append(words, Tokens{Token: wordToken(id, word)})
		}
	}
	return anyOf(words...), len(terms) < rareWords
}
