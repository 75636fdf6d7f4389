package shape

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/joinery-mcp/joinery/spec/jsonvalue"
	"github.com/joinery-mcp/joinery/spec/schema"
)

// Tidy mends two client habits in arguments, in place: null for an optional
// member that cannot be null means absent, and a string where the schema allows
// none is parsed as JSON, if the whole then nests no deeper than maxDepth. It
// returns the paths of the nulls that it dropped.
func (sh *Shape) Tidy(args map[string]any, maxDepth int) (nulls [][]string) {
	t := tidier{maxDepth: maxDepth}
	t.value(sh, args, newPath())
	return t.nulls
}

type tidier struct {
	maxDepth int
	nulls    [][]string
}

func (t *tidier) value(sh *Shape, v any, path []string) any {
	if sh == nil {
		return v
	}
	if text, ok := v.(string); ok && !sh.types.Has(schema.String) && len(path)+jsonvalue.Measure([]byte(text)).Depth <= t.maxDepth {
		if parsed, err := jsonvalue.Decode([]byte(text)); err == nil && sh.types.Has(schema.TypeOf(parsed)) {
			v = parsed
		}
	}
	switch v := v.(type) {
	case json.Number:
		return sh.whole(v)
	case []any:
		for i := range v {
			v[i] = t.value(sh.inner().item, v[i], append(path, strconv.Itoa(i)))
		}
	case map[string]any:
		in := sh.inner()
		for name, value := range v {
			member, declared := in.member(name)
			if value == nil && declared && member != nil && !member.types.Has(schema.Null) && !slices.Contains(in.required, name) {
				delete(v, name)
				t.nulls = append(t.nulls, append(slices.Clone(path), name))
			} else {
				v[name] = t.value(member, value, append(path, name))
			}
		}
	}
	return v
}

// whole rewrites 1.0 as 1 where only integers fit: a schema admits both, and
// Go's decoders only the second.
func (sh *Shape) whole(n json.Number) json.Number {
	if sh.types.Has(schema.Number) || !strings.ContainsAny(string(n), ".eE") {
		return n
	}
	if r := jsonvalue.Rat(n); r != nil && r.IsInt() {
		return json.Number(r.Num().String())
	}
	return n
}
