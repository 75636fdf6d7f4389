// Package finder ranks tools for a task that is given in plain words. It may
// import spec, names and a stemmer.
//
// A tool scores for each of the task's words that it holds, by the word's rarity
// and by where it holds it. The score then grows with how much of the tool's
// subject the task names, and with whether the task's verb asks for what the
// tool does.
package finder

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/joinery-mcp/joinery/spec"
)

// How much a word counts, by where a tool holds it.
const (
	inName        = 1.0
	inSummary     = 0.8
	inDescription = 0.4
	inArguments   = 0.2
)

// An Index ranks one endpoint's tools. It is safe for concurrent use.
type Index struct {
	entries  []entry
	postings map[string][]posting
}

type entry struct {
	tool   *spec.Tool
	action action
	// What the tool works on, as its name, its summary and the end of its route's path say it.
	subject, summary, routeTail []string
}

type posting struct {
	entry  int
	weight float64
}

// New indexes tools.
func New(tools []*spec.Tool) *Index {
	x := &Index{postings: map[string][]posting{}}
	stems := stemmer{}
	for i, tool := range tools {
		weights := map[string]float64{}
		add := func(text string, weight float64) {
			for _, term := range stems.terms(text) {
				weights[term] = max(weights[term], weight)
			}
		}
		summary, rest, _ := strings.Cut(strings.Replace(tool.Description, ". ", "\n", 1), "\n")
		// The source's name is whole where the tool's had to be shortened.
		name := cmp.Or(tool.Binding.Operation, tool.Name)
		if tool.Binding.Kind != spec.BindUpstream {
			name = tool.Name
		}
		add(tool.Name+" "+name, inName)
		add(tool.Title+" "+summary, inSummary)
		add(rest, inDescription)
		if tool.Input != nil {
			for argument, value := range tool.Input.Properties {
				add(argument, inArguments)
				for member := range value.Properties {
					add(member, inArguments)
				}
			}
		}
		e := entry{tool: tool, action: actionOf(tool, name, summary), subject: stems.nouns(name), summary: stems.nouns(summary)}
		if route := tool.Binding.Route; route != nil {
			segments := slices.DeleteFunc(strings.Split(route.Path, "/"), func(s string) bool { return s == "" || s[0] == '{' })
			add(strings.Join(segments, " "), inSummary)
			if len(segments) > 0 {
				e.routeTail = stems.nouns(segments[len(segments)-1])
			}
		}
		x.entries = append(x.entries, e)
		for term, weight := range weights {
			x.postings[term] = append(x.postings[term], posting{i, weight})
		}
	}
	return x
}

// rarity is a term's inverse document frequency.
func (x *Index) rarity(term string) float64 {
	return math.Log(1 + float64(len(x.entries))/float64(1+len(x.postings[term])))
}

// Search returns up to limit of the allowed tools, best first.
func (x *Index) Search(query string, limit int, allowed func(*spec.Tool) bool) []*spec.Tool {
	task := parse(query, func(term string) bool { return x.postings[term] != nil })
	scores, best := make([]float64, len(x.entries)), make([]float64, len(x.entries))
	named := map[string]float64{}
	for _, word := range task.words {
		clear(best)
		for _, sense := range word {
			named[sense.term] = max(named[sense.term], sense.weight)
			worth := sense.weight * x.rarity(sense.term)
			for _, p := range x.postings[sense.term] {
				best[p.entry] = max(best[p.entry], worth*p.weight)
			}
		}
		for i := range scores {
			scores[i] += best[i]
		}
	}
	var ranked []int
	for i, e := range x.entries {
		if strings.EqualFold(e.tool.Name, strings.TrimSpace(query)) {
			scores[i] = math.Inf(1)
		}
		if scores[i] > 0 {
			scores[i] *= (1 + x.coverage(e.subject, named) + x.coverage(e.summary, named) + x.coverage(e.routeTail, named)/2) * task.action.fit(e.action)
			if strings.HasPrefix(e.tool.Description, "Deprecated") {
				scores[i] *= 0.8
			}
			ranked = append(ranked, i)
		}
	}
	return x.best(ranked, scores, limit, allowed)
}

// best picks the results. A tool that does to a subject what a better one does
// counts for less, so that variants do not crowd out other readings of the task.
func (x *Index) best(ranked []int, scores []float64, limit int, allowed func(*spec.Tool) bool) []*spec.Tool {
	const pool, repeated = 4, 0.8
	byScore := func(a, b int) int { return cmp.Compare(scores[b], scores[a]) }
	slices.SortStableFunc(ranked, byScore)
	var picked []int
	for _, i := range ranked {
		if len(picked) < pool*limit && allowed(x.entries[i].tool) {
			for _, better := range picked {
				if a, b := x.entries[i], x.entries[better]; a.action == b.action && a.routeTail != nil && slices.Equal(a.routeTail, b.routeTail) {
					scores[i] *= repeated
				}
			}
			picked = append(picked, i)
		}
	}
	slices.SortStableFunc(picked, byScore)
	found := make([]*spec.Tool, min(limit, len(picked)))
	for i := range found {
		found[i] = x.entries[picked[i]].tool
	}
	return found
}

// coverage returns how much of the terms the task names, from 0 to 1.
func (x *Index) coverage(terms []string, named map[string]float64) float64 {
	var part, whole float64
	for _, term := range terms {
		rarity := x.rarity(term)
		part, whole = part+rarity*named[term], whole+rarity
	}
	return part / cmp.Or(whole, 1)
}
