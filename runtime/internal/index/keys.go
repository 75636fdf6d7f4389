package index

import (
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/joinery-mcp/joinery/runtime/stores/query"
)

// Keys that stand for no value. They sort after those that do.
const (
	Absent    = "z"
	objectKey = "{"
)

// The keys of an Odd field.
const (
	unreadableKey = "unreadable"
	zonelessKey   = "zoneless"
)

// Keys returns, sorted, the keys that a live record has in f. They are the same in every
// process, since a time without a zone is filed as if it were in UTC.
func (f Field) Keys(fields map[string]any) []string {
	var keys []string
	field := f.Query()
	field.Zone = time.UTC
	if f.Role == Odd {
		if field.HasUnreadable(fields) {
			keys = append(keys, unreadableKey)
		}
		if field.Zoneless(fields) {
			keys = append(keys, zonelessKey)
		}
		return keys
	}
	for _, v := range field.Values(fields) {
		keys = append(keys, f.key(v))
	}
	if keys != nil {
		slices.Sort(keys)
		return slices.Compact(keys)
	}
	if f.Role == Sort {
		keys = append(keys, Absent)
	}
	if field.Exists().Match(fields) {
		keys = append(keys, objectKey)
	}
	return keys
}

// Marks within a key. They sort before all that a key keeps of a value.
const (
	// spellingMark follows folded text that is spelt in another way.
	spellingMark = "\x01"
	// cutMark stands for a NUL, which databases mishandle, or a mark, and all after it.
	cutMark = "\x02"
)

// key orders as query.Field.Compare does, and tells the spellings of a text apart.
func (f Field) key(v any) string {
	k, folded := f.rangeKey(v)
	if text, _ := v.(string); folded && isExactKey(k) && k[1:] != text {
		return k + spellingMark + cut(text)
	}
	return k
}

// rangeKey returns the least key of the values that a range does not tell from v, and
// whether that is folded text.
func (f Field) rangeKey(v any) (k string, folded bool) {
	if text, ok := v.(string); ok && f.Query().Folds() {
		return cut(query.Key(query.Fold(text))), true
	}
	return cut(query.Key(v)), false
}

// longestKey bounds each part of a key, in characters. Longer values share their key.
const longestKey = 64

// cut ends k at longestKey, or with cutMark. It never reverses the order of two texts.
func cut(k string) string {
	n := 0
	for i, r := range k {
		n++
		if n > longestKey {
			return k[:i]
		}
		if r <= rune(cutMark[0]) {
			return k[:i] + cutMark
		}
	}
	return k
}

// isExactKey reports whether only one value has the key k.
func isExactKey(k string) bool {
	last := k[strings.Index(k, spellingMark)+1:]
	return utf8.RuneCountInString(last) < longestKey && !strings.HasSuffix(k, cutMark)
}

// A Span is the keys from From up to, but not including, To.
type Span struct{ From, To string }

// valueKeys spans the keys of all values.
var valueKeys = Span{"n", "u"}

// Only spans one key. No key lies between k and its To.
func Only(k string) Span { return Span{k, k + "\x01"} }

// Point reports whether s spans just the key From.
func (s Span) Point() bool { return s == Only(s.From) }

// Within returns the part of s that is also in other.
func (s Span) Within(other Span) Span { return Span{max(s.From, other.From), min(s.To, other.To)} }

func (s Span) has(k string) bool { return s.From <= k && k < s.To }
