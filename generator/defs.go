package generator

import (
	"cmp"
	"go/token"
	"strconv"
	"strings"

	"github.com/joinery-mcp/joinery/internal/closing"
	"github.com/joinery-mcp/joinery/internal/jsonschema"
	"github.com/joinery-mcp/joinery/internal/names"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/schema"
)

// errorDef names the definition of the envelope that every failure comes in.
const errorDef = "ToolError"

func errorEnvelope() *schema.Schema {
	object := func(properties map[string]*schema.Schema, required ...string) *schema.Schema {
		return &schema.Schema{Type: schema.Object, Properties: properties, Required: required, AdditionalProperties: schema.False()}
	}
	text := func(description string) *schema.Schema {
		return &schema.Schema{Type: schema.String, Description: description}
	}
	diagnostic := object(map[string]*schema.Schema{"field": text("The argument at fault."), "message": text("What is wrong with it.")}, "field", "message")
	envelope := object(map[string]*schema.Schema{
		"code":        text("The kind of failure, such as not_found. A tool may add its own."),
		"message":     text("What went wrong."),
		"retryable":   {Type: schema.Boolean, Description: "Whether the call may succeed later, or after a fresh read."},
		"diagnostics": {Type: schema.Array, Items: diagnostic},
		"details":     {Type: schema.Object, Description: "The tool's own data.", AdditionalProperties: new(schema.Schema)},
	}, "code", "diagnostics", "message", "retryable")
	envelope.Description = "What a failed call returns, as its text and in _meta."
	return envelope
}

// defName makes a definition's name fit for a Go type and for a file.
func defName(name string) string {
	if token.IsIdentifier(name) && token.IsExported(name) && !strings.Contains(name, "_") {
		return names.Exported(name)
	}
	return names.Go(name)
}

// nameDefs gives the definitions their final names, and keeps one of those that
// are equal. No name depends on the order of the sources.
func nameDefs(server *spec.Server, diags *spec.Diagnostics) {
	keys := reachedDefs(server)
	classes := equalDefs(server, keys)
	table := names.Table{Files: true}
	table.Claim(errorDef)
	named := map[int]string{}
	claim := func(key, name string) {
		if named[classes[key]] != "" {
			return
		}
		given := table.Claim(name)
		named[classes[key]] = given
		if given != name && !strings.HasPrefix(key, closing.Unclosed) {
			diags.Notef(spec.Pos{}, "GO_NAME_TAKEN", "a definition %s is called %s, since its name is taken; rename it, or a new tool may change its number", name, given)
		}
	}
	for _, resource := range server.Resources {
		claim(resource.Def, defName(jsonschema.Name(resource.Def)))
	}
	// Those that can have their own name take it before any other takes a number.
	for _, key := range keys {
		if name := defName(jsonschema.Name(key)); !strings.HasPrefix(key, closing.Unclosed) && !table.Taken(name) {
			claim(key, name)
		}
	}
	final := map[string]string{}
	for _, key := range keys {
		name := defName(jsonschema.Name(key))
		if strings.HasPrefix(key, closing.Unclosed) && table.Taken(name) {
			name += "Unclosed"
		}
		claim(key, name)
		final[key] = named[classes[key]]
	}
	reached := schema.Defs{}
	for _, key := range keys {
		reached[key] = server.Defs[key]
	}
	server.Defs = reached
	renameDefs(server, final)
	server.Defs[errorDef] = errorEnvelope()
}

// roots points at each schema of the server that is not a definition.
func roots(server *spec.Server) []**schema.Schema {
	var all []**schema.Schema
	for _, resource := range server.Resources {
		all = append(all, &resource.Schema)
	}
	for _, tool := range server.Tools {
		all = append(all, &tool.Input, &tool.Output)
	}
	for i := range server.Prompts {
		all = append(all, &server.Prompts[i].Arguments)
	}
	return all
}

// reachedDefs lists the keys in the order that the server first reaches them.
func reachedDefs(server *spec.Server) []string {
	var keys []string
	seen := map[string]bool{}
	visit := func(s *schema.Schema) {
		if s.Ref != "" && !seen[s.Ref] {
			seen[s.Ref], keys = true, append(keys, s.Ref)
		}
	}
	for _, resource := range server.Resources {
		visit(&schema.Schema{Ref: resource.Def})
	}
	for _, root := range roots(server) {
		if *root != nil {
			(*root).Walk(visit)
		}
	}
	var walked []string
	for len(keys) > 0 {
		key := keys[0]
		walked, keys = append(walked, key), keys[1:]
		server.Defs[key].Walk(visit)
	}
	return walked
}

// equalDefs numbers the definitions so that those of one name and one content
// share a number. It splits groups until references cannot tell more apart,
// which holds for recursive definitions too.
func equalDefs(server *spec.Server, keys []string) map[string]int {
	records := map[string]string{}
	for _, resource := range server.Resources {
		records[resource.Def] = resource.Name
	}
	classes, sizes := map[string]int{}, map[int]int{}
	signature := func(key string) string { return defName(jsonschema.Name(key)) + " " + records[key] }
	for {
		numbers, next, nextSizes := map[string]int{}, map[string]int{}, map[int]int{}
		for _, key := range keys {
			sig := signature(key)
			numbers[sig] = cmp.Or(numbers[sig], len(numbers)+1)
			next[key] = numbers[sig]
			nextSizes[next[key]]++
		}
		if len(nextSizes) == len(sizes) {
			return next
		}
		classes, sizes = next, nextSizes
		signature = func(key string) string {
			sig := strconv.Itoa(classes[key])
			if sizes[classes[key]] > 1 {
				data, _ := redirect(server.Defs[key], func(ref string) string { return strconv.Itoa(classes[ref]) }).MarshalJSON()
				sig += string(data)
			}
			return sig
		}
	}
}

// renameDefs moves definitions to new keys, and every reference with them.
func renameDefs(server *spec.Server, renamed map[string]string) {
	rename := func(key string) string { return cmp.Or(renamed[key], key) }
	server.Defs = rekey(server.Defs, renamed)
	for key, def := range server.Defs {
		server.Defs[key] = redirect(def, rename)
	}
	for _, root := range roots(server) {
		*root = redirect(*root, rename)
	}
	for _, resource := range server.Resources {
		resource.Def, resource.Defs = rename(resource.Def), server.Defs.Get
	}
}

func redirect(s *schema.Schema, rename func(string) string) *schema.Schema {
	if s == nil {
		return nil
	}
	s = s.Map(func(_ schema.Step, child *schema.Schema) *schema.Schema { return redirect(child, rename) })
	if s.Ref != "" {
		s.Ref = rename(s.Ref)
	}
	return s
}
