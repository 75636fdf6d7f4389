package index

import (
	"hash/fnv"
	"slices"
	"strconv"
	"strings"

	"github.com/joinery-mcp/joinery/runtime/stores/query"
)

// A token is a field's ID, a letter for its sort, and letters or digits.
func token(field int64, sort, text string) string { return strconv.FormatInt(field, 10) + sort + text }

func wordToken(field int64, word string) string { return token(field, "w", word) }

func lengthToken(field int64, words int) string { return token(field, "n", strconv.Itoa(words)) }

// cutToken marks a field in which a word may have lost its end, or words are left out.
func cutToken(field int64) string { return token(field, "c", "") }

func tagToken(field int64, v any) string {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(query.Key(v)))
	return token(field, "t", strconv.FormatUint(hash.Sum64(), 36))
}

// Tokens returns, sorted, what a text search finds a live record by.
func (l Layout) Tokens(fields map[string]any) []string {
	var tokens []string
	for _, f := range l {
		switch f.Role {
		case Words:
			tokens = append(tokens, wordTokens(f.ID, f.Query().Words(fields))...)
		case Tag:
			for _, v := range f.Query().Values(fields) {
				tokens = append(tokens, tagToken(f.ID, v))
			}
		}
	}
	slices.Sort(tokens)
	return slices.Compact(tokens)
}

// mostWords bounds the different words that are indexed in one field of a record. A book
// has fewer; an encoded file has so many that no MongoDB document could hold them.
const mostWords = 20_000

func wordTokens(field int64, words []string) (tokens []string) {
	seen := map[string]bool{}
	for _, word := range words {
		if len(seen) == mostWords {
			return append(tokens, cutToken(field))
		}
		if seen[word] {
			continue
		}
		seen[word] = true
		tokens = append(tokens, wordToken(field, word))
		if len(word) >= query.LongestWord {
			tokens = append(tokens, cutToken(field))
		}
	}
	if len(words) > 0 && len(words) <= query.MaxWords {
		tokens = append(tokens, lengthToken(field, len(words)))
	}
	return tokens
}

// wordTerms begins the terms that hold a word itself.
const wordTerms = "= "

// Terms returns a token's entries in the vocabulary. The first holds the word
// itself. One typo leaves one half of a word intact, so the others file it under
// its length and each half.
func Terms(token string) []string {
	field, word, _ := strings.Cut(token, "w")
	if strings.Trim(field, "0123456789") != "" || word == "" {
		return nil
	}
	entry := word + " " + field
	if !query.Fuzzy(word) {
		return []string{wordTerms + entry}
	}
	letters := []rune(word)
	return []string{wordTerms + entry, head(letters, len(letters)) + entry, tail(letters, len(letters)) + entry}
}

// head and tail return the prefixes of the terms of words of n letters that begin
// or end as this one does.
func head(letters []rune, n int) string { return strconv.Itoa(n) + "<" + string(letters[:n/2]) + " " }

func tail(letters []rune, n int) string {
	return strconv.Itoa(n) + ">" + string(letters[len(letters)-(n-n/2):]) + " "
}

func exactPrefix(word string) string { return wordTerms + word + " " }

// likePrefixes returns prefixes of the terms of every word that has a Likeness to
// the typed one.
func likePrefixes(typed string) []string {
	if !query.Fuzzy(typed) {
		return []string{exactPrefix(typed)}
	}
	letters := []rune(typed)
	n := len(letters)
	prefixes := []string{wordTerms + typed}
	if n >= query.LongWord {
		prefixes[0] = wordTerms + string(letters[:query.Stem])
	}
	for stored := max(n-1, query.ShortestFuzzy); stored <= n+1; stored++ {
		prefixes = append(prefixes, head(letters, stored), tail(letters, stored))
	}
	// A swap across the middle spoils both halves.
	letters[n/2-1], letters[n/2] = letters[n/2], letters[n/2-1]
	return append(prefixes, exactPrefix(string(letters)))
}

func parseTerm(term string) (word string, field int64) {
	_, entry, _ := strings.Cut(term, " ")
	word, number, _ := strings.Cut(entry, " ")
	field, _ = strconv.ParseInt(number, 10, 64)
	return word, field
}

// Tokens is a condition on a record's tokens: it has Token, or one that begins
// with it; or else All or Any of the others hold. The zero Tokens never holds.
type Tokens struct {
	Token    string
	Prefix   bool
	All, Any []Tokens
}

func (t Tokens) never() bool { return t.Token == "" && len(t.All)+len(t.Any) == 0 }

func allOf(parts ...Tokens) Tokens {
	if slices.ContainsFunc(parts, Tokens.never) {
		return Tokens{}
	}
	if len(parts) == 1 {
		return parts[0]
	}
	return Tokens{All: parts}
}

func anyOf(parts ...Tokens) Tokens {
	parts = slices.DeleteFunc(slices.Clone(parts), Tokens.never)
	if len(parts) == 1 {
		return parts[0]
	}
	return Tokens{Any: parts}
}
