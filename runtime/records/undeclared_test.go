package records_test

import (
	"strings"
	"testing"

	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/policy"
)

func underRoles(t *testing.T, roles string) runtime.Option {
	t.Helper()
	p, err := policy.Parse("policy.yaml", []byte("version: 1\nextends: defaults\nroles:\n"+roles))
	if err != nil {
		t.Fatal(err)
	}
	return func(c *runtime.Config) { c.Policy = p }
}

func TestWhoSeesUndeclaredFields(t *testing.T) {
	f := start(t, joe, underRoles(t, `
  plain: {tools: ["*"], records: {project: {}}}
  limited: {tools: ["*"], records: {project: {hide: [budget]}}}
  stale: {tools: ["*"], records: {project: {hide: [funding]}}}
  shown: {tools: ["*"], records: {project: {hide: [budget], show: [colour]}}}
  shownEverywhere: {tools: ["*"], records: {"*": {hide: [cost], show: [colour]}}}
  lifted: {tools: ["*"], records: {"*": {hide: [budget]}, project: {show: [budget]}}}
  few: {tools: ["*"], records: {project: {where: {name: Other}}}}`)).
		seed(`project/p {"name":"Garden","funding":9,"colour":{"roof":"red"}}`)
	const all, none, colour = `{"funding":9,"colour":{"roof":"red"}}`, `{"funding":null,"colour":null}`, `{"funding":null,"colour":{"roof":"red"}}`

	for roles, want := range map[string]string{
		"plain": all, "lifted": all, "limited plain": all,
		"limited": none, "stale": none, "limited few": none,
		"shown": colour, "shownEverywhere": colour,
	} {
		t.Run(roles, func(t *testing.T) {
			got := f.as(strings.Fields(roles)...).must("getObject", `{"_id":"p"}`)

			holds(t, got, want)
			holds(t, got, `{"_id":"p","itemtype":"project","name":"Garden"}`)
		})
	}
}

func TestUndeclaredFieldsSurviveThoseWhoCannotSeeThem(t *testing.T) {
	for name, model := range map[string]func() (*spec.Server, error){"typed": typed, "joe": joe} {
		t.Run(name, func(t *testing.T) {
			// The config's hideFields binds an admin too.
			f := start(t, model).seed(`task/t {"name":"Paint","rating":7,"extra":{"any":{"thing":1}}}`, `task/bare {"name":"Bare"}`)
			admin := f.as("admin")

			held := admin.call("preview_changes", `{"steps":[{"action":"update","id":"t","unset":["rating"]}]}`)
			absent := admin.call("preview_changes", `{"steps":[{"action":"update","id":"bare","unset":["rating"]}]}`)
			updated := admin.update("t", `"set":{"name":"Sand"}`)

			expect(t, updated, runtime.OK)
			holds(t, updated.Value, `{"rating":null,"extra":{"any":{"thing":1}}}`)
			holds(t, f.stored("t"), `{"name":"Sand","rating":7}`)
			if name == "typed" {
				expect(t, held, runtime.InvalidArguments, absent.Texts...)
			}
		})
	}
}
