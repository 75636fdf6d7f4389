package closing

import (
	"maps"
	"regexp"
	"slices"
	"strconv"

	"github.com/joinery-mcp/joinery/spec/jsonvalue"
	"github.com/joinery-mcp/joinery/spec/schema"
)

// A claim is a schema that may apply to some place in the instance.
type claim struct {
	*schema.Schema
	// test is set when the schema only asks about the value, as under "if".
	test bool
}

// gather follows references and combinators, and returns the claims that say
// something about what lies inside the place.
func (c *closer) gather(claims []claim) []claim {
	var found []claim
	var seen []string
	var visit func(s *schema.Schema, test bool)
	visit = func(s *schema.Schema, test bool) {
		if s == nil || !c.spend() {
			return
		}
		if structured(s) && !slices.Contains(found, claim{s, test}) {
			found = append(found, claim{s, test})
		}
		if s.Ref != "" && !slices.Contains(seen, s.Ref) {
			seen = append(seen, s.Ref)
			visit(c.source[s.Ref], test)
		}
		for _, part := range slices.Concat(s.AllOf, s.AnyOf, s.OneOf) {
			visit(part, test)
		}
		visit(s.Then, test)
		visit(s.Else, test)
		if s.DependentSchemas != nil {
			for _, name := range jsonvalue.Keys(s.DependentSchemas) {
				visit(s.DependentSchemas[name], test)
			}
		}
		visit(s.If, true)
	}
	for _, cl := range claims {
		visit(cl.Schema, cl.test)
	}
	return found
}

func structured(s *schema.Schema) bool {
	return len(s.Properties)+len(s.PatternProperties)+len(s.Required)+len(s.DependentRequired)+len(s.DependentSchemas) > 0 ||
		s.AdditionalProperties != nil || s.UnevaluatedProperties != nil || hasItems(s) || s.Contains != nil
}

func hasItems(s *schema.Schema) bool {
	return s.Items != nil || s.PrefixItems != nil || s.UnevaluatedItems != nil
}

// names lists the properties that the claims mention.
func names(claims []claim) []string {
	var all []string
	for _, cl := range claims {
		all = append(slices.AppendSeq(all, maps.Keys(cl.Properties)), cl.Required...)
		all = slices.AppendSeq(all, maps.Keys(cl.DependentSchemas))
		for name, required := range cl.DependentRequired {
			all = append(append(all, name), required...)
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

func declaresProperties(cl claim) bool { return !cl.test && len(cl.Properties) > 0 }

func declaresOpen(cl claim) bool {
	open := func(s *schema.Schema) bool { return s != nil && !s.Never }
	return !cl.test && (open(cl.AdditionalProperties) || open(cl.UnevaluatedProperties))
}

// inside returns what the claims say about the values that a step leads to.
func inside(claims []claim, step schema.Step) []claim {
	var found []claim
	add := func(s *schema.Schema, test bool) {
		if s != nil {
			found = append(found, claim{s, test})
		}
	}
	for _, cl := range claims {
		switch step.Keyword {
		case "items", "prefixItems", "unevaluatedItems":
			if i, _ := strconv.Atoi(step.Key); step.Keyed && i < len(cl.PrefixItems) {
				add(cl.PrefixItems[i], cl.test)
			} else {
				add(cl.Items, cl.test)
			}
			add(cl.Contains, true)
		case "properties":
			add(cl.Properties[step.Key], cl.test)
			if cl.Properties[step.Key] == nil {
				add(cl.AdditionalProperties, true)
			}
			for _, pattern := range jsonvalue.Keys(cl.PatternProperties) {
				if matches, _ := regexp.MatchString(pattern, step.Key); matches {
					add(cl.PatternProperties[pattern], true)
				}
			}
		default:
			add(cl.AdditionalProperties, cl.test)
			if step.Keyed {
				add(cl.PatternProperties[step.Key], cl.test)
			}
			for _, name := range jsonvalue.Keys(cl.Properties) {
				if matches, _ := regexp.MatchString(step.Key, name); step.Keyed && matches {
					add(cl.Properties[name], true)
				}
			}
		}
	}
	return found
}

// covers reports whether closing have leaves room, at every depth, for all that
// want mentions.
func (c *closer) covers(have, want []claim, seen map[[2]*schema.Schema]bool) bool {
	want = c.gather(want)
	if len(want) == 0 {
		return true
	}
	have = c.gather(have)
	if len(have) == 0 {
		return !slices.ContainsFunc(want, func(cl claim) bool { return declaresProperties(cl) || hasItems(cl.Schema) })
	}
	declared := names(have)
	for _, w := range want {
		pair := [2]*schema.Schema{have[0].Schema, w.Schema}
		if seen[pair] || slices.Contains(have, w) {
			continue
		}
		seen[pair] = true
		if declaresOpen(w) && !slices.ContainsFunc(have, declaresOpen) || len(w.PatternProperties)+len(w.PrefixItems) > 0 {
			return false
		}
		steps := []schema.Step{{Keyword: "items"}, {Keyword: "additionalProperties"}}
		for _, name := range names([]claim{w}) {
			if _, ok := slices.BinarySearch(declared, name); !ok {
				return false
			}
			steps = append(steps, schema.Step{Keyword: "properties", Key: name, Keyed: true})
		}
		for _, step := range steps {
			if !c.covers(inside(have, step), inside([]claim{w}, step), seen) {
				return false
			}
		}
	}
	return true
}
