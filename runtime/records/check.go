package records

import (
	"maps"
	"strconv"

	"github.com/joinery-mcp/joinery/internal/resource"
	"github.com/joinery-mcp/joinery/internal/validate"
	"github.com/joinery-mcp/joinery/runtime"
)

// A fault is one way in which a record breaks its itemtype's schema.
type fault struct {
	validate.Fault
	// path has no list indexes.
	path string
	// key is the same for a fault that a write leaves as it was.
	key string
}

// faults validates what the caller sees of a record by what they see of its schema,
// so that the answer cannot depend on the rest.
func (v *view) faults(fields map[string]any) ([]fault, error) {
	validator, err := v.validator()
	if err != nil {
		return nil, err
	}
	content := v.content(fields)
	if v.JOE {
		maps.DeleteFunc(content, func(_ string, value any) bool { return value == "" })
	}
	var faults []fault
	for _, found := range validator.Check(content) {
		f, value := fault{Fault: found}, any(content)
		for _, step := range f.Path {
			if list, ok := value.([]any); ok {
				i, _ := strconv.Atoi(step)
				value = list[min(i, len(list)-1)]
			} else {
				object, _ := value.(map[string]any)
				value, f.path = object[step], resource.Join(f.path, step)
			}
		}
		if f.path != "" && (v.hidden(f.path) || resource.Owned(v.Resource, f.path)) {
			continue
		}
		// The validator's own words for these may name a hidden field.
		if f.Keyword == "additionalProperties" || f.Keyword == "unevaluatedProperties" || f.Keyword == "propertyNames" {
			f.Message = "is not a field"
		}
		f.key = f.path + " " + f.Message
		if !isNested(value) {
			f.key += canonical(value)
		}
		faults = append(faults, f)
	}
	return faults, nil
}

// validate refuses the faults that an edit brings, and warns of those it found.
func (d *draft) validate(e *edit) error {
	faults, err := e.faults(e.after)
	if err != nil || len(faults) == 0 {
		return err
	}
	old := map[string]int{}
	if e.action != Create {
		before, _ := e.faults(e.before.Fields)
		for _, f := range before {
			old[f.key]++
		}
	}
	p := patcher{view: e.view}
	for _, f := range faults {
		switch missing := f.Keyword == "required"; {
		case missing && resource.Within(f.path, e.ReadOnly...):
			// The server's own code fills these, in a hook or later.
		case old[f.key] > 0:
			old[f.key]--
			d.caller.Warn("%s %s already broke its schema, and this write leaves that as it is: %s %s", e.Name, quote(e.id), f.path, f.Message)
		case missing && e.locked(f.path):
			p.fault(f.Field(), "is required, and you may not set it")
			p.err.Code = runtime.Forbidden
		case f.path == "":
			p.fault(e.Name, "%s", f.Message)
		default:
			p.fault(f.Field(), "%s", f.Message)
		}
	}
	if p.err != nil {
		return p.err
	}
	return nil
}
