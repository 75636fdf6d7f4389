package advertise

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/joinery-mcp/joinery/spec/schema"
)

// A loosener keeps only keywords that every host reads alike. Each of them can
// only refuse less when a subschema refuses less, so dropping the others is safe.
type loosener struct {
	defs schema.Lookup
	// levels is how deep objects are described, or negative for all the way.
	levels int
	uses   map[string]int
	// open lists the definitions being inlined; kept holds those left as "$defs".
	open []string
	kept schema.Defs
	// pending lists those in kept that are not filled yet.
	pending []string
	// parts counts the schemas written so far.
	parts int
}

// maxParts bounds what inlining can make of definitions that double at each level.
const maxParts = 100_000

func newLoosener(s *schema.Schema, defs schema.Lookup, levels int) *loosener {
	l := &loosener{defs: defs, levels: levels, uses: map[string]int{}, kept: schema.Defs{}}
	count := func(s *schema.Schema) { l.uses[s.Ref]++ }
	s.Walk(count)
	for _, name := range s.Reaches(defs) {
		if def := defs(name); def != nil {
			def.Walk(count)
		}
	}
	return l
}

func (l *loosener) root(s *schema.Schema) *schema.Schema {
	root := l.loosen(s, 0)
	if root.AnyOf != nil {
		root = mergeBranches(root)
	}
	root.Type, root.Enum, root.Const, root.Items = schema.Object, nil, nil, nil
	if root.Properties == nil {
		root.Properties = map[string]*schema.Schema{}
	}
	return root
}

func (l *loosener) loosen(s *schema.Schema, level int) *schema.Schema {
	l.parts++
	if s == nil || s.Never || l.parts > maxParts {
		return new(schema.Schema)
	}
	if base := l.base(s, level); base != nil {
		base.Description = cmp.Or(s.Description, base.Description)
		base.Default = cmp.Or(s.Default, base.Default)
		return base
	}
	out := &schema.Schema{
		Description: s.Description, Default: s.Default, Deprecated: s.Deprecated,
		Type: s.Type, Enum: s.Enum, Const: s.Const, Format: s.Format, Pattern: s.Pattern, ContentEncoding: s.ContentEncoding,
		MinLength: s.MinLength, MaxLength: s.MaxLength, MinItems: s.MinItems, MaxItems: s.MaxItems, UniqueItems: s.UniqueItems,
		Minimum: s.Minimum, Maximum: s.Maximum, ExclusiveMinimum: s.ExclusiveMinimum, ExclusiveMaximum: s.ExclusiveMaximum,
		MinProperties: s.MinProperties, MaxProperties: s.MaxProperties,
	}
	if len(s.Enum) == 0 {
		out.Enum = nil
	}
	if t := s.Admits(l.defs); out.Type == 0 && (t == schema.Number|schema.Integer || len(t.Names()) == 1) {
		out.Type = t
	}
	if out.Type.Has(schema.Number) {
		out.Type &^= schema.Integer
	}
	if s.Items != nil || out.Type.Has(schema.Array) {
		out.Items = new(schema.Schema)
		if s.PrefixItems == nil {
			out.Items = l.loosen(s.Items, level)
		}
	}
	if l.levels < 0 || level < l.levels {
		l.members(s, out, level)
	}
	if len(s.Properties) == 0 {
		l.branches(s, out, level)
	}
	return out
}

// base returns the loosened reference or allOf part that gives s its shape.
func (l *loosener) base(s *schema.Schema, level int) *schema.Schema {
	if len(s.Properties) > 0 || s.Items != nil || s.Enum != nil {
		return nil
	}
	if s.Ref != "" {
		return l.reference(s.Ref, level)
	}
	for _, part := range s.AllOf {
		if part.Ref != "" || s.Type == 0 && part.Type != 0 || len(part.Properties) > 0 {
			return l.loosen(part, level)
		}
	}
	return nil
}

// reference inlines a definition unless it is recursive, or shared and large. An
// argument's own definition is always inlined: clients send a "$ref" as a string.
func (l *loosener) reference(name string, level int) *schema.Schema {
	const outermost, deepest = 3, 16
	def, recursive := l.defs(name), slices.Contains(l.open, name)
	switch {
	case def == nil:
		return new(schema.Schema)
	case l.levels >= 0 && recursive:
		return &schema.Schema{Type: def.Type, Description: "Another " + name + "."}
	case !recursive && (l.levels >= 0 || level <= 1 && len(l.open) < outermost || l.uses[name] == 1 && len(l.open) < deepest || isLeaf(def)):
		l.open = append(l.open, name)
		defer func() { l.open = l.open[:len(l.open)-1] }()
		return l.loosen(def, level)
	}
	if l.kept[name] == nil {
		l.keep(name)
	}
	ref := &schema.Schema{Ref: name}
	if level <= 1 {
		ref.Type = def.Type
	}
	return ref
}

// keep loosens a definition. Only the outermost call does the work, so that a
// long chain of references costs no stack.
func (l *loosener) keep(name string) {
	l.kept[name], l.pending = new(schema.Schema), append(l.pending, name)
	if len(l.pending) > 1 {
		return
	}
	outer := l.open
	for ; len(l.pending) > 0; l.pending = l.pending[1:] {
		name = l.pending[0]
		l.open = []string{name}
		l.kept[name] = l.loosen(l.defs(name), 2)
	}
	l.open = outer
}

func isLeaf(s *schema.Schema) bool {
	const shortEnum = 8
	for range s.Children() {
		return false
	}
	return s.Ref == "" && len(s.Enum) <= shortEnum
}

func (l *loosener) members(s, out *schema.Schema, level int) {
	out.Required = s.Required
	if s.Properties != nil {
		out.Properties = map[string]*schema.Schema{}
	}
	for step, member := range s.Children() {
		if step.Keyword == "properties" && !member.Never {
			out.Properties[step.Key] = l.loosen(member, level+1)
		}
	}
	switch extra := s.AdditionalProperties; {
	case extra == nil || len(s.PatternProperties) > 0:
	case extra.Never:
		out.AdditionalProperties = extra
	default:
		out.AdditionalProperties = l.loosen(extra, level+1)
	}
}

func (l *loosener) branches(s, out *schema.Schema, level int) {
	union := s.AnyOf
	if union == nil {
		union = s.OneOf
	}
	for _, branch := range union {
		if !branch.Never {
			out.AnyOf = append(out.AnyOf, l.loosen(branch, level))
		}
	}
}

// mergeBranches turns a root that is a union of objects into one object.
func mergeBranches(union *schema.Schema) *schema.Schema {
	root := &schema.Schema{Description: union.Description, Properties: map[string]*schema.Schema{}, AdditionalProperties: schema.False()}
	union.AnyOf = slices.DeleteFunc(union.AnyOf, func(branch *schema.Schema) bool { return branch.Type != 0 && !branch.Type.Has(schema.Object) })
	for i, branch := range union.AnyOf {
		if branch.AnyOf != nil {
			branch = mergeBranches(branch)
			union.AnyOf[i] = branch
		}
		if i == 0 {
			root.Required = slices.Clone(branch.Required)
		}
		root.Required = slices.DeleteFunc(root.Required, func(name string) bool { return !slices.Contains(branch.Required, name) })
		if !branch.Closed() {
			root.AdditionalProperties = nil
		}
		for name := range branch.Properties {
			root.Properties[name] = nil
		}
	}
	for name := range root.Properties {
		root.Properties[name] = anyDeclaration(union.AnyOf, name)
	}
	return root
}

func anyDeclaration(branches []*schema.Schema, name string) *schema.Schema {
	var declared []*schema.Schema
	for _, branch := range branches {
		if member := branch.Properties[name]; member != nil {
			if !slices.ContainsFunc(declared, func(other *schema.Schema) bool { return reflect.DeepEqual(member, other) }) {
				declared = append(declared, member)
			}
		} else if !branch.Closed() {
			return new(schema.Schema)
		}
	}
	if len(declared) == 1 {
		return declared[0]
	}
	return &schema.Schema{AnyOf: declared}
}
