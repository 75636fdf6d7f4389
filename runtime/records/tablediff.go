package records

import (
	"maps"
	"slices"

	"github.com/joinery-mcp/joinery/internal/resource"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

// carryOver makes a handler's edit to the object that was read. Before and after have
// been through the handler's type, which drops the keys that it lacks and adds zeros.
func carryOver(read, before, after map[string]any, path string) (map[string]any, error) {
	edited := maps.Clone(read)
	was, is := difference(before, after)
	for _, name := range jsonvalue.Keys(replaceFields(was, nil, is)) {
		value, err := carryOverValue(read[name], was[name], is[name], resource.Join(path, name))
		if err != nil {
			return nil, err
		}
		edited[name] = value
		if value == nil {
			delete(edited, name)
		}
	}
	return edited, nil
}

func carryOverValue(read, before, after any, path string) (any, error) {
	switch read := read.(type) {
	case map[string]any:
		was, _ := before.(map[string]any)
		if is, ok := after.(map[string]any); ok {
			return carryOver(read, was, is, path)
		}
	case []any:
		was, _ := before.([]any)
		if is, ok := after.([]any); ok && len(was) == len(read) {
			return carryOverList(read, was, is, path)
		}
	}
	if dropsParts(read, before) {
		return nil, wouldLose(path)
	}
	return after, nil
}

// carryOverList gives each member that the handler left alone the form in which it was
// read. Nothing tells an edited member from a new one, so neither inherits a part that the
// handler did not see.
func carryOverList(read, before, after []any, path string) ([]any, error) {
	places := map[string][]int{}
	for i, member := range before {
		key := canonical(member)
		places[key] = append(places[key], i)
	}
	list, added := slices.Clone(after), map[int]bool{}
	for i, member := range after {
		if key := canonical(member); len(places[key]) > 0 {
			list[i], places[key] = read[places[key][0]], places[key][1:]
		} else {
			added[i] = true
		}
	}
	for _, i := range slices.Concat(slices.Collect(maps.Values(places))...) {
		if len(added) > 0 && dropsParts(read[i], before[i]) {
			return nil, wouldLose(path)
		}
		if added[i] && len(after) == len(before) {
			edited, err := carryOverValue(read[i], before[i], after[i], path)
			if err != nil {
				return nil, err
			}
			list[i] = edited
		}
	}
	return list, nil
}

// dropsParts reports whether something inside a value did not reach the handler.
func dropsParts(read, held any) bool {
	switch read := read.(type) {
	case map[string]any:
		object, _ := held.(map[string]any)
		for name, member := range read {
			if member != nil && object[name] == nil || dropsParts(member, object[name]) {
				return true
			}
		}
	case []any:
		list, _ := held.([]any)
		for i, member := range read {
			if i >= len(list) || dropsParts(member, list[i]) {
				return true
			}
		}
	}
	return false
}

func wouldLose(path string) error {
	return invalid(path, "has parts that this tool cannot read, and its change would lose them; change it field by field with an update, or with each in a list")
}

// changed returns the patch that turns one object into another.
func changed(before, after map[string]any, path string) (set map[string]any, unset []string) {
	was, set := difference(before, after)
	for _, name := range jsonvalue.Keys(was) {
		old, wasObject := was[name].(map[string]any)
		if inner, ok := set[name].(map[string]any); ok && wasObject {
			var cleared []string
			set[name], cleared = changed(old, inner, resource.Join(path, name))
			unset = append(unset, cleared...)
		} else if set[name] == nil {
			delete(set, name)
			unset = append(unset, resource.Join(path, name))
		}
	}
	return set, unset
}
