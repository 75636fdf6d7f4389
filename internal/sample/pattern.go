package sample

import (
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strconv"
	"unicode"
	"unicode/utf8"
)

// A pattern is a regular expression as an automaton, built as far as it is used.
type pattern struct {
	// regexp is nil when the expression does not compile.
	regexp *regexp.Regexp
	prog   *syntax.Prog
	// edges are the runes at which the pattern may start to act differently.
	edges                []rune
	states               map[string]*state
	start, matched, dead *state
}

// A state is where a pattern's threads stand after some text.
type state struct {
	id      int
	threads []uint32
	// last stands for the previous rune, as far as anchors can tell.
	last    rune
	accepts bool
	next    map[rune]*state
}

func (f *formulas) pattern(expr string) *pattern {
	if p := f.patterns[expr]; p != nil {
		return p
	}
	p := &pattern{states: map[string]*state{}, matched: &state{id: -1, accepts: true}, dead: &state{id: -2}}
	f.patterns[expr] = p
	tree, err := syntax.Parse(expr, syntax.Perl)
	if err != nil {
		return p
	}
	p.regexp = regexp.MustCompile(expr)
	p.prog, _ = syntax.Compile(tree.Simplify()) // it never fails
	for _, inst := range p.prog.Inst {
		for _, r := range inst.Rune {
			p.edges = append(p.edges, r, r+1)
			for other := unicode.SimpleFold(r); len(inst.Rune) == 1 && other != r; other = unicode.SimpleFold(other) {
				p.edges = append(p.edges, other, other+1)
			}
		}
	}
	slices.Sort(p.edges)
	p.edges = slices.Compact(p.edges)
	p.start = p.state(nil, -1)
	return p
}

func (p *pattern) matches(text string) bool { return p.regexp != nil && p.regexp.MatchString(text) }

func (p *pattern) state(threads []uint32, last rune) *state {
	if len(threads) == 0 && last >= 0 && p.prog.StartCond()&syntax.EmptyBeginText != 0 {
		return p.dead
	}
	slices.Sort(threads)
	threads = slices.Compact(threads)
	key := fmt.Sprint(last, threads)
	if p.states[key] == nil {
		s := &state{id: len(p.states), threads: threads, last: last, next: map[rune]*state{}}
		_, s.accepts = p.advance(s, -1)
		p.states[key] = s
	}
	return p.states[key]
}

// advance moves the threads over r, which is -1 at the end of the text.
func (p *pattern) advance(s *state, r rune) (threads []uint32, matched bool) {
	seen := map[uint32]bool{}
	for todo := append(slices.Clone(s.threads), uint32(p.prog.Start)); len(todo) > 0; todo = todo[1:] {
		if seen[todo[0]] {
			continue
		}
		seen[todo[0]] = true
		switch inst := &p.prog.Inst[todo[0]]; inst.Op {
		case syntax.InstMatch:
			return nil, true
		case syntax.InstFail:
		case syntax.InstAlt, syntax.InstAltMatch:
			todo = append(todo, inst.Out, inst.Arg)
		case syntax.InstCapture, syntax.InstNop:
			todo = append(todo, inst.Out)
		case syntax.InstEmptyWidth:
			if syntax.EmptyOp(inst.Arg)&^syntax.EmptyOpContext(s.last, r) == 0 {
				todo = append(todo, inst.Out)
			}
		default:
			if inst.MatchRune(r) {
				threads = append(threads, inst.Out)
			}
		}
	}
	return threads, false
}

func (p *pattern) step(s *state, r rune) *state {
	if s == p.matched || s == p.dead {
		return s
	}
	if s.next[r] == nil {
		threads, matched := p.advance(s, r)
		switch {
		case matched:
			s.next[r] = p.matched
		case syntax.IsWordChar(r):
			s.next[r] = p.state(threads, 'a')
		case r == '\n':
			s.next[r] = p.state(threads, r)
		default:
			s.next[r] = p.state(threads, ' ')
		}
	}
	return s.next[r]
}

// alphabet holds a rune of every kind that the patterns tell apart, plain ones first.
func (f *Finder) alphabet(patterns []*pattern) []rune {
	plain, rare := []rune("a0A_-"), []rune{' ', ':', '[', '`', '{', '\n', '\n' + 1, 0, 0xE000}
	if f.random != nil {
		plain = shuffled(f, []rune("abcdefkmxz0123456789ABCXZ_-"))
	}
	for _, p := range patterns {
		rare = append(rare, p.edges...)
	}
	slices.Sort(rare)
	var unprintable []rune
	for _, r := range slices.Compact(rare) {
		switch {
		case slices.Contains(plain, r) || !utf8.ValidRune(r):
		case r != ' ' && unicode.IsPrint(r):
			plain = append(plain, r)
		default:
			unprintable = append(unprintable, r)
		}
	}
	return append(plain, unprintable...)
}

// spell finds the shortest string, within bounds, for which the terms hold. All
// of them are patterns. It walks their automata together, breadth first.
func (f *Finder) spell(terms []term, least, most int) result {
	const maxVisits = 200_000
	type prefix struct {
		states []*state
		length int
		last   rune
		before *prefix
	}
	start := new(prefix)
	var patterns []*pattern
	for _, t := range terms {
		p := f.pattern(t.text)
		if p.regexp == nil {
			return unknown
		}
		patterns, start.states = append(patterns, p), append(start.states, p.start)
	}
	alphabet, seen := f.alphabet(patterns), map[string]bool{}
	var key []byte
	states := make([]*state, len(terms))
	for queue := []*prefix{start}; len(queue) > 0; queue = queue[1:] {
		at := queue[0]
		done := at.length >= least
		for i, t := range terms {
			done = done && at.states[i].accepts != t.negated
		}
		if done {
			text := make([]rune, at.length)
			for ; at.before != nil; at = at.before {
				text[at.length-1] = at.last
			}
			return found(string(text))
		}
		if len(seen) > maxVisits {
			f.steps += maxSteps / 10
			return unknown
		}
		if at.length == most {
			continue
		}
		if f.random != nil {
			swap := f.random.IntN(min(len(alphabet), 27))
			alphabet[0], alphabet[swap] = alphabet[swap], alphabet[0]
		}
	runes:
		for _, r := range alphabet {
			key = strconv.AppendInt(key[:0], int64(min(at.length+1, least)), 36)
			for i, p := range patterns {
				states[i] = p.step(at.states[i], r)
				if states[i] == p.dead && !terms[i].negated || states[i] == p.matched && terms[i].negated {
					continue runes
				}
				key = strconv.AppendInt(append(key, ' '), int64(states[i].id), 36)
			}
			if !seen[string(key)] {
				seen[string(key)] = true
				queue = append(queue, &prefix{slices.Clone(states), at.length + 1, r, at})
			}
		}
	}
	return result{}
}
