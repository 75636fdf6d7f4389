package gocode

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/joinery-mcp/joinery/internal/names"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

// A namer hands out a package's identifiers. Each follows from the way to its
// own place, unless two things want the very same one. Then it goes to a tool,
// a definition, a nested type, a constant or constructor, or a table, in that
// order, and the other takes a suffix.
type namer struct {
	symbols names.Table
	// declared holds the types that have a name.
	declared []*goType
	// waiting names the things whose name was taken. They come last, so that no
	// numbered name displaces one that something wants as it is.
	waiting []func()
	// clashes says what has not the name that it wanted.
	clashes []string
}

func (n *namer) noteClash(what, wanted, given string) {
	if given != wanted {
		n.clashes = append(n.clashes, fmt.Sprintf("%s is called %s in Go, since %s is taken", what, given, wanted))
	}
}

// claim calls use with the name, or later with a numbered one.
func (n *namer) claim(wanted, what string, use func(name string)) {
	give := func() {
		name := n.symbols.Claim(wanted)
		n.noteClash(what, wanted, name)
		use(name)
	}
	if n.symbols.Taken(wanted) {
		n.waiting = append(n.waiting, give)
	} else {
		give()
	}
}

// nameTools claims the names that users type first, so that they stay as they
// are whatever the schemas hold.
func (n *namer) nameTools(server *spec.Server) []*tool {
	n.symbols.Claim("New")
	n.symbols.Claim("Handlers")
	var wanted []string
	for _, contract := range server.Tools {
		wanted = append(wanted, names.Go(contract.Name))
	}
	var tools []*tool
	for i, method := range new(names.Table).ClaimAll(wanted) {
		n.noteClash("the tool "+server.Tools[i].Name, wanted[i], method)
		tools = append(tools, &tool{
			Tool: server.Tools[i], method: method, value: n.symbols.Claim(method + "Tool"),
			input: side{name: n.symbols.Claim(method + "Input")}, output: side{name: n.symbols.Claim(method + "Output")},
		})
	}
	return tools
}

func (n *namer) nameDefs(defs []string) map[string]string {
	given := map[string]string{}
	for _, def := range defs {
		if !n.symbols.Taken(def) {
			given[def] = n.symbols.Claim(def)
		}
	}
	for _, def := range defs {
		if given[def] == "" {
			given[def] = n.symbols.Claim(def + "Def")
		}
	}
	return given
}

// namePlaces names all that lies within the definitions and the tools. The order
// is that of their names, which no other tool or definition can change.
func (b *builder) namePlaces() {
	for _, def := range jsonvalue.Keys(b.defTypes) {
		if t := b.defTypes[def]; t.def == def {
			b.noteClash("the definition "+def, def, t.name)
			b.nameWithin(t, t.name, t.name)
		}
	}
	for _, t := range b.tools {
		for _, s := range []side{t.output, t.input} {
			if s.def == "" {
				b.nameWithin(s.goType, s.name, s.name)
			}
		}
	}
	for _, t := range b.declared {
		b.nameMembers(t)
	}
	for _, t := range b.tables {
		b.claim(cmp.Or(t.record.name, names.Go(t.itemtype))+"Table", "the table of "+t.itemtype, func(name string) { t.name = name })
	}
	for ; len(b.waiting) > 0; b.waiting = b.waiting[1:] {
		known := len(b.declared)
		b.waiting[0]()
		for _, t := range b.declared[known:] {
			b.nameMembers(t)
		}
	}
}

// nameType names the type of a nested place, if it needs a name. Where says what holds it.
func (n *namer) nameType(t *goType, wanted, where string) {
	switch {
	case t.def != "":
	case t.needsName():
		n.claim(names.Exported(wanted), "the type of "+where, func(name string) {
			t.name, t.about = name, "is the type of "+where
			n.nameWithin(t, name, name)
		})
	default:
		n.nameWithin(t, wanted, where)
	}
}

// nameWithin declares t, if it has a name, and names the types that it holds.
func (n *namer) nameWithin(t *goType, prefix, where string) {
	if t.name != "" {
		n.declared = append(n.declared, t)
	}
	for _, f := range t.fields {
		n.noteClash(fmt.Sprintf("the property %q of %s", f.key, where), fieldName(f.key), f.id)
		n.nameType(f.goType, prefix+f.id, where+"."+f.id)
	}
	for _, v := range t.variants {
		n.noteClash("a variant of "+where, v.label, v.id)
		n.nameType(v.goType, prefix+v.id, "a variant of "+where)
	}
	if t.kind == kindSlice {
		n.nameType(t.elem.goType, prefix+"Item", "an item of "+where)
	} else if t.elem != nil {
		n.nameType(t.elem.goType, prefix+"Value", "a member of "+where)
	}
}

// nameMembers names a type's constants and constructors.
func (n *namer) nameMembers(t *goType) {
	for _, c := range t.constants {
		suffix := cmp.Or(names.Pascal(spellSigns(c.value)), "Symbol")
		if c.value == "" {
			suffix = "Empty"
		}
		n.claim(names.Exported(t.name+suffix), "the value "+strconv.Quote(c.value)+" of "+t.name, func(name string) { c.id = name })
	}
	for _, v := range t.variants {
		n.claim(t.name+"From"+v.id, "a constructor of "+t.name, func(name string) { v.constructor = name })
	}
}
