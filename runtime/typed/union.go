package typed

import (
	"bytes"
	"encoding/json"
	"slices"
	"sync"

	"github.com/joinery-mcp/joinery/internal/validate"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
	"github.com/joinery-mcp/joinery/spec/schema"
)

// A Union holds one of several types. Generated types embed it, and add a
// constructor and an accessor for each. The zero Union is absent.
type Union struct {
	// value is a json.RawMessage, or what a constructor was given.
	value any
}

// From is for generated constructors. It returns a Union that holds v.
func From(v any) Union { return Union{v} }

// IsZero reports whether u is absent.
func (u Union) IsZero() bool { return u.value == nil }

// IsNull reports whether u is present and null.
func (u Union) IsNull() bool {
	raw, _ := u.value.(json.RawMessage)
	return bytes.Equal(raw, null)
}

// SetNull makes u null.
func (u *Union) SetNull() { u.value = json.RawMessage(null) }

// MarshalJSON implements json.Marshaler.
func (u Union) MarshalJSON() ([]byte, error) { return json.Marshal(u.value) }

// UnmarshalJSON implements json.Unmarshaler.
func (u *Union) UnmarshalJSON(data []byte) error {
	u.value = json.RawMessage(bytes.Clone(data))
	return nil
}

// As is for generated accessors. It returns the T that u was made from, and
// otherwise what [Match] does.
func As[T any](u Union, branches ...Branch) (v T, ok bool) {
	_, undecided := u.value.(json.RawMessage)
	if made, isT := u.value.(T); isT && !undecided {
		return made, true
	}
	return Match[T](u, branches...)
}

// Match is for generated accessors. It returns u's value as a T, if one of the
// branches admits it. Without branches, the value's JSON type decides.
func Match[T any](u Union, branches ...Branch) (v T, ok bool) {
	if !u.decode(&v, branches) {
		return *new(T), false
	}
	return v, true
}

func (u Union) decode(target any, branches []Branch) bool {
	data, err := u.MarshalJSON()
	if err != nil || bytes.Equal(data, null) {
		return false
	}
	if _, number := target.(*json.Number); number && data[0] == '"' {
		return false // encoding/json would take "12" for 12
	}
	if len(branches) > 0 {
		value, err := jsonvalue.Decode(data)
		if err != nil || !slices.ContainsFunc(branches, func(b Branch) bool { return b.admits(value) }) {
			return false
		}
	}
	return json.Unmarshal(data, target) == nil
}

// A Branch is the place of a union's branch in the contracts.
type Branch struct {
	contracts *spec.Contracts
	root      root
	name      string
	pointer   string
}

type root int

const (
	inDef root = iota
	inInput
	inOutput
)

// InDef returns the branch at a JSON pointer in a definition.
func InDef(c *spec.Contracts, def, pointer string) Branch { return Branch{c, inDef, def, pointer} }

// InInput returns the branch at a JSON pointer in a tool's input.
func InInput(c *spec.Contracts, tool, pointer string) Branch {
	return Branch{c, inInput, tool, pointer}
}

// InOutput returns the branch at a JSON pointer in a tool's output.
func InOutput(c *spec.Contracts, tool, pointer string) Branch {
	return Branch{c, inOutput, tool, pointer}
}

// validators holds the *validate.Validator of each Branch that was used.
var validators sync.Map

func (b Branch) admits(value any) bool {
	v, ok := validators.Load(b)
	if !ok {
		compiled, err := validate.Compile(b.schema(), b.contracts.Def)
		if err != nil {
			return false
		}
		v, _ = validators.LoadOrStore(b, compiled)
	}
	return v.(*validate.Validator).Valid(value)
}

// schema admits nothing where the contracts do not fit the code.
func (b Branch) schema() *schema.Schema {
	var s *schema.Schema
	if b.root == inDef {
		s = b.contracts.Def(b.name)
	} else if tool, err := b.contracts.Tool(b.name); err == nil {
		s = tool.Input
		if b.root == inOutput {
			s = tool.Output
		}
	}
	if s == nil || s.At(b.pointer) == nil {
		return schema.False()
	}
	return s.At(b.pointer)
}
