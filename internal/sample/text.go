package sample

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/joinery-mcp/joinery/internal/validate"
	"github.com/joinery-mcp/joinery/spec/schema"
)

const (
	datePattern = `20[2-3]\d-(0[1-9]|1[0-2])-(0[1-9]|1\d|2[0-8])`
	timePattern = `(0\d|1\d):[0-5]\d:[0-5]\d(\.\d+)?(Z|\+0[1-9]:00)`
	uriPattern  = `https://example\.com/[a-z0-9]*`
	// unformatted matches strings that have no format.
	unformatted = `^%\[\{`
)

// formats holds a pattern for some strings of each format and, where that helps
// to prove that there is none, a pattern for all of them.
var formats = map[string]struct{ some, all string }{
	"date":                  {datePattern, `^\d{4}-\d\d-\d\d$`},
	"time":                  {timePattern, `^..:..:...`},
	"date-time":             {datePattern + "T" + timePattern, `^\d{4}-\d\d-\d\d[Tt]..:..:...`},
	"duration":              {`P[1-9]\d*D`, `^P.`},
	"period":                {datePattern + "T" + timePattern + `/P[1-9]D`, `/`},
	"email":                 {`[a-z]{1,64}@example\.com`, `@`},
	"hostname":              {`([a-z]{1,60}\.){1,3}example`, ``},
	"ipv4":                  {`192\.0\.2\.[1-9]\d?`, `^[\d.+-]{7,}$`},
	"ip-address":            {`192\.0\.2\.[1-9]\d?`, ``},
	"ipv6":                  {`2001:db8::[1-9a-f]{1,4}`, `:`},
	"uri":                   {uriPattern, `:`},
	"iri":                   {uriPattern, `:`},
	"uri-reference":         {uriPattern + `|[a-z]*`, ``},
	"uriref":                {uriPattern + `|[a-z]*`, ``},
	"iri-reference":         {uriPattern + `|[a-z]*`, ``},
	"uri-template":          {uriPattern + `|[a-z]*`, ``},
	"json-pointer":          {`(/[a-z]+)*`, ``},
	"relative-json-pointer": {`[0-9](/[a-z]+)*`, ``},
	"regex":                 {`[a-z]*`, ``},
	"uuid":                  {`[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-8[0-9a-f]{3}-[0-9a-f]{12}`, `^[0-9a-fA-F-]{36}$`},
}

// formatEdgeCases are strings that have some formats and lack others.
var formatEdgeCases = []string{
	"a", "1", "/a", "@a", "a b", "a@example.com", "a.example", "(", "{", "%", `\d`, `a:\d`, "a:({", "/({%", "1/({%", "({%@example.com", "::1",
}

var formatValidators sync.Map

func hasFormat(format, text string) bool {
	v, ok := formatValidators.Load(format)
	if !ok {
		v, _ = validate.Compile(&schema.Schema{Format: format}, nil) // one keyword always compiles
		formatValidators.Store(format, v)
	}
	return v.(*validate.Validator).Valid(text)
}

var words = []string{"alpha", "Bravo", "two words", "", "naïve café", "日本語", "😀", `a "quoted" \ word`, "<b>&</b>", "42", "true", "line\nbreak"}

func (f *Finder) text(facts []term) result {
	least, most := sizeRange(facts)
	if least > most {
		return result{}
	}
	if least > maxLength {
		return unknown
	}
	// must is implied by the facts; should is one way to meet their formats.
	var must, should []term
	word, taken := "a", 0
	for _, t := range facts {
		switch {
		case t.op == opPattern:
			must = append(must, t)
		case t.op == opAmong:
			taken += len(t.values)
		case t.op == opFormat && !t.negated:
			must = append(must, f.matches(formats[t.text].all))
			should = append(should, f.matches("^("+formats[t.text].some+")$"))
		}
	}
	if f.random != nil {
		word = words[f.random.IntN(len(words))]
	}
	for _, plain := range []string{word, word + strconv.Itoa(taken)} {
		plain += strings.Repeat("a", max(0, least-len([]rune(plain))))
		if len(should) == 0 && f.holdAll(facts, plain) {
			return found(plain)
		}
	}
	for _, t := range facts {
		if t.op == opAmong {
			must = append(must, not(f.matches(literals(t.values))))
		}
	}
	spell := func(least int, more ...term) result {
		r := f.spell(slices.Concat(must, more), least, most)
		if r.outcome == Found && !f.holdAll(facts, r.value) {
			return unknown
		}
		return r
	}
	if f.random != nil {
		if r := spell(least+f.random.IntN(24), should...); r.outcome == Found {
			return r
		}
	}
	r := spell(least, should...)
	if r.outcome != Found && len(should) > 0 {
		r = spell(least)
	}
	if r.outcome == Unknown {
		if i := slices.IndexFunc(formatEdgeCases, func(text string) bool { return f.holdAll(facts, text) }); i >= 0 {
			return found(formatEdgeCases[i])
		}
		if r := spell(least, f.matches(unformatted)); r.outcome == Found {
			return r
		}
	}
	return r
}

// literals is a pattern for exactly the strings among values.
func literals(values []any) string {
	options := []string{`[^\x00-\x{10FFFF}]`}
	for _, value := range values {
		if text, ok := value.(string); ok {
			options = append(options, regexp.QuoteMeta(text))
		}
	}
	return "^(?:" + strings.Join(options, "|") + ")$"
}
