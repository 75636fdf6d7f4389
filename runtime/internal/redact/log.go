// Package redact takes credentials out of what leaves a server: its log, and JSON
// that no schema describes.
package redact

import (
	"regexp"
	"strings"

	"github.com/joinery-mcp/joinery/spec/policy"
)

var sensitive = []struct {
	pattern     *regexp.Regexp
	replacement string
}{
	{regexp.MustCompile(`://[^/\s]*@`), "://…@"},
	{regexp.MustCompile(`(?i)\b(bearer|basic) +[\w.~+/=-]{8,}`), "$1 …"},
	{regexp.MustCompile(`(?i)((?:password|passwd|secret|token|key)"?\s*(?:=|":)\s*"?)[^\s"&,;]+`), "$1…"},
	{regexp.MustCompile(`(^|[\s"'(=])(?:/|[A-Za-z]:\\)(?:[^\s"':/\\]+[/\\])+`), "$1…/"},
}

// assignment matches a name up to its value, as in a query or in JSON.
var (
	assignment = regexp.MustCompile(`([\w-]+)"?\s*(?:=|":)\s*"?`)
	value      = regexp.MustCompile(`^[^\s"&,;]+`)
)

func withoutCredentials(text string) string {
	var kept strings.Builder
	done := 0
	for _, at := range assignment.FindAllStringSubmatchIndex(text, -1) {
		if at[0] < done || !policy.IsCredential(text[at[2]:at[3]]) {
			continue
		}
		if secret := value.FindString(text[at[1]:]); secret != "" {
			kept.WriteString(text[done:at[1]] + "…")
			done = at[1] + len(secret)
		}
	}
	return kept.String() + text[done:]
}

// Log takes credentials and the folders of paths out of text for the log.
func Log(text string) string {
	for _, s := range sensitive {
		text = s.pattern.ReplaceAllString(text, s.replacement)
	}
	return withoutCredentials(text)
}
