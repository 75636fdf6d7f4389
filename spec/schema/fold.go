package schema

// A Fold works out one fact about the values that a schema admits, from what each
// of its parts says by itself. It looks through "$ref", allOf, anyOf and oneOf, and
// asks each part once.
type Fold[T any] struct {
	// Unknown is the fact about a schema that says nothing: a nil one, or one that is
	// met inside itself.
	Unknown T
	// Own gives the fact by a schema's own keywords.
	Own func(*Schema) T
	// All and Any join the facts of schemas that must all hold, or of which one must.
	All, Any func([]T) T
}

// Of returns the fact about s.
func (f Fold[T]) Of(s *Schema, defs Lookup) T { return f.of(s, defs, map[*Schema]T{}) }

func (f Fold[T]) of(s *Schema, defs Lookup, known map[*Schema]T) T {
	if s == nil {
		return f.Unknown
	}
	if s.Ref == "" && s.AllOf == nil && s.AnyOf == nil && s.OneOf == nil {
		return f.Own(s)
	}
	if fact, asked := known[s]; asked {
		return fact
	}
	known[s] = f.Unknown
	all := []T{f.Own(s)}
	if s.Ref != "" {
		all = append(all, f.of(defs(s.Ref), defs, known))
	}
	for _, part := range s.AllOf {
		all = append(all, f.of(part, defs, known))
	}
	for _, union := range [][]*Schema{s.AnyOf, s.OneOf} {
		if union == nil {
			continue
		}
		branches := make([]T, len(union))
		for i, branch := range union {
			branches[i] = f.of(branch, defs, known)
		}
		all = append(all, f.Any(branches))
	}
	known[s] = f.All(all)
	return known[s]
}
