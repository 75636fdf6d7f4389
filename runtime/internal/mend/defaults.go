package mend

import (
	"slices"
	"sync"

	"github.com/joinery-mcp/joinery/internal/shape"
	"github.com/joinery-mcp/joinery/internal/validate"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
	"github.com/joinery-mcp/joinery/spec/schema"
)

// Defaults fills in the members that a value leaves out. Set its fields before first
// use; it is then safe for concurrent use.
type Defaults struct {
	Schema *schema.Schema
	Defs   schema.Lookup
	// Skip, unless nil, names the members of an object's schema that stay as they were
	// sent, with all that they hold.
	Skip func(object *schema.Schema, name string) bool

	once   sync.Once
	needed bool
	// These hold a *validate.Validator and an *any, by schema.
	validators, written sync.Map
}

// A gap is a member that an object lacks, and that has a default.
type gap struct {
	object map[string]any
	name   string
	member *schema.Schema
	value  any
}

// Fill gives each object in value, in place, the defaults of the members that it lacks.
// An absent object is not made for the sake of its members. A default that breaks its own
// schema is passed over, as is one that would make a valid value invalid.
func (d *Defaults) Fill(value any) {
	d.once.Do(func() { d.needed = d.reachesDefault(d.Schema, map[string]bool{}) })
	if !d.needed {
		return
	}
	gaps := d.gaps(d.Schema, value, 0)
	if len(gaps) == 0 {
		return
	}
	wasValid := d.valid(d.Schema, value)
	fill(gaps)
	if !wasValid || d.valid(d.Schema, value) {
		return
	}
	// Some default clashes with what was sent, so each is tried by itself.
	empty(gaps)
	var members []*schema.Schema
	byMember := map[*schema.Schema][]gap{}
	for _, g := range gaps {
		if byMember[g.member] == nil {
			members = append(members, g.member)
		}
		byMember[g.member] = append(byMember[g.member], g)
	}
	for _, member := range members {
		fill(byMember[member])
		if !d.valid(d.Schema, value) {
			empty(byMember[member])
		}
	}
}

func fill(gaps []gap) {
	for _, g := range gaps {
		g.object[g.name] = g.value
	}
}

func empty(gaps []gap) {
	for _, g := range gaps {
		delete(g.object, g.name)
	}
}

func (d *Defaults) reachesDefault(s *schema.Schema, seen map[string]bool) (found bool) {
	if s == nil {
		return false
	}
	s.Walk(func(s *schema.Schema) {
		found = found || s.Default != nil
		if !found && s.Ref != "" && !seen[s.Ref] {
			seen[s.Ref] = true
			found = d.reachesDefault(d.Defs(s.Ref), seen)
		}
	})
	return found
}

// deepest bounds the defaults that are filled in within defaults, which may be recursive.
const deepest = 3

// gaps finds those in a value, which lies within depth defaults.
func (d *Defaults) gaps(s *schema.Schema, value any, depth int) (gaps []gap) {
	switch value := value.(type) {
	case map[string]any:
		return d.objectGaps(d.parts(s, value, nil), value, depth)
	case []any:
		parts := d.parts(s, value, nil)
		for i, item := range value {
			gaps = append(gaps, d.gaps(joined(parts, func(part *schema.Schema) *schema.Schema {
				if i < len(part.PrefixItems) {
					return part.PrefixItems[i]
				}
				return part.Items
			}), item, depth)...)
		}
	}
	return gaps
}

func (d *Defaults) objectGaps(parts []*schema.Schema, object map[string]any, depth int) (gaps []gap) {
	done := map[string]bool{}
	skipped := func(name string) bool {
		return d.Skip != nil && slices.ContainsFunc(parts, func(part *schema.Schema) bool { return d.Skip(part, name) })
	}
	for _, name := range jsonvalue.Keys(object) {
		done[name] = true
		if skipped(name) {
			continue
		}
		gaps = append(gaps, d.gaps(joined(parts, func(part *schema.Schema) *schema.Schema {
			if member := part.Properties[name]; member != nil || len(part.PatternProperties) > 0 {
				return member
			}
			return part.AdditionalProperties
		}), object[name], depth)...)
	}
	for _, part := range parts {
		for _, name := range jsonvalue.Keys(part.Properties) {
			member := part.Properties[name]
			if done[name] || skipped(name) {
				continue
			}
			if value, ok := d.defaultOf(member, depth); ok {
				gaps, done[name] = append(gaps, gap{object, name, member, value}), true
			}
		}
	}
	return gaps
}

// joined returns one schema for what the parts say of a place inside them, or nil.
func joined(parts []*schema.Schema, inside func(*schema.Schema) *schema.Schema) *schema.Schema {
	var all []*schema.Schema
	for _, part := range parts {
		if s := inside(part); s != nil {
			all = append(all, s)
		}
	}
	if all == nil {
		return nil
	}
	return &schema.Schema{AllOf: all}
}

func (d *Defaults) defaultOf(member *schema.Schema, depth int) (any, bool) {
	known, ok := d.written.Load(member)
	if !ok {
		known, _ = d.written.LoadOrStore(member, d.writtenDefault(member))
	}
	written := known.(*any)
	if written == nil {
		return nil, false
	}
	value := jsonvalue.Clone(*written)
	if depth < deepest {
		fill(d.gaps(member, value, depth+1))
	}
	return value, d.valid(member, value)
}

// writtenDefault returns a member's default, tidied as an argument is, or nil.
func (d *Defaults) writtenDefault(member *schema.Schema) *any {
	for part := range member.Parts(d.Defs, 0) {
		if part.Default != nil {
			return new(new(tidier).value(shape.Admitted(member, d.Defs), jsonvalue.Clone(*part.Default), nil))
		}
	}
	return nil
}

// parts adds to found the schemas that speak of a value: those that always do, and the
// branches that the value takes.
func (d *Defaults) parts(s *schema.Schema, value any, found []*schema.Schema) []*schema.Schema {
	for part := range s.Parts(d.Defs, 0) {
		if slices.Contains(found, part) {
			continue
		}
		found = append(found, part)
		found = d.parts(d.branch(part.AnyOf, value), value, found)
		found = d.parts(d.branch(part.OneOf, value), value, found)
		if part.If != nil && d.valid(part.If, value) {
			found = d.parts(part.Then, value, found)
		} else if part.If != nil {
			found = d.parts(part.Else, value, found)
		}
	}
	return found
}

// branch returns the only branch that a value can take, or nil.
func (d *Defaults) branch(union []*schema.Schema, value any) *schema.Schema {
	union = slices.DeleteFunc(slices.Clone(union), func(s *schema.Schema) bool { return !s.Admits(d.Defs).Has(schema.TypeOf(value)) })
	if len(union) > 1 {
		union = slices.DeleteFunc(union, func(s *schema.Schema) bool { return !d.valid(s, value) })
	}
	if len(union) != 1 {
		return nil
	}
	return union[0]
}

func (d *Defaults) valid(s *schema.Schema, value any) bool {
	known, ok := d.validators.Load(s)
	if !ok {
		compiled, _ := validate.Compile(s, d.Defs) // a schema that does not compile admits nothing
		known, _ = d.validators.LoadOrStore(s, compiled)
	}
	validator := known.(*validate.Validator)
	return validator != nil && validator.Valid(value)
}
