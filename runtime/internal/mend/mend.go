// Package mend changes values toward a schema, before the validator judges them.
// It may import schema, jsonvalue, shape, spelling and validate.
package mend

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/joinery-mcp/joinery/internal/shape"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
	"github.com/joinery-mcp/joinery/spec/schema"
)

// A Mender mends the values of one schema. It is safe for concurrent use.
type Mender struct {
	// Shape is one that [shape.Admitted] returned.
	Shape *shape.Shape
}

// nothing is the shape of a member that its object cannot have.
var nothing = shape.Admitted(schema.False(), nil)

// newPath has room for the usual depth, so that a step down allocates nothing.
func newPath() []string { return make([]string, 0, 8) }

// meansAbsent reports whether a null can only stand for a member's absence.
func meansAbsent(object *shape.Shape, name string, member *shape.Shape) bool {
	return !member.Types.Has(schema.Null) && !slices.Contains(object.Required, name)
}

// plainInteger rewrites 1.0 as 1 where only integers fit: a schema admits both, and
// Go's decoders only the second.
func plainInteger(n json.Number, sh *shape.Shape) json.Number {
	if sh.Types.Has(schema.Number) || !strings.ContainsAny(string(n), ".eE") {
		return n
	}
	if r := jsonvalue.Rat(n); r != nil && r.IsInt() {
		return json.Number(r.Num().String())
	}
	return n
}
