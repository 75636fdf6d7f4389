package upstream

import (
	"cmp"
	"net/url"
	"strconv"
	"strings"

	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

// An escaper makes text safe for its place.
type escaper func(string) string

func verbatim(s string) string { return s }

// escape leaves only the characters that mean nothing anywhere in a URL.
func escape(s string) string { return strings.ReplaceAll(url.QueryEscape(s), "+", "%20") }

// escapeCookie escapes only what a cookie cannot hold, since most servers do
// not decode cookies.
func escapeCookie(s string) string {
	var b strings.Builder
	for _, r := range s {
		if r <= ' ' || r > '~' || strings.ContainsRune(`",;\`, r) {
			b.WriteString(escape(string(r)))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

func escapeCookieName(s string) string { return strings.ReplaceAll(escapeCookie(s), "=", "%3D") }

func escaperFor(in spec.Location) escaper {
	if in == spec.InCookie {
		return escapeCookie
	}
	return escape
}

// text writes a string as it is, null as nothing, and the rest as JSON.
func text(value any) string {
	if s, ok := value.(string); ok || value == nil {
		return s
	}
	return jsonText(value)
}

func jsonText(value any) string {
	data, _ := jsonvalue.Encode(value) // open JSON always encodes
	return string(data)
}

// A pair is a name, not yet escaped, and an escaped value.
type pair struct{ name, value string }

var delimiters = map[spec.Style]string{spec.StyleSpaces: " ", spec.StylePipes: "|", spec.StyleTabs: "\t"}

// pairs writes a value as the named values of a query, cookie or form.
func pairs(p spec.Parameter, value any, esc escaper) []pair {
	switch p.Style {
	case spec.StyleJSON:
		return []pair{{p.Name, esc(jsonText(value))}}
	case spec.StyleDeep:
		return deepPairs(nil, p.Name, value, esc)
	}
	var members []pair
	var flat []string
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			members, flat = append(members, pair{p.Name, esc(text(item))}), append(flat, esc(text(item)))
		}
	case map[string]any:
		for _, name := range jsonvalue.Keys(value) {
			items, isList := value[name].([]any)
			if !isList || !p.Explode {
				items = []any{value[name]}
			}
			for _, item := range items {
				members, flat = append(members, pair{name, esc(text(item))}), append(flat, esc(name), esc(text(item)))
			}
		}
	default:
		return []pair{{p.Name, esc(text(value))}}
	}
	if p.Explode || flat == nil {
		return members
	}
	return []pair{{p.Name, strings.Join(flat, cmp.Or(esc(delimiters[p.Style]), ","))}}
}

func deepPairs(all []pair, name string, value any, esc escaper) []pair {
	switch value := value.(type) {
	case []any:
		for i, item := range value {
			all = deepPairs(all, name+"["+strconv.Itoa(i)+"]", item, esc)
		}
	case map[string]any:
		for _, key := range jsonvalue.Keys(value) {
			all = deepPairs(all, name+"["+key+"]", value[key], esc)
		}
	default:
		all = append(all, pair{name, esc(text(value))})
	}
	return all
}

// expand writes a value as the one text of a path segment or header.
func expand(p spec.Parameter, value any, esc escaper) string {
	prefix, separator := "", ","
	switch p.Style {
	case spec.StyleLabel:
		prefix, separator = ".", "."
	case spec.StyleMatrix:
		prefix, separator = ";", ";"
	}
	_, isObject := value.(map[string]any)
	var parts []string
	for _, pair := range pairs(p, value, esc) {
		if p.Style == spec.StyleMatrix || isObject && p.Explode {
			pair.value = esc(pair.name) + "=" + pair.value
		}
		parts = append(parts, pair.value)
	}
	return prefix + strings.Join(parts, separator)
}
