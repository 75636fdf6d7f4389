package closing_test

import (
	"encoding/json"
	"math/rand/v2"
	"testing"

	"github.com/joinery-mcp/joinery/internal/closing"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/schema"
)

// A chooser draws schemas and instances over so few names that they often meet.
type chooser struct{ *rand.Rand }

func (c chooser) key() string { return []string{"a", "b", "c"}[c.IntN(3)] }

func (c chooser) schemas(depth int, refs []string) []*schema.Schema {
	return []*schema.Schema{c.schema(depth, refs), c.schema(depth, refs)}
}

// schema refers in place only to refs, so that it makes no loop.
func (c chooser) schema(depth int, refs []string) *schema.Schema {
	s := new(schema.Schema)
	if depth == 0 {
		return []*schema.Schema{s, s, {Type: schema.Integer}, {Type: schema.Object}, {Const: new(any("x"))}, {Const: new(any("y"))}}[c.IntN(6)]
	}
	same := func() *schema.Schema { return c.schema(depth-1, refs) }
	inner := func() *schema.Schema { return c.schema(c.IntN(depth), []string{"P", "Q"}) }
	changes := []func(){
		func() { s.Required = []string{c.key()} },
		func() { s.Type = schema.Object },
		func() { s.AllOf = c.schemas(depth-1, refs) },
		func() { s.AnyOf = c.schemas(depth-1, refs) },
		func() { s.OneOf = c.schemas(depth-1, refs) },
		func() { s.Not = same() },
		func() { s.If, s.Then, s.Else = same(), same(), same() },
		func() { s.DependentSchemas = map[string]*schema.Schema{c.key(): same()} },
		func() { s.AdditionalProperties = []*schema.Schema{schema.False(), inner()}[c.IntN(2)] },
		func() { s.UnevaluatedProperties = []*schema.Schema{schema.False(), inner()}[c.IntN(2)] },
		func() { s.PatternProperties = map[string]*schema.Schema{"[ab]": inner()} },
		func() { s.Items = inner() },
		func() { s.PrefixItems = []*schema.Schema{inner()} },
		func() { s.UnevaluatedItems = schema.False() },
		func() { s.Contains, s.MaxContains = inner(), new(1) },
	}
	if c.IntN(2) == 0 {
		s.Properties = map[string]*schema.Schema{c.key(): inner(), c.key(): inner()}
	}
	if len(refs) > 0 && c.IntN(4) == 0 {
		s.Ref = refs[c.IntN(len(refs))]
	}
	for range c.IntN(3) {
		changes[c.IntN(len(changes))]()
	}
	return s
}

func (c chooser) value(depth int) any {
	switch kind := c.IntN(6); {
	case depth == 0 || kind == 0:
		return []any{"x", "y", json.Number("1"), map[string]any{}}[c.IntN(4)]
	case kind == 1:
		return []any{c.value(depth - 1), c.value(depth - 1)}[:1+c.IntN(2)]
	}
	object := map[string]any{}
	for range c.IntN(4) {
		object[c.key()] = c.value(c.IntN(depth))
	}
	return object
}

func TestClosingNeverAdmitsMore(t *testing.T) {
	admitted, narrowed := 0, 0
	for seed := range uint64(1000) {
		c := chooser{rand.New(rand.NewPCG(seed, 0))}
		defs := schema.Defs{"P": c.schema(2, nil), "Q": c.schema(2, []string{"P"})}
		s := c.schema(3, []string{"P", "Q"})
		server := &spec.Server{Tools: []*spec.Tool{{Input: s, Output: s}}, Defs: defs}
		var diags spec.Diagnostics

		closing.Server(server, &diags)

		if len(diags) > 0 {
			t.Fatalf("seed %d: %v", seed, diags)
		}
		before, input, output := compile(t, s, defs), compile(t, server.Tools[0].Input, server.Defs), compile(t, server.Tools[0].Output, server.Defs)
		for range 100 {
			v := c.value(3)
			switch was, is := before.Valid(v), input.Valid(v) || output.Valid(v); {
			case is && !was:
				source, _ := s.Bundle(defs.Get)
				closed, _ := server.Tools[0].Output.Bundle(server.Defs.Get)
				t.Fatalf("seed %d: %v is refused by %s and admitted by %s", seed, v, source, closed)
			case is:
				admitted++
			case was:
				narrowed++
			}
		}
	}
	if narrowed < admitted/20 || admitted < narrowed {
		t.Errorf("%d instances stayed valid and %d did not, which tests little", admitted, narrowed)
	}
}
