package validate

import (
	"cmp"
	"encoding/json"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/joinery-mcp/joinery/internal/text/suggest"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
	"github.com/joinery-mcp/joinery/spec/schema"
)

// A Fault is one way in which a value breaks its schema. Its message never
// repeats a string from the value.
type Fault struct {
	// Path holds the keys and indexes that lead to the faulty, unknown or missing member.
	Path    []string
	Keyword string
	Message string

	// allowed holds the values of a failed const or enum.
	allowed []any
}

// Field writes the path as callers see it, such as "items[2].name".
func (f Fault) Field() string {
	var b strings.Builder
	for i, step := range f.Path {
		if _, err := strconv.ParseUint(step, 10, 32); err == nil && i > 0 {
			b.WriteString("[" + step + "]")
			continue
		}
		if i > 0 {
			b.WriteByte('.')
		}
		b.WriteString(step)
	}
	return b.String()
}

func (f Fault) String() string { return strings.TrimPrefix(f.Field()+": "+f.Message, ": ") }

func (v *Validator) faults(e *jsonschema.ValidationError, value any) []Fault {
	faults := v.collect(e, value)
	slices.SortFunc(faults, func(a, b Fault) int {
		return cmp.Or(slices.Compare(a.Path, b.Path), strings.Compare(a.Message, b.Message))
	})
	return slices.CompactFunc(faults, func(a, b Fault) bool {
		return a.Message == b.Message && slices.Equal(a.Path, b.Path)
	})
}

func (v *Validator) collect(e *jsonschema.ValidationError, value any) []Fault {
	path := split(e.InstanceLocation)
	s, keyword := v.locate(e)
	switch {
	case s != nil && len(path) > 0 && (keyword == "enum" || keyword == "const") && checksName(e):
		return []Fault{{Path: path, Keyword: "propertyNames", Message: "is unknown; " + suggest.Hint(path[len(path)-1], allowedNames(s))}}
	case len(e.Causes) == 0 || strings.HasSuffix(keyword, "Contains"):
		return explain(Fault{Path: path, Keyword: keyword, Message: e.Message}, s, at(value, path))
	case (keyword == "anyOf" || keyword == "oneOf") && e.Message == keyword+" failed":
		return v.nearestBranch(e, path, value)
	}
	var faults []Fault
	for _, cause := range e.Causes {
		faults = append(faults, v.collect(cause, value)...)
	}
	return faults
}

// checksName reports whether e is about a member's name, rather than its value.
func checksName(e *jsonschema.ValidationError) bool {
	return strings.Contains(strings.ReplaceAll(e.KeywordLocation, "/properties/propertyNames", ""), "/propertyNames/")
}

func allowedNames(s *schema.Schema) []string {
	if s.Const != nil {
		return texts([]any{*s.Const})
	}
	return texts(s.Enum)
}

// nearestBranch reports on the branch of a union that the value came closest
// to: one of its type, without a failed tag, with the fewest faults.
func (v *Validator) nearestBranch(e *jsonschema.ValidationError, path []string, value any) []Fault {
	const wrongTag, wrongType = 1 << 10, 1 << 20
	var best []Fault
	bestCost := -1
	branches := make([][]Fault, len(e.Causes))
	for i, branch := range e.Causes {
		faults := v.collect(branch, value)
		branches[i] = faults
		cost := len(faults)
		for _, f := range faults {
			if f.Keyword == "type" && len(f.Path) == len(path) {
				cost += wrongType
			} else if f.allowed != nil && len(f.Path) <= len(path)+1 {
				cost += wrongTag
			}
		}
		if bestCost < 0 || cost < bestCost {
			best, bestCost = faults, cost
		}
	}
	if s, _ := v.locate(e); bestCost >= wrongType && s != nil {
		return []Fault{{Path: path, Keyword: "type", Message: "expected " + s.Admits(v.defs).String() + ", but got " + schema.TypeOf(at(value, path)).String()}}
	}
	for _, f := range best {
		if tags := everyTag(branches, f.Path); tags != nil {
			return []Fault{notAllowed(f, tags, at(value, f.Path))}
		}
	}
	return best
}

// everyTag returns the values that the branches allow at path, if each of them
// refused the one that is there.
func everyTag(branches [][]Fault, path []string) (tags []any) {
	for _, faults := range branches {
		i := slices.IndexFunc(faults, func(f Fault) bool { return f.allowed != nil && slices.Equal(f.Path, path) })
		if i < 0 {
			return nil
		}
		tags = append(tags, faults[i].allowed...)
	}
	return tags
}

func notAllowed(f Fault, allowed []any, value any) Fault {
	f.allowed, f.Message = allowed, "is not an allowed value; "+suggest.Hint(texts([]any{value})[0], texts(allowed))
	return f
}

// locate finds the schema and keyword that raised e.
func (v *Validator) locate(e *jsonschema.ValidationError) (*schema.Schema, string) {
	_, fragment, _ := strings.Cut(e.AbsoluteKeywordLocation, "#")
	steps, s := split(fragment), v.root
	if len(steps) >= 2 && steps[0] == "$defs" {
		s, steps = v.defs(steps[1]), steps[2:]
	}
	if len(steps) == 0 || e.Message == "not allowed" {
		return nil, ""
	}
	var pointer strings.Builder
	for _, step := range steps[:len(steps)-1] {
		pointer.WriteString("/" + schema.EscapeToken(step))
	}
	return s.At(pointer.String()), steps[len(steps)-1]
}

// explain rewords the validator's message so that it names the member at fault.
func explain(f Fault, s *schema.Schema, value any) []Fault {
	if s == nil {
		return []Fault{f}
	}
	object, _ := value.(map[string]any)
	var faults []Fault
	member := func(name, message string) {
		faults = append(faults, Fault{Path: append(slices.Clip(f.Path), name), Keyword: f.Keyword, Message: message})
	}
	switch f.Keyword {
	case "required":
		for _, name := range s.Required {
			if _, ok := object[name]; !ok {
				member(name, "is required")
			}
		}
		return faults
	case "additionalProperties":
		const suggested = 20
		known := jsonvalue.Keys(s.Properties)
		for _, name := range jsonvalue.Keys(object) {
			switch {
			case declares(s, name):
			case len(faults) < suggested:
				member(name, "is unknown; "+suggest.Hint(name, known))
			default:
				member(name, "is unknown")
			}
		}
		return faults
	case "format":
		f.Message = "must be a valid " + s.Format
	case "enum":
		if _, isText := value.(string); isText {
			return []Fault{notAllowed(f, s.Enum, value)}
		}
		f.allowed = s.Enum
	case "const":
		f.allowed = []any{*s.Const}
	case "pattern":
		f.Message = "must match " + s.Pattern
	case "not":
		f.Message = "has a form that the contract rules out"
	}
	return []Fault{f}
}

func declares(s *schema.Schema, name string) bool {
	for pattern := range s.PatternProperties {
		if matched, _ := regexp.MatchString(pattern, name); matched {
			return true
		}
	}
	return s.Properties[name] != nil
}

func texts(values []any) []string {
	out := make([]string, len(values))
	for i, v := range values {
		var ok bool
		out[i], ok = v.(string)
		if !ok {
			data, _ := jsonvalue.Encode(v)
			out[i] = string(data)
		}
	}
	return out
}

// split undoes the validator's escaping of a JSON pointer.
func split(pointer string) []string {
	steps := strings.Split(pointer, "/")[1:]
	for i, step := range steps {
		if plain, err := url.PathUnescape(step); err == nil {
			steps[i] = schema.UnescapeToken(plain)
		}
	}
	return steps
}

func at(value any, path []string) any {
	for _, step := range path {
		switch v := value.(type) {
		case map[string]any:
			value = v[step]
		case []any:
			if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(v) {
				value = v[i]
			}
		}
	}
	return value
}

// longNumber finds a number on which the validator would panic or stall.
func longNumber(value any) (path []string, found bool) {
	switch v := value.(type) {
	case json.Number:
		return nil, !jsonvalue.Short(v)
	case map[string]any:
		for key, member := range v {
			if path, found := longNumber(member); found {
				return append([]string{key}, path...), true
			}
		}
	case []any:
		for i, item := range v {
			if path, found := longNumber(item); found {
				return append([]string{strconv.Itoa(i)}, path...), true
			}
		}
	}
	return nil, false
}
