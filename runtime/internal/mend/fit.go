package mend

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/joinery-mcp/joinery/internal/shape"
	"github.com/joinery-mcp/joinery/internal/validate"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
	"github.com/joinery-mcp/joinery/spec/schema"
)

// Empty turns, in place, Go's nil lists and maps into empty ones.
func (m Mender) Empty(v any) any { return (&fitter{keepWithheld: true}).value(m.Shape, v, newPath()) }

// Settle finishes a handler's output: as Empty, and members that the caller's
// view withholds are dropped.
func (m Mender) Settle(v any) any { return (&fitter{}).value(m.Shape, v, newPath()) }

// Fit makes data that we do not own meet its contract, in place: unambiguous
// spellings are converted, and what still does not fit is left out. It returns
// the fields that it left out, and any fault that leaving out cannot mend.
func (m Mender) Fit(v map[string]any, validator *validate.Validator) (leftOut []string, faults []validate.Fault) {
	const rounds = 16
	f := fitter{foreign: true}
	f.value(m.Shape, v, newPath())
	for range rounds {
		faults = validator.Check(v)
		if !f.prune(v, faults) {
			break
		}
	}
	return jsonvalue.Keys(f.leftOut), faults
}

type fitter struct {
	foreign, keepWithheld bool
	leftOut               map[string]bool
}

func (f *fitter) value(sh *shape.Shape, v any, path []string) any {
	if sh == shape.Anything() {
		return v
	}
	switch {
	case sh.Types.Has(schema.TypeOf(v)):
	case v == nil && sh.Types.Has(schema.Array):
		v = []any{}
	case v == nil && sh.Types.Has(schema.Object):
		v = map[string]any{}
	case v != nil && f.foreign:
		v = convert(v, sh)
	}
	switch v := v.(type) {
	case json.Number:
		return plainInteger(v, sh)
	case []any:
		for i := range v {
			v[i] = f.value(sh.Items(), v[i], path)
		}
	case map[string]any:
		for _, name := range sh.Withheld {
			if !f.keepWithheld {
				delete(v, name)
			}
		}
		for name, value := range v {
			switch member := cmp.Or(sh.Member(name), nothing); {
			case f.foreign && value == nil && meansAbsent(sh, name, member):
				delete(v, name)
			case f.foreign && member.Types == 0:
				delete(v, name)
				f.leave(append(path, name))
			default:
				v[name] = f.value(member, value, append(path, name))
			}
		}
	}
	return v
}

// leave notes a field once, whichever list items held it.
func (f *fitter) leave(path []string) {
	if f.leftOut == nil {
		f.leftOut = map[string]bool{}
	}
	f.leftOut[strings.Join(path, ".")] = true
}

// dropped marks a member or item until sweep removes it, so that the indexes of
// other faults stay true meanwhile.
type dropped struct{}

// prune removes what each fault points at, and reports whether there was any.
func (f *fitter) prune(root map[string]any, faults []validate.Fault) (pruned bool) {
	for _, fault := range faults {
		path := fault.Path
		if fault.Keyword == "required" {
			path = path[:len(path)-1]
		}
		if names, ok := mark(root, path); ok {
			f.leave(names)
			pruned = true
		}
	}
	if pruned {
		sweep(root)
	}
	return pruned
}

func mark(v any, path []string) (names []string, ok bool) {
	for i, step := range path {
		last := i == len(path)-1
		switch parent := v.(type) {
		case map[string]any:
			names = append(names, step)
			if last {
				parent[step] = dropped{}
				return names, true
			}
			v = parent[step]
		case []any:
			index, err := strconv.Atoi(step)
			if err != nil || index >= len(parent) {
				return nil, false
			}
			if last {
				parent[index] = dropped{}
				return append(names, "["+step+"]"), true
			}
			v = parent[index]
		}
	}
	return nil, false
}

func sweep(v any) any {
	switch v := v.(type) {
	case map[string]any:
		for name, member := range v {
			if member == (dropped{}) {
				delete(v, name)
			} else {
				v[name] = sweep(member)
			}
		}
	case []any:
		for i := range v {
			v[i] = sweep(v[i])
		}
		return slices.DeleteFunc(v, func(item any) bool { return item == dropped{} })
	}
	return v
}
