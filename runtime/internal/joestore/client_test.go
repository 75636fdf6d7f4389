package joestore_test

import (
	"errors"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/joinery-mcp/joinery/internal/joe/joetest"
	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/internal/joestore"
	"github.com/joinery-mcp/joinery/runtime/stores"
	"github.com/joinery-mcp/joinery/runtime/stores/query"
	"github.com/joinery-mcp/joinery/spec"
)

func TestABrokenJOEGivesAClearErrorAndThenRecovers(t *testing.T) {
	onEach(t, func(t *testing.T, b *bench) {
		b.instance.Timeout = 2 * time.Second
		find := func() error { _, err := b.store.Find(t.Context(), query.Query{Itemtype: "task"}); return err }
		for fault, part := range map[joetest.Fault]string{
			joetest.Slow: "did not answer search within 2s", joetest.HTML: "an HTML page", joetest.BadGateway: "HTTP 502", joetest.Redirect: "redirect",
		} {
			b.Fail(joetest.Healthy)
			if err := find(); err != nil {
				t.Fatal(err)
			}
			b.Fail(fault)

			// The first meets a session that is open, and the second a handshake.
			for _, err := range []error{find(), find()} {
				if failure := wantError(t, err, runtime.UpstreamError, part); strings.Contains(failure.Message, "127.0.0.1") || !errors.Is(err, stores.ErrUnavailable) {
					t.Error(failure)
				}
			}
		}
		b.Stop()
		_ = find() // may meet a connection that was still open
		if failure := wantError(t, find(), runtime.UpstreamError, "cannot be reached"); !failure.Retryable {
			t.Error("an outage is not retryable")
		}
	}, "v2 bare", "legacy plain")
}

func TestAReplyThatDoesNotFitIsNamed(t *testing.T) {
	b := start(t, joetest.Options{})
	for part, reply := range map[string]any{
		"neither a list nor {items}":         object{"rows": []any{}},
		"not a record with an _id":           []any{"t1"},
		"records that the query does not ma": []any{task("other", "")},
	} {
		b.AddTool(joetest.Tool{Name: "search", Params: object{"type": "object"}, Run: func(string, object) (any, error) { return reply, nil }})

		_, err := b.store.Get(t.Context(), []stores.Ref{{Itemtype: "task", ID: "t1"}})

		wantError(t, err, runtime.UpstreamError, part)
	}
}

func TestAnEndlessReplyIsCutOff(t *testing.T) {
	b := start(t, joetest.Options{Routes: joetest.OnlyLegacy})
	b.AddTool(joetest.Tool{Name: "dump", Run: func(string, object) (any, error) { return strings.Repeat("x", 64<<20), nil }})

	_, err := b.client.Run(t.Context(), "dump", nil, false)

	wantError(t, err, runtime.ResourceLimit, "larger than 64 MiB")
}

func TestTheWrongKindOfCredentialNamesTheRoute(t *testing.T) {
	v2, legacy := start(t, joetest.Options{Routes: joetest.OnlyV2}), start(t, joetest.Options{Routes: joetest.OnlyLegacy})

	_, withPassword := v2.instance.As(legacy.client.Credential).SchemaNames(t.Context())
	_, withToken := legacy.instance.As(v2.client.Credential).SchemaNames(t.Context())

	wantError(t, joestore.Explain(withPassword), runtime.UpstreamError, "no route /mcp ")
	wantError(t, joestore.Explain(withToken), runtime.UpstreamError, "no route /mcp/v2 ")
}

func TestEveryEnvelopeDescribesTheSameInstance(t *testing.T) {
	onEach(t, func(t *testing.T, b *bench) {
		b.AddApp("projects", "task")
		b.Define("broken", object{"error": "Unexpected token"})
		var diags spec.Diagnostics

		summaries, err1 := b.client.Summaries(t.Context(), &diags)
		manifest, err2 := b.client.Manifest(t.Context(), &diags)
		apps, err3 := b.client.Apps(t.Context())
		account, err4 := b.client.Account(t.Context(), "ann")

		if err := errors.Join(err1, err2, err3, err4, b.client.CheckGuarded(t.Context())); err != nil {
			t.Fatal(err)
		}
		if names := slices.Sorted(maps.Keys(summaries)); !slices.Equal(names, []string{"broken", "setting", "tag", "task", "user"}) ||
			summaries["broken"] != nil || summaries["task"].LabelField != "name" || !strings.Contains(diags.Error(), "Unexpected token") {
			t.Errorf("summaries %v, with %v", summaries, diags)
		}
		if len(manifest.Tools) != 8 || apps["projects"] == nil || !reflect.DeepEqual(account.Roles, []string{"editor"}) {
			t.Errorf("manifest %v, apps %v, account %v", manifest, apps, account)
		}
	})
}

func TestASurveyOnlyReadsAndFindsWhatIsWrong(t *testing.T) {
	failures := func(t *testing.T, b *bench) (failed []string) {
		for _, finding := range b.client.Survey(t.Context()).Findings {
			if finding.Verdict == joestore.Fails {
				failed = append(failed, finding.Claim+": "+finding.Remarks)
			}
		}
		return failed
	}
	onEach(t, func(t *testing.T, b *bench) {
		if failed := failures(t, b); len(failed) > 0 || len(b.History()) > 0 {
			t.Errorf("failed %q, saved %v", failed, b.History())
		}
	})
	b := start(t, joetest.Options{Open: true})
	b.RemoveTool("saveObject")
	b.AddTool(joetest.Tool{Name: "search", Params: object{"type": "object"}, Run: func(string, object) (any, error) {
		return object{"count": 1, "items": []any{object{"_id": "u1", "itemtype": "user", "name": "ann"}}}, nil
	}})

	failed := strings.Join(failures(t, b), "\n")

	for _, part := range []string{"accepts a wrong credential", "lacks saveObject", "wrong about $eq", "offset 1 gave 1"} {
		if !strings.Contains(failed, part) {
			t.Errorf("no %q in\n%s", part, failed)
		}
	}
}
