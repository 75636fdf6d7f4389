package joe

import (
	"encoding/json"
	"slices"

	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
	"github.com/joinery-mcp/joinery/spec/schema"
)

// olderItemtype is how older instances spell the parameter "itemtype".
const olderItemtype = "schema"

// narrow lays the manifest's params over a binding's input. The result admits
// nothing that the binding cannot answer.
func narrow(tool *spec.Tool, d Declared, params *schema.Schema, defs schema.Lookup, diags *spec.Diagnostics) {
	input := tool.Input
	params = params.Resolve(defs)
	if params == nil {
		return
	}
	older := params.Properties[olderItemtype] != nil && input.Properties["itemtype"] != nil && Additions[d.Name] == ""
	for _, name := range jsonvalue.Keys(params.Properties) {
		theirs, pos := params.Properties[name].Resolve(defs), d.Params.PosOf("properties", name)
		switch ours := input.Properties[name]; {
		case theirs == nil:
		case name == olderItemtype && older:
			input.Properties[name] = &schema.Schema{Type: schema.String, Deprecated: true, Description: "The older spelling of itemtype."}
			input.Properties["itemtype"] = tightened(input.Properties["itemtype"], theirs, defs)
			input.Properties[name].Enum = input.Properties["itemtype"].Enum
		case ours == nil:
			diags.Warnf(pos, "JOE_PARAM_UNBOUND", "%s: parameter %q is left out, since the records service does not have it; %s", d.Name, name, unboundAdvice(tool))
		case theirs.Never && !slices.Contains(input.Required, name):
			delete(input.Properties, name)
		case !ours.Admits(defs).Has(theirs.Admits(defs)):
			diags.Warnf(pos, "JOE_PARAM_TYPE", "%s: parameter %q is %s here, not %s; %s", d.Name, name, ours.Type, theirs.Admits(defs), unboundAdvice(tool))
		default:
			input.Properties[name] = tightened(ours, theirs, defs)
		}
	}
	for _, name := range params.Required {
		if name == olderItemtype && older {
			input.AnyOf = []*schema.Schema{{Required: []string{"itemtype"}}, {Required: []string{olderItemtype}}}
		} else if input.Properties[name] != nil && !slices.Contains(input.Required, name) {
			input.Required = append(input.Required, name)
		}
	}
	if !params.Closed() {
		return
	}
	kept := slices.Concat(input.Required, texts(bindings().Get("tools", d.Name, "added")), jsonvalue.Keys(params.Properties))
	for name := range input.Properties {
		if !slices.Contains(kept, name) && (name != "itemtype" || !older) {
			delete(input.Properties, name)
		}
	}
}

func unboundAdvice(tool *spec.Tool) string {
	if tool.Effect == spec.Read && Additions[tool.Name] == "" {
		return "to use JOE's own, set \"forward: true\" on the tool"
	}
	return "callers must do without it"
}

// tightened returns ours with the bounds, choices and words of theirs.
func tightened(ours, theirs *schema.Schema, defs schema.Lookup) *schema.Schema {
	s := ours.Copy()
	s.Description = sentences(theirs.Description, ours.Description)
	choices := theirs.Enum
	if theirs.Const != nil {
		choices = []any{*theirs.Const}
	}
	choices = slices.DeleteFunc(slices.Clone(choices), func(v any) bool {
		return !ours.Admits(defs).Has(schema.TypeOf(v)) ||
			ours.Enum != nil && !slices.ContainsFunc(ours.Enum, func(other any) bool { return jsonvalue.Equal(v, other) })
	})
	if len(choices) > 0 && ours.Const == nil {
		s.Enum = choices
	}
	if s.Pattern == "" {
		s.Pattern = theirs.Pattern
	}
	const raise, lower = 1, -1
	s.Minimum, s.Maximum = tighter(s.Minimum, theirs.Minimum, raise), tighter(s.Maximum, theirs.Maximum, lower)
	s.ExclusiveMinimum = tighter(s.ExclusiveMinimum, theirs.ExclusiveMinimum, raise)
	s.ExclusiveMaximum = tighter(s.ExclusiveMaximum, theirs.ExclusiveMaximum, lower)
	s.MinLength, s.MaxLength = tighterCount(s.MinLength, theirs.MinLength, raise), tighterCount(s.MaxLength, theirs.MaxLength, lower)
	s.MinItems, s.MaxItems = tighterCount(s.MinItems, theirs.MinItems, raise), tighterCount(s.MaxItems, theirs.MaxItems, lower)
	if s.Default != nil {
		if usual, ok := (*s.Default).(json.Number); ok {
			s.Default = new(any(tighter(usual, s.Maximum, lower)))
		}
	}
	if items := theirs.Items.Resolve(defs); items != nil && s.Items != nil && s.Items.Ref == "" {
		s.Items = tightened(s.Items, items, defs)
	}
	return s
}

func tighter(a, b json.Number, direction int) json.Number {
	if b != "" && (a == "" || jsonvalue.Rat(b).Cmp(jsonvalue.Rat(a)) == direction) {
		return b
	}
	return a
}

func tighterCount(a, b *int, direction int) *int {
	if b != nil && (a == nil || *b != *a && *b > *a == (direction > 0)) {
		return b
	}
	return a
}
