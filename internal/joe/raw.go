package joe

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/joinery-mcp/joinery/internal/source"
	"github.com/joinery-mcp/joinery/spec"
)

// storedAs says what a field of each type holds, by the type's name in lower
// case. A Field without a Type holds nothing.
var storedAs = map[string]Field{
	"string": {Type: typeString}, "text": {Type: typeString}, "url": {Type: typeString}, "color": {Type: typeString},
	"code": {Type: typeString}, "rendering": {Type: typeString}, "wysiwyg": {Type: typeString}, "guid": {Type: typeString},
	"geo": {Type: typeString}, "image": {Type: typeString}, "select": {Type: typeString},
	"date":      {Type: typeString, Format: "date"},
	"date-time": {Type: typeString, Format: "date-time"},
	"number":    {Type: typeNumber}, "int": {Type: typeNumber}, "integer": {Type: typeInteger},
	"boolean": {Type: typeBoolean}, "object": {Type: typeObject}, "any": {Type: typeAny},
	"objectlist": {Type: typeObjectList},
	"group":      {Type: typeAny, IsArray: true}, "multisorter": {Type: typeAny, IsArray: true},
	"objectreference": {Type: typeString, IsArray: true, IsReference: true},
	"buckets":         {Type: typeAny, IsArray: true}, "uploader": {Type: typeAny, IsArray: true}, "array": {Type: typeAny, IsArray: true},
	"content": {}, "preview": {}, "button": {},
}

// sharedFields are those of JOE's shared fields that hold something other than text.
var sharedFields = map[string]Field{
	"tags":       {Type: typeString, IsArray: true, IsReference: true, TargetSchema: "tag"},
	"status":     {Type: typeString, IsReference: true, TargetSchema: "status"},
	"members":    {Type: typeString, IsArray: true, IsReference: true, TargetSchema: "*"},
	"_protected": {Type: typeBoolean},
}

var functionSource = regexp.MustCompile(`^\s*(async\s*)?(function\b[\s\w$*]*\(|(\([^()]*\)|[\w$]+)\s*=>|[\w$]+\s*\([^()]*\)\s*\{|\((?s:.*)\)\s*=>)`)

// IsFunction reports whether s is the source text of a function, which is how
// a JSON export holds one.
func IsFunction(s string) bool { return functionSource.MatchString(s) }

// derive reads the fields of a full schema. It is open when some cannot be known.
func (r summaryReader) derive(schema *source.Node, pos spec.Pos) (fields []Field, open bool) {
	list := schema.Get("fields")
	fields = []Field{}
	if !list.Is(source.List) {
		if list != nil {
			pos = list.Pos
		}
		r.diags.Warnf(pos, "JOE_FIELDS_UNKNOWN", "the fields of %q cannot be known without running JOE, so they are unchecked; give the schema a summary", r.name)
		return fields, true
	}
	for _, entry := range list.Children {
		if IsFunction(entry.Str()) || IsFunction(first(entry, "name", "extend").Str()) || entry.Is(source.Null) || entry.Is(source.List) {
			r.diags.Notef(entry.Pos, "JOE_FIELDS_UNKNOWN", "a field of %q cannot be known without running JOE, so unlisted fields are allowed; give the schema a summary", r.name)
			open = true
			continue
		}
		if f := r.rawField(entry); f.Type != "" && r.named(f.Name, entry) {
			fields = r.add(fields, f, entry.Pos)
		}
	}
	return fields, open
}

// rawField returns a Field without a Type for layout and for what stores nothing.
func (r summaryReader) rawField(n *source.Node) Field {
	f := Field{Type: typeString}
	name := cmp.Or(n.Str(), n.Get("name").Str())
	if shared := cmp.Or(n.Str(), n.Get("extend").Str()); shared != "" {
		if known, ok := sharedFields[shared]; ok {
			f = known
		}
		for _, override := range n.Get("specs").Members() {
			n = with(n, override.Key, override)
		}
		name = cmp.Or(n.Get("name").Str(), shared)
	} else if name == "" || first(n, "section_start", "section_end", "sidebar_start", "sidebar_end") != nil {
		return Field{}
	} else if known, ok := sharedFields[name]; ok && first(n, "type", "values") == nil {
		f = known
	}
	loose := func(key, outcome string) {
		r.diags.Notef(n.PosOf(key), "JOE_FIELD_LOOSE", "the %q of %s.%s depends on a running JOE, so %s; state it in a summary to have it checked", key, r.name, name, outcome)
	}
	kind := strings.ToLower(n.Get("type").Str())
	if stored, known := storedAs[kind]; known {
		stored.TargetSchema = f.TargetSchema
		f = stored
	} else if IsFunction(n.Get("type").Str()) {
		loose("type", "the field takes any value")
		f = Field{Type: typeAny}
	} else if kind != "" {
		f = Field{Type: typeString}
	}
	if f.Type == "" {
		return f
	}
	f.Name, f.Display, f.Comment = name, prose(first(n, "display", "label")), help(n)
	f.Required = n.Get("required").True()
	if IsFunction(n.Get("required").Str()) {
		loose("required", "the field is optional")
	}
	// A field that the editor shows only sometimes is required only then.
	if first(n, "condition", "hidden") != nil {
		f.Required = false
	}
	f.IsArray = f.IsArray || kind == "select" && n.Get("multiple").True()
	if IsFunction(n.Get("multiple").Str()) {
		loose("multiple", "the field takes any value")
		f.Type, kind = typeAny, ""
	}
	values := n.Get("values")
	switch picks := slices.Contains([]string{"select", "group", "multisorter", "objectreference"}, kind); {
	case values == nil || !picks && f.TargetSchema == "":
		// On a text field, values are only suggestions.
	case values.Is(source.String) && !IsFunction(values.Text):
		f.Type = typeString
		if idprop := n.Get("idprop").Str(); idprop == "" || idprop == "_id" {
			f.IsReference, f.TargetSchema = true, values.Text
		} else {
			f.IsReference, f.TargetSchema = false, ""
		}
	default:
		var known bool
		f.EnumValues, known = choices(values, n.Get("idprop").Str())
		if !known {
			loose("values", "any choice is allowed")
		} else {
			f.IsReference, f.TargetSchema = false, ""
		}
	}
	f.IsReference = f.IsReference || f.TargetSchema != ""
	return f
}

// choices reads a list of values, and says whether all of them are known.
func choices(list *source.Node, idprop string) (values []any, known bool) {
	for _, item := range list.Items() {
		if item.Is(source.Object) {
			item = first(item, idprop, "value", "name")
		}
		if item == nil || item.Is(source.Object) || item.Is(source.List) || IsFunction(item.Str()) {
			return nil, false
		}
		if item.Kind != source.Null && item.Text != "" {
			values = append(values, item.Value())
		}
	}
	return values, list.Is(source.List)
}
