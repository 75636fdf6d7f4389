package records_test

import (
	"testing"

	"github.com/joinery-mcp/joinery/runtime"
)

func TestARowRuleReadsLeadingZerosByTheFieldsType(t *testing.T) {
	f := start(t, typed, underRoles(t, `
  text: {tools: ["*"], records: {task: {where: {owner: {ne: 0100}}}}}
  number: {tools: ["*"], records: {task: {where: {count: 0100}}}}`)).
		seed(`task/a {"name":"A","owner":"0100","count":100}`, `task/b {"name":"B","owner":"64","count":64}`, `task/c {"name":"C","owner":"100"}`)

	for role, want := range map[string]string{"text": "b c", "number": "a"} {
		if got := ids(f.as(role).must("list_tasks", `{}`)); got != want {
			t.Errorf("%s sees %q, want %q", role, got, want)
		}
	}
}

func TestCredentialsInAnOpenObjectAreNotReadBack(t *testing.T) {
	f := start(t, typed).seed(`task/t {"name":"Deploy","extra":{"smtp_pass":"x","OPENAI_KEY":"x","sortKey":"a"}}`)

	got := f.as("editor").update("t", `"set":{"extra":{"MAX_TOKEN":"5"}}`)

	expect(t, got, runtime.OK)
	holds(t, got.Value, `{"extra":{"sortKey":"a","MAX_TOKEN":"5"}}`)
}
