package gocode

import (
	"cmp"
	"encoding/json"

	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
	"github.com/joinery-mcp/joinery/spec/schema"
)

// A builder settles a package's types and names, before any code is written.
// Each place in a schema gets a type that depends on that place alone.
type builder struct {
	namer
	defs     schema.Defs
	tools    []*tool
	tables   []*table
	defNames map[string]string
	defTypes map[string]*goType
	// pending fills the definitions' types, so that a long chain of them costs no stack.
	pending []func()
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

// A table is the function that pairs an itemtype with the type of its records.
type table struct {
	name, itemtype string
	record         *goType
}

func build(server *spec.Server) *builder {
	b := &builder{defs: server.Defs, defTypes: map[string]*goType{}}
	b.tools = b.nameTools(server)
	b.defNames = b.nameDefs(jsonvalue.Keys(b.defs))
	for _, resource := range server.Resources {
		record := b.def(resource.Def)
		record.about = "is a record of the itemtype " + resource.Name
		b.tables = append(b.tables, &table{itemtype: resource.Name, record: record})
	}
	for _, t := range b.tools {
		t.output.goType = b.root(place{t.Output, "InOutput", t.Name, "", schema.Object}, t.output.name, "is the output of "+t.Name)
		t.input.goType = b.root(place{t.Input, "InInput", t.Name, "", schema.Object}, t.input.name, "is the input of "+t.Name)
	}
	for ; len(b.pending) > 0; b.pending = b.pending[1:] {
		b.pending[0]()
	}
	b.namePlaces()
	breakCycles(b.declared)
	return b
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
	b.defTypes[name] = t
	if t.kind > kindScalar {
		t.def, t.name, t.doc, t.deprecated = name, b.defNames[name], documentation(s, name), s.Deprecated
		if t.doc == "" {
			t.about = "follows contracts/defs/" + name + ".json"
		}
		b.pending = append(b.pending, func() { b.fill(t, p) })
	}
	return t
}

// root returns the type of a tool's side, whose name is already claimed.
func (b *builder) root(p place, name, about string) *goType {
	t := b.typeOf(p)
	if t.def == "" && t.needsName() {
		t.name, t.about, t.doc = name, about, ""
	}
	return t
}

func (b *builder) typeOf(outer place) *goType {
	p := b.unwrap(outer)
	if p.Ref != "" {
		return b.def(p.Ref)
	}
	t := &goType{kind: b.classify(p), scalar: b.scalar(p), doc: cmp.Or(p.Description, outer.Description)}
	b.fill(t, p)
	return t
}

func (b *builder) slot(p place) slot {
	return slot{goType: b.typeOf(p), nullable: p.Admits(b.defs.Get).Has(schema.Null)}
}

func (b *builder) fill(t *goType, p place) {
	switch t.kind {
	case kindEnum:
		b.fillConstants(t, p)
	case kindSlice:
		t.elem = &slot{goType: &goType{kind: kindRaw}}
		if p.Items != nil && p.PrefixItems == nil {
			*t.elem = b.slot(p.child(p.Items, schema.Step{Keyword: "items"}, schema.Any))
		}
	case kindMap, kindStruct:
		b.fillFields(t, p)
		if step := otherMembers(p.Schema); step != nil && !keepsNoOthers(p.Schema) {
			t.elem = new(b.slot(p.child(p.At(step.String()), *step, schema.Any)))
		} else if !keepsNoOthers(p.Schema) {
			t.elem = &slot{goType: &goType{kind: kindRaw}}
		}
	case kindUnion:
		b.fillVariants(t, p)
	default:
	}
}

func (b *builder) fillConstants(t *goType, p place) {
	seen := map[string]bool{}
	for _, member := range b.members(p) {
		value, _ := member.(string)
		if n, ok := member.(json.Number); ok {
			value = jsonvalue.Rat(n).Num().String()
		}
		if !seen[value] {
			seen[value] = true
			t.constants = append(t.constants, &constant{value: value})
		}
	}
	t.shared = sharedEnum(t)
}
