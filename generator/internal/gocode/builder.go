package gocode

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"slices"
	"strconv"

	"github.com/joinery-mcp/joinery/internal/names"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
	"github.com/joinery-mcp/joinery/spec/schema"
)

// A builder settles a package's types and names, before any code is written.
type builder struct {
	defs    schema.Defs
	symbols names.Table
	tools   []*tool
	// declared holds the types that have a name.
	declared []*goType

	defNames map[string]string
	defTypes map[string]*goType
	shapes   map[shapeKey]*goType
	// pending fills the definitions' types, whose names are known sooner.
	pending []func()
}

type shapeKey struct {
	sum   [sha256.Size]byte
	types schema.Types
}

// A tool is a contract with its Go names.
type tool struct {
	*spec.Tool
	method, value string
	input, output side
}

// A side is a tool's input or output. Its name is an alias where the type has another.
type side struct {
	name string
	*goType
}

// nameTools claims the names that users type first, so that they stay as they
// are whatever the schemas hold.
func nameTools(server *spec.Server, symbols *names.Table) []*tool {
	symbols.Claim("New")
	symbols.Claim("Handlers")
	var methods names.Table
	tools := make([]*tool, len(server.Tools))
	for i, contract := range server.Tools {
		method := methods.Claim(names.Go(contract.Name))
		tools[i] = &tool{
			Tool: contract, method: method, value: symbols.Claim(method + "Tool"),
			input: side{name: symbols.Claim(method + "Input")}, output: side{name: symbols.Claim(method + "Output")},
		}
	}
	return tools
}

func build(server *spec.Server) *builder {
	b := &builder{defs: server.Defs, defNames: map[string]string{}, defTypes: map[string]*goType{}, shapes: map[shapeKey]*goType{}}
	b.tools = nameTools(server, &b.symbols)
	var clashing []string
	for _, name := range jsonvalue.Keys(b.defs) {
		if b.symbols.Taken(name) {
			clashing = append(clashing, name)
		} else {
			b.defNames[name] = b.symbols.Claim(name)
		}
	}
	for _, name := range clashing {
		b.defNames[name] = b.symbols.Claim(name + "Def")
	}
	for _, resource := range server.Resources {
		b.def(resource.Def).about = "is a record of the itemtype " + resource.Name
	}
	b.drain()
	for _, t := range b.tools {
		t.output.goType = b.root(place{t.Output, "InOutput", t.Name, "", schema.Object}, t.output.name, "is the output of "+t.Name)
		b.drain()
		t.input.goType = b.root(place{t.Input, "InInput", t.Name, "", schema.Object}, t.input.name, "is the input of "+t.Name)
		b.drain()
	}
	b.nameMembers()
	b.breakCycles()
	return b
}

func (b *builder) drain() {
	for ; len(b.pending) > 0; b.pending = b.pending[1:] {
		b.pending[0]()
	}
}

func (b *builder) def(name string) *goType {
	if t := b.defTypes[name]; t != nil {
		return t
	}
	s := b.defs[name]
	p := b.unwrap(place{s, "InDef", name, "", schema.Any})
	if p.Ref != "" {
		b.defTypes[name] = b.def(p.Ref)
		return b.defTypes[name]
	}
	t := &goType{kind: b.classify(p), scalar: b.scalar(p)}
	if b.defTypes[name] = t; t.kind > kindScalar {
		t.name, t.about, t.doc, t.deprecated = b.defNames[name], "", documentation(s, name), s.Deprecated
		if t.doc == "" {
			t.about = "follows contracts/defs/" + name + ".json"
		}
		b.declared = append(b.declared, t)
		b.pending = append(b.pending, func() { b.fill(t, p, t.name, t.name) })
		if key := keyOf(bare(p.Schema), p.types); b.shapes[key] == nil && t.kind != kindSlice && t.kind != kindMap {
			b.shapes[key] = t
		}
	}
	return t
}

// root returns the type of a tool's side, whose name is already claimed. Sides
// share a type only when their descriptions are the same too.
func (b *builder) root(p place, name, about string) *goType {
	p = b.unwrap(p)
	if p.Ref != "" {
		return b.def(p.Ref)
	}
	t := &goType{kind: b.classify(p)}
	if t.kind == kindStruct || t.kind == kindUnion {
		key := keyOf(p.Schema, p.types)
		if same := b.shapes[key]; same != nil && len(p.Properties) > 0 {
			return same
		}
		t.name, t.about, b.shapes[key], b.declared = name, about, t, append(b.declared, t)
	}
	b.fill(t, p, name, name)
	return t
}

// typeOf returns the type for a place. Should it need a declaration, name is
// what to call it and where says what holds it.
func (b *builder) typeOf(p place, name, where string) *goType {
	description := p.Description
	if p = b.unwrap(p); p.Ref != "" {
		return b.def(p.Ref)
	}
	t := &goType{kind: b.classify(p), scalar: b.scalar(p)}
	if t.kind == kindEnum || t.kind == kindStruct || t.kind == kindUnion {
		key := keyOf(bare(p.Schema), p.types)
		if same := b.shapes[key]; same != nil {
			return same
		}
		name = b.symbols.Claim(names.Exported(name))
		t.name, t.about, t.doc = name, "is the type of "+where, cmp.Or(p.Description, description)
		b.shapes[key], b.declared, where = t, append(b.declared, t), name
	}
	b.fill(t, p, name, where)
	return t
}

func keyOf(s *schema.Schema, types schema.Types) shapeKey {
	data, _ := s.MarshalJSON() // a schema holds only open JSON
	return shapeKey{sha256.Sum256(data), types}
}

// bare returns s without what only documents it.
func bare(s *schema.Schema) *schema.Schema {
	s = s.Map(func(_ schema.Step, child *schema.Schema) *schema.Schema { return bare(child) })
	s.Title, s.Description, s.Default, s.Examples, s.Reads, s.Writes = "", "", nil, nil, "", ""
	s.Deprecated, s.ReadOnly, s.WriteOnly = false, false, false
	return s
}

func (b *builder) slot(p place, name, where string) slot {
	return slot{goType: b.typeOf(p, name, where), nullable: p.Admits(b.defs.Get).Has(schema.Null)}
}

func (b *builder) fill(t *goType, p place, name, where string) {
	switch t.kind {
	case kindEnum:
		for _, member := range b.members(p) {
			if n, ok := member.(json.Number); ok {
				member = jsonvalue.Rat(n).Num().Int64()
			}
			t.constants = append(t.constants, constant{value: member})
		}
	case kindSlice:
		t.elem = &slot{goType: &goType{kind: kindRaw}}
		if p.Items != nil && p.PrefixItems == nil {
			*t.elem = b.slot(p.child(p.Items, schema.Step{Keyword: "items"}, schema.Any), name+"Item", "an item of "+where)
		}
	case kindMap, kindStruct:
		b.fillFields(t, p)
		if step := otherMembers(p.Schema); step != nil && !keepsNoOthers(p.Schema) {
			t.elem = new(b.slot(p.child(p.At(step.String()), *step, schema.Any), name+"Value", "a member of "+where))
		} else if !keepsNoOthers(p.Schema) {
			t.elem = &slot{goType: &goType{kind: kindRaw}}
		}
	case kindUnion:
		b.fillVariants(t, p)
	default:
	}
}

// nameMembers names constants and constructors, once every type has its name.
func (b *builder) nameMembers() {
	for _, t := range b.declared {
		seen := map[any]bool{}
		t.constants = slices.DeleteFunc(t.constants, func(c constant) bool {
			again := seen[c.value]
			seen[c.value] = true
			return again
		})
		for i, c := range t.constants {
			text, isText := c.value.(string)
			if !isText {
				text = strconv.FormatInt(c.value.(int64), 10)
			}
			suffix := cmp.Or(names.Pascal(spellSigns(text)), "Symbol")
			if text == "" {
				suffix = "Empty"
			}
			t.constants[i].id = b.symbols.Claim(names.Exported(t.name + suffix))
		}
		for _, v := range t.variants {
			v.constructor = b.symbols.Claim(t.name + "From" + v.id)
		}
	}
}
