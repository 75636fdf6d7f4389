package diff

import (
	"regexp"
	"slices"

	"github.com/joinery-mcp/joinery/spec/jsonvalue"
	"github.com/joinery-mcp/joinery/spec/schema"
)

// simplified turns unevaluatedProperties into additionalProperties where they are the same.
func simplified(s *schema.Schema) *schema.Schema {
	if s.UnevaluatedProperties == nil || s.AdditionalProperties != nil || len(inPlace(s)) > 0 || s.Ref != "" {
		return s
	}
	s = s.Copy()
	s.AdditionalProperties, s.UnevaluatedProperties = s.UnevaluatedProperties, nil
	return s
}

// inPlace lists the subschemas that may declare members of the value of s itself.
func inPlace(s *schema.Schema) []*schema.Schema {
	parts := slices.Concat(s.AllOf, s.AnyOf, s.OneOf, []*schema.Schema{s.If, s.Then, s.Else})
	for _, name := range jsonvalue.Keys(s.DependentSchemas) {
		parts = append(parts, s.DependentSchemas[name])
	}
	return slices.DeleteFunc(parts, func(part *schema.Schema) bool { return part == nil })
}

func member(name string, s *schema.Schema) *schema.Schema {
	return &schema.Schema{Properties: map[string]*schema.Schema{name: s}}
}

func (w *walker) object(p *place) {
	required := [2]map[string]string{}
	for v, s := range p.pair {
		required[v] = byName(s.Required, func(name string) string { return name })
	}
	presence := func(name string) (facets pair) {
		for v := range facets {
			facets[v] = new(schema.Schema)
			if contains(required[v], name) {
				facets[v].Required = []string{name}
			}
		}
		return facets
	}
	declared, settled := map[string]*schema.Schema{}, map[string]bool{}
	pairs(p.pair[old].Properties, p.pair[next].Properties, func(name string, was, is *schema.Schema) {
		declared[name] = new(schema.Schema)
		if was != nil && is != nil {
			w.compare(p.child("."+name, pair{was, is}, func(s *schema.Schema) *schema.Schema { return member(name, s) }, "properties", name))
			return
		}
		settled[name] = true
		d := difference{rule: fieldAdded, message: "is new", field: name, facets: presence(name)}
		for v, s := range p.pair {
			d.facets[v].Properties = map[string]*schema.Schema{name: ruleFor(s, name)}
		}
		if is == nil {
			d.rule, d.message = fieldRemoved, "is gone"
		} else if contains(required[next], name) {
			d.rule, d.message = requiredFieldAdded, "is new, and required"
		}
		d.unlisted = was == nil && d.facets[old].Properties[name].Never && !contains(required[old], name)
		p.differs(d)
	})
	pairs(required[old], required[next], func(name, _, _ string) {
		if facets := presence(name); !settled[name] && !facets.same() {
			d := difference{rule: fieldOptional, message: nowOrNoLonger(contains(required[next], name)) + " required", field: name, facets: facets}
			if contains(required[next], name) {
				d.rule = fieldRequired
			}
			p.differs(d)
		}
	})
	w.undeclared(p, declared)
}

func contains[T any](m map[string]T, key string) bool {
	_, ok := m[key]
	return ok
}

// ruleFor returns what s demands of a member, its patternProperties aside.
func ruleFor(s *schema.Schema, name string) *schema.Schema {
	if declared := s.Properties[name]; declared != nil {
		return declared
	}
	for pattern := range s.PatternProperties {
		if matched, _ := regexp.MatchString(pattern, name); matched {
			return new(schema.Schema)
		}
	}
	return orTrue(s.AdditionalProperties)
}

// undeclared compares the rules for members that neither version names.
func (w *walker) undeclared(p *place, declared map[string]*schema.Schema) {
	was, is := p.pair[old], p.pair[next]
	d := difference{rule: constraintChanged, message: "the fields that it allows changed", facets: p.each(func(s *schema.Schema) *schema.Schema {
		return &schema.Schema{Properties: declared, PatternProperties: s.PatternProperties, AdditionalProperties: s.AdditionalProperties}
	})}
	if was.Closed() && !is.Closed() {
		d.rule, d.message = objectOpened, "now allows fields that it does not declare"
	} else if is.Closed() && !was.Closed() {
		d.rule, d.message = objectClosed, "no longer allows fields that it does not declare"
	}
	if was.UnevaluatedProperties != nil || is.UnevaluatedProperties != nil {
		w.unevaluated(p, d)
	}
	patterns := jsonvalue.Keys(was.PatternProperties)
	if d.rule != constraintChanged || !slices.Equal(patterns, jsonvalue.Keys(is.PatternProperties)) {
		p.differs(d)
		return
	}
	free := map[string]*schema.Schema{}
	for _, pattern := range patterns {
		free[pattern] = new(schema.Schema)
		w.compare(p.child("./"+pattern+"/", pair{was.PatternProperties[pattern], is.PatternProperties[pattern]}, func(s *schema.Schema) *schema.Schema {
			return &schema.Schema{PatternProperties: map[string]*schema.Schema{pattern: s}}
		}, "patternProperties", pattern))
	}
	w.compare(p.child(".*", pair{was.AdditionalProperties, is.AdditionalProperties}, func(s *schema.Schema) *schema.Schema {
		return &schema.Schema{Properties: declared, PatternProperties: free, AdditionalProperties: s}
	}, "additionalProperties"))
}

// unevaluated covers the values that fail only on unevaluatedProperties, which
// depends on every other part of the schema.
func (w *walker) unevaluated(p *place, d difference) {
	d.facets = p.each(func(s *schema.Schema) *schema.Schema {
		return anyOf(not(except(s, "unevaluatedItems", "unevaluatedProperties")), except(s, "unevaluatedItems"))
	})
	if p.pair[old].Closed() {
		closing := d.facets[old]
		for _, name := range without(w.declared(p.pair[next], nil), w.declared(p.pair[old], nil)) {
			has := &schema.Schema{Type: schema.Object, Required: []string{name}}
			p.differs(difference{rule: fieldAdded, message: "is new", field: name, unlisted: true, facets: pair{anyOf(not(has), closing), {}}})
			d.facets[old] = anyOf(has, d.facets[old])
		}
	}
	p.differs(d)
}

// declared lists the members that s names for its own value.
func (w *walker) declared(s *schema.Schema, open []string) []string {
	names := jsonvalue.Keys(s.Properties)
	if s.Ref != "" && !slices.Contains(open, s.Ref) {
		names = append(names, w.declared(w.written(s.Ref), append(open, s.Ref))...)
	}
	for _, part := range inPlace(s) {
		names = append(names, w.declared(part, open)...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}
