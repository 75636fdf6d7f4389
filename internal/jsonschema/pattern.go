package jsonschema

import (
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/joinery-mcp/joinery/spec/schema"
)

// SetPattern makes s check an ECMAScript pattern with Go's engine. Lookaheads
// that follow the opening "^" become checks of their own. After an error, s
// has no pattern.
func SetPattern(s *schema.Schema, pattern string) error {
	s.Pattern = ""
	if pattern == "" {
		return nil
	}
	var checks []*schema.Schema
	rest := token.FindAllString(pattern, -1)
	for len(rest) > 1 && rest[0] == "^" && (rest[1] == "(?=" || rest[1] == "(?!") && !alternates(rest) {
		end := groupEnd(rest, 1)
		if end < 0 || end+1 < len(rest) && strings.ContainsAny(rest[end+1][:1], "?*+{") {
			break
		}
		ahead, err := Translate("^(?:" + strings.Join(rest[2:end], "") + ")")
		if err != nil {
			return err
		}
		if rest[1] == "(?=" {
			checks = append(checks, &schema.Schema{Pattern: ahead})
		} else {
			checks = append(checks, &schema.Schema{Not: &schema.Schema{Type: schema.String, Pattern: ahead}})
		}
		rest = slices.Delete(rest, 1, end+1)
	}
	translated, err := Translate(strings.Join(rest, ""))
	if err == nil {
		s.Pattern, s.AllOf = translated, append(slices.Clip(s.AllOf), checks...)
	}
	return err
}

const escapes = `\\u[dD][89abAB][[:xdigit:]]{2}\\u[[:xdigit:]]{4}|\\u[[:xdigit:]]{4}|\\u\{[[:xdigit:]]{1,6}\}|` +
	`\\x[[:xdigit:]]{2}|\\c[A-Za-z]|\\[pP]\{[^}]*\}|\\.`

var (
	escape = regexp.MustCompile(`(?s)` + escapes)
	// token matches a class, an escape, a group's opening, a count or one character.
	token = regexp.MustCompile(`(?s)\[(?:\\.|[^\]\\])*\]|` + escapes + `|\(\?[=!]|\{\d+(?:,\d*)?\}|.`)
	count = regexp.MustCompile(`^\{(\d{1,5})(,?)(\d{0,5})\}$`)
	hex   = regexp.MustCompile(`[[:xdigit:]]+`)
)

// Translate respells an ECMAScript pattern for Go's engine.
func Translate(pattern string) (translated string, err error) {
	// Go bounds the product of nested counts too, so a group's may have to be smaller.
	for _, groupBound := range []int{maxCount, 15, 3} {
		translated = translate(pattern, groupBound)
		_, err = syntax.Parse(translated, syntax.Perl)
		if fault, ok := errors.AsType[*syntax.Error](err); !ok || fault.Code != syntax.ErrInvalidRepeatSize {
			break
		}
	}
	return translated, err
}

// maxCount is Go's bound on a count, and maxGrowth ours on what getting round it adds.
const maxCount, maxGrowth = 1000, 1 << 16

func translate(pattern string, groupBound int) string {
	var out []byte
	// groups holds where each open group starts in out, and atom where the last whole thing does.
	var groups []int
	atom := 0
	for _, t := range token.FindAllString(pattern, -1) {
		start := len(out)
		switch {
		case t == "[^]":
			t = `[\s\S]`
		case t == "[]":
			t = `[^\s\S]`
		case t[0] == '(':
			groups = append(groups, start)
		case t == ")" && len(groups) > 0:
			start, groups = groups[len(groups)-1], groups[:len(groups)-1]
		case t[0] == '{' && start > 0:
			bound := maxCount
			if out[atom] == '(' {
				bound = groupBound
			}
			if counts := splitCount(t, bound); (len(counts)-1)*(start-atom) <= len(pattern)+maxGrowth-start {
				t = strings.Join(counts, string(out[atom:]))
			}
		default:
			t = escape.ReplaceAllStringFunc(t, portableEscape)
		}
		out, atom = append(out, t...), start
	}
	return string(out)
}

// portableEscape writes an escape that Go lacks in a way that both engines read.
func portableEscape(escape string) string {
	switch kind := escape[1]; {
	case kind == 'c' && len(escape) > 2:
		return fmt.Sprintf(`\x%02x`, escape[2]%32)
	case kind == 'p' || kind == 'P':
		if _, value, named := strings.Cut(escape, "="); named {
			return escape[:3] + value
		}
	case kind == 'u' && len(escape) > 2:
		var units []rune
		for _, digits := range hex.FindAllString(escape, -1) {
			n, _ := strconv.ParseInt(digits, 16, 32)
			units = append(units, rune(n))
		}
		switch r := units[0]; {
		case len(units) == 2:
			return string(utf16.DecodeRune(r, units[1]))
		case r <= 0xff:
			return fmt.Sprintf(`\x%02x`, r)
		case utf16.IsSurrogate(r):
			return fmt.Sprintf(`\x{%x}`, r)
		default:
			return string(r)
		}
	}
	return escape
}

// splitCount returns counts within a bound that, each after the same atom, add up to text.
func splitCount(text string, bound int) []string {
	m := count.FindStringSubmatch(text)
	if m == nil {
		return []string{text}
	}
	least, _ := strconv.Atoi(m[1])
	most, _ := strconv.Atoi(m[3])
	if max(least, most) <= bound || m[3] != "" && most < least {
		return []string{text}
	}
	var counts []string
	for most = max(least, most); most > 0; least, most = max(0, least-bound), most-bound {
		counts = append(counts, fmt.Sprintf("{%d,%d}", min(least, bound), min(most, bound)))
	}
	if m[2] != "" && m[3] == "" {
		counts = append(counts, "*")
	}
	return counts
}

// groupEnd returns the index of the token that closes the group at start, or -1.
func groupEnd(tokens []string, start int) int {
	depth := 0
	for i := start; i < len(tokens); i++ {
		if tokens[i][0] == '(' {
			depth++
		} else if tokens[i] == ")" {
			depth--
			if depth == 0 {
				return i
			}
		}
	}
	return -1
}

// alternates reports whether a "|" stands outside every group.
func alternates(tokens []string) bool {
	for i := 0; i < len(tokens); i++ {
		if tokens[i][0] == '(' {
			i = max(i, groupEnd(tokens, i))
		} else if tokens[i] == "|" {
			return true
		}
	}
	return false
}
