package finder

import (
	"slices"
	"strings"

	"github.com/kljensen/snowball/english"

	"github.com/joinery-mcp/joinery/internal/names"
)

func words(text string) []string {
	all := names.Words(text)
	for i, word := range all {
		all[i] = strings.ToLower(word)
	}
	return all
}

// stem also joins an initialism with its plural, such as "ips".
func stem(word string) string {
	if len(word) == 3 && word[2] == 's' && word[1] != 's' {
		return word[:2]
	}
	return english.Stem(word, true)
}

// A stemmer remembers stems: descriptions repeat few words many times.
type stemmer map[string]string

func (s stemmer) stem(word string) string {
	if s[word] == "" {
		s[word] = stem(word)
	}
	return s[word]
}

func (s stemmer) terms(text string) []string {
	terms := words(text)
	for i, word := range terms {
		terms[i] = s.stem(word)
	}
	return terms
}

// nouns returns the terms of a name that say what it works on.
func (s stemmer) nouns(name string) []string {
	var nouns []string
	for _, word := range words(name) {
		if !slices.Contains(plainVerbs, word) && !english.IsStopWord(word) && word != "id" {
			nouns = append(nouns, s.stem(word))
		}
	}
	return nouns
}

// plainVerbs are those that tools' names use for their action alone.
var plainVerbs = strings.Fields("get list read fetch retrieve show create add post put update patch replace edit delete destroy remove")

// synonyms holds, for a stem, those of the words that software uses in its place.
var synonyms = func() map[string][]string {
	all := map[string][]string{}
	for group := range strings.SplitSeq("user person people someone colleague,"+
		"file document attachment,folder directory,image picture photo media,site website,"+
		"message sms text,email mail,organization org company,repository repo,"+
		"config configuration settings preferences,env environment,var variable,info information details,"+
		"copy duplicate clone,restore recover undelete,cancel stop abort,clear purge flush,"+
		"bulk batch several many multiple,available free unused,me current myself,search find query,"+
		"log history,tag label,comment note,permission access,certificate cert,run execute exec,"+
		"sign signature,login signin authenticate,alert notification notify,webhook hook,stats statistics metrics", ",") {
		stems := stemmer{}.terms(group)
		for _, term := range stems {
			all[term] = append(all[term], stems...)
		}
	}
	return all
}()

// A sense is one term that a task's word may mean.
type sense struct {
	term   string
	weight float64
}

// A task is a query, understood.
type task struct {
	action action
	words  [][]sense
}

// maxWords and longestWord bound the work of one search.
const maxWords, longestWord = 48, 32

const shortestPart = 4

// parse reads a query. known reports whether any tool holds a term.
func parse(query string, known func(term string) bool) task {
	const synonym, verb, plain = 0.7, 0.5, 0.2
	var t task
	all := words(query)
	all = all[:min(len(all), maxWords)]
	seen := map[string]bool{}
	for i, word := range all {
		weight := 1.0
		// The verb comes first, unless "please" or "I want to" does.
		if t.action == 0 && (len(t.words) == 0 && verbs[word] != 0 || word == "new") || word == "rid" {
			t.action, weight = verbs[word], verb
		}
		// To add to a thing, or remove from it, may be to change it.
		if word == "to" && t.action == creates || word == "from" && t.action == deletes {
			t.action |= updates
		}
		if slices.Contains(plainVerbs, word) {
			weight = plain
		}
		term := stem(word)
		if seen[term] || english.IsStopWord(word) && word != "me" && word != "all" || slices.Contains(fillers, word) {
			continue
		}
		seen[term] = true
		if word == "all" {
			weight = plain
		}
		senses := []sense{{term, weight}}
		for _, other := range synonyms[term] {
			senses = append(senses, sense{other, weight * synonym})
		}
		// A word that no tool holds may end in one that some do, as "subfolder" does.
		for start := 2; start <= len(word)-shortestPart && len(word) <= longestWord && !known(term); start++ {
			if part := stem(word[start:]); known(part) {
				senses = append(senses, sense{part, weight * synonym})
				break
			}
		}
		// One writes "config map" where another writes "configmap".
		if i+1 < len(all) {
			senses = append(senses, sense{stem(word + all[i+1]), 1})
		}
		if i > 0 {
			senses = append(senses, sense{stem(all[i-1] + word), 1})
		}
		// And "roll it back" where another writes "rollback".
		for _, later := range all[i+1:] {
			if slices.Contains(particles, later) {
				senses = append(senses, sense{stem(word + later), 1})
			}
		}
		t.words = append(t.words, senses)
	}
	return t
}

var (
	fillers   = strings.Fields("please want need would like could let help")
	particles = strings.Fields("back up down in out on off")
)
