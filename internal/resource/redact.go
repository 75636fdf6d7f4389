package resource

import (
	"slices"
	"strconv"

	"github.com/joinery-mcp/joinery/spec/jsonvalue"
	"github.com/joinery-mcp/joinery/spec/schema"
)

// A Mask says which fields of an itemtype to remove, by their dotted paths.
type Mask struct {
	Hides func(path string) bool
	// Named holds the paths that Hides knows. Away from them it must go by the last
	// name alone, as it does for credentials: that is what makes a recursive schema end.
	Named []string
}

// Hiding returns the mask of these fields, and of all within them.
func Hiding(fields ...string) *Mask {
	return &Mask{Named: fields, Hides: func(path string) bool { return Within(path, fields...) }}
}

// A Redactor removes fields from schemas. What it returns holds neither their
// names nor their values, outside prose and patterns, and admits whatever is left
// of a valid value without them.
//
// A definition is redacted once for each step of a named path that leads to it,
// and once for all other places. Where it loses something, [Redactor.Def] holds a
// copy. It is safe for concurrent use once the last schema is redacted.
type Redactor struct {
	defs   schema.Lookup
	maskOf func(*schema.Schema) *Mask
	masks  map[*schema.Schema]*Mask
	// inline puts the copies in place of the references to them.
	inline bool

	visited map[use]bool
	names   map[use]string
	copies  schema.Defs
}

// NewRedactor returns a Redactor of schemas that refer to defs. MaskOf, unless
// nil, is asked about each schema that has "x-reads" or "x-writes"; its mask holds
// from there down, in place of any other.
func NewRedactor(defs schema.Lookup, maskOf func(*schema.Schema) *Mask) *Redactor {
	return &Redactor{defs: defs, maskOf: maskOf, masks: map[*schema.Schema]*Mask{}, names: map[use]string{}, copies: schema.Defs{}}
}

// Without returns s less what the mask hides. It needs no new definitions, since it
// inlines those that lose something; so the mask must hide only what it names.
func Without(s *schema.Schema, defs schema.Lookup, mask *Mask) *schema.Schema {
	r := NewRedactor(defs, nil)
	r.inline = true
	return r.Redact(s, mask)
}

// Redact returns s less what the mask hides, or s itself if that is nothing.
// Either may be nil. The result refers to [Redactor.Def].
func (r *Redactor) Redact(s *schema.Schema, mask *Mask) *schema.Schema {
	if s == nil {
		return nil
	}
	// A definition that is met inside itself counts as unchanged until it turns out
	// otherwise, and then another pass mends the references to it.
	for {
		known := len(r.names)
		r.visited = map[use]bool{}
		redacted := r.redact(s, r.enter(s, place{mask: mask, namesFields: true}))
		if len(r.names) == known {
			r.visited = nil
			return redacted
		}
	}
}

// Def is the [schema.Lookup] of redacted schemas.
func (r *Redactor) Def(name string) *schema.Schema {
	if redacted := r.copies[name]; redacted != nil {
		return redacted
	}
	return r.defs(name)
}

// A use is a definition at a place.
type use struct {
	ref string
	at  place
}

// enter completes the place of the value that s describes.
func (r *Redactor) enter(s *schema.Schema, at place) place {
	if at.mask == nil {
		return place{}
	}
	for part := range s.Parts(r.defs, schema.InPlace) {
		at.losesMembers = at.losesMembers || slices.ContainsFunc(memberNames(part), at.hides)
	}
	return at
}

// memberNames lists the members that s itself mentions.
func memberNames(s *schema.Schema) []string {
	names := slices.Concat(jsonvalue.Keys(s.Properties), s.Required, jsonvalue.Keys(s.DependentSchemas))
	for name, needed := range s.DependentRequired {
		names = append(append(names, name), needed...)
	}
	return names
}

func (r *Redactor) marked(s *schema.Schema) bool {
	return r.maskOf != nil && (s.Reads != "" || s.Writes != "")
}

func (r *Redactor) redact(s *schema.Schema, at place) *schema.Schema {
	if r.marked(s) {
		if r.masks[s] == nil {
			r.masks[s] = r.maskOf(s)
		}
		at = r.enter(s, place{mask: r.masks[s], path: s.Within, namesFields: true})
	}
	changed := map[string]bool{}
	out := s.Map(func(step schema.Step, child *schema.Schema) *schema.Schema {
		redacted := r.child(step, child, at)
		if redacted != child {
			changed[step.Keyword] = true
		}
		return redacted
	})
	r.loosen(out, s, changed, at)
	edited := len(changed) > 0
	edited = at.dropMentions(out, s) || edited
	edited = at.dropQuotes(out) || edited
	edited = r.declareNamed(out, s, at) || edited
	edited = r.follow(out, at) || edited
	if !edited {
		return s
	}
	// These may repeat a hidden value under another name.
	out.Default, out.Examples = nil, nil
	if r.inline && onlyRefers(s) {
		return out.AllOf[0]
	}
	return out
}

func onlyRefers(s *schema.Schema) bool {
	rest := s.Copy()
	rest.Ref = ""
	return rest.IsTrue()
}

// child returns a subschema of the schema at a place, or nil to leave it out.
func (r *Redactor) child(step schema.Step, child *schema.Schema, at place) *schema.Schema {
	if (step.Keyword == "properties" || step.Keyword == "dependentSchemas") && at.hides(step.Key) {
		return nil
	}
	switch step.Keyword {
	case "properties":
		at = r.enter(child, at.member(step.Key))
	case "additionalProperties", "unevaluatedProperties", "patternProperties":
		at = r.enter(child, at.member(anyName))
	case "items", "prefixItems", "unevaluatedItems", "contains":
		at.losesMembers = false
		at = r.enter(child, at)
	case "propertyNames":
		at.namesFields = at.mask != nil
	}
	return r.redact(child, at)
}

// declareNamed gives a member of an open object a schema of its own, where the
// mask hides something in that member and not in the others.
func (r *Redactor) declareNamed(out, s *schema.Schema, at place) (edited bool) {
	if s.AdditionalProperties == nil || len(s.PatternProperties) > 0 {
		return false
	}
	for _, name := range at.membersThatLose() {
		if s.Properties[name] != nil {
			continue
		}
		if member := r.child(schema.Step{Keyword: "properties", Key: name}, s.AdditionalProperties, at); member != s.AdditionalProperties {
			if out.Properties == nil {
				out.Properties = map[string]*schema.Schema{}
			}
			out.Properties[name], edited = member, true
		}
	}
	return edited
}

// follow redacts the definition that s refers to, and points s at the result.
func (r *Redactor) follow(s *schema.Schema, at place) (edited bool) {
	if s.Ref == "" {
		return false
	}
	def := r.defs(s.Ref)
	if def == nil {
		return false
	}
	if r.marked(def) {
		at = place{}
	}
	u := use{s.Ref, at.class()}
	if !r.visited[u] {
		r.visited[u] = true
		if redacted := r.redact(def, at); redacted != def {
			r.copies[r.name(u)] = redacted
		}
	}
	name, edited := r.names[u]
	switch {
	case !edited:
	case r.inline:
		s.Ref, s.AllOf = "", append(s.AllOf, r.copies[name])
	default:
		s.Ref = name
	}
	return edited
}

// name returns the name of a definition's copy. The copy for places under no mask
// takes the original's, which nothing else can then need.
func (r *Redactor) name(u use) string {
	name, known := r.names[u]
	if known {
		return name
	}
	name = u.ref
	for n := 2; u.at.mask != nil && r.Def(name) != nil; n++ {
		name = u.ref + "_" + strconv.Itoa(n)
	}
	r.names[u] = name
	return name
}
