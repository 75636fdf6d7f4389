package reference

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/joinery-mcp/joinery/generator/internal/markdown"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
	"github.com/joinery-mcp/joinery/spec/schema"
)

// value writes a schema as a line and, if it has fields, a table of them.
func (p *page) value(label string, s *schema.Schema) {
	if s == nil {
		return
	}
	var rows strings.Builder
	p.fields(&rows, "", s)
	text := p.typeOf(s)
	if rows.Len() == 0 && s.Closed() && s.Ref == "" && label == "Arguments" {
		text = "none"
	}
	p.printf("\n**%s:** %s\n", label, strings.Join(append([]string{text}, limits(s)...), "; "))
	if rows.Len() > 0 {
		p.printf("\n| Field | Type | Required | Description |\n|---|---|---|---|\n%s", &rows)
	}
}

// fields writes a row for each field at or below path, short of definitions.
func (p *page) fields(rows *strings.Builder, path string, s *schema.Schema) {
	// Only the end of a long path is repeated in each row.
	const longest = 80
	if runes := []rune(path); len(runes) > longest {
		path = "…" + string(runes[len(runes)-longest:])
	}
	required := map[string]string{}
	for _, name := range s.Required {
		required[name] = "yes"
	}
	row := func(name string, field *schema.Schema) {
		if field == nil || field.Never {
			return
		}
		at, notes := strings.TrimPrefix(path+"."+name, "."), []string{markdown.Text(cmp.Or(field.Description, field.Title))}
		if list := limits(field); len(list) > 0 {
			notes = append(notes, "("+strings.Join(list, "; ")+")")
		}
		fmt.Fprintf(rows, "| %s | %s | %s | %s |\n", markdown.Code(at), p.typeOf(field), required[name], strings.TrimSpace(strings.Join(notes, " ")))
		p.fields(rows, at, field)
	}
	for _, name := range jsonvalue.Keys(s.Properties) {
		row(name, s.Properties[name])
	}
	for _, pattern := range jsonvalue.Keys(s.PatternProperties) {
		row("/"+pattern+"/", s.PatternProperties[pattern])
	}
	if s.AdditionalProperties != nil && !s.AdditionalProperties.IsTrue() {
		row("*", s.AdditionalProperties)
	}
	for i, item := range s.PrefixItems {
		p.fields(rows, fmt.Sprintf("%s[%d]", path, i), item)
	}
	if s.Items != nil {
		p.fields(rows, path+"[]", s.Items)
	}
	for _, part := range s.AllOf {
		p.fields(rows, path, part)
	}
	branches, forms := formsOf(s)
	for i, branch := range branches {
		p.fields(rows, path+forms[i], branch)
	}
}

// formsOf returns the branches of a union, with a label for each whose fields
// could be taken for another's.
func formsOf(s *schema.Schema) (branches []*schema.Schema, labels []string) {
	branches = slices.Concat(s.AnyOf, s.OneOf)
	labels, labelled := make([]string, len(branches)), 0
	for i, branch := range branches {
		if len(branch.Properties) > 0 || branch.Items != nil && len(branch.Items.Properties) > 0 {
			labelled++
			labels[i] = fmt.Sprintf("(form %d)", labelled)
		}
	}
	if labelled == 1 && len(s.Properties) == 0 {
		clear(labels)
	}
	return branches, labels
}

func (p *page) typeOf(s *schema.Schema) string {
	var options []string
	branches, forms := formsOf(s)
	switch {
	case s.Never:
		return "nothing"
	case s.Const != nil:
		return literal(*s.Const)
	case s.Enum != nil:
		for _, v := range s.Enum {
			options = append(options, literal(v))
		}
	case s.Ref != "":
		return p.link(heading{true, s.Ref})
	case len(branches) > 0 && len(s.Properties) == 0:
		for i, branch := range branches {
			options = append(options, strings.TrimSpace(p.qualified(branch)+" "+forms[i]))
		}
	case len(s.AllOf) > 0 && s.Type == 0:
		for _, part := range s.AllOf {
			options = append(options, p.qualified(part))
		}
		return strings.Join(options, " and ")
	default:
		for _, name := range s.Type.Names() {
			options = append(options, p.simpleType(s, name))
		}
	}
	return cmp.Or(strings.Join(options, " or "), "anything")
}

// qualified is the type of a schema that has no row for its limits.
func (p *page) qualified(s *schema.Schema) string {
	if list := limits(s); len(list) > 0 {
		return p.typeOf(s) + " (" + strings.Join(list, "; ") + ")"
	}
	return p.typeOf(s)
}

func (p *page) simpleType(s *schema.Schema, name string) string {
	switch {
	case name == "array" && len(s.PrefixItems) > 0:
		var items []string
		for _, item := range s.PrefixItems {
			items = append(items, p.qualified(item))
		}
		return "list starting (" + strings.Join(items, ", ") + ")"
	case name == "array" && s.Items != nil:
		items := p.qualified(s.Items)
		if strings.Contains(items, " or ") {
			items = "(" + items + ")"
		}
		return "list of " + items
	case name == "array":
		return "list"
	case name == "object" && !s.Closed() && len(s.Properties) > 0 && s.AdditionalProperties != nil:
		return "open object"
	}
	return name
}

func literal(v any) string {
	data, _ := jsonvalue.Encode(v) // it came from JSON
	return markdown.Code(string(data))
}

// limits words what a schema asks beside its type and fields.
func limits(s *schema.Schema) []string {
	var list []string
	add := func(present bool, text string) {
		if present {
			list = append(list, text)
		}
	}
	text := func(label, value string) {
		if value != "" {
			list = append(list, label+" "+markdown.Code(value))
		}
	}
	size := func(unit string, least, most *int) {
		switch {
		case least != nil && most != nil:
			list = append(list, fmt.Sprintf("%s %d to %d", unit, *least, *most))
		case least != nil:
			list = append(list, fmt.Sprintf("%s at least %d", unit, *least))
		case most != nil:
			list = append(list, fmt.Sprintf("%s at most %d", unit, *most))
		}
	}
	add(s.Deprecated, "deprecated")
	text("format", s.Format)
	text("encoding", s.ContentEncoding)
	text("pattern", s.Pattern)
	text("at least", string(s.Minimum))
	text("more than", string(s.ExclusiveMinimum))
	text("at most", string(s.Maximum))
	text("less than", string(s.ExclusiveMaximum))
	text("a multiple of", string(s.MultipleOf))
	size("length", s.MinLength, s.MaxLength)
	size("items", s.MinItems, s.MaxItems)
	size("fields", s.MinProperties, s.MaxProperties)
	add(s.UniqueItems, "no repeats")
	if s.Default != nil {
		list = append(list, "default "+literal(*s.Default))
	}
	add(s.Not != nil || s.If != nil || s.Contains != nil || s.PropertyNames != nil || len(s.DependentRequired)+len(s.DependentSchemas) > 0 ||
		len(s.Properties) > 0 && len(s.AnyOf)+len(s.OneOf) > 0 || s.Type != 0 && len(s.AllOf) > 0, "the contract has further rules")
	return list
}
