package generator_test

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"golang.org/x/tools/go/packages"

	"github.com/joinery-mcp/joinery/generator"
	"github.com/joinery-mcp/joinery/internal/release"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/config"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

// imported holds the packages that generated code imports.
var imported = sync.OnceValues(func() ([]*packages.Package, error) {
	return packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedTypes}, "context", "embed", "encoding/json",
		release.Module+"/spec", release.Module+"/runtime", release.Module+"/runtime/typed", release.Module+"/runtime/records")
})

type importer []*packages.Package

func (all importer) Import(path string) (*types.Package, error) {
	if i := slices.IndexFunc(all, func(p *packages.Package) bool { return p.PkgPath == path }); i >= 0 {
		return all[i].Types, nil
	}
	return nil, fmt.Errorf("generated code imports %s", path)
}

// typeCheck checks the generated package, with a user's code in it.
func (p loaded) typeCheck(user string) (*types.Package, error) {
	p.t.Helper()
	all, err := imported()
	if err != nil {
		p.t.Fatal(err)
	}
	sources := maps.Clone(p.files)
	sources["user.go"] = []byte("package test\n" + user)
	positions := token.NewFileSet()
	var files []*ast.File
	for _, name := range jsonvalue.Keys(sources) {
		if !strings.HasSuffix(name, ".go") {
			continue
		}
		file, err := parser.ParseFile(positions, name, sources[name], 0)
		if err != nil {
			p.t.Fatal(err)
		}
		files = append(files, file)
	}
	return (&types.Config{Importer: importer(all)}).Check("test", positions, files, nil)
}

// api maps each exported identifier, field and method to its type or value, as the source spells them.
func (p loaded) api() map[string]string {
	p.t.Helper()
	pkg, err := p.typeCheck("")
	if err != nil {
		p.t.Fatal(err)
	}
	api := map[string]string{}
	for _, name := range slices.DeleteFunc(pkg.Scope().Names(), func(name string) bool { return !token.IsExported(name) }) {
		object := pkg.Scope().Lookup(name)
		api[name] = object.Type().String()
		switch object := object.(type) {
		case *types.Const:
			api[name] += " = " + object.Val().String()
		case *types.TypeName:
			for method := range types.NewMethodSet(object.Type()).Methods() {
				api[name+"."+method.Obj().Name()] = "method"
			}
			if s, ok := object.Type().Underlying().(*types.Struct); ok {
				for i := range s.NumFields() {
					api[name+"."+s.Field(i).Name()] = s.Field(i).Type().String() + " " + s.Tag(i)
				}
			}
		}
	}
	return api
}

func (p loaded) clashes() (messages []string) {
	for _, d := range p.diags {
		if d.Rule == "GO_NAME_TAKEN" {
			messages = append(messages, d.Message)
		}
	}
	return messages
}

func diffWarnings(t *testing.T, before, after loaded) spec.Diagnostics {
	t.Helper()
	report, err := generator.Diff(before.Server, after.Server, config.Review{}, nil)
	if err != nil {
		t.Fatal(err)
	}
	return report.Diagnostics
}

type object = map[string]any

// A growingProject takes one addition at a time. Its few words and values make
// equal shapes, and names that meet when they are joined, common.
type growingProject struct {
	*rand.Rand
	tools, resources, defs object
	// properties, enums and unions hold the schemas that can take more.
	properties, enums, unions []object
}

func (g *growingProject) word() string {
	words := []string{"a", "b", "a_b", "_a", "a2", "item", "value", "input", "table", "from", "string"}
	return words[g.IntN(len(words))]
}

// put adds a member under a free key, if it happens on one.
func (g *growingProject) put(to object, key string, value func() object) {
	if to[key] == nil {
		to[key] = value()
	}
}

func (g *growingProject) object(depth int) object {
	properties := object{"a": g.schema(depth - 1), "b": object{"type": "string"}}
	g.properties = append(g.properties, properties)
	return object{"type": "object", "properties": properties, "additionalProperties": g.IntN(6) == 0}
}

func (g *growingProject) schema(depth int) object {
	switch choice := g.IntN(7); {
	case depth <= 0 || choice == 0:
		g.enums = append(g.enums, object{"enum": []any{"low", "high"}})
		return g.enums[len(g.enums)-1]
	case choice == 1:
		return object{"type": "array", "items": g.schema(depth - 1)}
	case choice == 2:
		return object{"type": "object", "additionalProperties": g.schema(depth - 1)}
	case choice == 3:
		union := object{"anyOf": []any{object{"type": "string"}, g.variant(depth), g.variant(depth)}}
		g.unions = append(g.unions, union)
		return union
	case choice == 4:
		name := "def_" + g.word()
		if g.IntN(2) == 0 {
			name = strings.TrimPrefix(name, "def_")
		}
		g.put(g.defs, name, func() object { return g.object(depth) })
		return object{"$ref": "defs.json#/$defs/" + name}
	}
	return g.object(depth)
}

// variant has a title, a tag or neither. It requires a member that no other has,
// since the contracts make one object of variants that overlap.
func (g *growingProject) variant(depth int) object {
	variant, own := g.object(depth), fmt.Sprint("own", len(g.properties))
	properties := variant["properties"].(object)
	properties[own], variant["required"], variant["additionalProperties"] = object{"type": "string"}, []any{own}, false
	switch g.IntN(3) {
	case 0:
		variant["title"] = g.word()
	case 1:
		properties[own] = object{"const": g.word()}
	}
	return variant
}

func (g *growingProject) addTool() {
	g.put(g.tools, g.word(), func() object { return object{"input": g.object(2), "output": g.object(2)} })
}

func (g *growingProject) grow() {
	switch choice := g.IntN(6); {
	case choice == 0:
		g.addTool()
	case choice == 1:
		g.put(g.resources, strings.TrimPrefix(g.word(), "_"), func() object { return object{"schema": g.object(1), "operations": []any{"get", "create", "list"}} })
	case choice == 2:
		enum, value := g.enums[g.IntN(len(g.enums))], g.word()
		if values := enum["enum"].([]any); !slices.Contains(values, any(value)) {
			enum["enum"] = slices.Insert(values, g.IntN(len(values)), any(value))
		}
	case choice == 3 && g.unions != nil:
		union := g.unions[g.IntN(len(g.unions))]
		union["anyOf"] = append(union["anyOf"].([]any), g.variant(1))
	default:
		g.put(g.properties[g.IntN(len(g.properties))], g.word(), func() object { return g.schema(2) })
	}
}

func (g *growingProject) load(t *testing.T) loaded {
	t.Helper()
	text := func(v object) string {
		data, err := jsonvalue.Encode(v)
		if err != nil {
			t.Fatal(err)
		}
		return string(data)
	}
	return loadProject(t, "tools: "+text(g.tools)+"\nresources: "+text(g.resources), map[string]string{"defs.json": text(object{"$defs": g.defs})})
}

func TestAnAdditionKeepsEveryGoName(t *testing.T) {
	const seeds, steps = 12, 12
	grown := 0
	for seed := range uint64(seeds) {
		g := &growingProject{Rand: rand.New(rand.NewPCG(seed, 1)), tools: object{}, resources: object{}, defs: object{}}
		g.addTool()
		before := g.load(t)
		was := before.api()
		for step := range steps {
			g.grow()

			after := g.load(t)
			is := after.api()

			lost := slices.DeleteFunc(jsonvalue.Keys(was), func(id string) bool { return was[id] == is[id] })
			// Only two things that want the very same name may move one, and never silently.
			clashed := slices.ContainsFunc(after.clashes(), func(clash string) bool { return !slices.Contains(before.clashes(), clash) })
			if len(lost) > 0 && !clashed {
				t.Fatalf("seed %d, step %d: %s was %q and is %q", seed, step, lost[0], was[lost[0]], is[lost[0]])
			}
			if !clashed && len(is) > len(was) {
				grown++
			}
			before, was = after, is
		}
	}
	if grown < seeds*steps/2 {
		t.Errorf("only %d steps added names without a clash", grown)
	}
}

const (
	levels      = "{properties: {level: {enum: [low, high]}, id: {type: [string, integer]}, at: {properties: {hour: {type: integer}}}}}"
	setPriority = "tools:\n  set_priority: {input: " + levels + "}\n"
	addAlarm    = "  add_alarm: {input: " + levels + "}\n"
)

func TestANewToolChangesNoCodeOfAnother(t *testing.T) {
	before, after := loadProject(t, setPriority, nil), loadProject(t, setPriority+addAlarm, nil)

	for _, file := range []string{"types_gen.go", "tools_gen.go", "shared_gen.go"} {
		for declaration := range strings.SplitSeq(string(before.files[file]), "\n\n") {
			if !strings.Contains(string(after.files[file]), declaration) {
				t.Errorf("%s lost:\n%s", file, declaration)
			}
		}
	}
	if got := after.api()["SetPriorityInput.Level"]; !strings.HasPrefix(got, "*test.SetPriorityInputLevel ") {
		t.Errorf("the field's type is %s", got)
	}
	if warnings := diffWarnings(t, before, after); warnings != nil {
		t.Error(warnings)
	}
}

func TestEqualShapesAreOneGoType(t *testing.T) {
	p := loadProject(t, setPriority+addAlarm+"  other: {input: {properties: {size: {enum: [low, huge]}}}}", nil)

	_, equalErr := p.typeCheck(`var (
		_ []AddAlarmInput = []SetPriorityInput{}
		_ = AddAlarmInput{Level: new(SetPriorityInputLevelHigh), ID: SetPriorityInputIDFromInteger(1), At: &SetPriorityInputAt{}}
	)`)
	_, unequalErr := p.typeCheck(`var _ OtherInputSize = SetPriorityInputLevelLow`)

	if equalErr != nil || unequalErr == nil {
		t.Errorf("equal shapes gave %v, and unequal ones %v", equalErr, unequalErr)
	}
}

func TestVariantsOfOneGoTypeAreToldApartByValue(t *testing.T) {
	const variants = "{type: array, maxItems: 1, items: {enum: [x]}}, {type: array, minItems: 2, items: {enum: [x]}}, {type: integer}"

	code := string(loadProject(t, "tools: {t: {input: {properties: {u: {anyOf: ["+variants+"]}}}}}", nil).files["shared_gen.go"])

	for _, want := range []string{"typed.Match[List]", "typed.Match[List2]", "typed.As[Integer]"} {
		if !strings.Contains(code, want) {
			t.Errorf("there is no %s in:\n%s", want, code)
		}
	}
}

func TestANameThatMovesIsReported(t *testing.T) {
	own := func(tool, values string) string {
		return "\n  " + tool + ": {input: {properties: {x: {$ref: '#/$defs/Kind'}}, $defs: {Kind: {enum: " + values + "}}}}"
	}
	for name, c := range map[string]struct{ before, after, clash, warning string }{
		"property": {
			"{t: {input: {properties: {_id: {type: string}}}}}", "{t: {input: {properties: {_id: {type: string}, id: {type: string}}}}}",
			`the property "_id" of TInput is called ID2 in Go`, "have another meaning or type: TInput.ID;",
		},
		"definition": {own("b", "[x, y]"), own("a", "[z]") + own("b", "[x, y]"), "a definition Kind is called Kind2", "are gone: KindX, KindY;"},
		"variant": {
			"{t: {input: {properties: {u: {type: [string, object], anyOf: [{type: string}, {type: object, properties: {a: {}}}]}}}}}",
			"{t: {input: {properties: {u: {type: [string, object], anyOf: [{type: string}, {type: object, properties: {a: {}, b: {}}}]}}}}}",
			"", "TInputU.AsA",
		},
	} {
		t.Run(name, func(t *testing.T) {
			before, after := loadProject(t, "tools: "+c.before, nil), loadProject(t, "tools: "+c.after, nil)

			clashes, warnings := strings.Join(after.clashes(), "\n"), fmt.Sprint([]spec.Diagnostic(diffWarnings(t, before, after)))

			if !strings.HasPrefix(clashes, c.clash) || !strings.Contains(warnings, c.warning) {
				t.Errorf("generate says %q, and diff %q", clashes, warnings)
			}
		})
	}
}

func TestEachItemtypeHasItsTable(t *testing.T) {
	p := loadProject(t, "resources: {time_entry: {schema: {type: object, properties: {hours: {type: integer}}}}}", nil)

	_, err := p.typeCheck(`import "` + release.Module + `/runtime/records"
		var table = TimeEntryTable()
		var _ records.Table[TimeEntry] = table`)

	if code := string(p.files["tables_gen.go"]); err != nil || !strings.Contains(code, `{Itemtype: "time_entry"}`) {
		t.Errorf("got %v for:\n%s", err, code)
	}
}
