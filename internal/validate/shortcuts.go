package validate

import (
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/joinery-mcp/joinery/spec/schema"
)

// skipReferences links each subschema that is only a reference straight to its
// target. The validator copies an object's keys at each step through a reference.
func skipReferences(compiled *jsonschema.Schema, s *schema.Schema, defs schema.Lookup, seen map[*jsonschema.Schema]bool) *jsonschema.Schema {
	for s.Ref != "" {
		rest, target := s.Copy(), defs(s.Ref)
		rest.Ref, rest.Title, rest.Description = "", "", ""
		if rest.Type == target.Type {
			rest.Type = 0
		}
		if !rest.IsTrue() {
			break
		}
		compiled, s = compiled.Ref, target
	}
	if seen[compiled] || s.Never {
		return compiled
	}
	seen[compiled] = true
	for name, member := range s.Properties {
		compiled.Properties[name] = skipReferences(compiled.Properties[name], member, defs, seen)
	}
	if s.Items != nil {
		compiled.Items2020 = skipReferences(compiled.Items2020, s.Items, defs, seen)
	}
	return compiled
}

// blank is a compiled schema that admits everything.
var blank = jsonschema.MustCompileString(location, "{}")

// testTagsFirst makes each tagged branch of a union look at its tags before the
// rest. The validator otherwise goes down every branch to the end, which in a
// recursive union doubles the work at each level of the value.
func testTagsFirst(s *jsonschema.Schema, seen map[*jsonschema.Schema]bool) {
	if s == nil || seen[s] {
		return
	}
	seen[s] = true
	other, _ := s.AdditionalProperties.(*jsonschema.Schema)
	inner := slices.Concat(s.AllOf, s.AnyOf, s.OneOf, s.PrefixItems, []*jsonschema.Schema{s.Ref, s.Items2020, s.Then, s.Else, other})
	for _, member := range s.Properties {
		inner = append(inner, member)
	}
	for _, union := range [][]*jsonschema.Schema{s.AnyOf, s.OneOf} {
		for i, branch := range union {
			tags, guarded := *blank, *blank
			tags.Properties = tagsOf(branch)
			if len(tags.Properties) > 0 {
				// Where a tag fails, so does the branch, with the same fault.
				guarded.If, guarded.Then, guarded.Else = &tags, branch, &tags
				union[i] = &guarded
			}
		}
	}
	for _, child := range inner {
		testTagsFirst(child, seen)
	}
}

// tagsOf returns the properties for which a branch allows one value. The compiler
// has refused references that lead in a circle.
func tagsOf(branch *jsonschema.Schema) map[string]*jsonschema.Schema {
	tags := map[string]*jsonschema.Schema{}
	for ; branch != nil; branch = branch.Ref {
		for name, member := range branch.Properties {
			for s := member; s != nil; s = s.Ref {
				if len(s.Constant)+len(s.Enum) == 1 {
					tags[name] = member
				}
			}
		}
	}
	return tags
}
