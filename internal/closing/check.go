package closing

import (
	"slices"
	"strings"

	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/schema"
)

// maxWeight bounds the subschemas that a definition applies to one value.
// References can double that number at each level, and a validator's time with it.
const maxWeight = 10_000

// Check reports the schemas that no validator could finish, and those that
// refer to a missing definition. It returns whether there were none.
func Check(s *spec.Server, diags *spec.Diagnostics) bool {
	c := checker{defs: s.Defs, diags: diags, weights: map[string]int{}, chains: map[string]int{}, seen: map[string]bool{}}
	before := len(*diags)
	for _, r := range s.Resources {
		c.roots(r.Pos, r.Name, r.Schema, &schema.Schema{Ref: r.Def})
	}
	for _, tool := range s.Tools {
		c.roots(tool.Pos, tool.Name, tool.Input, tool.Output)
	}
	for _, prompt := range s.Prompts {
		c.roots(spec.Pos{}, prompt.Name, prompt.Arguments)
	}
	return len(*diags) == before
}

type checker struct {
	defs  schema.Defs
	diags *spec.Diagnostics
	// weights holds zero for a definition that is being weighed.
	weights map[string]int
	// chains holds the longest run of references that starts at each, and open is that of the walk.
	chains map[string]int
	open   int
	seen   map[string]bool

	pos   spec.Pos
	owner string
}

func (c *checker) roots(pos spec.Pos, owner string, pending ...*schema.Schema) {
	c.pos, c.owner = pos, owner
	for ; len(pending) > 0; pending = pending[1:] {
		if pending[0] == nil {
			continue
		}
		pending[0].Walk(func(s *schema.Schema) {
			if s.Ref != "" && !c.seen[s.Ref] {
				c.seen[s.Ref], pending = true, append(pending, c.defs[s.Ref])
				c.weighDef(s.Ref)
			}
		})
	}
}

func (c *checker) weighDef(key string) int {
	weight, known := c.weights[key]
	name := key[strings.LastIndexByte(key, '#')+1:]
	switch {
	case known && weight > 0:
		return weight
	case known:
		c.diags.Errorf(c.pos, "REF_LOOP", "in %s, the schema %q refers to itself without going into the value; put the reference under properties or items", c.owner, name)
		return 1
	case c.defs[key] == nil:
		c.diags.Errorf(c.pos, "REF_UNRESOLVED", "%s refers to %q, which nothing defines; define it", c.owner, name)
		return 1
	}
	c.weights[key] = 0
	c.open++
	if c.open <= maxDepth {
		weight = c.weigh(key, c.defs[key])
	}
	c.open--
	if weight == 0 || c.chains[key] > maxDepth {
		c.diags.Errorf(c.pos, "SCHEMA_TOO_COMPLEX", "in %s, more than %d references in a row lead to one value; shorten the chain", c.owner, maxDepth)
		weight, c.chains[key] = 1, 0
	} else if weight > maxWeight {
		c.diags.Errorf(c.pos, "SCHEMA_TOO_COMPLEX", "in %s, the schema %q checks one value against more than %d others; simplify it", c.owner, name, maxWeight)
		weight = 1
	}
	c.weights[key] = weight
	return weight
}

var inPlace = []string{"allOf", "anyOf", "oneOf", "not", "if", "then", "else", "dependentSchemas"}

func (c *checker) weigh(key string, s *schema.Schema) int {
	weight := 1
	if s.Ref != "" {
		weight += c.weighDef(s.Ref)
		c.chains[key] = max(c.chains[key], c.chains[s.Ref]+1)
	}
	for step, child := range s.Children() {
		if slices.Contains(inPlace, step.Keyword) {
			weight += c.weigh(key, child)
		}
	}
	return weight
}
