package gocode

import (
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/joinery-mcp/joinery/spec/schema"
)

// kind is the form that a schema takes in Go.
type kind int

const (
	// kindRaw is json.RawMessage, for a value that may be anything.
	kindRaw kind = iota
	// kindObject is typed.Object, for an object that declares nothing.
	kindObject
	kindScalar
	kindEnum
	kindSlice
	kindMap
	kindStruct
	kindUnion
)

// A goType holds the values of a schema, null aside.
type goType struct {
	kind kind
	// name is empty unless the package declares the type.
	name string
	// def is the definition that the type is declared for, if any.
	def string
	// shared is the unexported type that name is an alias of, if any.
	shared string
	// about ends the sentence that starts with the name, and doc follows it.
	about, doc string
	deprecated bool

	// scalar is the type of a kindScalar, and what a kindEnum is made of.
	scalar    string
	constants []*constant
	// elem is a slice's or a map's element, or that of a struct's other members.
	elem     *slot
	fields   []*field
	variants []*variant
}

// A slot is a place that holds a value.
type slot struct {
	*goType
	nullable, optional bool
	// indirect breaks a cycle of structs that hold each other.
	indirect bool
}

type field struct {
	slot
	id, key string
	schema  *schema.Schema
}

type constant struct {
	id string
	// value is the text, or an integer's digits.
	value string
}

// A variant is one of a union's types.
type variant struct {
	*goType
	// label is the id that the variant wants.
	label, id, constructor string
	types                  schema.Types
	// branches is empty when the JSON type alone tells the variant.
	branches []place
}

// The names of the scalars that are not plain Go.
const number = "Number"

func (t *goType) needsName() bool {
	return t.def != "" || t.kind == kindEnum || t.kind == kindStruct || t.kind == kindUnion
}

// defined reports whether t is a type of its own, and not an alias: a definition,
// which may hold itself, or a struct with methods.
func (t *goType) defined() bool {
	return t.def != "" && t.kind != kindEnum || t.kind == kindStruct && !t.plain()
}

// plain reports whether json tags alone describe a struct.
func (t *goType) plain() bool {
	return t.elem == nil && !slices.ContainsFunc(t.fields, func(f *field) bool { return !f.spellable() })
}

func (t *goType) code() *jen.Statement {
	if t.name != "" {
		return jen.Id(t.name)
	}
	return t.underlying()
}

func (t *goType) underlying() *jen.Statement {
	switch t.kind {
	case kindRaw:
		return jen.Qual("encoding/json", "RawMessage")
	case kindObject:
		return jen.Qual(typedPath, "Object")
	case kindSlice:
		return jen.Index().Add(t.elem.code())
	case kindMap:
		return jen.Map(jen.String()).Add(t.elem.code())
	}
	if t.scalar == number {
		return jen.Qual("encoding/json", number)
	}
	return jen.Id(t.scalar)
}

// code keeps absent, null and a value apart with as little as does that.
func (s slot) code() *jen.Statement {
	switch {
	case s.kind == kindRaw || s.kind == kindUnion:
		return s.goType.code()
	case s.optional && s.nullable:
		return jen.Qual(typedPath, "Nullable").Types(s.goType.code())
	case s.kind == kindSlice || s.kind == kindMap || s.kind == kindObject || s.byValue():
		return s.goType.code()
	}
	return jen.Op("*").Add(s.goType.code())
}

func (s slot) byValue() bool { return !s.optional && !s.nullable && !s.indirect }
