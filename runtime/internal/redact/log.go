// Package redact takes credentials out of what leaves a server: its log, and JSON
// that no schema describes.
package redact

import "regexp"

var sensitive = []struct {
	pattern     *regexp.Regexp
	replacement string
}{
	{regexp.MustCompile(`://[^/\s]*@`), "://…@"},
	{regexp.MustCompile(`(?i)\b(bearer|basic) +[\w.~+/=-]{8,}`), "$1 …"},
	{regexp.MustCompile(`(?i)((?:password|passwd|secret|token|key)"?\s*(?:=|":)\s*"?)[^\s"&,;]+`), "$1…"},
	{regexp.MustCompile(`(^|[\s"'(=])(?:/|[A-Za-z]:\\)(?:[^\s"':/\\]+[/\\])+`), "$1…/"},
}

// Log takes credentials and the folders of paths out of text for the log.
func Log(text string) string {
	for _, s := range sensitive {
		text = s.pattern.ReplaceAllString(text, s.replacement)
	}
	return text
}
