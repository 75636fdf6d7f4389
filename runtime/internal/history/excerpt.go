package history

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

// ellipsis stands for what an excerpt leaves out.
const ellipsis = "…"

// Excerpts returns the large fields before and after, as far as they changed for a
// reader. Visible returns what that reader may see of a document. Partial says that
// some of what they may see is left out.
func (c Change) Excerpts(visible func(map[string]any) map[string]any) (before, after map[string]any, partial bool) {
	before, after = map[string]any{}, map[string]any{}
	record := lens(func(value any) (any, bool) { return visible(value.(map[string]any)), true })
	for name, e := range c.Edits {
		if x := e.excerpt(record.member(name)); x.changed() {
			x.putIn(before, after, name)
			partial = partial || x.partial
		}
	}
	return before, after, partial
}

// A lens returns what a reader sees of a value at one place in a record, if anything.
type lens func(value any) (seen any, ok bool)

func (see lens) member(name string) lens {
	return func(value any) (any, bool) {
		seen, _ := see(map[string]any{name: value})
		if list, ok := seen.([]any); ok && len(list) == 1 { // a lone object where the schema has a list
			seen = list[0]
		}
		object, _ := seen.(map[string]any)
		member, ok := object[name]
		return member, ok
	}
}

func (see lens) item(value any) (any, bool) {
	seen, _ := see([]any{value})
	if list, _ := seen.([]any); len(list) == 1 {
		return list[0], true
	}
	return nil, false
}

// An excerpt is what a reader sees of a delta. Each side holds one value, or none.
type excerpt struct {
	before, after []any
	partial       bool
}

func (x excerpt) changed() bool { return !jsonvalue.Equal(x.before, x.after) }

func (x excerpt) putIn(before, after map[string]any, name string) {
	for _, value := range x.before {
		before[name] = value
	}
	for _, value := range x.after {
		after[name] = value
	}
}

func (see lens) side(value any) []any {
	if seen, ok := see(value); ok {
		return []any{seen}
	}
	return nil
}

func (see lens) whole(data json.RawMessage) []any {
	if data == nil {
		return nil
	}
	return see.side(decode(data))
}

func (d delta) excerpt(see lens) excerpt {
	switch {
	case d.Same != nil:
		same := see.whole(d.Same)
		return excerpt{before: same, after: same}
	case d.Text != nil:
		return d.textExcerpt(see)
	case d.Object != nil && see.side(map[string]any{}) != nil:
		return d.objectExcerpt(see)
	case d.List != nil && see.side([]any{}) != nil:
		return d.listExcerpt(see)
	}
	return excerpt{before: see.whole(d.Before), after: see.whole(d.After)}
}

func (d delta) textExcerpt(see lens) excerpt {
	var before, after strings.Builder
	partial := false
	for _, stretch := range d.Text {
		same := decodeText(stretch.Same)
		if stretch.Skip > 0 {
			same, partial = ellipsis, true
		}
		before.WriteString(same + decodeText(stretch.Before))
		after.WriteString(same + decodeText(stretch.After))
	}
	x := excerpt{before: see.side(before.String()), after: see.side(after.String())}
	x.partial = partial && x.after != nil
	return x
}

func (d delta) objectExcerpt(see lens) excerpt {
	before, after, partial := map[string]any{}, map[string]any{}, d.Large
	if d.Large {
		before[ellipsis], after[ellipsis] = "other members", "other members"
	}
	for name, member := range d.Object {
		if x := member.excerpt(see.member(name)); !d.Large || x.changed() {
			x.putIn(before, after, name)
			partial = partial || x.partial
		}
	}
	return excerpt{[]any{before}, []any{after}, partial}
}

// listExcerpt gives no places in a large list: among members that look alike, those
// would depend on what is hidden.
func (d delta) listExcerpt(see lens) excerpt {
	before, after, others, partial := []any{}, []any{}, 0, d.Large
	for _, member := range d.List {
		switch x := member.excerpt(see.item); {
		case member.Skip > 0:
			others += member.Skip
		case d.Large && !x.changed():
			others++
		default:
			before, after, partial = append(before, x.before...), append(after, x.after...), partial || x.partial
		}
	}
	if !d.Large {
		return excerpt{[]any{before}, []any{after}, partial}
	}
	removed, added := subtract(before, after), subtract(after, before)
	moved := len(before) - len(removed)
	was := fmt.Sprintf("%s %d other members", ellipsis, others+moved)
	is := was
	if moved > 0 {
		is += ", in a new order"
	}
	return excerpt{[]any{slices.Insert(removed, 0, any(was))}, []any{slices.Insert(added, 0, any(is))}, true}
}

// subtract returns the members of a list that others does not match, one for one.
func subtract(list, others []any) (rest []any) {
	unmatched := map[string]int{}
	for _, member := range others {
		unmatched[string(encode(member))]++
	}
	for _, member := range list {
		if key := string(encode(member)); unmatched[key] > 0 {
			unmatched[key]--
		} else {
			rest = append(rest, member)
		}
	}
	return rest
}
