package source_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/joinery-mcp/joinery/internal/source"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

func read(t *testing.T, name, text string) (*source.Node, string) {
	t.Helper()
	t.Chdir(t.TempDir())
	if err := os.WriteFile(filepath.Clean(name), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	var diags spec.Diagnostics
	return source.ReadFile(name, spec.Pos{}, &diags), diags.Error()
}

func TestFilesAsPeopleSaveThemReadAlike(t *testing.T) {
	const want = `{"":[],"big":9007199254740993,"day":"2030-01-31","n":16,"text":"å\nb\n","to":{"x":1,"y":null}}`
	const yaml = "text: |\n  å\n  b\nbig: 9007199254740993\nday: 2030-01-31\nn: 16\n'': []\nto:\n  <<: &base {x: 1, y: 2}\n  y: ~\n"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(want)
	for name, text := range map[string]string{
		"clean.json": want, "bom.json": "\ufeff" + want, "utf16.JSON": utf16, "json.yaml": want,
		"clean.yaml": yaml, "crlf.yaml": strings.ReplaceAll(yaml, "\n", "\r\n"), "markers.yml": "\ufeff---\n" + yaml + "---\n",
	} {
		t.Run(name, func(t *testing.T) {
			root, diags := read(t, name, text)

			if got, _ := jsonvalue.Encode(root.Value()); string(got) != want {
				t.Errorf("got %s %s", got, diags)
			}
		})
	}
}

func TestPositionsCountCharacters(t *testing.T) {
	for name, text := range map[string]string{"a.json": "{\n  \"å\": [1, {\"b\": true}]}", "a.yaml": "\n  \"å\": [1, {\"b\": true}]"} {
		root, _ := read(t, name, text)

		if got := fmt.Sprint(root.PosOf("å", "1", "b", "missing"), root.Get("å", "1", "b").Pos); got != name+":2:13 "+name+":2:18" {
			t.Errorf("got %s", got)
		}
	}
}

func TestBadFilesNameTheCause(t *testing.T) {
	var bomb strings.Builder
	bomb.WriteString("a0: &a0 [1, 1, 1, 1, 1, 1, 1, 1]\n")
	for i := range 12 {
		fmt.Fprintf(&bomb, "a%d: &a%[1]d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*a%d, ", i), 8))
	}
	for _, c := range []struct{ name, text, at, rule string }{
		{"a.json", "{\n\"a\": 1,\n}", "a.json:3:1:", "SYNTAX"},
		{"a.json", "{\"a\": 1,\n\"a\": 2}", "a.json:2:1:", "DUPLICATE_KEY"},
		{"a.json", "[1e9999999]", "a.json:1:2:", "NUMBER_TOO_LONG"},
		{"a.json", strings.Repeat("[", 300) + strings.Repeat("]", 300), "a.json:1:", "TOO_DEEP"},
		{"a.json", " \n", "a.json:1:1:", "FILE_EMPTY"},
		{"a.yaml", "a: 1\nb: caf\xe9\n", "a.yaml:2:1:", "FILE_ENCODING"},
		{"a.yaml", "a:\n\tb: 1\n", "a.yaml:2:1:", "SYNTAX"},
		{"a.yaml", "a: 1\na: 2\n", "a.yaml:2:1:", "DUPLICATE_KEY"},
		{"a.yaml", "a: 1\n---\nb: 2\n", "a.yaml:2:1:", "SYNTAX"},
		{"a.yaml", "# nothing\n", "a.yaml:1:1:", "FILE_EMPTY"},
		{"a.yaml", "a: &a [*a, *a]\n", "a.yaml:1:", "TOO_DEEP"},
		{"a.yaml", bomb.String(), "a.yaml:", "TOO_LARGE"},
	} {
		t.Run(c.rule, func(t *testing.T) {
			root, diags := read(t, c.name, c.text)

			if root != nil || !strings.HasPrefix(diags, c.at) || !strings.HasSuffix(diags, "["+c.rule+"]") {
				t.Errorf("got %q, want %s … [%s]", diags, c.at, c.rule)
			}
		})
	}
}

func TestDecodeReportsEveryFault(t *testing.T) {
	root, _ := read(t, "a.yaml", "hideField: [a]\nmode: serch\ncount: many\nroles: admin\n")
	var target struct {
		Hide  []string `json:"hideFields"`
		Mode  string   `json:"mode" enum:"direct,search"`
		Count int      `json:"count"`
		Roles []string `json:"roles"`
	}
	var diags spec.Diagnostics

	source.Decode(root, &target, &diags)

	const want = `a.yaml:1:1: unknown key "hideField"; did you mean "hideFields"? [UNKNOWN_KEY]
a.yaml:2:7: unknown value "serch"; did you mean "search"? [UNKNOWN_VALUE]
a.yaml:3:8: found text; write a number here [WRONG_TYPE]`
	if got := diags.Sorted().Error(); got != want || fmt.Sprint(target.Roles) != "[admin]" {
		t.Errorf("got %s and roles %v", got, target.Roles)
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{`{"a": [1, "\ud83d\ude00", {"": null}]}`, "a: &a {b: 1}\nc: {<<: *a}\n? [x]\n: 1", `[[],{}]`, `"x"`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, name := range []string{"a.json", "a.yaml"} {
			var diags spec.Diagnostics

			root := source.Parse(name, []byte(text), &diags)

			if (root == nil) != (diags.Err() != nil) {
				t.Errorf("%s: got %v with %v", name, root, diags)
			}
			if want, _ := jsonvalue.Decode([]byte(text)); root != nil && name == "a.json" && !jsonvalue.Equal(root.Value(), want) {
				t.Errorf("got %v, want %v", root.Value(), want)
			}
		}
	})
}
