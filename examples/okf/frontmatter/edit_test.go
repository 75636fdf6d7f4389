package frontmatter

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

func open(t *testing.T, yaml string) *Document {
	t.Helper()
	d, err := Parse("---\n" + yaml + "---\nbody")
	if err != nil {
		t.Fatalf("%v in\n%s", err, yaml)
	}
	return d
}

func set(v Value, path ...string) func(*Document) { return func(d *Document) { d.Set(v, path...) } }
func unset(path ...string) func(*Document)        { return set(Value{}, path...) }
func named(name string) Value                     { return Map(F("n", String(name))) }
func add(d *Document)                             { d.Append(named("x"), "a") }

func TestAnEditChangesOnlyItsOwnBytes(t *testing.T) {
	x := String("x")
	for _, c := range []struct {
		before string
		edit   func(*Document)
		after  string
	}{
		{"a:   'old'  # why\nb: 1\n", set(x, "a"), "a:   x  # why\nb: 1\n"},
		{"a: 'x'\n", set(x, "a"), "a: 'x'\n"},
		{"é: \"ü\\\"\"\nb: {é: 'it''s', c: 2}\n", set(x, "b", "c"), "é: \"ü\\\"\"\nb: {é: 'it''s', c: x}\n"},
		{"t: \"a\u2028b\"\na: 1\n", set(x, "a"), "t: \"a\u2028b\"\na: x\n"},
		{"a: one\n  two\nb: 1\n", set(x, "a"), "a: x\nb: 1\n"},
		{"a: |\n  # text\n  two\n\nb: 1\n", set(x, "a"), "a: x\n\nb: 1\n"},
		{"a: !!str old\n", set(x, "a"), "a: x\n"},
		{"a: # none\nb: 1\n", set(x, "a"), "a: x # none\nb: 1\n"},
		{"b: |+\n  kept\n\n# end\n", set(x, "a"), "b: |+\n  kept\n\n# end\na: x\n"},
		{"", set(x, "a"), "a: x\n"},
		{"{b: 1}\n", set(x, "a"), "{b: 1, a: x}\n"},
		{"a: {}\n", set(named("x"), "a"), "a: {n: x}\n"},
		{"a:\n    k: 1 # one\n# next\nb: 1\n", set(named("x"), "a"), "a:\n    k: 1 # one\n    n: x\n# next\nb: 1\n"},
		{"a: { k: 1, n: y, z: 2 }\n", set(Map(F("n", x), F("z", Value{})), "a"), "a: { k: 1, n: x }\n"},
		{"a: 1 # why\nb: 2\n", unset("a"), "# why\nb: 2\n"},
		{"a:\n  # inside\n  k: 'x # y'\nb: 2\n", unset("a"), "  # inside\nb: 2\n"},
		{"a:\n- k: 1\n  n: 2\n", unset("a", "0", "k"), "a:\n- n: 2\n"},
		{"a:\n- k: 1 # one\n  n: 2\n", unset("a", "0", "k"), "a:\n-  # one\n  n: 2\n"},
		{"a:\n- 1\n# two\n- k: [2, {z: 3}]\n- 3\n", unset("a", "1"), "a:\n- 1\n# two\n- 3\n"},
		{"a: [1, 2]\n", unset("a", "0"), "a: [2]\n"},
		{"a: [1]\nb: 2\n", unset("a", "0"), "b: 2\n"},
		{"b: 1\n", add, "b: 1\na:\n  - n: x\n"},
		{"a:\n- n: y\nb: 1\n", add, "a:\n- n: y\n- n: x\nb: 1\n"},
		{"a: { n: y } # lone\n", add, "a: [{ n: y }, {n: x}] # lone\n"},
		{"a:\n  n: y # lone\n  k: 1\n", add, "a:\n  - n: y # lone\n    k: 1\n  - n: x\n"},
		{"a:\n- n: y\n- n: x\n  k: 1\n", set(List(named("x"), named("z")), "a"), "a:\n- n: x\n  k: 1\n- n: z\n"},
		{"a:\n- y\n", set(List(x), "a"), "a:\n- x\n"},
		{"a:\n- y\nb: 1\n", set(List(), "a"), "b: 1\na: []\n"},
		{"k: &k {z: 1}\n<<: *k\n", set(x, "a"), "k: &k {z: 1}\n<<: *k\na: x\n"},
	} {
		for _, newline := range []string{"\n", "\r\n"} {
			file := func(yaml string) string { return bom + strings.ReplaceAll("---\n"+yaml+"---\nbody\n", "\n", newline) }
			d, err := Parse(file(c.before))
			if err != nil {
				t.Fatal(err)
			}

			c.edit(d)

			if d.Err != nil || d.String() != file(c.after) {
				t.Errorf("%q: got %q, %v; want %q", c.before, d.String(), d.Err, file(c.after))
			}
		}
	}
}

func TestAnAmbiguousEditIsRefused(t *testing.T) {
	x := String("x")
	for _, c := range []struct {
		yaml string
		edit func(*Document)
		want string
	}{
		{"a: 1\na: 2\n", set(x, "a"), "twice"},
		{"a: &k 1\nb: *k\n", set(x, "a"), "anchor"},
		{"b: &k {n: 1}\na: *k\n", set(x, "a", "n"), "alias"},
		{"a: {n: &k 1}\nb: *k\n", unset("a"), "anchor"},
		{"b: &k {a: 1}\n<<: *k\n", unset("a"), "merge"},
		{"a: {k: 1}\n", set(x, "a"), "shape"},
		{"a: [1, # one\n  2]\n", unset("a", "0"), "comment"},
		{"a: | # why\n  old\n", set(x, "a"), "comment"},
		{"a: text\n", add, "not a list"},
		{"a:\n- n: x\n  k: 1\n- n: z\n", set(List(named("z"), named("x")), "a"), "lose"},
		{"b: 1\n...\n", set(x, "a"), "in place"},
	} {
		d := open(t, c.yaml)

		c.edit(d)

		if d.Err == nil || !strings.Contains(d.Err.Error(), c.want) {
			t.Errorf("%q: got %v, want a refusal about %q", c.yaml, d.Err, c.want)
		}
	}
}

func TestAnyTextStaysText(t *testing.T) {
	pieces := []string{"a", " ", "\n", "\r", "\t", "#", ": ", "- ", "'", `"`, `\`, "{", "]", ",", "&", "*", "!", "|", "---", "é", "\u2028", "\x00", "😀", "null", "12", "~", "<<", "?"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 1500 {
		var text strings.Builder
		for range 1 + random.IntN(4) {
			text.WriteString(pieces[random.IntN(len(pieces))])
		}
		const before = "a: 1 # a\nflow: {k: 1}\nblock:\n- k: 1\n"
		d := open(t, before)
		paths := [][]string{{"a"}, {"new"}, {"flow", "k"}, {"flow", "new"}, {"block", "0", "k"}, {"block", "0", "new"}}

		for _, path := range paths {
			d.Set(String(text.String()), path...)
		}

		again, err := Parse(d.String())
		if d.Err != nil || err != nil || again.Get("flow").Get("new").Text() != text.String() || again.Get("a").Text() != text.String() {
			t.Fatalf("%q: %v, %v in\n%s", text.String(), d.Err, err, d)
		}
		for _, path := range paths {
			if path[len(path)-1] == "new" {
				d.Set(Value{}, path...)
			} else {
				d.Set(Literal("1"), path...)
			}
		}
		if d.YAML() != before {
			t.Fatalf("%q: undone, it is %q, %v", text.String(), d.YAML(), d.Err)
		}
	}
}

func TestParseRefuses(t *testing.T) {
	var bomb strings.Builder
	bomb.WriteString("a0: &a0 [x, x]\n")
	for i := range 40 {
		fmt.Fprintf(&bomb, "a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	for text, want := range map[string]string{
		"---\na: 1\n":                     "closing",
		"---\n- 1\n---\n":                 "mapping",
		"---\na: [\n---\n":                "not YAML",
		"---\na: \xff\n---\n":             "UTF-8",
		"---\n" + bomb.String() + "---\n": "aliases",
		"---\na: &a [*a]\n---\n":          "aliases",
		"---\na: 1\n--- b\n---\n":         "one YAML mapping",
	} {
		if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.30q: got %v, want %q", text, err, want)
		}
	}
}
