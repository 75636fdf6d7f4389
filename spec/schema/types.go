package schema

import (
	"cmp"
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
func (s *Schema) Admits(defs Lookup) Types { return admitted.Of(s, defs) }

var admitted = Fold[Types]{
	Unknown: Any,
	Own:     (*Schema).OwnTypes,
	All: func(parts []Types) Types {
		shared := Any
		for _, t := range parts {
			shared &= t
		}
		return shared.WithIntegers()
	},
	Any: func(branches []Types) (either Types) {
		for _, t := range branches {
			either |= t
		}
		return either
	},
}

// OwnTypes is [Schema.Admits] by type, enum and const alone.
func (s *Schema) OwnTypes() Types {
	if s.Never {
		return 0
	}
	t := cmp.Or(s.Type, Any).WithIntegers()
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
	return t.WithIntegers()
}

// WithIntegers adds Integer to a set that has Number.
func (t Types) WithIntegers() Types {
	if t.Has(Number) {
		return t | Integer
	}
	return t
}
