package spelling

import (
	"strings"

	"github.com/joinery-mcp/joinery/spec/schema"
)

// separator follows each member in what Enum returns.
const separator = "\x1f"

// Enum returns the texts that the schemas of one place allow, as one comparable value
// for Member. It is "" where they allow any text.
func Enum(schemas []*schema.Schema) string {
	var enum strings.Builder
	for _, s := range schemas {
		members := s.Enum
		if s.Const != nil {
			members = []any{*s.Const}
		}
		if members == nil && s.Type.Has(schema.String) && s.Ref == "" && len(s.AllOf)+len(s.AnyOf)+len(s.OneOf) == 0 {
			return ""
		}
		for _, member := range members {
			if text, ok := member.(string); ok && !strings.Contains(text, separator) {
				enum.WriteString(text)
				enum.WriteString(separator)
			}
		}
	}
	return enum.String()
}

// Member returns the one member of an Enum that is text in another case or with space
// around it, or else text.
func Member(text, enum string) string {
	found, several := "", false
	for member := range strings.SplitSeq(enum, separator) {
		if member == text {
			return text
		}
		if member != found && strings.EqualFold(member, strings.TrimSpace(text)) {
			found, several = member, found != ""
		}
	}
	if found == "" || several {
		return text
	}
	return found
}
