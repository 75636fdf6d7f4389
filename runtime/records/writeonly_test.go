package records_test

import (
	"strings"
	"testing"

	"github.com/joinery-mcp/joinery/runtime"
)

func TestAnOpenMapTakesACredentialAndNeverShowsIt(t *testing.T) {
	for patch, want := range map[string]string{
		`"set":{"extra":{"DB_PASS":"fresh"}}`:     `{"DB_PASS":"fresh","host":"h"}`,
		`"set":{"extra":{"mail.pass":"fresh"}}`:   `{"DB_PASS":"stale","host":"h","mail.pass":"fresh"}`,
		`"set":{"extra.DB_PASS":"fresh"}`:         `{"DB_PASS":"fresh","host":"h"}`,
		`"set":{"extra":{"a":{"token":"fresh"}}}`: `{"DB_PASS":"stale","host":"h","a":{"token":"fresh"}}`,
		`"unset":["extra.DB_PASS"]`:               `{"host":"h"}`,
	} {
		t.Run(patch, func(t *testing.T) {
			f := start(t, typed).seed(`task/t {"name":"Deploy","extra":{"DB_PASS":"stale","host":"h"}}`)
			editor := f.as("editor")

			got := editor.plan(`[{"action":"update","id":"t",` + patch + `}]`)

			expect(t, got, runtime.OK)
			holds(t, f.stored("t"), `{"extra":`+want+`}`)
			for _, tool := range []string{"get_task", "get_history"} {
				if text := strings.Join(editor.call(tool, `{"id":"t"}`).Texts, ""); strings.Contains(text, "fresh") || strings.Contains(text, "stale") {
					t.Errorf("%s shows %s", tool, text)
				}
			}
		})
	}
}

func TestARightGuessAtACredentialIsAChangeLikeAnyOther(t *testing.T) {
	editor := start(t, typed).seed(`task/t {"name":"Deploy","extra":{"DB_PASS":"right"}}`).as("editor")

	for _, patch := range []string{`"set":{"extra":{"DB_PASS":"right"}}`, `"set":{"extra":{"DB_PASS":"wrong"}}`, `"unset":["extra.DB_PASS"]`, `"unset":["extra.FTP_PASS"]`} {
		got := editor.must("preview_changes", `{"steps":[{"action":"update","id":"t",%s}]}`, patch)

		holds(t, got, `{"summary":"update 1 record"}`)
	}
}

func TestOnlyItsNameMayHideAWritableCredential(t *testing.T) {
	f := start(t, typed, underRoles(t, `
  locked: {tools: ["*"], records: {task: {allow: [read, update], lock: [extra]}}}
  hidden: {tools: ["*"], records: {task: {allow: [read, update], hide: [extra.token]}}}`)).seed(`task/t {"name":"Deploy","extra":{}}`)

	for role, set := range map[string]string{"locked": `{"extra":{"token":"x"}}`, "hidden": `{"extra":{"token":"x"}}`, "editor": `{"apiKey":"x"}`, "admin": `{"site":{"token":"x"}}`} {
		got := f.as(role).plan(`[{"action":"update","id":"t","set":` + set + `}]`)

		expect(t, got, runtime.InvalidArguments, "is not a field")
	}
}
