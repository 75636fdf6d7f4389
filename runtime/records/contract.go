package records

import (
	"cmp"
	"slices"

	"github.com/joinery-mcp/joinery/internal/resource"
	"github.com/joinery-mcp/joinery/internal/shape"
	"github.com/joinery-mcp/joinery/internal/validate"
	"github.com/joinery-mcp/joinery/runtime/internal/mend"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/schema"
)

// A contract tells what the typed tools leave out of an itemtype's lists when they
// return a record. It compiles the schema of a list on first use.
type contract struct {
	view *view
	// compiled is the itemtype as it was when those tools were generated.
	compiled *spec.Resource
	fitters  map[contractPlace]fitter
}

// A contractPlace is a list, or one of its members.
type contractPlace struct {
	list   string
	member bool
}

// A fitter fits an object whose only key is fitted.
type fitter struct {
	mend.Mender
	validator *validate.Validator
}

const fitted = "value"

// contract returns nil for a caller who reads records as open JSON, or through a Table.
func (s *Session) contract(v *view) *contract {
	if !s.typed {
		return nil
	}
	i := slices.IndexFunc(s.compiled.Resources, func(r *spec.Resource) bool { return r.Name == v.Name })
	if i < 0 {
		return nil
	}
	return &contract{v, s.compiled.Resources[i], map[contractPlace]fitter{}}
}

// fit returns what is left of a value, which it may change, or false if nothing is.
func (c *contract) fit(value any, at contractPlace) (any, bool, error) {
	f, ok := c.fitters[at]
	if !ok {
		var err error
		if f, err = c.compile(at); err != nil {
			return nil, false, err
		}
		c.fitters[at] = f
	}
	holder := map[string]any{fitted: value}
	f.Fit(holder, f.validator)
	value, ok = holder[fitted]
	return value, ok, nil
}

func (c *contract) compile(at contractPlace) (fitter, error) {
	defs := c.compiled.Defs
	sh := cmp.Or(shapeAt(shape.Declared(defs(c.compiled.Def), defs), at.list), shape.Anything())
	if at.member {
		sh = sh.Items()
	}
	hides := func(inner string) bool { return c.view.access.Hidden(resource.Join(at.list, inner)) }
	redactor := resource.NewRedactor(defs, nil)
	visible := redactor.Redact(sh.Schema, &resource.Mask{Hides: hides, Named: c.view.namedInside(at.list)})
	holder := &schema.Schema{Type: schema.Object, Properties: map[string]*schema.Schema{fitted: visible}}
	validator, err := validate.Compile(holder, redactor.Def)
	return fitter{mend.Mender{Shape: shape.Admitted(holder, redactor.Def)}, validator}, err
}

// shapeAt is [shape.Shape.At] for a path whose keys may have dots.
func shapeAt(sh *shape.Shape, path string) *shape.Shape {
	fields := sh.Element().Fields()
	if fields[path] != nil {
		return fields[path]
	}
	for _, i := range dots(path) {
		if outer := fields[path[:i]]; outer != nil {
			return shapeAt(outer, path[i+1:])
		}
	}
	return sh.At(path)
}
