package history

import (
	"encoding/json"
	"maps"
	"reflect"

	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

// What makes a value large. Each is judged by itself, and a large part counts as one
// value in whatever holds it, so that the size of a hidden part does not decide how
// the rest is shown.
const (
	// longField and longText are bytes of text: in an outer field, and inside one.
	longField, longText = 2000, 400
	// longList counts members.
	longList = 20
	// manyValues counts the values in a list or object, at any depth.
	manyValues = 200
)

// A delta is what a write did to one value, or to one stretch of a list or text.
type delta struct {
	// Before and After are whole. One is absent for what was added or removed.
	Before json.RawMessage `json:"before,omitempty"`
	After  json.RawMessage `json:"after,omitempty"`
	// Same did not change, and is kept for a reader's sake.
	Same json.RawMessage `json:"same,omitempty"`
	// Skip counts the members of a list, or bytes of a text, that did not change
	// and are not kept.
	Skip int `json:"skip,omitempty"`

	Object map[string]delta `json:"object,omitzero"`
	List   []delta          `json:"list,omitzero"`
	Text   []delta          `json:"text,omitzero"`
	// Large says that Object or List keeps only the members that changed.
	Large bool `json:"large,omitempty"`
}

// A store holds only open JSON, which always encodes and decodes.

func encode(value any) json.RawMessage {
	data, _ := jsonvalue.Encode(value)
	return data
}

func decode(data json.RawMessage) any {
	value, _ := jsonvalue.Decode(data)
	return value
}

func isText(value any, longest int) bool {
	text, ok := value.(string)
	return ok && len(text) <= longest
}

// An extent is the size of a value.
type extent struct {
	values int
	// large is about the value itself, and holdsLarge also about its parts.
	large, holdsLarge bool
}

func measure(value any) extent {
	e := extent{values: 1}
	add := func(member any) {
		inner := measure(member)
		e.values, e.holdsLarge = e.values+inner.values, e.holdsLarge || inner.holdsLarge
	}
	switch value := value.(type) {
	case string:
		e.large = len(value) > longText
	case []any:
		e.large = len(value) > longList
		for i := 0; i < len(value) && !e.large; i++ {
			add(value[i])
		}
	case map[string]any:
		for _, member := range value {
			add(member)
		}
	}
	if e.large || e.values > manyValues {
		return extent{values: 1, large: true, holdsLarge: true}
	}
	return e
}

func keptWhole(before, after any) bool {
	return reflect.TypeOf(before) != reflect.TypeOf(after) || !measure(before).holdsLarge || !measure(after).holdsLarge
}

func diff(before, after any) delta {
	if keptWhole(before, after) {
		if reflect.DeepEqual(before, after) {
			return delta{Same: encode(after)}
		}
		return delta{Before: encode(before), After: encode(after)}
	}
	large := measure(before).large && measure(after).large
	switch before := before.(type) {
	case map[string]any:
		return delta{Object: diffObjects(before, after.(map[string]any), large), Large: large}
	case []any:
		return delta{List: diffLists(before, after.([]any), large), Large: large}
	default:
		return delta{Text: diffTexts(before.(string), after.(string))}
	}
}

func diffObjects(before, after map[string]any, large bool) map[string]delta {
	members := map[string]delta{}
	for name, is := range after {
		if was, existed := before[name]; !existed {
			members[name] = delta{After: encode(is)}
		} else if !large || !reflect.DeepEqual(was, is) {
			members[name] = diff(was, is)
		}
	}
	for name, was := range before {
		if _, stays := after[name]; !stays {
			members[name] = delta{Before: encode(was)}
		}
	}
	return members
}

func diffLists(before, after []any, large bool) []delta {
	var members []delta
	pair := func(was, is any, same bool) {
		switch last := len(members) - 1; {
		case !large || !same:
			members = append(members, diff(was, is))
		case last >= 0 && members[last].Skip > 0:
			members[last].Skip++
		default:
			members = append(members, delta{Skip: 1})
		}
	}
	same := func(i, j int) bool { return reflect.DeepEqual(before[i], after[j]) }
	i, j := 0, 0
	end := hunk{len(before), len(before), len(after), len(after)}
	for _, h := range append(align(len(before), len(after), same), end) {
		for ; i < h.beforeEnd && j < h.afterEnd; i, j = i+1, j+1 {
			pair(before[i], after[j], i < h.before || same(i, j))
		}
		for ; i < h.beforeEnd; i++ {
			members = append(members, delta{Before: encode(before[i])})
		}
		for ; j < h.afterEnd; j++ {
			members = append(members, delta{After: encode(after[j])})
		}
	}
	return members
}

// added and removed are about a whole member of a list or object.
func (d delta) added() bool   { return d.Before == nil && d.After != nil }
func (d delta) removed() bool { return d.Before != nil && d.After == nil }

// revert returns the value before the write, from exactly the one after it.
func (d delta) revert(after any) any {
	switch {
	case d.Before != nil:
		return decode(d.Before)
	case d.Object != nil:
		return revertObject(d.Object, after.(map[string]any))
	case d.List != nil:
		return revertList(d.List, after.([]any))
	case d.Text != nil:
		return revertText(d.Text, after.(string))
	}
	return after
}

func revertObject(members map[string]delta, after map[string]any) map[string]any {
	before := maps.Clone(after)
	for name, d := range members {
		if d.added() {
			delete(before, name)
		} else {
			before[name] = d.revert(after[name])
		}
	}
	return before
}

func revertList(members []delta, after []any) []any {
	before := make([]any, 0, len(after))
	for _, d := range members {
		switch {
		case d.Skip > 0:
			before, after = append(before, after[:d.Skip]...), after[d.Skip:]
		case d.removed():
			before = append(before, decode(d.Before))
		case d.added():
			after = after[1:]
		default:
			before, after = append(before, d.revert(after[0])), after[1:]
		}
	}
	return before
}
