package diff

import (
	"encoding/json"
	"flag"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/joinery-mcp/joinery/internal/jsonschema"
	"github.com/joinery-mcp/joinery/internal/sample"
	"github.com/joinery-mcp/joinery/internal/source"
	"github.com/joinery-mcp/joinery/internal/testenv"
	"github.com/joinery-mcp/joinery/internal/validate"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/config"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
	"github.com/joinery-mcp/joinery/spec/schema"
)

var edits = flag.Int("edits", 1500, "how many random edits to try")

// A specimen is a schema that is both the input and the output of a tool.
type specimen struct {
	root      *schema.Schema
	defs      schema.Defs
	validator *validate.Validator
}

// newSpecimen returns nil for a schema that the validator refuses.
func newSpecimen(root *schema.Schema, defs schema.Defs) *specimen {
	validator, err := validate.Compile(root, defs.Get)
	if err != nil {
		return nil
	}
	return &specimen{root, defs, validator}
}

func (s *specimen) String() string {
	data, _ := s.root.Bundle(s.defs.Get) // it compiled
	return string(data)
}

// instances generates values, each of which the validator must accept.
func (s *specimen) instances(t *testing.T, seed uint64, n int) (values []any) {
	t.Helper()
	finder := sample.New(s.defs.Get, seed)
	for range n {
		if value, ok := finder.Value(s.root); ok {
			values = append(values, value)
			if !s.validator.Valid(value) {
				t.Errorf("%s is no instance of %s", encode(value), s)
			}
		}
	}
	return values
}

type tally struct{ pairs, compatible, unproven int }

// check compares two specimens and holds the verdict on each side against the instances.
func (n *tally) check(t *testing.T, before, after *specimen, instances []any) {
	t.Helper()
	strict := Options{Review: config.Review{Breaking: []string{string(outputFieldAdded)}}}
	report := compared(t, serving(before.root, before.root, before.defs), serving(after.root, after.root, after.defs), strict)
	n.pairs++
	if i := slices.IndexFunc(report.Changes, func(c Change) bool { return c.Unproven }); i >= 0 {
		n.unproven++
		t.Logf("%s, from %s to %s", report.Changes[i].Lines()[0], before, after)
	}
	for side, direction := range map[Side][2]*specimen{Input: {before, after}, Output: {after, before}} {
		separates := func(v any) bool { return direction[0].validator.Valid(v) && !direction[1].validator.Valid(v) }
		breaks := false
		for _, c := range report.Changes {
			if c.Side != side || c.Class != Breaking {
				continue
			}
			breaks = true
			if !c.Unproven && (c.Witness == nil || !separates(*c.Witness)) {
				t.Errorf("%v proves nothing about\n%s\n%s", c.Lines(), before, after)
			}
		}
		if breaks {
			continue
		}
		n.compatible++
		if i := slices.IndexFunc(instances, separates); i >= 0 {
			t.Errorf("the %s is called compatible, but see %s:\n%s\n%s", side, encode(instances[i]), before, after)
		}
	}
}

func (n *tally) conclude(t *testing.T) {
	t.Helper()
	t.Logf("%d pairs, %d sides called compatible, %d pairs unproven", n.pairs, n.compatible, n.unproven)
	if n.compatible == 0 || n.unproven*100 > n.pairs*5 {
		t.Errorf("too few are decided: %+v", *n)
	}
}

func TestSoundOnEveryPairOfTheSuite(t *testing.T) {
	testenv.Long(t)
	files, _ := filepath.Glob(testenv.Corpus(t, "jsonschema", "*.json"))
	var n tally
	read, skipped := 0, 0
	for _, file := range files {
		var specimens []*specimen
		var instances []any
		for _, group := range source.ReadFile(file, spec.Pos{}, new(spec.Diagnostics)).Items() {
			for _, test := range group.Get("tests").Items() {
				instances = append(instances, test.Get("data").Value())
			}
			var diags spec.Diagnostics
			defs := schema.Defs{}
			s := newSpecimen(jsonschema.NewReader(defs, &diags).Read(group.Get("schema")), defs)
			if s == nil || diags.Err() != nil {
				skipped++ // it needs a remote file, or a feature that contracts never hold
				continue
			}
			read++
			specimens, instances = append(specimens, s), append(instances, s.instances(t, 1, 10)...)
		}
		for _, before := range specimens {
			for _, after := range specimens {
				if before != after {
					n.check(t, before, after, instances)
				}
			}
		}
	}
	t.Logf("%d schemas read, %d skipped", read, skipped)
	n.conclude(t)
}

func TestSoundOnRandomEdits(t *testing.T) {
	testenv.Long(t)
	var n tally
	for seed := uint64(0); n.pairs < *edits; seed++ {
		m := maker{rand.New(rand.NewPCG(seed, 1))}
		root, defs := m.schema(3), schema.Defs{"A": m.object(2), "B": m.object(1)}
		before := newSpecimen(root, defs)
		for range 1 + m.IntN(2) {
			if name := pick(m, append(root.Reaches(defs.Get), "", "")...); name == "" {
				root = m.edit(root)
			} else {
				defs = schema.Defs{"A": defs["A"], "B": defs["B"]}
				defs[name] = m.edit(defs[name])
			}
		}
		after := newSpecimen(root, defs)
		if before == nil || after == nil || before.String() == after.String() {
			continue
		}
		// Damaged instances and blind values owe nothing to the finder that the verdict rests on.
		instances := slices.Concat(before.instances(t, seed, 12), after.instances(t, seed, 12))
		for _, value := range instances {
			instances = append(instances, m.damage(value), m.damage(value), m.value(2))
		}
		for range 30 {
			instances = append(instances, m.value(2))
		}

		n.check(t, before, after, instances)
	}
	n.conclude(t)
}

// A maker draws schemas and values from a small world, so that they often meet.
type maker struct{ *rand.Rand }

func pick[T any](m maker, options ...T) T { return options[m.IntN(len(options))] }

func (m maker) name() string { return pick(m, "a", "b", "c", "x1") }

func (m maker) value(depth int) any {
	switch n := m.IntN(6); {
	case depth > 0 && n < 2:
		object := map[string]any{}
		for range m.IntN(4) {
			object[m.name()] = m.value(depth - 1)
		}
		return object
	case depth > 0 && n == 2:
		list := []any{}
		for range m.IntN(4) {
			list = append(list, m.value(depth-1))
		}
		return list
	case n < 4:
		return json.Number(pick(m, "-1", "0", "1", "1.5", "2", "3", "4", "6"))
	}
	return pick[any](m, nil, true, false, "", "a", "b", "ab", "abc1", "x1", "2020-01-01")
}

func (m maker) damage(value any) any {
	switch value := jsonvalue.Clone(value).(type) {
	case map[string]any:
		if name := m.name(); m.IntN(3) == 0 {
			delete(value, name)
		} else {
			value[name] = m.damage(value[name])
		}
		return value
	case []any:
		if len(value) == 0 {
			return append(value, m.value(1))
		}
		return append(value[m.IntN(2):], pick(m, value[0], m.damage(value[0])))
	}
	return m.value(1)
}

func (m maker) object(depth int) *schema.Schema {
	s := &schema.Schema{Type: schema.Object, Properties: map[string]*schema.Schema{}}
	for range 1 + m.IntN(3) {
		s.Properties[m.name()] = m.schema(depth - 1)
	}
	if m.IntN(2) == 0 {
		s.Required = jsonvalue.Keys(s.Properties)[:1]
	}
	s.AdditionalProperties = pick(m, nil, schema.False(), schema.False())
	return s
}

func (m maker) schema(depth int) *schema.Schema {
	s := &schema.Schema{Type: pick(m, 0, schema.String, schema.String, schema.Integer, schema.Number, schema.Boolean, schema.String|schema.Null)}
	switch n := m.IntN(10); {
	case n == 0:
		s = &schema.Schema{Ref: pick(m, "A", "B")}
	case depth <= 0:
	case n < 5:
		s = m.object(depth)
	case n == 5:
		s = &schema.Schema{Type: schema.Array, Items: m.schema(depth - 1)}
	case n == 6:
		s = &schema.Schema{AnyOf: []*schema.Schema{m.schema(depth - 1), m.schema(depth - 1)}}
	case n == 7:
		s = &schema.Schema{OneOf: []*schema.Schema{m.schema(depth - 1), m.schema(depth - 1)}}
	}
	if m.IntN(2) == 0 {
		m.set(s, depth-1)
	}
	return s
}

var keywordsByType = map[schema.Types]string{
	schema.String:  "pattern format minLength maxLength enum const",
	schema.Integer: "minimum maximum exclusiveMinimum exclusiveMaximum multipleOf enum",
	schema.Array:   "items prefixItems minItems maxItems uniqueItems contains minContains maxContains unevaluatedItems",
	schema.Object: "properties properties required required additionalProperties patternProperties unevaluatedProperties " +
		"propertyNames minProperties maxProperties dependentRequired dependentSchemas",
	schema.Any: "type type allOf anyOf oneOf not if else $ref description",
}

// set gives s a random keyword that suits its type, in place of any that it had.
func (m maker) set(s *schema.Schema, depth int) {
	var keywords []string
	for _, types := range []schema.Types{schema.String, schema.Integer, schema.Array, schema.Object, schema.Any} {
		if s.Type == 0 || s.Type.Has(types) || s.Type == schema.Number && types == schema.Integer {
			keywords = append(keywords, strings.Fields(keywordsByType[types])...)
		}
	}
	keyword := pick(m, keywords...)
	if !field(s, keyword).IsZero() && m.IntN(3) == 0 {
		field(s, keyword).SetZero()
		return
	}
	switch f := s.Field(keyword).(type) {
	case *string:
		*f = pick(m, map[string][]string{
			"pattern": {"^a", "b$", `^[a-c]+$`, `\d`, `^.{2}$`}, "format": {"date", "uuid", "email"}, "$ref": {"A", "B"}, "description": {"One.", "Two."},
		}[keyword]...)
	case *bool:
		*f = !*f
	case *json.Number:
		*f = json.Number(strconv.Itoa(1 + m.IntN(4)))
	case **int:
		*f = new(m.IntN(4))
	case *schema.Types:
		*f ^= 1 << m.IntN(7)
	case **any:
		*f = new(m.value(1))
	case *[]any:
		*f = []any{"a", m.value(1), json.Number("5")}[m.IntN(2):]
	case *[]string:
		*f = slices.Compact([]string{m.name(), m.name()})
	case *map[string][]string:
		*f = map[string][]string{m.name(): {m.name()}}
	case **schema.Schema:
		*f = pick(m, m.schema(depth-1), m.schema(depth-1), schema.False())
		if keyword == "if" {
			s.Then = m.schema(depth - 1)
		}
	case *[]*schema.Schema:
		*f = append(slices.Clip(*f), m.schema(depth-1))
	case *map[string]*schema.Schema:
		members := map[string]*schema.Schema{}
		pairs(*f, nil, func(name string, kept, _ *schema.Schema) { members[name] = kept })
		members[m.name()], *f = m.schema(depth-1), members
	}
}

// edit returns a copy of s with one change at a random depth.
func (m maker) edit(s *schema.Schema) *schema.Schema {
	var steps []schema.Step
	for step := range s.Children() {
		steps = append(steps, step)
	}
	if len(steps) > 0 && m.IntN(3) > 0 {
		chosen := pick(m, steps...)
		return s.Map(func(step schema.Step, child *schema.Schema) *schema.Schema {
			if step != chosen {
				return child
			}
			if m.IntN(6) == 0 {
				return nil
			}
			return m.edit(child)
		})
	}
	s = s.Copy()
	switch m.IntN(12) {
	case 0:
		return m.schema(1)
	case 1:
		return anyOf(s, m.schema(0))
	case 2:
		s.AnyOf, s.OneOf = s.OneOf, s.AnyOf
	}
	if s.Never {
		return new(schema.Schema)
	}
	m.set(s, 1)
	return s
}
