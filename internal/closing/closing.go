// Package closing makes objects refuse the properties that nothing declares.
// The result never admits what its source refuses. Servers may link it; it may
// import spec, schema, jsonvalue and suggest.
//
// Narrowing a subschema narrows the whole, except under not, if, contains, a
// oneOf whose branches overlap, and beside an unevaluated* keyword. There the
// source is kept exact, and references point at unclosed copies of definitions.
package closing

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/schema"
)

// Unclosed starts the key of a definition's unclosed copy.
const Unclosed = "unclosed#"

// Bounds on the work for one schema or definition, which merging can multiply.
const (
	maxSteps = 500_000
	maxDepth = 250
	// maxGrowth is how many places one schema may have beyond those of all the
	// sources. The server as a whole may have serverGrowth times that sum.
	maxGrowth, serverGrowth = 20_000, 20
)

var errTooComplex = errors.New("merging its allOf parts and branches does not end in a usable size")

// Server closes the tools, the prompts and the resources' records, in place,
// and keeps only the definitions that those reach. A tool's input and a
// prompt's arguments come out as plain objects, with every property at the top.
// It returns whether it succeeded; if not, the server is unfit for use.
func Server(s *spec.Server, diags *spec.Diagnostics) bool {
	if !Check(s, diags) {
		return false
	}
	c, before := newCloser(s.Defs), len(*diags)
	c.maxPlaces = maxGrowth + size(s)
	finish := func(pos spec.Pos, what string) {
		if err := c.finish(); err != nil {
			diags.Errorf(pos, "SCHEMA_TOO_COMPLEX", "a schema of %s cannot be closed: %v; simplify it", what, err)
		}
	}
	for _, r := range s.Resources {
		if r.Def != "" {
			c.define(r.Def)
		}
		r.Schema, r.Defs = c.exact(r.Schema), c.closed.Get
		finish(r.Pos, r.Name)
	}
	for _, tool := range s.Tools {
		tool.Input = c.root(tool.Input)
		if tool.Output != nil {
			tool.Output = c.close(tool.Output, nil)
		}
		finish(tool.Pos, tool.Name)
	}
	for i, prompt := range s.Prompts {
		if prompt.Arguments != nil {
			s.Prompts[i].Arguments = c.root(prompt.Arguments)
			finish(spec.Pos{}, prompt.Name)
		}
	}
	s.Defs = c.closed
	return len(*diags) == before
}

// size counts the schemas of a server.
func size(s *spec.Server) (n int) {
	all := slices.Collect(maps.Values(s.Defs))
	for _, tool := range s.Tools {
		all = append(all, tool.Input, tool.Output)
	}
	for _, root := range all {
		if root != nil {
			root.Walk(func(*schema.Schema) { n++ })
		}
	}
	return n
}

type closer struct {
	source, closed schema.Defs
	// pending holds the keys in closed that are not filled yet.
	pending []string
	// merging holds the places being merged, each with the key of its
	// definition once it turns out to contain itself.
	merging map[string]string
	flat    map[*schema.Schema]*schema.Schema
	types   map[*schema.Schema]schema.Types

	steps, depth int
	// places counts those closed for the schema at hand, and allPlaces all.
	places, allPlaces, maxPlaces int
	err                          error
}

func newCloser(source schema.Defs) *closer {
	return &closer{
		source: source, closed: schema.Defs{}, merging: map[string]string{},
		flat: map[*schema.Schema]*schema.Schema{}, types: map[*schema.Schema]schema.Types{},
	}
}

// define asks for a definition: closed, unless its key starts with Unclosed.
func (c *closer) define(key string) string {
	if c.closed[key] == nil {
		c.closed[key], c.pending = new(schema.Schema), append(c.pending, key)
	}
	return key
}

func (c *closer) finish() error {
	for len(c.pending) > 0 && c.err == nil {
		key := c.pending[0]
		c.pending, c.steps, c.places = c.pending[1:], 0, 0
		if name, unclosed := strings.CutPrefix(key, Unclosed); unclosed {
			c.closed[key] = c.exact(c.source[name])
		} else {
			c.closed[key] = c.close(c.source[key], nil)
		}
	}
	err := c.err
	c.pending, c.steps, c.places, c.err = nil, 0, 0, nil
	return err
}

// spend counts one step, and reports whether the work may go on.
func (c *closer) spend() bool {
	c.steps++
	if c.steps > maxSteps || c.depth > maxDepth || c.places > c.maxPlaces || c.allPlaces > serverGrowth*c.maxPlaces {
		c.err = errTooComplex
	}
	return c.err == nil
}

// exact returns s with its meaning unchanged.
func (c *closer) exact(s *schema.Schema) *schema.Schema {
	if s == nil || !c.spend() {
		return s
	}
	s = s.Map(func(_ schema.Step, child *schema.Schema) *schema.Schema { return c.exact(child) })
	if s.Ref != "" {
		s.Ref = c.define(Unclosed + s.Ref)
	}
	return s
}

// root closes an object of arguments, even one that declares none.
func (c *closer) root(s *schema.Schema) *schema.Schema {
	if s == nil {
		s = new(schema.Schema)
	}
	s = c.flatten(s).Copy()
	if s.Never {
		return s
	}
	if s.Type == 0 || s.Type.Has(schema.Object) {
		s.Type = schema.Object
	}
	if s.Properties == nil {
		s.Properties = map[string]*schema.Schema{}
	}
	return c.place(s, nil, true)
}

// close closes one place in the instance. Others are the schemas that may
// apply there too, and whose properties must therefore stay possible.
func (c *closer) close(s *schema.Schema, others []claim) *schema.Schema {
	c.depth, c.places, c.allPlaces = c.depth+1, c.places+1, c.allPlaces+1
	defer func() { c.depth-- }()
	if s.Never || !c.spend() {
		return s
	}
	others = c.gather(others)
	if s.Ref != "" || s.AllOf != nil {
		if kept := c.keepReference(s, others); kept != nil {
			return kept
		}
	} else if s.AnyOf == nil && s.OneOf == nil && s.Then == nil && s.Else == nil && s.DependentSchemas == nil {
		return c.place(s, others, false)
	}
	return c.inline(s, others)
}

// keepReference returns s as a reference to a closed definition, if there is
// one that declares all that the rest of s and the others do.
func (c *closer) keepReference(s *schema.Schema, others []claim) *schema.Schema {
	meant := c.meant(s)
	s = c.merge(s, func(ref string) *schema.Schema { return &schema.Schema{AllOf: []*schema.Schema{{Ref: ref}}} })
	if sealed(s) {
		return nil
	}
	for i, part := range s.AllOf {
		if part.Ref == "" {
			continue
		}
		defined := c.meant(c.source[part.Ref])
		if meant&^defined != 0 {
			continue
		}
		rest := s.Copy()
		rest.AllOf = slices.Concat(s.AllOf[:i], s.AllOf[i+1:])
		if c.covers([]claim{{Schema: part}}, append([]claim{{Schema: rest}}, others...), map[[2]*schema.Schema]bool{}) {
			kept := c.exact(rest)
			kept.Ref = c.define(part.Ref)
			return typed(kept, meant, defined&rest.Admits(c.source.Get))
		}
	}
	return nil
}

// inline closes a place that takes properties from what it refers to. Where
// that leads to the same place again, the result becomes a definition of its own.
func (c *closer) inline(s *schema.Schema, others []claim) *schema.Schema {
	id := []byte(text(s))
	for _, other := range others {
		id = fmt.Appendf(id, " %p", other.Schema)
	}
	place := string(id)
	if key, again := c.merging[place]; again {
		if key == "" {
			key = strconv.Itoa(len(c.closed)) + "#" + firstReference(s) + " part"
			c.merging[place], c.closed[key] = key, new(schema.Schema)
		}
		return &schema.Schema{Ref: key}
	}
	c.merging[place] = ""
	closed := c.place(c.flatten(s), others, false)
	key := c.merging[place]
	if key == "" {
		delete(c.merging, place)
		return closed
	}
	c.closed[key] = closed
	return &schema.Schema{Ref: key}
}

func firstReference(s *schema.Schema) (ref string) {
	s.Walk(func(s *schema.Schema) {
		if ref == "" {
			ref = s.Ref
		}
	})
	return ref
}

func text(s *schema.Schema) string {
	data, _ := s.MarshalJSON() // a schema holds only open JSON
	return string(data)
}
