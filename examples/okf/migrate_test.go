package main

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

const (
	previewMigration, applyMigration = "preview_v02_migration", "apply_v02_migration"

	stamp     = "timestamp: '2026-01-01T00:00:00Z'\n"
	generated = "generated:\n  by: bot/1\n  at: 2026-01-01T00:00:00Z\n"
	first     = `{"source_id": "one", "legacy_number": 1}`
)

// migration makes arguments that map the citations of a.md.
func migration(entries string) args {
	return args{
		"generated_by": "bot/1", "timestamp_policy": "remove_after_copy",
		"citation_mappings": json.RawMessage(`[{"path": "a.md", "entries": [` + entries + `]}]`),
	}
}

func TestMigrationChangesOnlyWhatItMust(t *testing.T) {
	const literal = " `[1]` \\[1] [1](x) [a [1]](x) <code>[1]</code> [9]\n\n```\n[1]\n# Citations\n```\n\n<div>\n[1]\n</div>\n\n"
	before := files{
		"a.md":     concept(stamp+"x:   1 # kept\n", "Said[1][2]."+literal+"# Citations\n\n[1] [One](https://a.example), p. 5\n[2] https://b.example\n\n# After\n[2]"),
		"b.md":     concept("", "Nothing to do [1]."),
		"index.md": "# All\n* [a](a.md)\n",
	}
	after := files{
		"a.md": concept("x:   1 # kept\n"+generated+"sources:\n  - id: one\n    resource: https://a.example\n    title: One\n  - id: two\n    resource: https://b.example\n",
			"Said[^one][^two]."+literal+"[^one]: [One](https://a.example), p. 5\n[^two]: https://b.example\n\n# After\n[^two]"),
		"b.md":     before["b.md"],
		"index.md": declaring(`"0.2"`) + before["index.md"],
	}
	a := migration(first + `, {"source_id": "two", "legacy_entry": "https://b.example"}`)
	for range 2 {
		f := newFixture(t, before)

		f.call(applyMigration, f.previewed(previewMigration, a)).has("changed_paths", `["a.md","index.md"]`).has("source.resolution_source", `"legacy-probe"`)

		f.holds(after)
		f.call("validate_bundle", args{"strict": true}).has("diagnostics", "[]").has("version.resolution", `"declared"`)
		f.call(applyMigration, f.previewed(previewMigration, a)).has("status", `"noop"`).has("plan_digest", `""`)
		for name := range before { // and again, as Windows saves them
			before[name], after[name] = "\uFEFF"+strings.ReplaceAll(before[name], "\n", "\r\n"), "\uFEFF"+strings.ReplaceAll(after[name], "\n", "\r\n")
		}
	}
}

func TestTheSourceOfAMigration(t *testing.T) {
	for _, c := range []struct{ index, yaml, from, want string }{
		{"", stamp, "auto", "applicable legacy-probe v0.1-to-v0.2"},
		{"", "", "auto", "noop default target-noop"},
		{"", "", "0.1", "applicable explicit v0.1-to-v0.2"},
		{"", stamp, "0.2", "noop explicit target-noop"},
		{declaring(`"0.1"`), "", "auto", "applicable declared v0.1-to-v0.2"},
		{declaring(`"0.2"`), stamp, "auto", "noop declared target-noop"},
		{declaring(`"0.2"`), stamp, "0.1", "blocked explicit blocked"},
		{declaring(`"0.3"`), stamp, "auto", "blocked future blocked"},
		{declaring("two"), stamp, "auto", "blocked declared blocked"},
	} {
		v := newFixture(t, files{"index.md": c.index, "a.md": concept(c.yaml, "")}).call(previewMigration, with(migration(""), args{"from": c.from})).Value

		if got := fmt.Sprint(v["status"], " ", dig(v, "source.resolution_source"), " ", dig(v, "source.transition")); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestTimestampPolicies(t *testing.T) {
	const later = "generated: {by: human:ann, at: 2026-02-02T00:00:00Z}\n"
	dated := args{"generated_at": []args{{"concept_id": "a", "at": "2026-01-01T00:00:00Z"}}}
	for _, c := range []struct {
		before string
		a      args
		after  string
	}{
		{stamp, args{"timestamp_policy": "preserve"}, stamp + generated},
		{stamp + later, args{"timestamp_conflict_policy": "use_generated"}, later},
		{stamp + later, args{"timestamp_conflict_policy": "use_timestamp"}, "generated: {by: human:ann, at: \"2026-01-01T00:00:00Z\"}\n"},
		{"timestamp: 2026-02-02T01:00:00+01:00\n" + later, nil, later},
		{"timestamp: May\n", dated, generated},
		{"", with(dated, args{"from": "0.1"}), generated},
	} {
		f := newFixture(t, files{"a.md": concept(c.before, "")})

		f.call(applyMigration, f.previewed(previewMigration, with(migration(""), c.a)))

		f.holds(files{"a.md": concept(c.after, ""), "index.md": declaring(`"0.2"`)})
	}
}

func TestBlockers(t *testing.T) {
	const cited = "# Citations\n[1] https://a.example\n"
	for _, c := range []struct {
		text         string
		a            args
		code, action string
	}{
		{concept(stamp, ""), args{"generated_by": nil}, "generated_by_missing", "provide_generated_by"},
		{concept("timestamp: May\n", ""), nil, "generated_at_missing", "provide_generated_at"},
		{concept(stamp+"generated: {by: bot/0, at: 2020-01-01T00:00:00Z}\n", ""), nil, "timestamp_conflict", ""},
		{concept(stamp+stamp, ""), nil, "edit_refused", ""},
		{concept("t: &t 2026-01-01T00:00:00Z\ntimestamp: *t\n", ""), nil, "edit_refused", ""},
		{concept("", cited), nil, "citation_unmapped", "provide_citation_mapping"},
		{concept("", cited), migration(first + `, {"source_id": "two", "legacy_entry": "[1] https://a.example"}`), "citation_ambiguous", "disambiguate_citation_entry"},
		{concept("", cited+"[1] https://b.example\n"), migration(first), "citation_ambiguous", "disambiguate_citation_entry"},
		{concept("", "# Citations\n[1] A book\n"), migration(first), "citation_ambiguous", "disambiguate_citation_destination"},
		{concept("", cited+cited), migration(first), "citations_repeated", "normalize_citations_section"},
		{concept("", cited+"\nA remark.\n"), migration(first), "citations_malformed", "normalize_citations_section"},
		{concept("sources: []\n", cited), migration(first), "citations_beside_sources", "reconcile_sources_and_citations"},
		{concept("", "[^ONE]\n"+cited), migration(first), "normalized_footnote_label_collision", "provide_citation_mapping"},
		{concept(stamp, ""), args{"generated_at": []args{{"concept_id": "b", "at": "2026-01-01T00:00:00Z"}}}, "migration_document_missing", ""},
		{concept(stamp, ""), args{"citation_mappings": []args{{"path": "b.md", "entries": []args{}}}}, "migration_document_missing", ""},
		{concept(stamp, "\xff"), args{"from": "0.1"}, "invalid_utf8", "repair_invalid_utf8"},
		{"---\n" + stamp + "---\n", nil, "type_missing", ""},
	} {
		f, a := newFixture(t, files{"a.md": c.text}), with(migration(""), c.a)

		got := f.call(previewMigration, a).has("status", `"blocked"`).has("blockers.*.code", `["`+c.code+`"]`)
		f.call(applyMigration, f.previewed(previewMigration, a)).has("status", `"rejected"`)

		if actions := fmt.Sprint(dig(got.Value, "manual_actions.*.code")); actions != "["+c.action+"]" {
			t.Errorf("%q: the actions are %s", c.text, actions)
		}
		f.holds(files{"a.md": c.text})
	}
}

func TestMigrationMakesAComputationOnRequest(t *testing.T) {
	a := with(migration(""), args{"from": "0.1", "computations": json.RawMessage(`[{"concept_id": "a",
		"contract": {"mode": "file", "computation_path": "/sql/a.sql", ` + runsSQL + `}, "asset": {"path": "sql/a.sql", "content": "SELECT 1"}}]`)})
	f := newFixture(t, files{"a.md": concept("", "")})

	f.call(applyMigration, f.previewed(previewMigration, a))

	f.holds(files{
		"a.md":      "---\ntype: Attested Computation\n" + strings.Replace(attested, "executor", "computation: /sql/a.sql\nexecutor", 1) + "---\n",
		"sql/a.sql": "SELECT 1", "index.md": declaring(`"0.2"`),
	})
	newFixture(t, files{"a.md": concept("", ""), "sql/a.sql": "mine"}).call(previewMigration, a).has("blockers.*.code", `["asset_conflict"]`)
}
