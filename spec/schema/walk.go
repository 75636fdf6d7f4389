package schema

import (
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

// A Step leads from a schema to a subschema: a keyword, and for keywords that
// hold several, a name or an index.
type Step struct {
	Keyword string
	Key     string
	Keyed   bool
}

var (
	escapes   = strings.NewReplacer("~", "~0", "/", "~1")
	unescapes = strings.NewReplacer("~1", "/", "~0", "~")
)

// EscapeToken writes a name as one token of a JSON pointer.
func EscapeToken(name string) string { return escapes.Replace(name) }

// UnescapeToken undoes [EscapeToken].
func UnescapeToken(token string) string { return unescapes.Replace(token) }

// String is the step as part of a JSON pointer, such as "/properties/id".
func (st Step) String() string {
	if !st.Keyed {
		return "/" + st.Keyword
	}
	return "/" + st.Keyword + "/" + EscapeToken(st.Key)
}

// Children yields the direct subschemas of s in a fixed order.
func (s *Schema) Children() iter.Seq2[Step, *Schema] {
	return func(yield func(Step, *Schema) bool) {
		for _, k := range s.keywords() {
			switch field := k.field.(type) {
			case **Schema:
				if *field != nil && !yield(Step{Keyword: k.name}, *field) {
					return
				}
			case *[]*Schema:
				for i, child := range *field {
					if !yield(Step{k.name, strconv.Itoa(i), true}, child) {
						return
					}
				}
			case *map[string]*Schema:
				for _, name := range jsonvalue.Keys(*field) {
					if !yield(Step{k.name, name, true}, (*field)[name]) {
						return
					}
				}
			}
		}
	}
}

// Map returns a copy of s with f applied to each direct subschema, in a fixed
// order. Where f returns nil the subschema is left out.
func (s *Schema) Map(f func(Step, *Schema) *Schema) *Schema {
	c := s.Copy()
	for _, k := range c.keywords() {
		if !k.present() {
			continue
		}
		switch field := k.field.(type) {
		case **Schema:
			*field = f(Step{Keyword: k.name}, *field)
		case *[]*Schema:
			var list []*Schema
			for i, child := range *field {
				child = f(Step{k.name, strconv.Itoa(i), true}, child)
				if child != nil {
					list = append(list, child)
				}
			}
			*field = list
		case *map[string]*Schema:
			m := make(map[string]*Schema, len(*field))
			for _, name := range jsonvalue.Keys(*field) {
				if child := f(Step{k.name, name, true}, (*field)[name]); child != nil {
					m[name] = child
				}
			}
			*field = m
		}
	}
	return c
}

// Walk visits s and every schema inside it. It does not follow references:
// [Schema.Reaches] lists those.
func (s *Schema) Walk(visit func(*Schema)) {
	visit(s)
	for _, child := range s.Children() {
		child.Walk(visit)
	}
}

// Reaches lists, sorted, every definition that s refers to at any distance.
func (s *Schema) Reaches(defs Lookup) []string {
	seen := map[string]bool{}
	for pending := []*Schema{s}; len(pending) > 0; pending = pending[1:] {
		pending[0].Walk(func(s *Schema) {
			if s.Ref == "" || seen[s.Ref] {
				return
			}
			seen[s.Ref] = true
			if def := defs(s.Ref); def != nil {
				pending = append(pending, def)
			}
		})
	}
	return jsonvalue.Keys(seen)
}

// At returns the subschema at a JSON pointer made of [Step] strings, or nil.
func (s *Schema) At(pointer string) *Schema {
	if pointer == "" {
		return s
	}
	for step, child := range s.Children() {
		if rest, ok := strings.CutPrefix(pointer, step.String()); ok && (rest == "" || rest[0] == '/') {
			return child.At(rest)
		}
	}
	return nil
}

// Resolve follows Ref until it meets a schema without one. Keywords beside a
// reference are passed over. It returns nil if s is nil or a definition is missing.
func (s *Schema) Resolve(defs Lookup) *Schema {
	var seen []string
	for s != nil && s.Ref != "" && !slices.Contains(seen, s.Ref) {
		seen = append(seen, s.Ref)
		s = defs(s.Ref)
	}
	return s
}
