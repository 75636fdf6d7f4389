package joe

import (
	"cmp"
	"slices"
	"strings"

	"github.com/joinery-mcp/joinery/internal/source"
	"github.com/joinery-mcp/joinery/spec"
)

// A Summary describes one itemtype in JOE's own words. Its JSON form reads back
// as the same Summary, and holds no source text.
type Summary struct {
	Name             string        `json:"name"`
	Description      string        `json:"description,omitempty"`
	Purpose          string        `json:"purpose,omitempty"`
	LabelField       string        `json:"labelField,omitempty"`
	DefaultSort      Sort          `json:"defaultSort,omitzero"`
	SearchableFields []string      `json:"searchableFields,omitempty"`
	AllowedSorts     []string      `json:"allowedSorts,omitempty"`
	Relationships    Relationships `json:"relationships,omitzero"`
	JoeManagedFields []string      `json:"joeManagedFields,omitempty"`
	Fields           []Field       `json:"fields"`
	// Open says that the itemtype has fields that only a running JOE can name.
	Open bool `json:"open,omitempty"`

	Pos spec.Pos `json:"-"`
}

// A Sort is a field and a direction, "asc" or "desc".
type Sort struct {
	Field string `json:"field"`
	Dir   string `json:"dir"`
}

// Relationships are an itemtype's references.
type Relationships struct {
	Outbound []Relationship `json:"outbound,omitempty"`
}

// A Relationship is a field, perhaps dotted, that holds the ids of other records.
type Relationship struct {
	Field string `json:"field"`
	// TargetSchema is an itemtype, several joined by "|", or "*".
	TargetSchema string `json:"targetSchema"`
	// Cardinality is "one" or "many".
	Cardinality string `json:"cardinality"`
}

// A Field is one field of a Summary. A dotted name is a field of a nested object.
type Field struct {
	Name         string `json:"name"`
	Type         string `json:"type"`
	Required     bool   `json:"required,omitempty"`
	Const        any    `json:"const,omitzero"`
	IsArray      bool   `json:"isArray,omitempty"`
	IsReference  bool   `json:"isReference,omitempty"`
	TargetSchema string `json:"targetSchema,omitempty"`
	EnumValues   []any  `json:"enumValues,omitempty"`
	Format       string `json:"format,omitempty"`
	ReadOnly     bool   `json:"readOnly,omitempty"`
	Display      string `json:"display,omitempty"`
	Comment      string `json:"comment,omitempty"`
}

// The types of a Field.
const (
	typeString     = "string"
	typeNumber     = "number"
	typeInteger    = "integer"
	typeBoolean    = "boolean"
	typeObject     = "object"
	typeObjectList = "objectList"
	typeAny        = "any"
)

// serverOwned are the fields that every record has and no caller sets.
var serverOwned = []string{"_id", "itemtype", "created", "joeUpdated", "_rev", "_deleted"}

type summaryReader struct {
	name  string
	diags *spec.Diagnostics
}

func (r summaryReader) read(n *source.Node) *Summary {
	curated, raw := n.Get("summary"), n
	if !curated.Is(source.Object) {
		curated = nil
		if isSummary(n) {
			curated, raw = n, nil
		}
	}
	s := r.curated(curated)
	s.Pos = n.Pos
	s.Description = cmp.Or(s.Description, prose(first(raw, "info", "description")))
	if curated.Get("fields").Is(source.List) {
		return s
	}
	s.Fields, s.Open = r.derive(raw, n.Pos)
	return s
}

// isSummary tells a summary that stands alone from a full schema that has none.
func isSummary(n *source.Node) bool {
	fields := n.Get("fields")
	if fields != nil && !fields.Is(source.List) {
		return false
	}
	// Raw fields hold bare names, layout or the editor's keys, and seldom the type "string".
	raw, curated := false, false
	for _, f := range fields.Items() {
		raw = raw || f.Get("name") == nil || first(f, "values", "multiple") != nil
		curated = curated || slices.Contains([]string{typeString, typeInteger, typeAny, typeObject}, f.Get("type").Str()) ||
			first(f, "isArray", "isReference", "targetSchema", "enumValues", "const") != nil
	}
	keyed := first(n, "labelField", "relationships", "searchableFields", "allowedSorts", "joeManagedFields", "defaultSort", "purpose", "open") != nil
	if raw {
		return keyed && curated
	}
	return keyed || curated
}

func (r summaryReader) curated(n *source.Node) *Summary {
	s := &Summary{
		Name:             r.name,
		Description:      prose(n.Get("description")),
		Purpose:          prose(n.Get("purpose")),
		LabelField:       n.Get("labelField").Str(),
		SearchableFields: texts(n.Get("searchableFields")),
		AllowedSorts:     texts(n.Get("allowedSorts")),
		JoeManagedFields: texts(n.Get("joeManagedFields")),
		Fields:           []Field{},
		Open:             n.Get("open").True(),
	}
	if field := n.Get("defaultSort", "field").Str(); field != "" {
		s.DefaultSort = Sort{field, "asc"}
		if dir := n.Get("defaultSort", "dir"); dir != nil && (strings.HasPrefix(strings.ToLower(dir.Text), "desc") || dir.Text == "-1") {
			s.DefaultSort.Dir = "desc"
		}
	}
	for _, item := range n.Get("relationships", "outbound").Items() {
		if field := item.Get("field").Str(); r.named(field, item) {
			s.Relationships.Outbound = append(s.Relationships.Outbound,
				Relationship{field, cmp.Or(targets(item), "*"), cmp.Or(strings.ToLower(item.Get("cardinality").Str()), "one")})
		}
	}
	for _, item := range n.Get("fields").Items() {
		if item.Is(source.String) {
			item = with(with(object(item.Pos), "name", item), "type", text(typeAny, item.Pos))
		}
		if r.named(item.Get("name").Str(), item) {
			s.Fields = r.add(s.Fields, r.curatedField(item), item.Pos)
		}
	}
	return s
}

func (r summaryReader) named(path string, n *source.Node) bool {
	ok := !slices.Contains(strings.Split(path, "."), "")
	if !ok {
		r.diags.Warnf(n.Pos, "JOE_FIELD_NAME", "an entry of schema %q names no field and is left out; give it a name", r.name)
	}
	return ok
}

// add keeps one entry per name. An editor may show a field twice, in two ways.
func (r summaryReader) add(fields []Field, f Field, pos spec.Pos) []Field {
	i := slices.IndexFunc(fields, func(other Field) bool { return other.Name == f.Name })
	if i < 0 {
		return append(fields, f)
	}
	kept := &fields[i]
	if kept.Type != f.Type || kept.IsArray != f.IsArray || kept.Format != f.Format {
		r.diags.Notef(pos, "JOE_FIELD_LOOSE", "%s.%s is listed twice with different types, so it takes any value; list it once", r.name, f.Name)
		*kept = Field{Name: f.Name, Type: typeAny}
		return fields
	}
	kept.Required = kept.Required && f.Required
	if len(kept.EnumValues) == 0 || len(f.EnumValues) == 0 {
		kept.EnumValues = nil
	} else {
		kept.EnumValues = append(kept.EnumValues, f.EnumValues...)
	}
	return fields
}

func (r summaryReader) curatedField(n *source.Node) Field {
	name, kind := n.Get("name").Str(), n.Get("type").Str()
	f, known := storedAs[strings.ToLower(kind)]
	if !known || f.Type == "" {
		f.Type = typeAny
		if kind != "" {
			r.diags.Notef(n.PosOf("type"), "JOE_FIELD_LOOSE", "%s.%s has the unknown type %.40q, so it takes any value; use string, number, boolean or objectList", r.name, name, kind)
		}
	}
	f.Name = name
	f.Required, f.ReadOnly = n.Get("required").True(), n.Get("readOnly").True()
	f.Const = n.Get("const").Value()
	f.IsArray = f.IsArray || n.Get("isArray").True()
	f.TargetSchema = targets(n)
	f.IsReference = n.Get("isReference").True() || f.TargetSchema != ""
	f.EnumValues, _ = choices(n.Get("enumValues"), "")
	if format := n.Get("format").Str(); format == "date" || format == "date-time" {
		f.Format = format
	}
	f.Display, f.Comment = prose(n.Get("display")), help(n)
	return f
}

func targets(n *source.Node) string {
	target := n.Get("targetSchema")
	return cmp.Or(target.Str(), strings.Join(texts(target), "|"))
}

func help(n *source.Node) string { return sentences(prose(n.Get("comment")), prose(n.Get("tooltip"))) }

// prose returns text that is written for people: no function, and no template.
func prose(n *source.Node) string {
	if s := n.Str(); !IsFunction(s) && !strings.Contains(s, "${") {
		return strings.TrimSpace(s)
	}
	return ""
}

func sentences(a, b string) string {
	switch {
	case a == "" || b == "" || a == b:
		return cmp.Or(a, b)
	case strings.ContainsAny(a[len(a)-1:], ".!?:"):
		return a + " " + b
	}
	return a + ". " + b
}
