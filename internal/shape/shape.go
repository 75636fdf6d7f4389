// Package shape says what a schema says about each place in a value, looking
// through references and combinators. Servers link it; it may import spec, schema,
// jsonvalue and spelling.
package shape

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
	"github.com/joinery-mcp/joinery/spec/schema"
)

// A Shape is one place in a value. The places inside it are worked out on first
// use, and may lead back to it. It is safe for concurrent use, and must not be changed.
type Shape struct {
	// Schema is the place's own schema.
	Schema *schema.Schema
	Types  schema.Types
	Format string
	// ReadOnly and WriteOnly say that some schema of the place has the keyword.
	ReadOnly, WriteOnly bool
	// Enum is nil unless every value must be one of its members.
	Enum     []any
	Required []string
	// Withheld lists the members that a caller's view took out of any schema of the place.
	Withheld []string
	// DateOrder and Texts, a spelling.Enum, say how a stored value is read here.
	DateOrder spec.DateOrder
	Texts     string

	builder *builder
	// parts holds the schemas in which to look for the places inside.
	parts  []part
	once   sync.Once
	inside inside
}

type inside struct {
	fields       map[string]*Shape
	extra, items *Shape
	unnamed      unnamed
}

// Admitted returns the shape of the values that the validator lets through. A type
// that one of its places lacks cannot be valid there, so a value may be mended
// toward it. An object has members of any name unless its schema refuses them.
func Admitted(s *schema.Schema, defs schema.Lookup) *Shape {
	return newBuilder(defs, false).root(s)
}

// Declared returns the shape of the values that a schema's author describes, as
// records are read. A member has the type that it is declared with, even if only
// one branch of a union declares it, and an object with properties has no other
// members unless its schema describes them.
func Declared(s *schema.Schema, defs schema.Lookup) *Shape {
	return Stored(s, defs, "")
}

// Stored is Declared for records whose dates are written in an order.
func Stored(s *schema.Schema, defs schema.Lookup, order spec.DateOrder) *Shape {
	b := newBuilder(defs, true)
	b.dateOrder = order
	return b.root(s)
}

var anything = func() *Shape {
	s := &Shape{Schema: &schema.Schema{}, Types: schema.Any}
	s.once.Do(func() { s.inside = inside{extra: s, items: s} })
	return s
}()

// Anything returns the shape of a place that no schema describes.
func Anything() *Shape { return anything }

func (s *Shape) in() *inside {
	s.once.Do(func() { s.inside = s.builder.inside(s) })
	return &s.inside
}

// Fields returns the members that have a name in the schema.
func (s *Shape) Fields() map[string]*Shape { return s.in().fields }

// Extra returns the shape of the members that Fields lacks, or nil where there are none.
func (s *Shape) Extra() *Shape { return s.in().extra }

// Items returns the shape of a list's items.
func (s *Shape) Items() *Shape { return s.in().items }

// Member returns the shape of an object's member, or nil if it cannot have one.
func (s *Shape) Member(name string) *Shape {
	in := s.in()
	return cmp.Or(in.fields[name], in.extra)
}

// With returns the shape of an object like s in which these members have other
// schemas, or none where that is nil. None of them is required.
func (s *Shape) With(members map[string]*schema.Schema) *Shape {
	in := *s.in()
	in.fields = maps.Clone(in.fields)
	for name, member := range members {
		if member == nil {
			delete(in.fields, name)
		} else {
			in.fields[name] = s.builder.root(member)
		}
	}
	object := s.builder.describe(s.Schema, nil)
	object.Required = slices.DeleteFunc(object.Required, func(name string) bool {
		_, replaced := members[name]
		return replaced
	})
	object.once.Do(func() { object.inside = in })
	return object
}

// Is reports whether every value, null aside, has one of these types.
func (s *Shape) Is(types schema.Types) bool {
	return s.Types&^schema.Null != 0 && s.Types&^(types|schema.Null) == 0
}

// nestedLists ends the search through a list of itself.
const nestedLists = 8

// Element returns the shape of a list's innermost items, or s itself.
func (s *Shape) Element() *Shape {
	for i := 0; i < nestedLists && s.Is(schema.Array); i++ {
		s = s.Items()
	}
	return s
}

// At follows a dotted path through objects and lists, or returns nil.
func (s *Shape) At(path string) *Shape {
	for name := range strings.SplitSeq(path, ".") {
		s = s.Element().Member(name)
		if s == nil || name == "" {
			return nil
		}
	}
	return s
}

// Field returns the named member of an object, or of the objects in a list, or nil.
func (s *Shape) Field(name string) *Shape {
	for i := 0; i < nestedLists && s.Fields()[name] == nil; i++ {
		s = s.Items()
	}
	return s.Fields()[name]
}

// Paths yields the dotted paths of the fields in order, down to a few levels, and
// inside lists only if asked to.
func (s *Shape) Paths(inLists bool) iter.Seq2[string, *Shape] {
	return func(yield func(string, *Shape) bool) { s.paths("", inLists, nil, yield) }
}

func (s *Shape) paths(prefix string, inLists bool, open []*Shape, yield func(string, *Shape) bool) bool {
	const deepest = 4
	if inLists {
		s = s.Element()
	}
	if len(open) == deepest || slices.Contains(open, s) {
		return true
	}
	fields := s.Fields()
	for _, name := range jsonvalue.Keys(fields) {
		if !yield(prefix+name, fields[name]) || !fields[name].paths(prefix+name+".", inLists, append(open, s), yield) {
			return false
		}
	}
	return true
}
