package mend

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"

	"github.com/joinery-mcp/joinery/internal/shape"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
	"github.com/joinery-mcp/joinery/spec/schema"
)

// Tidy mends two client habits in arguments, in place: null for an optional
// member that cannot be null means absent, and a string where the schema allows
// none is parsed as JSON, if the whole then nests no deeper than maxDepth. It
// returns the paths of the nulls that it dropped.
func (m Mender) Tidy(args map[string]any, maxDepth int) (nulls [][]string) {
	t := tidier{maxDepth: maxDepth}
	t.value(m.Shape, args, newPath())
	return t.nulls
}

type tidier struct {
	maxDepth int
	nulls    [][]string
}

func (t *tidier) value(sh *shape.Shape, v any, path []string) any {
	if sh == shape.Anything() {
		return v
	}
	if text, ok := v.(string); ok && !sh.Types.Has(schema.String) && len(path)+jsonvalue.Measure([]byte(text)).Depth <= t.maxDepth {
		if parsed, err := jsonvalue.Decode([]byte(text)); err == nil && sh.Types.Has(schema.TypeOf(parsed)) {
			v = parsed
		}
	}
	switch v := v.(type) {
	case json.Number:
		return plainInteger(v, sh)
	case []any:
		for i := range v {
			v[i] = t.value(sh.Items(), v[i], append(path, strconv.Itoa(i)))
		}
	case map[string]any:
		for name, value := range v {
			member := cmp.Or(sh.Member(name), nothing)
			if value == nil && sh.Fields()[name] != nil && meansAbsent(sh, name, member) {
				delete(v, name)
				t.nulls = append(t.nulls, append(slices.Clone(path), name))
			} else {
				v[name] = t.value(member, value, append(path, name))
			}
		}
	}
	return v
}
