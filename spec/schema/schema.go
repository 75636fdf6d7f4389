// Package schema is JSON Schema draft 2020-12 as Joinery keeps it: every
// reference is resolved to a named definition.
//
// Write a [Schema] as a literal, or decode one with encoding/json. A method that
// follows references takes a [Lookup], such as [Defs.Get]. [Schema.Bundle] writes a
// schema that stands alone; [Schema.Admits] and [Schema.Parts] tell what it says of
// a value; [Schema.Walk] and [Schema.Map] go through its subschemas.
//
// Servers link this package, so it may import only [jsonvalue].
package schema

import "encoding/json"

// Dialect is the value of "$schema" in every contract.
const Dialect = "https://json-schema.org/draft/2020-12/schema"

// A Schema constrains one JSON value. The zero Schema admits everything, and a
// nil *Schema is an absent keyword. Schemas share subschemas: change a copy.
type Schema struct {
	// Never makes this the schema false.
	Never bool
	// Ref names a definition; it is written as "../defs/<Ref>.json".
	Ref string

	Title, Description              string
	Default                         *any
	Examples                        []any
	Deprecated, ReadOnly, WriteOnly bool

	Type  Types
	Enum  []any
	Const *any

	Format, Pattern                   string
	ContentEncoding, ContentMediaType string
	MinLength, MaxLength              *int

	Minimum, Maximum                   json.Number
	ExclusiveMinimum, ExclusiveMaximum json.Number
	MultipleOf                         json.Number

	Items, Contains, UnevaluatedItems            *Schema
	PrefixItems                                  []*Schema
	MinItems, MaxItems, MinContains, MaxContains *int
	UniqueItems                                  bool

	Properties, PatternProperties, DependentSchemas            map[string]*Schema
	AdditionalProperties, UnevaluatedProperties, PropertyNames *Schema
	Required                                                   []string
	DependentRequired                                          map[string][]string
	MinProperties, MaxProperties                               *int

	AllOf, AnyOf, OneOf []*Schema
	Not, If, Then, Else *Schema

	// Reads ("x-reads") and Writes ("x-writes") name the itemtype whose fields
	// this schema speaks of: an object's properties, or a string's enum
	// members, are field paths (dotted; a leading "-" is ignored). A caller's
	// view drops the hidden ones, and under Writes the locked ones too.
	Reads, Writes string
	// Within ("x-within"), beside one of those, is the field at which the paths start.
	Within string
	// Withheld lists the members that a caller's view dropped. It is never
	// written out.
	Withheld []string
}

// False returns the schema that admits nothing.
func False() *Schema { return &Schema{Never: true} }

// A Lookup returns the definition of a name, or nil.
type Lookup func(name string) *Schema

// Defs holds shared definitions by name.
type Defs map[string]*Schema

// Get is the [Lookup] over d. It returns nil for a name that d lacks.
func (d Defs) Get(name string) *Schema { return d[name] }

// Copy returns a shallow copy of s.
func (s *Schema) Copy() *Schema {
	c := *s
	return &c
}

// Closed reports whether s itself refuses properties that it does not declare.
func (s *Schema) Closed() bool {
	if s.AdditionalProperties != nil {
		return s.AdditionalProperties.Never
	}
	return s.UnevaluatedProperties != nil && s.UnevaluatedProperties.Never
}
