package openapi

import (
	"slices"
	"strings"
	"unicode"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

const (
	jsonMedia      = "application/json"
	jsonPatchMedia = "application/json-patch+json"
	formMedia      = "application/x-www-form-urlencoded"
	multipartMedia = "multipart/form-data"
)

// bareMediaType returns a media type without its parameters.
func bareMediaType(mediaType string) string {
	mediaType, _, _ = strings.Cut(mediaType, ";")
	return strings.ToLower(strings.TrimSpace(mediaType))
}

// mendMediaType returns a media type that can be sent for one as it is written.
func mendMediaType(written string) string {
	first, _, _ := strings.Cut(written, ",")
	switch plain := bareMediaType(first); {
	case strings.HasSuffix(plain, "form-data"):
		return multipartMedia
	case !strings.Contains(plain, "/") || strings.ContainsFunc(first, unicode.IsControl):
		return "*/*"
	}
	return strings.TrimSpace(first)
}

func isJSON(mediaType string) bool {
	mediaType = bareMediaType(mediaType)
	return strings.HasSuffix(mediaType, "/json") || strings.HasSuffix(mediaType, "+json")
}

// isWild reports whether a media type leaves the choice to the sender, JSON included.
func isWild(mediaType string) bool {
	return bareMediaType(mediaType) == "*/*" || bareMediaType(mediaType) == "application/*"
}

func isText(mediaType string) bool {
	mediaType = bareMediaType(mediaType)
	return strings.HasPrefix(mediaType, "text/") || slices.ContainsFunc([]string{"xml", "yaml", "ndjson", "jsonl", "graphql", "sql", "jwt"},
		func(suffix string) bool { return strings.HasSuffix(mediaType, suffix) })
}

// preferred picks the media type that keeps the most structure. A JSON Patch is
// a list, so it comes first among the kinds of JSON only for a list.
func preferred(content openapi3.Content, list bool) string {
	rank := func(mediaType string) int {
		plain := bareMediaType(mediaType)
		return slices.Index([]bool{
			plain == jsonMedia,
			plain == jsonPatchMedia && list,
			isJSON(plain) && plain != jsonPatchMedia && !strings.Contains(plain, "*"),
			isJSON(plain),
			plain == formMedia,
			plain == multipartMedia,
			isWild(plain),
			isText(plain),
			true,
		}, true)
	}
	return slices.MinFunc(jsonvalue.Keys(content), func(a, b string) int { return rank(a) - rank(b) })
}
