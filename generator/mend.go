package generator

import (
	"cmp"
	"slices"
	"strings"

	"github.com/joinery-mcp/joinery/internal/closing"
	"github.com/joinery-mcp/joinery/internal/names"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
	"github.com/joinery-mcp/joinery/spec/schema"
)

// mendNames leaves the tools sorted, under names that hosts and file systems accept.
func (l *loader) mendNames() {
	byName := func(a, b *spec.Tool) int { return strings.Compare(a.Name, b.Name) }
	slices.SortStableFunc(l.server.Tools, byName)
	limit, table := l.config.MaxToolName, names.Table{Files: true}
	for _, reserved := range spec.SearchTools() {
		table.Claim(reserved.Name)
	}
	var tools, unfit []*spec.Tool
	for _, tool := range l.server.Tools {
		if last := len(tools) - 1; last >= 0 && tools[last].Name == tool.Name {
			l.diags.Errorf(tool.Pos, "TOOL_DUPLICATE", "the tool %q is also declared at %s; exclude one, or give its source a prefix", tool.Name, tools[last].Pos)
			continue
		}
		tools = append(tools, tool)
		if names.Tool(tool.Name, limit) != tool.Name || table.Taken(tool.Name) {
			unfit = append(unfit, tool)
		} else {
			table.Claim(tool.Name)
		}
	}
	for _, tool := range unfit {
		name := names.Tool(tool.Name, limit)
		for salt := tool.Name; table.Taken(name); salt += "'" {
			name = names.Distinct(names.Tool(tool.Name, limit), salt, limit)
		}
		l.diags.Notef(tool.Pos, "TOOL_RENAMED", "the name %q is reserved, or not fit for every host and file system; the tool is called %s", tool.Name, name)
		l.sourceNames[tool], tool.Name = tool.Name, table.Claim(name)
	}
	l.server.Tools = slices.SortedFunc(slices.Values(tools), byName)
}

// mendRoots makes every input and output an object, as the protocol requires.
func (l *loader) mendRoots() {
	defs := l.server.Defs.Get
	for _, tool := range l.server.Tools {
		tool.Input = cmp.Or(tool.Input, new(schema.Schema))
		if !tool.Input.Admits(defs).Has(schema.Object) {
			l.diags.Errorf(tool.Pos, "INPUT_NOT_OBJECT", "the input of %s admits no object; make it an object, with this schema as a property", tool.Name)
		}
		if key := closing.ObjectResult(tool, defs); key != "" {
			l.diags.Notef(tool.Pos, "RESULT_WRAPPED", "the result of %s is not always an object; it goes under %q", tool.Name, key)
		}
	}
}

// mendKeys renames the arguments that hosts refuse. It needs closed inputs,
// whose properties are all at the top.
func (l *loader) mendKeys() {
	for _, tool := range l.server.Tools {
		// These check keys by their spelling, so renaming would change what they admit.
		if tool.Input.PatternProperties != nil || tool.Input.PropertyNames != nil {
			continue
		}
		renamed := map[string]string{}
		for _, key := range jsonvalue.Keys(tool.Input.Properties) {
			mended := names.Key(key)
			if mended == key {
				continue
			}
			if tool.Binding.Arguments == nil {
				tool.Binding.Arguments = map[string]string{}
			}
			for salt := key; tool.Input.Properties[mended] != nil || hasKey(tool.Binding.Arguments, mended); salt += "'" {
				mended = names.Distinct(names.Key(key), salt, names.MaxKey)
			}
			renamed[key], tool.Binding.Arguments[mended] = mended, key
			l.diags.Notef(tool.Pos, "ARGUMENT_RENAMED", "hosts refuse the key %q of %s; the argument is called %s", key, tool.Name, mended)
		}
		if len(renamed) == 0 {
			continue
		}
		tool.Input = renameKeys(tool.Input, renamed, l.server.Defs)
		if !tool.Input.Closed() {
			// As an undeclared member, the old key would reach the handler unchecked.
			for _, key := range jsonvalue.Keys(renamed) {
				tool.Input.AllOf = append(tool.Input.AllOf, &schema.Schema{Not: &schema.Schema{Required: []string{key}}})
			}
		}
	}
}

func hasKey(m map[string]string, key string) bool {
	_, ok := m[key]
	return ok
}

// renameKeys renames an object's properties in s and in all that applies to the same object.
func renameKeys(s *schema.Schema, renamed map[string]string, defs schema.Defs) *schema.Schema {
	if s.Ref != "" {
		s = s.Copy()
		s.AllOf, s.Ref = append([]*schema.Schema{defs[s.Ref]}, s.AllOf...), ""
	}
	s = s.Map(func(step schema.Step, child *schema.Schema) *schema.Schema {
		switch step.Keyword {
		case "allOf", "anyOf", "oneOf", "not", "if", "then", "else", "dependentSchemas":
			return renameKeys(child, renamed, defs)
		}
		return child
	})
	renameAll := func(keys []string) (out []string) {
		for _, key := range keys {
			out = append(out, cmp.Or(renamed[key], key))
		}
		slices.Sort(out)
		return out
	}
	s.Required = renameAll(s.Required)
	s.Properties, s.DependentSchemas, s.DependentRequired = rekey(s.Properties, renamed), rekey(s.DependentSchemas, renamed), rekey(s.DependentRequired, renamed)
	for key, required := range s.DependentRequired {
		s.DependentRequired[key] = renameAll(required)
	}
	return s
}

// rekey copies m, under new keys where renamed has them.
func rekey[M ~map[string]V, V any](m M, renamed map[string]string) M {
	if m == nil {
		return nil
	}
	out := make(M, len(m))
	for key, v := range m {
		out[cmp.Or(renamed[key], key)] = v
	}
	return out
}
