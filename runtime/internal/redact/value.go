package redact

import (
	"regexp"
	"strings"

	"github.com/joinery-mcp/joinery/spec/jsonvalue"
	"github.com/joinery-mcp/joinery/spec/policy"
)

// Value takes credentials out of open JSON from JOE, in place: members that are named
// like one and the values of settings, also in JSON inside text. Mask, which may be nil,
// hides known secrets in any other text.
func Value(v any, mask func(string) string) (swept any, changed bool) {
	s := sweeper{mask: mask}
	swept = s.sweep(v)
	return swept, s.removed > 0
}

type sweeper struct {
	mask    func(string) string
	removed int
}

func (s *sweeper) sweep(v any) any {
	switch v := v.(type) {
	case []any:
		for i := range v {
			v[i] = s.sweep(v[i])
		}
	case map[string]any:
		for key, member := range v {
			if policy.IsCredential(key) || key == "value" && v["itemtype"] == "setting" {
				delete(v, key)
				s.removed++
			} else {
				v[key] = s.sweep(member)
			}
		}
	case string:
		return s.sweepText(v)
	}
	return v
}

var quotedMember = regexp.MustCompile(`"([^"\\]{1,64})"\s*:\s*"(?:[^"\\]|\\.)+"`)

// sweepText also finds records that were written into text, as a prompt has them.
func (s *sweeper) sweepText(text string) string {
	if parsed := JSONIn(text); parsed != nil {
		before := s.removed
		if data, err := jsonvalue.Encode(s.sweep(parsed)); s.removed > before && err == nil {
			return string(data)
		}
		return text
	}
	hasSetting := strings.Contains(text, `"setting"`)
	swept := quotedMember.ReplaceAllStringFunc(text, func(member string) string {
		if key, _, _ := strings.Cut(member[1:], `"`); policy.IsCredential(key) || key == "value" && hasSetting {
			return `"` + key + `": "[hidden]"`
		}
		return member
	})
	if s.mask != nil {
		swept = s.mask(swept)
	}
	if swept != text {
		s.removed++
	}
	return swept
}

// JSONIn returns the object or list that text spells, or nil.
func JSONIn(text string) any {
	text = strings.TrimSpace(text)
	if !strings.HasPrefix(text, "{") && !strings.HasPrefix(text, "[") {
		return nil
	}
	parsed, _ := jsonvalue.Decode([]byte(text))
	return parsed
}
