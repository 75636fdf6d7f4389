package history_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/joinery-mcp/joinery/runtime/internal/history"
	"github.com/joinery-mcp/joinery/runtime/internal/table"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

type object = map[string]any

// stored returns the change between two values of a field as it comes back from a
// store, and its size there.
func stored(t *testing.T, before, after any) (history.Change, int) {
	t.Helper()
	row := table.Row[history.Entry]{Value: history.Entry{Change: history.Diff(object{"f": before}, object{"f": after})}}
	entry, err := history.Table(nil).Entry(row)
	if err != nil {
		t.Fatal(err)
	}
	var read history.Entry
	if err := jsonvalue.Into(entry.Value, &read); err != nil {
		t.Fatal(err)
	}
	return read.Change, len(entry.Value)
}

type random struct{ *rand.Rand }

func (r random) text(words int) string {
	var text strings.Builder
	for range words {
		text.WriteString([]string{"oak ", "é", "è", "木", "🪚", "<b>", "\x00", "\n", "ash"}[r.IntN(9)])
	}
	return text.String()
}

func (r random) value(depth int) any {
	size := []int{0, 2, 4, 25}[r.IntN(4)]
	switch kind := r.IntN(5); {
	case kind == 0:
		return r.text(size * size * depth)
	case depth == 0 || kind == 1:
		return []any{nil, true, "", json.Number("1"), json.Number("1.0")}[r.IntN(5)]
	case kind == 2:
		members := object{}
		for range size {
			members[r.text(2)] = r.value(depth - 1)
		}
		return members
	}
	list := []any{}
	for range size {
		list = append(list, r.value(depth-1))
	}
	return list
}

// edit changes a value in place, or returns another.
func (r random) edit(value any) any {
	switch value := value.(type) {
	case string:
		letters := []rune(value)
		at := r.IntN(len(letters) + 1)
		return string(letters[:at]) + r.text(r.IntN(3)) + string(letters[min(len(letters), at+r.IntN(3)):])
	case []any:
		at := r.IntN(len(value) + 1)
		if at == len(value) || r.IntN(4) == 0 {
			return slices.Insert(value, at, r.value(1))
		}
		if r.IntN(3) == 0 {
			return slices.Delete(value, at, at+1)
		}
		value[at] = r.edit(value[at])
		return value
	case object:
		names := append(jsonvalue.Keys(value), "new")
		if name := names[r.IntN(len(names))]; r.IntN(4) == 0 {
			delete(value, name)
		} else {
			value[name] = r.edit(value[name])
		}
		return value
	}
	return r.value(1)
}

func TestEveryChangeRevertsToTheStoredSpelling(t *testing.T) {
	edits := 0
	for seed := range uint64(1500) {
		r := random{rand.New(rand.NewPCG(seed, 0))}
		before := r.value(3)
		after := jsonvalue.Clone(before)
		for range 1 + r.IntN(8) {
			after = r.edit(after)
		}

		change, _ := stored(t, before, after)
		got, complete := change.Revert(object{"f": after})

		if !complete || !reflect.DeepEqual(got, object{"f": before}) {
			t.Fatalf("seed %d: reverting gives %v, want %v", seed, got["f"], before)
		}
		edits += len(change.Edits)
	}
	if edits < 300 {
		t.Errorf("only %d changes were of large values", edits)
	}
}

func members(from, to int) (list []any) {
	for i := from; i < to; i++ {
		list = append(list, object{"n": json.Number(fmt.Sprint(i))})
	}
	return list
}

func TestASmallChangeOfALargeValueIsSmall(t *testing.T) {
	page, blob, wide := strings.Repeat("<p>Plane the door.</p>", 50_000), strings.Repeat("x", 1<<20), object{}
	for i := range 5000 {
		wide[fmt.Sprint("key", i)] = "value"
	}
	wider := jsonvalue.Clone(wide).(object)
	wider["new"] = true
	patched := members(0, 5000)
	patched[7], patched[4000] = object{"n": nil}, object{"n": false}
	for name, c := range map[string][2]any{
		"an add":             {members(0, 5000), members(0, 5001)},
		"a queue":            {members(0, 5000), members(1, 5001)},
		"two members":        {members(0, 5000), patched},
		"a nested list":      {object{"a": object{"b": members(0, 5000)}}, object{"a": object{"b": members(0, 4999)}}},
		"a wide object":      {wide, wider},
		"beside a long text": {[]any{object{"body": page}}, []any{object{"body": page, "seen": true}, "more"}},
		"both ends of text":  {"Monday " + page + " open", "Friday " + page + " done"},
		"text without words": {blob, blob[:500] + "y" + blob[500:]},
	} {
		change, size := stored(t, c[0], c[1])

		if got, _ := change.Revert(object{"f": c[1]}); size > 800 || !reflect.DeepEqual(got["f"], c[0]) {
			t.Errorf("%s takes %d bytes, or does not revert", name, size)
		}
	}
}

func TestAWholeRewriteReverts(t *testing.T) {
	r := random{rand.New(rand.NewPCG(1, 0))}
	for _, c := range [][2]any{{r.text(50_000), r.text(50_000)}, {members(0, 3000), members(3000, 5000)}} {
		change, _ := stored(t, c[0], c[1])

		if got, _ := change.Revert(object{"f": c[1]}); !reflect.DeepEqual(got["f"], c[0]) {
			t.Errorf("a rewritten %T does not revert", c[0])
		}
	}
}

func TestAFieldThatChangedUnrecordedIsNotReverted(t *testing.T) {
	change, _ := stored(t, members(0, 50), members(0, 51))
	current := object{"f": members(1, 52)}

	got, complete := change.Revert(current)

	if complete || !reflect.DeepEqual(got, current) {
		t.Errorf("got %v, complete: %t", got, complete)
	}
}

func TestExcerpts(t *testing.T) {
	filler := strings.Repeat("-", 3000)
	for _, c := range []struct {
		before, after any
		want          string
	}{
		{members(0, 50), members(1, 51), `[["… 49 other members",{"n":0}],["… 49 other members",{"n":50}]]`},
		{members(0, 50), append(members(1, 50), members(0, 1)...), `[["… 50 other members"],["… 50 other members, in a new order"]]`},
		{"oak" + filler, "elm" + filler, `["oak` + filler[:40] + `…","elm` + filler[:40] + `…"]`},
		{
			object{"by": "ann", "log": members(0, 50)}, object{"by": "bo", "log": members(0, 50)},
			`[{"by":"ann","log":["… 50 other members"]},{"by":"bo","log":["… 50 other members"]}]`,
		},
	} {
		change, _ := stored(t, c.before, c.after)

		before, after, partial := change.Excerpts(func(fields object) object { return fields })

		if got, _ := jsonvalue.Encode([]any{before["f"], after["f"]}); string(got) != c.want || !partial {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}
