package main

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/joinery-mcp/joinery/internal/testenv"
)

func eachBundle(t *testing.T, version string, test func(*testing.T, files)) {
	dirs, _ := filepath.Glob(testenv.Corpus(t, "okf", version, "*"))
	if dirs == nil {
		t.Fatal("the corpus has no bundles")
	}
	for _, dir := range dirs {
		t.Run(filepath.Base(filepath.Dir(dir))+"/"+filepath.Base(dir), func(t *testing.T) { test(t, filesIn(t, dir)) })
	}
}

func TestCorpusListsReadsValidatesAndGraphs(t *testing.T) {
	eachBundle(t, "v*", func(t *testing.T, bundle files) {
		f := newFixture(t, bundle)

		listed := fmt.Sprint(dig(f.call("list_concepts", nil).Value, "concepts.*.path"))
		graph := fmt.Sprint(dig(f.call("get_semantic_graph", nil).Value, "@graph.*.conceptId"))
		f.call("validate_bundle", args{"strict": true, "check_links": true, "check_orphans": true}).
			has("conformance", `{"conformant":true,"errors":0}`).has("scanned_files", fmt.Sprint(len(bundle)))

		for name, text := range bundle {
			if base := filepath.Base(name); base == "index.md" || base == "log.md" {
				continue
			}
			id := strings.TrimSuffix(name, ".md")
			read := f.call("read_concept", args{"concept_id": id})
			if whole := fmt.Sprint("---\n", read.Value["frontmatter_yaml"], "---\n", read.Value["body"]); whole != text || read.Texts[0] != text {
				t.Errorf("%s reads as %q", id, whole)
			}
			if !strings.Contains(listed, name) || !strings.Contains(graph, id) {
				t.Errorf("%s is not in the list, or not in the graph", id)
			}
		}
	})
}

// mapped answers a blocked preview, as an agent would.
func mapped(f *fixture) args {
	a := args{"generated_by": "bot/1", "timestamp_policy": "remove_after_copy", "citation_mappings": []args{}}
	var mappings []args
	for _, action := range f.call(previewMigration, a).has("status", `"blocked"`).Value["manual_actions"].([]any) {
		number := dig(action, "legacy_number")
		entry := args{"source_id": fmt.Sprint("s", number), "legacy_number": number, "legacy_entry": dig(action, "legacy_entry")}
		mappings = append(mappings, args{"path": dig(action, "path"), "entries": []args{entry}})
	}
	return with(a, args{"citation_mappings": mappings})
}

func TestCorpusMigratesAndKeepsEveryOtherByte(t *testing.T) {
	oldParts := regexp.MustCompile(`(?m)^timestamp: .*\n|^# Citations\n+|^(- |\[\d+\] )`)
	newParts := regexp.MustCompile(`(?m)\A---\nokf_version: "0.2"\n---\n|^generated:\n(  .*\n)+(sources:\n(  .*\n)+)?|^(- |\[\d+\] |\[\^s\d+\]: )`)
	eachBundle(t, "v0.1", func(t *testing.T, before files) {
		f := newFixture(t, before)
		listed := f.call("list_concepts", nil).Value
		warned := f.call("validate_bundle", args{"strict": true}).Value["diagnostics"]

		f.call(applyMigration, f.previewed(previewMigration, mapped(f))).has("status", `"applied"`)

		f.call("validate_bundle", args{"target_version": "0.2"}).has("conformance.conformant", "true").has("version.declared", `"0.2"`)
		if now := f.call("validate_bundle", args{"strict": true}).Value["diagnostics"]; fmt.Sprint(now) != fmt.Sprint(warned) {
			t.Errorf("the warnings are now %v", now)
		}
		again := f.call("list_concepts", nil).Value
		for _, path := range []string{"concepts.*.generated_at", "concepts.*.source_count"} {
			if was, is := fmt.Sprint(dig(listed, path)), fmt.Sprint(dig(again, path)); was != is {
				t.Errorf("%s was %s, and is %s", path, was, is)
			}
		}
		for name, text := range filesIn(t, f.dir) {
			// Only a last line without an ending gains one.
			was, is := oldParts.ReplaceAllString(before[name], ""), newParts.ReplaceAllString(text, "")
			if is != was && is != was+"\n" || strings.Contains(text, "\n# Citations") || strings.Contains(text, "\ntimestamp:") {
				t.Errorf("%s was\n%s\nand is\n%s", name, before[name], text)
			}
		}
	})
}
