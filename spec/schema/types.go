package schema

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

// Types is a set of JSON types. In a Schema, zero means that "type" is absent.
type Types uint8

// The JSON types. Number admits integers too.
const (
	Object Types = 1 << iota
	Array
	String
	Integer
	Number
	Boolean
	Null

	Any = Object | Array | String | Integer | Number | Boolean | Null
)

var typeNames = []string{"object", "array", "string", "integer", "number", "boolean", "null"}

// ParseType returns the type of that name, or zero.
func ParseType(name string) Types {
	if i := slices.Index(typeNames, name); i >= 0 {
		return 1 << i
	}
	return 0
}

// Has reports whether t and other share a type.
func (t Types) Has(other Types) bool { return t&other != 0 }

// Names lists the types in t.
func (t Types) Names() []string {
	var names []string
	for i, name := range typeNames {
		if t.Has(1 << i) {
			names = append(names, name)
		}
	}
	return names
}

func (t Types) String() string { return strings.Join(t.Names(), " or ") }

// TypeOf returns the type of an open JSON value: Integer for a whole number.
func TypeOf(v any) Types {
	switch v := v.(type) {
	case map[string]any:
		return Object
	case []any:
		return Array
	case string:
		return String
	case bool:
		return Boolean
	case json.Number:
		if !strings.ContainsAny(string(v), ".eE") {
			return Integer
		}
		if r := jsonvalue.Rat(v); r != nil && r.IsInt() {
			return Integer
		}
		return Number
	}
	return Null
}

// Admits returns every type that a valid instance of s can have, looking
// through references, combinators, enum and const. It may say too much, never
// too little. Number in the result implies Integer.
func (s *Schema) Admits(defs Lookup) Types { return s.admits(defs, map[string]Types{}) }

// admits asks each definition once; one that is being asked admits anything.
func (s *Schema) admits(defs Lookup, known map[string]Types) Types {
	switch {
	case s == nil:
		return Any
	case s.Never:
		return 0
	}
	t := Any
	if s.Type != 0 {
		t = s.Type
		if t.Has(Number) {
			t |= Integer
		}
	}
	if s.Const != nil {
		t &= TypeOf(*s.Const)
	}
	if s.Enum != nil {
		var members Types
		for _, v := range s.Enum {
			members |= TypeOf(v)
		}
		t &= members
	}
	if s.Ref != "" {
		if _, asked := known[s.Ref]; !asked {
			known[s.Ref] = Any
			known[s.Ref] = defs(s.Ref).admits(defs, known)
		}
		t &= known[s.Ref]
	}
	for _, part := range s.AllOf {
		t &= part.admits(defs, known)
	}
	for _, union := range [][]*Schema{s.AnyOf, s.OneOf} {
		var branches Types
		for _, branch := range union {
			branches |= branch.admits(defs, known)
		}
		if union != nil {
			t &= branches
		}
	}
	if t.Has(Number) {
		t |= Integer
	}
	return t
}
