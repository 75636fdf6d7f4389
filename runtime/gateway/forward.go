package gateway

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/joinery-mcp/joinery/internal/joe/joeclient"
	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
	"github.com/joinery-mcp/joinery/spec/policy"
)

// forward runs a tool inside JOE.
func (g *Gateway) forward(ctx context.Context, tool *spec.Tool, args map[string]any) (any, error) {
	if operator := scriptIn(args); operator != "" {
		return nil, runtime.Errorf(runtime.InvalidArguments, "%s would run as JavaScript inside JOE, and is never sent; use plain comparisons", operator)
	}
	client, err := g.client(ctx)
	if err != nil {
		return nil, err
	}
	result, err := client.Run(ctx, tool.Binding.Operation, args, tool.Effect != spec.Read)
	if err != nil {
		return nil, err
	}
	s := sweeper{credential: client.Credential}
	if result = s.sweep(result); s.removed > 0 {
		runtime.CallerFrom(ctx).Warn("credentials in JOE's result are left out")
	}
	if _, isObject := result.(map[string]any); !isObject && tool.Binding.Result == "" && result != nil {
		return map[string]any{"result": result}, nil
	}
	return result, nil
}

var scripts = []string{"$where", "$function", "$accumulator"}

// scriptIn returns an operator in v that takes code, or "". It looks into text
// that is JSON, since a tool may parse its query.
func scriptIn(v any) string {
	var inner []any
	switch v := v.(type) {
	case []any:
		inner = v
	case string:
		if parsed := structureIn(v); parsed != nil {
			inner = []any{parsed}
		}
	case map[string]any:
		for key, member := range v {
			if slices.Contains(scripts, key) {
				return key
			}
			inner = append(inner, member)
		}
	}
	for _, item := range inner {
		if operator := scriptIn(item); operator != "" {
			return operator
		}
	}
	return ""
}

// structureIn returns the object or list that text spells, or nil.
func structureIn(text string) any {
	if text = strings.TrimSpace(text); !strings.HasPrefix(text, "{") && !strings.HasPrefix(text, "[") {
		return nil
	}
	parsed, _ := jsonvalue.Decode([]byte(text))
	return parsed
}

// A sweeper takes credentials out of a result: fields that are named like one,
// the values of settings, and the caller's own.
type sweeper struct {
	credential joeclient.Credential
	removed    int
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
	if parsed := structureIn(text); parsed != nil {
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
	if swept = s.credential.Mask(swept); swept != text {
		s.removed++
	}
	return swept
}
