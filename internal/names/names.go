// Package names turns the names in a source into names that Go, hosts and file
// systems accept. Servers link it; it imports no other package of this module.
package names

import (
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// The longest tool name and argument key that every host accepts.
const (
	MaxTool = 64
	MaxKey  = 64
)

// maxGo keeps an identifier short enough to be a file's name, in bytes.
const maxGo = 120

// Words splits a name at separators and at changes of case.
func Words(name string) []string {
	var words []string
	for field := range strings.FieldsFuncSeq(norm.NFC.String(name), isSeparator) {
		runes, start := []rune(field), 0
		for i := 1; i < len(runes); i++ {
			if unicode.IsUpper(runes[i]) && (!unicode.IsUpper(runes[i-1]) || startsWord(runes[i+1:])) {
				words, start = append(words, string(runes[start:i])), i
			}
		}
		words = append(words, string(runes[start:]))
	}
	return words
}

func isSeparator(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r)
}

// startsWord reports whether the capital before rest leaves an initialism, as
// in "HTTPServer" and not in "userIDs".
func startsWord(rest []rune) bool {
	if len(rest) == 0 || !unicode.IsLower(rest[0]) {
		return false
	}
	return rest[0] != 's' || len(rest) > 1 && unicode.IsLower(rest[1])
}

// Snake writes a name in snake_case.
func Snake(name string) string { return strings.ToLower(strings.Join(Words(name), "_")) }

var initialisms = func() map[string]string {
	m := map[string]string{"oauth": "OAuth", "ipv4": "IPv4", "ipv6": "IPv6"}
	for word := range strings.FieldsSeq("ACL API ASCII CPU CSS CSV DNS GUID HTML HTTP HTTPS ID IP JOE JSON JWT MCP " +
		"PDF RPC SHA SKU SMS SQL SSH SSL TCP TLS TTL UDP UI UID URI URL UTF8 UUID VM XML YAML") {
		m[strings.ToLower(word)] = word
	}
	for _, word := range []string{"API", "ID", "IP", "URI", "URL", "UUID"} {
		m[strings.ToLower(word)+"s"] = word + "s"
	}
	return m
}()

// Pascal joins a name's words, each with a capital, for use inside an identifier.
func Pascal(name string) string {
	var b strings.Builder
	for _, word := range Words(name) {
		lower := strings.ToLower(word)
		if initialism, ok := initialisms[lower]; ok {
			b.WriteString(initialism)
			continue
		}
		first, size := utf8.DecodeRuneInString(lower)
		b.WriteRune(unicode.ToUpper(first))
		b.WriteString(lower[size:])
	}
	return b.String()
}

// Go returns an exported Go identifier for a name.
func Go(name string) string { return Exported(Pascal(name)) }

// Exported makes words that Pascal joined into an exported identifier.
func Exported(pascal string) string {
	// Go allows no combining mark in an identifier, and only ASCII digits in an embedded file's name.
	pascal = strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || '0' <= r && r <= '9' {
			return r
		}
		return -1
	}, norm.NFKC.String(pascal))
	if first, _ := utf8.DecodeRuneInString(pascal); !unicode.IsUpper(first) {
		pascal = "X" + pascal
	}
	if len(pascal) > maxGo {
		return strings.ToValidUTF8(pascal[:maxGo-hashLength], "") + hash(pascal)
	}
	return pascal
}

var (
	portableTool = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_-]*$`)
	portableKey  = regexp.MustCompile(`^[A-Za-z0-9_.-]+$`)
	unportable   = regexp.MustCompile(`[^A-Za-z0-9_-]+`)
	// operators keeps keys such as "time<" and "time>" apart, and readable.
	operators = strings.NewReplacer("<=", "_lte_", ">=", "_gte_", "!=", "_ne_", "<", "_lt_", ">", "_gt_")
)

// Tool returns name itself when every host accepts it and it is at most limit
// long, and otherwise the nearest such name.
func Tool(name string, limit int) string {
	if portableTool.MatchString(name) {
		return shorten(name, name, limit)
	}
	mended := ascii(name)
	if !portableTool.MatchString(mended) {
		mended = "t_" + mended
	}
	return shorten(mended, name, limit)
}

// Key returns an argument's key itself when hosts accept it, and otherwise the
// nearest such key.
func Key(key string) string {
	if portableKey.MatchString(key) {
		return shorten(key, key, MaxKey)
	}
	return shorten(ascii(operators.Replace(key)), key, MaxKey)
}

// ascii drops accents and turns punctuation into "_". A hash stands for
// letters that ASCII lacks, so that names in other scripts stay apart.
func ascii(name string) string {
	lost := false
	plain := strings.Map(func(r rune) rune {
		if unicode.IsMark(r) {
			return -1
		}
		lost = lost || r > unicode.MaxASCII && !isSeparator(r)
		return r
	}, norm.NFKD.String(name))
	plain = strings.Trim(unportable.ReplaceAllString(plain, "_"), "_")
	if lost || plain == "" {
		return strings.TrimPrefix(plain+"_"+hash(norm.NFC.String(name)), "_")
	}
	return plain
}

// Distinct marks a mended name with a hash of its original, for when two
// originals were mended alike.
func Distinct(mended, original string, limit int) string {
	return strings.TrimRight(mended[:min(len(mended), limit-hashLength-1)], "_") + "_" + hash(original)
}

func shorten(mended, original string, limit int) string {
	if len(mended) <= limit {
		return mended
	}
	return Distinct(mended, original, limit)
}

const hashLength = 6

func hash(s string) string {
	sum := sha256.Sum256([]byte(s))
	return hex.EncodeToString(sum[:])[:hashLength]
}
