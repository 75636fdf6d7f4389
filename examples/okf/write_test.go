package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/joinery-mcp/joinery/runtime"
)

const previewPatch, applyPatch = "preview_concept_patch", "apply_concept_patch"

// patch makes arguments of operations on the concept a, each written as its kind and its other members.
func patch(operations ...string) args {
	return args{"actor": "human:ann", "operations": each(operations, func(operation string) json.RawMessage {
		kind, members, _ := strings.Cut(operation, " ")
		if kind != "set_bundle_version" && !strings.Contains(members, "concept_id") {
			members += `, "concept_id": "a"`
		}
		return json.RawMessage(fmt.Sprintf(`{"kind": %q, %s}`, kind, strings.TrimPrefix(members, ",")))
	})}
}

const (
	deprecate = `set_lifecycle "lifecycle": {"status": "deprecated", "stale_after": null}`
	verify    = `"verification": {"by": "human:ann", "at": "2026-01-01T00:00:00Z"}`
	window    = `"usage_window": {"from": "2026-01-01", "to": "2026-02-01"}`
	runsSQL   = `"runtime": "sql", "parameters": [{"name": "year", "type": "integer", "required": true}], "executor": {"resource": "run.md", "receipt": ["job"]}, "attester": {"resource": "check.py"}`
	attested  = "runtime: sql\nparameters:\n  - name: year\n    type: integer\n    required: true\nexecutor:\n  resource: run.md\n  receipt:\n    - job\nattester:\n  resource: check.py\n"
)

func TestEachOperationReachesItsResultOnce(t *testing.T) {
	const unknown, body = "# mine\nx-odd:   {a: [1,2] , b: 'c'}  # too\n", "\nText.  \n"
	for _, c := range []struct{ before, operation, after string }{
		{"", `set_generated "generated": {"by": "bot/1"}`, "generated:\n  by: bot/1\n"},
		{"generated: { by: bot/1, at: old, k: 1 }\n", `set_generated "generated": {"by": "bot/2"}`, "generated: { by: bot/2, k: 1 }\n"},
		{"", "ensure_verification " + verify, "verified:\n  - by: human:ann\n    at: 2026-01-01T00:00:00Z\n"},
		{"verified:\n  by: bot/1\n", "ensure_verification " + verify, "verified:\n  - by: bot/1\n  - by: human:ann\n    at: 2026-01-01T00:00:00Z\n"},
		{"verified: {by: human:ann, at: 2026-01-01T01:00:00+01:00}\n", "remove_verification " + verify, ""},
		{"", `put_source "source": {"id": "s", "resource": "x", "usage_count": "18446744073709551615"}`, "sources:\n  - id: s\n    resource: x\n    usage_count: 18446744073709551615\n"},
		{"sources:\n- id: s # first\n  k: 1\n  title: T\n  resource: x\n", `put_source "source": {"id": "s", "resource": "z"}`, "sources:\n- id: s # first\n  k: 1\n  resource: z\n"},
		{"sources:\n- {id: s, resource: x}\n- resource: x\n", `remove_source "source_id": "s"`, "sources:\n- resource: x\n"},
		{"sources:\n- {id: s, resource: x}\n- resource: x\n", `remove_source "source": {"resource": "x"}`, "sources:\n- {id: s, resource: x}\n"},
		{"", "set_usage_window " + window, "usage_window:\n  from: 2026-01-01\n  to: 2026-02-01\n"},
		{"usage_window: {from: a, to: b}\n", `set_usage_window "usage_window": null`, ""},
		{"sources: [{resource: x}]\n", `set_usage_window "source": {"resource": "x"}, ` + window, "sources: [{resource: x, usage_window: {from: 2026-01-01, to: 2026-02-01}}]\n"},
		{"stale_after: 2026-01-01\nstatus: draft # why\n", deprecate, "status: deprecated # why\n"},
	} {
		f := newFixture(t, files{"a.md": concept(unknown+c.before, body)})

		f.call(applyPatch, f.previewed(previewPatch, patch(c.operation))).has("status", `"applied"`).has("changed_paths", `["a.md"]`)

		f.holds(files{"a.md": concept(unknown+c.after, body)})
		f.call(previewPatch, patch(c.operation)).has("status", `"noop"`)
		f.call(applyPatch, f.previewed(previewPatch, patch(c.operation))).has("status", `"noop"`)
	}
}

func TestPuttingAComputationAndTheVersion(t *testing.T) {
	const head, fenced = "---\ntype: Attested Computation\n" + attested + "---\n", "````sql\n```\n````\n"
	a := patch(`put_attested_computation "attested_computation": {"mode": "inline", "inline_computation": "`+"```"+`", "inline_language": "sql", `+runsSQL+"}", `set_bundle_version "version": "0.2"`)
	for before, after := range map[string]string{
		"Text.":                  "Text.\n\n# Computation\n\n" + fenced,
		"# Computation\nText.\n": "# Computation\n\n" + fenced + "\nText.\n",
		"# Computation\n~~~\nold\n~~~\n\nText.\n": "# Computation\n" + fenced + "\nText.\n",
	} {
		f := newFixture(t, files{"a.md": concept("", before)})

		f.call(applyPatch, f.previewed(previewPatch, a))

		f.holds(files{"a.md": head + after, "index.md": declaring(`"0.2"`)})
		f.call(previewPatch, a).has("status", `"noop"`).has("diagnostics", "[]")
	}
	newFixture(t, files{"a.md": concept("", "~~~\nnever closed")}).call(previewPatch, a).has("status", `"rejected"`)
}

func TestOneRefusedEditRejectsTheWholePatch(t *testing.T) {
	for operation, code := range map[string]string{
		`remove_source "source_id": "twice"`:                               "edit_refused",
		`set_usage_window "source_id": "none", ` + window:                  "edit_refused",
		`set_generated "generated": {"by": "bot/1"}`:                       "edit_refused",
		`set_generated "generated": {"by": "bot/1"}, "concept_id": "none"`: "concept_not_found",
	} {
		bundle := files{"a.md": concept("by: &by {by: bot/0}\ngenerated: *by\nsources: [{id: twice, resource: x}, {id: twice, resource: y}]\n", "")}
		f, a := newFixture(t, bundle), patch(`set_bundle_version "version": "0.2"`, operation)

		f.call(previewPatch, a).has("status", `"rejected"`).has("diagnostics.0.code", `"`+code+`"`)
		f.call(applyPatch, f.previewed(previewPatch, a)).has("status", `"rejected"`)

		f.holds(bundle)
	}
}

func TestThePreviewWritesNothing(t *testing.T) {
	f := newFixture(t, files{"a.md": concept("", "")})

	diff := f.call(previewPatch, patch(deprecate)).has("affected_paths", `["a.md"]`).Value["diff"]

	if entries, _ := os.ReadDir(f.dir); len(entries) != 1 || !strings.Contains(fmt.Sprint(diff), "\n+status: deprecated\n") {
		t.Errorf("the folder has %v, and the diff is %s", entries, diff)
	}
	f.holds(files{"a.md": concept("", "")})
}

// bothApplies runs a test for each apply tool, on a bundle that it would change.
// Other holds arguments that make another plan.
func bothApplies(t *testing.T, test func(t *testing.T, f *fixture, tool string, a, other args)) {
	for tool, a := range map[string][2]args{
		"concept_patch": {patch(deprecate), patch("ensure_verification " + verify)},
		"v02_migration": {migration(""), {"generated_by": "bot/2"}},
	} {
		t.Run(tool, func(t *testing.T) {
			f := newFixture(t, files{"a.md": concept(stamp, "")})
			test(t, f, "apply_"+tool, f.previewed("preview_"+tool, a[0]), a[1])
		})
	}
}

func TestAStaleRevisionIsAConflict(t *testing.T) {
	bothApplies(t, func(_ *testing.T, f *fixture, tool string, a, _ args) {
		f.save(files{"asset.txt": ""})

		f.fails(runtime.RevisionConflict, tool, a)

		f.holds(files{"a.md": concept(stamp, ""), "asset.txt": ""})
	})
}

func TestAWrongDigestIsAMismatch(t *testing.T) {
	bothApplies(t, func(_ *testing.T, f *fixture, tool string, a, other args) {
		f.fails(runtime.PlanMismatch, tool, with(a, args{"expected_plan_digest": "sha256:" + strings.Repeat("0", 64)}))
		f.fails(runtime.PlanMismatch, tool, with(a, other))
		delete(a, "expected_revision")
		f.fails(runtime.RevisionRequired, tool, a)

		f.holds(files{"a.md": concept(stamp, "")})
	})
}

func TestAReplayReturnsTheFirstResultAndWritesNothing(t *testing.T) {
	bothApplies(t, func(t *testing.T, f *fixture, tool string, a, other args) {
		first := f.call(tool, a).has("status", `"applied"`)
		f.save(files{"a.md": concept("", "Edited since.")})
		edited, restarted := filesIn(t, f.dir), serve(t, f.dir)

		again := restarted.call(tool, with(a, args{"bundle_path": "bundle"}))

		if again.Texts[0] != first.Texts[0] {
			t.Errorf("got %s, and at first %s", again.Texts, first.Texts)
		}
		restarted.fails(runtime.PlanMismatch, tool, with(a, other))
		f.holds(edited)
	})
}

func TestACancelledApplyWritesNothing(t *testing.T) {
	bothApplies(t, func(t *testing.T, f *fixture, tool string, a, _ args) {
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		f.Context = ctx

		if result := f.try(tool, a); result.Err == nil {
			t.Errorf("got %s", result.Texts)
		}

		f.holds(files{"a.md": concept(stamp, "")})
	})
}

func TestConcurrentWritersLoseNothing(t *testing.T) {
	const writers = 8
	f := newFixture(t, files{"a.md": concept("", "")})
	servers := []*fixture{f, serve(t, f.dir)}

	var group sync.WaitGroup
	for i := range writers {
		group.Go(func() {
			f, a := servers[i%2], patch(fmt.Sprintf(`put_source "source": {"resource": "r%d"}`, i))
			result := f.try(applyPatch, f.previewed(previewPatch, a))
			for result.Code() == runtime.RevisionConflict {
				result = f.try(applyPatch, f.previewed(previewPatch, a))
			}
			answer{t, result}.has("status", `"applied"`)
		})
	}
	group.Wait()

	f.call("list_concepts", nil).has("concepts.0.source_count", fmt.Sprint(writers))
}

func TestWriteConcept(t *testing.T) {
	f := newFixture(t, files{"broken.md": "not this call's fault"})

	f.call("write_concept", args{"concept_id": "d/a", "frontmatter": "type: Note\nstatus: odd", "body": "Text."}).
		has("path", `"d/a.md"`).has("diagnostics.*.severity", `["WARN"]`)
	f.fails(operationRejected, "write_concept", args{"concept_id": "d/a", "frontmatter": "title: No type", "body": ""})
	f.fails(operationRejected, "write_concept", args{"concept_id": "b", "frontmatter": "type: [", "body": ""})

	f.holds(files{"broken.md": "not this call's fault", "d/a.md": concept("status: odd\n", "Text.")})
}

func TestPathsStayUnderTheRoot(t *testing.T) {
	f, outside := newFixture(t, files{"d/a.md": concept("", "")}), newFixture(t, files{"secret.md": concept("", "")})
	root := filepath.Dir(f.dir)
	for link, target := range map[string]string{
		"out": outside.dir, "in": "bundle", "bundle/out": outside.dir, "bundle/in": "d",
		"bundle/secret.md": filepath.Join(outside.dir, "secret.md"), "bundle/same.md": "d/a.md", "bundle/index.md": "d/a.md",
	} {
		if err := os.Symlink(target, filepath.Join(root, link)); err != nil {
			t.Skip(err)
		}
	}
	check(t, os.Mkdir(root+"-sibling", 0o777))
	write := args{"concept_id": "b", "frontmatter": "type: Note", "body": ""}

	for _, dir := range []string{outside.dir, root + "-sibling", "..", f.dir + "/../..", "out", "in", "in/d", "bundle/.okf"} {
		f.fails(runtime.Forbidden, "list_concepts", args{"bundle_path": dir})
		f.fails(runtime.Forbidden, "write_concept", with(write, args{"bundle_path": dir}))
	}
	for code, ids := range map[runtime.Code][]string{
		runtime.Forbidden:        {"secret", "same", "out/secret", "in/a"},
		runtime.InvalidArguments: {"../b", "d/../../b", "/b", `d\b`, "c:b", ".okf/b", "d//b", "index", "d/log", "b.md", " b", "b\n"},
	} {
		for _, id := range ids {
			f.fails(code, "read_concept", args{"concept_id": id})
			f.fails(code, "write_concept", with(write, args{"concept_id": id}))
		}
	}
	f.fails(runtime.NotFound, "list_concepts", args{"bundle_path": "none"})
	f.fails(runtime.Forbidden, applyPatch, f.previewed(previewPatch, patch(`set_bundle_version "version": "0.2"`)))
	f.call("list_concepts", nil).has("concepts.*.id", `["d/a"]`)
	check(t, os.RemoveAll(filepath.Join(f.dir, ".okf")))
	check(t, os.Symlink("d", filepath.Join(f.dir, ".okf")))
	f.fails(runtime.Forbidden, "write_concept", write)

	f.holds(files{"d/a.md": concept("", "")})
	outside.holds(files{"secret.md": concept("", "")})
}

func TestTheContractsCarryTheArgumentRules(t *testing.T) {
	f := newFixture(t, files{"a.md": concept("", "")})
	computation := func(mode, asset string) args {
		return with(migration(""), args{"computations": json.RawMessage(`[{"concept_id": "a", "contract": {` + mode + `, ` + runsSQL + `}` + asset + `}]`)})
	}
	for tool, all := range map[string][]args{
		"list_concepts": {{"as_of": "2026-02-30"}, {"as_of": "2026-01-01T00:00:00"}},
		"write_concept": {{"concept_id": "a", "frontmatter": "type: A\n---\nb: 1", "body": ""}},
		previewPatch: {
			patch(), patch("remove_source"), patch(`remove_source "source_id": "s", "source": {"resource": "x"}`),
			patch(`remove_source "source": {"id": "s", "resource": "x"}`), patch(`set_usage_window "source_id": "s"`),
			patch(deprecate + ", " + verify), patch(`set_lifecycle "lifecycle": {"status": "draft"}`),
			patch(`set_generated "generated": {"by": "ann"}`), patch(`put_source "source": {"resource": "x", "usage_count": "-1"}`),
			patch(`put_attested_computation "attested_computation": {"mode": "file", ` + runsSQL + "}"),
			patch(`put_attested_computation "attested_computation": {"mode": "inline", "inline_computation": "x", "computation_path": "x", ` + runsSQL + "}"),
		},
		previewMigration: {
			migration(`{"source_id": "s"}`), migration(`{"source_id": "a]b", "legacy_number": 1}`),
			computation(`"mode": "file", "computation_path": "x"`, ""),
			computation(`"mode": "file", "computation_path": "x"`, `, "asset": {"path": "../x", "content": ""}`),
			computation(`"mode": "inline", "inline_computation": "x"`, `, "asset": {"path": "x", "content": ""}`),
		},
	} {
		for _, a := range all {
			f.fails(runtime.InvalidArguments, tool, a)
		}
	}
}
