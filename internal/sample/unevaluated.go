package sample

import (
	"math"
	"slices"

	"github.com/joinery-mcp/joinery/spec/jsonvalue"
	"github.com/joinery-mcp/joinery/spec/schema"
)

// An evaluator is a schema whose keywords count as having looked at a value's
// members and items, when a condition holds.
type evaluator struct {
	*schema.Schema
	when term
}

// evaluators lists s and the schemas that apply to the same value through it.
func (f *formulas) evaluators(s *schema.Schema, when term, open []string) []evaluator {
	if s == nil {
		return nil
	}
	list := []evaluator{{s, when}}
	add := func(part *schema.Schema, condition term) {
		list = append(list, f.evaluators(part, f.all(when, condition), open)...)
	}
	if s.Ref != "" && !slices.Contains(open, s.Ref) {
		list = append(list, f.evaluators(f.defs(s.Ref), when, append(open, s.Ref))...)
	}
	for _, part := range s.AllOf {
		add(part, f.always)
	}
	for _, branch := range slices.Concat(s.AnyOf, s.OneOf) {
		add(branch, f.compile(branch))
	}
	if s.If != nil {
		add(s.If, f.compile(s.If))
		add(s.Then, f.compile(s.If))
		add(s.Else, not(f.compile(s.If)))
	}
	for _, name := range jsonvalue.Keys(s.DependentSchemas) {
		add(s.DependentSchemas[name], f.all(f.is(schema.Object), f.has(name)))
	}
	return list
}

func (f *formulas) unevaluated(s *schema.Schema) []term {
	if s.UnevaluatedProperties == nil && s.UnevaluatedItems == nil {
		return nil
	}
	own := s.Copy()
	own.UnevaluatedProperties, own.UnevaluatedItems = nil, nil
	evaluators := f.evaluators(own, f.always, nil)
	var rules []term
	if s.UnevaluatedProperties != nil {
		rules = f.unevaluatedMembers(evaluators, f.compile(s.UnevaluatedProperties))
	}
	if s.UnevaluatedItems != nil {
		rules = append(rules, f.unevaluatedItems(evaluators, 0, f.compile(s.UnevaluatedItems)))
	}
	return rules
}

// unevaluatedMembers gives one rule for each declared name, and one for all others.
func (f *formulas) unevaluatedMembers(evaluators []evaluator, value term) []term {
	declared := map[string][]term{}
	// wide holds, by the names that they reach, the conditions of patterns and catch-alls.
	wide := map[term][]term{}
	var reaches []term
	for _, e := range evaluators {
		for name := range e.Properties {
			declared[name] = append(declared[name], e.when)
		}
		names := f.patterned(e.Schema)
		if e.AdditionalProperties != nil || e.UnevaluatedProperties != nil {
			names = f.always
		}
		if names != f.never && wide[names] == nil {
			reaches = append(reaches, names)
		}
		wide[names] = append(wide[names], e.when)
	}
	var rules []term
	for _, name := range jsonvalue.Keys(declared) {
		options := append([]term{f.member(name, value)}, declared[name]...)
		for _, names := range reaches {
			if f.holds(names, name) {
				options = append(options, wide[names]...)
			}
		}
		rules = append(rules, f.either(options...))
	}
	var others func(reaches []term, left term) term
	others = func(reaches []term, left term) term {
		if len(reaches) == 0 {
			return f.members(left, value)
		}
		when := f.either(wide[reaches[0]]...)
		with := f.all(when, others(reaches[1:], f.all(left, not(reaches[0]))))
		if when == f.always {
			return with
		}
		return f.either(with, others(reaches[1:], left))
	}
	return append(rules, others(reaches, not(f.named(jsonvalue.Keys(declared)))))
}

func (f *formulas) unevaluatedItems(evaluators []evaluator, from int, value term) term {
	if from == math.MaxInt {
		return f.always
	}
	if len(evaluators) == 0 {
		return f.items(from, value)
	}
	e, rest := evaluators[0], evaluators[1:]
	next, widened := max(from, len(e.PrefixItems)), value
	if e.Items != nil || e.UnevaluatedItems != nil {
		next = math.MaxInt
	}
	if e.Contains != nil {
		widened = f.either(value, f.compile(e.Contains))
	}
	with := f.unevaluatedItems(rest, next, widened)
	if e.when == f.always || next == from && widened == value {
		return with
	}
	return f.either(f.all(e.when, with), f.unevaluatedItems(rest, from, value))
}
