package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/joinery-mcp/joinery/runtime"
)

func TestTrustTiers(t *testing.T) {
	const at = "at: 2026-01-01T00:00:00Z"
	for yaml, want := range map[string]string{
		"":                                       "unverified",
		"verified: []":                           "unverified",
		"generated: {by: human:ann, " + at + "}": "unverified",
		"verified: {by: human:ann}":              "unverified",
		"verified: {by: ann, " + at + "}":        "unverified",
		"verified: [{by: process:ci, " + at + "}]":                            "machine-confirmed",
		"verified: [{by: bot/1, " + at + "}, {by: human:ann, at: soon}]":      "machine-confirmed",
		"verified: {by: human:ann, " + at + "}":                               "human-reviewed",
		"verified: [{by: process:ci, " + at + "}, {by: human:a, " + at + "}]": "human-reviewed",
		"ann: &ann {by: human:ann}\nverified: [{<<: *ann, " + at + "}]":       "human-reviewed",
	} {
		newFixture(t, files{"a.md": concept(yaml+"\n", "")}).call("list_concepts", nil).has("concepts.0.trust", `"`+want+`"`)
	}
}

func TestStalenessIncludesItsBoundary(t *testing.T) {
	f := newFixture(t, files{
		"date.md": concept("stale_after: 2020-06-02\n", ""), "malformed.md": concept("stale_after: soon\n", ""),
		"never.md": concept("", ""), "time.md": concept("stale_after: 2020-06-02T14:00:00+02:00\n", ""),
	})

	f.call("list_concepts", nil).has("concepts.*.stale", "[null,null,null,null]")
	for asOf, want := range map[string]string{
		"2020-06-01":           "[false,null,false,false]",
		"2020-06-01T23:59:59Z": "[false,null,false,false]",
		"2020-06-02":           "[true,null,false,false]",
		"2020-06-02T11:59:59Z": "[true,null,false,false]",
		"2020-06-02T12:00:00Z": "[true,null,false,true]",
	} {
		f.call("list_concepts", args{"as_of": asOf}).has("concepts.*.stale", want)
	}
	f.call("validate_bundle", args{"strict": true, "as_of": "2020-06-02"}).has("diagnostics.*.code", `["stale","malformed_field"]`)
}

func TestEachVersionCase(t *testing.T) {
	for _, c := range []struct{ index, selector, want string }{
		{declaring(`"0.2"`), "auto", "0.2 0.2 declared native true"},
		{declaring(`"0.1"`), "auto", "0.1 0.1 declared legacy true"},
		{declaring(`0.1`), "auto", "0.1 0.1 declared legacy true"},
		{"", "auto", "<nil> 0.2 default native true"},
		{declaring(`"1.10"`), "auto", "1.10 0.2 future-best-effort best-effort true"},
		{"", "0.1", "<nil> 0.1 explicit legacy true"},
		{"", "0.2", "<nil> 0.2 explicit native true"},
		{declaring(`"0.1"`), "0.1", "0.1 0.1 explicit legacy true"},
		{declaring(`"0.2"`), "0.2", "0.2 0.2 explicit native true"},
		{declaring(`"0.1"`), "0.2", ""},
		{declaring(`"0.2"`), "0.1", ""},
		{declaring(`"0.3"`), "0.2", ""},
		{declaring("two"), "auto", "<nil> <nil> <nil> <nil> false"},
		{declaring("[1]"), "0.2", "<nil> <nil> <nil> <nil> false"},
		{declaring("'0.2'\nokf_version: '0.2'"), "auto", "<nil> <nil> <nil> <nil> false"},
	} {
		f, a := newFixture(t, files{"index.md": c.index}), args{"target_version": c.selector}
		if c.want == "" {
			f.fails(runtime.InvalidArguments, "validate_bundle", a)
			continue
		}

		v := f.call("validate_bundle", a).Value

		paths := []string{"version.declared", "version.effective", "version.resolution", "version.compatibility", "conformance.conformant"}
		if got := strings.Join(each(paths, func(path string) string { return fmt.Sprint(dig(v, path)) }), " "); got != c.want {
			t.Errorf("%q as %s: got %s, want %s", c.index, c.selector, got, c.want)
		}
	}
}

func TestReadConcept(t *testing.T) {
	text := concept("status: gone\nsources:\n- {id: Spec, resource: /b.md, usage_count: 18446744073709551615}\n",
		"True![^spec] `[^code]` \\[^escaped]\n\n    [^indented]\n\n[^SPEC]: The text\n")
	for _, text := range []string{text, "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n")} {
		got := newFixture(t, files{"a.md": text}).call("read_concept", args{"concept_id": "a"})

		got.has("projection.status_state", `{"effective":null,"present":true,"raw":"gone","valid":false}`).
			has("projection.attributions.*.references", `[[{"id":"spec","raw":"[^spec]"}]]`).
			has("projection.attributions.0.definitions", `[{"id":"SPEC","raw":"[^SPEC]: The text","text":"The text"}]`).
			has("projection.attributions.0.sources.*.usage_count", `["18446744073709551615"]`)
		if got.Texts[0] != text {
			t.Errorf("the text form is %q", got.Texts[0])
		}
	}
}

func TestOldKeysCountOnlyWhereNewOnesAreMissing(t *testing.T) {
	const stamp, cited = "timestamp: 2026-01-01T00:00:00Z\n", "# Citations\n[1] [One](https://a.example)\n- https://b.example\n"
	f := newFixture(t, files{"old.md": concept(stamp, cited), "new.md": concept(stamp+"generated: 1\nsources: 1\n", cited)})

	f.call("read_concept", args{"concept_id": "old"}).has("projection.generated", `{"at":"2026-01-01T00:00:00Z","by":null}`).
		has("projection.sources.*.resource", `["https://a.example","https://b.example"]`).
		has("legacy_fallback", `{"generated_from_timestamp":true,"sources_from_citations":true}`)
	f.call("read_concept", args{"concept_id": "new"}).has("projection.generated", "null").has("projection.sources", "[]")
}

func TestABrokenOrMissingConcept(t *testing.T) {
	f := newFixture(t, files{"a.md": concept("", ""), "broken.md": "no frontmatter"})

	f.fails(invalidBundle, "list_concepts", nil)
	f.fails(invalidBundle, "get_semantic_graph", nil)
	f.fails(invalidBundle, "read_concept", args{"concept_id": "broken"})
	f.fails(runtime.NotFound, "read_concept", args{"concept_id": "no/such"})
	f.call("read_concept", args{"concept_id": "a"}).has("id", `"a"`)
}

func TestDiagnostics(t *testing.T) {
	strict, note := args{"strict": true}, concept("", "")
	for _, c := range []struct {
		bundle files
		a      args
		want   string
	}{
		{files{"a.md": concept("other: [1]\nstatus: odd\n", "[x](gone.md)"), ".git/x.md": "", "x.txt": ""}, nil, ""},
		{files{"a.md": "text", "b.md": "---\ntype: ' '\n---\n", "c.md": note + "\xff", "d.md": "---\ntype: 1\n---"}, nil, "frontmatter_invalid type_missing invalid_utf8 type_missing"},
		{files{"index.md": "# Title\nProse.\n## Group\n* [a](a.md) - A\n"}, nil, ""},
		{files{"d/index.md": "---\na: 1\n---\n* [a](a.md)\n# Empty\n# Group\n* text\n"}, nil, "index_frontmatter index_entry_ungrouped index_group_empty index_entry_unlinked"},
		{files{"log.md": note + "# Log\n## 2026-02-01\n- b\n## 2026-01-01\n- a\n"}, nil, ""},
		{files{"log.md": "## 2026-01-01\n## 2026-02-01\nProse.\n- a\n## May\n- b\n"}, nil, "log_group_empty log_order log_entry_malformed log_date_malformed"},
		{files{"a.md": concept("sources: [{id: a, resource: x, usage_count: 1}, {id: A, resource: y}, {}]\n", "[^b]")}, strict, "usage_window_missing malformed_field source_id_duplicate footnote_unmatched"},
		{files{"a.md": concept("usage_window: {from: 2026-02-01, to: 2026-01-01}\n", "")}, strict, "window_reversed"},
		{files{"a.md": "---\ntype: Attested Computation\ncomputation: a.sql\n---\n# Computation\n```\nx\n```\n"}, strict, "malformed_field computation_unusable"},
		{files{"a.md": concept("title: A\ntags: [a]\ntimestamp: May\n", "# Citations\n[2] x\n")}, args{"strict": true, "target_version": "0.1"}, "field_missing malformed_field citation_numbering"},
		{
			files{"d/a.md": concept("", "# A `b`\n[1](#a-b) [2](/b%20c.md#no) [3](gone.md) [4](../d/) [5](https://x.example/y.md) `[6](no.md)`"), "b c.md": note},
			args{"check_links": true}, "link_anchor_missing link_target_missing",
		},
		{files{"index.md": "# G\n* [a](./a.md)\n", "a.md": note, "b.md": note, "d/c.md": note, "d/e.md": note}, args{"check_orphans": true}, "orphan index_missing"},
	} {
		got := newFixture(t, c.bundle).call("validate_bundle", c.a)

		if codes := fmt.Sprint(dig(got.Value, "diagnostics.*.code")); codes != "["+c.want+"]" {
			t.Errorf("%q: got %s, want %s", c.bundle, codes, c.want)
		}
	}
}

func TestGraph(t *testing.T) {
	f := newFixture(t, files{
		"d/a.md": concept("relations: {owns: [{target: 'b#x'}]}\nsources: [{id: s, resource: b.md}]\n", "[b](../b.md) [b](/b.md#x) [c](c.md) [i](index.md) [s](#s) [^s]"),
		"b.md":   concept("", ""),
	})

	f.call("get_semantic_graph", nil).
		has("@graph.*.@type", `["Concept","Concept","ClaimAttribution","ProvenanceSource","ToolkitExtensionRelation","Projection"]`).
		has("@graph.1.references", `["local:bundle:b","local:bundle:d%2Fc"]`).
		has("@graph.2.source", `["local:bundle:d%2Fa#ProvenanceSource-1"]`).
		has("@graph.*.target", `[null,null,null,"local:bundle:b","local:bundle:b",null]`)
}

func TestTextForms(t *testing.T) {
	f := newFixture(t, files{"a.md": concept("title: A\n", "[b](b.md)")})

	for tool, want := range map[string]string{
		"list_concepts":      `{"concepts":[{"id":"a","path":"a.md","title":"A","type":"Note"}]}`,
		"validate_bundle":    `{"conformant":true,"diagnostics":[],"errors":0,"info":0,"scanned_files":1,"warnings":0}`,
		"get_semantic_graph": `"@graph":[{"@id":"bundle:a","@type":"okf:Concept","references":[{"exists":false,"target":"bundle:b"}],"title":"A","type":"Note"}]}`,
	} {
		if got := f.call(tool, nil).Texts; len(got) != 1 || !strings.HasSuffix(got[0], want) {
			t.Errorf("%s: got %s", tool, got)
		}
	}
}
