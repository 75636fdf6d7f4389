package policy_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/policy"
)

func parse(t *testing.T, text string) *policy.Policy {
	t.Helper()
	if text == "" {
		return nil
	}
	p, err := policy.Parse("policy.yaml", []byte("version: 1\n"+text))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestTools(t *testing.T) {
	tools := []*spec.Tool{
		{Name: "get", Roles: spec.Read.Roles()},
		{Name: "put", Roles: spec.Write.Roles()},
		{Name: "drop", Roles: spec.Destructive.Roles()},
		{Name: "run", Roles: spec.Destructive.Roles(), Binding: spec.Binding{Kind: spec.BindForward}},
	}
	for _, c := range []struct{ name, policy, roles, want string }{
		{"viewer", "", "viewer", "get"},
		{"editor", "", "editor", "get put"},
		{"super", "", "super", "get put drop run"},
		{"another role", "", "guest", ""},
		{"no role", "", "", ""},
		{"a file replaces the defaults", "roles: {a: {tools: [get]}}", "admin", ""},
		{"unless it extends them", "extends: defaults\nroles: {viewer: {tools: [put]}}", "viewer", "get put"},
		{"a pattern gives no forwarded tool", `roles: {a: {tools: ["*"]}}`, "a", "get put drop"},
		{"its name does", `roles: {a: {tools: [run]}}`, "a", "run"},
		{"negation, in any order", `roles: {a: {tools: ["!d*", "*"]}}`, "a", "get put"},
		{"roles add up", `roles: {a: {tools: ["!put", get]}, b: {tools: [put]}}`, "a b", "get put"},
	} {
		t.Run(c.name, func(t *testing.T) {
			grants := parse(t, c.policy).Grants(strings.Fields(c.roles))

			var got []string
			for _, tool := range tools {
				if grants.Tool(tool) {
					got = append(got, tool.Name)
				}
			}

			if !slices.Equal(got, strings.Fields(c.want)) {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestActionsAndRows(t *testing.T) {
	const all = `roles: {a: {records: {"*": {allow: [read, update, delete]}`
	for _, c := range []struct{ name, policy, itemtype, role, want string }{
		{"editor", "", "task", "editor", "read create update"},
		{"settings are closed", "", "setting", "super", ""},
		{"users are read-only", "", "user", "super", "read"},
		{"a star does not open settings", all + "}}}", "setting", "a", ""},
		{"nor history", all + "}}}", "_history", "a", ""},
		{"nor users", all + ", user: {hide: [email]}}}}", "user", "a", "read"},
		{"a name does", all + ", setting: {allow: [read, update]}}}}", "setting", "a", "read update"},
		{"an empty list closes", all + ", task: {allow: []}}}}", "task", "a", ""},
		{"an itemtype that is not named", "roles: {a: {records: {note: {}}}}", "task", "a", ""},
		{"the star's rows hold", `roles: {a: {records: {"*": {where: {o: 1}}, task: {allow: [read, update]}}}}`, "task", "a", "read? update?"},
		{"until they are lifted", `roles: {a: {records: {"*": {where: {o: 1}}, task: {where: {}}}}}`, "task", "a", "read"},
	} {
		t.Run(c.name, func(t *testing.T) {
			access := parse(t, c.policy).Grants([]string{c.role}).Records(&spec.Resource{Name: c.itemtype, JOE: true})

			var got []string
			for _, action := range []spec.Action{spec.ActRead, spec.ActCreate, spec.ActUpdate, spec.ActDelete} {
				if _, all := access.Rows(action); all {
					got = append(got, string(action))
				} else if access.Allows(action) {
					got = append(got, string(action)+"?")
				}
			}

			if !slices.Equal(got, strings.Fields(c.want)) {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestFields(t *testing.T) {
	p := parse(t, `
roles:
  narrow: {records: {task: {hide: [cost, site.zip], lock: [status], allow: [read, update]}}}
  own: {records: {task: {where: {owner: $user}}}}
  wide: {records: {task: {}}}
  writer: {records: {task: {allow: [read, update]}}}
  star: {records: {"*": {hide: [cost], show: [token]}}}
  shows: {records: {"*": {hide: [cost]}, task: {show: [cost, token, site], hide: [site.zip]}}}
`)
	task := &spec.Resource{Name: "task", Hidden: []string{"score"}, ReadOnly: []string{"slug"}}
	for _, c := range []struct{ roles, path, want string }{
		{"narrow", "cost", "hidden"},
		{"narrow", "cost.amount", "hidden"},
		{"narrow", "costume", "free"},
		{"narrow", "site", "free"},
		{"narrow", "site.zip", "hidden"},
		{"narrow", "status", "locked"},
		{"narrow own", "cost", "hidden"},
		{"narrow wide", "cost", "locked"},
		{"narrow writer", "cost", "free"},
		{"narrow wide", "status", "locked"},
		{"wide", "score", "hidden"},
		{"wide", "slug", "locked"},
		{"wide", "a.b.api_key.c", "hidden"},
		{"star", "token", "hidden"},
		{"shows", "token", "free"},
		{"shows", "cost", "free"},
		{"shows", "site.zip", "hidden"},
		{"shows", "site.password", "hidden"},
		{"nobody", "password", "hidden"},
	} {
		access := p.Grants(strings.Fields(c.roles)).Records(task)

		got := "free"
		if access.Hidden(c.path) {
			got = "hidden"
		} else if access.Locked(c.path) {
			got = "locked"
		}

		if got != c.want {
			t.Errorf("%s is %s for %s, want %s", c.path, got, c.roles, c.want)
		}
	}
}

func TestCredentialNames(t *testing.T) {
	for name := range strings.FieldsSeq("password Password passwordHash user_pwd token resetToken api_key API-KEY clientSecret privateKey credentials Authorization") {
		if !policy.IsCredential(name) {
			t.Errorf("%s is not taken for a credential", name)
		}
	}
	for name := range strings.FieldsSeq("tokenCount max_tokens secretary key keywords passenger compass author") {
		if policy.IsCredential(name) {
			t.Errorf("%s is taken for a credential", name)
		}
	}
}

func TestFaultsHavePositions(t *testing.T) {
	for text, want := range map[string]string{
		"roles: {}":                               "policy.yaml:1:1: the version is not 1",
		"version: 1\nroles:\n  a: {tool: [x]}":    `policy.yaml:3:7: unknown key "tool"; did you mean "tools"?`,
		"version: 1\nextends: default":            `policy.yaml:2:10: unknown value "default"`,
		"version: 1\nroles: [":                    "policy.yaml:",
		"version: 1\nroles:\n  a: {tools: [gte]}": `policy.yaml:3:15: no tool matches "gte"; did you mean "get"?`,
	} {
		p, err := policy.Parse("policy.yaml", []byte(text))
		if err == nil {
			var diags spec.Diagnostics
			p.CheckTools([]string{"get"}, false, &diags)
			err = diags.Err()
		}

		if err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q gave %v, want %s", text, err, want)
		}
	}
}

func TestALockBindsARoleThatOnlyCreates(t *testing.T) {
	p := parse(t, `roles:
  intake: {records: {task: {allow: [create], lock: [status]}}}
  owner: {records: {task: {allow: [read, update], where: {owner: $user}}}}`)

	access := p.Grants([]string{"intake", "owner"}).Records(&spec.Resource{Name: "task"})

	if !access.Locked("status") || access.Locked("name") {
		t.Error("only status should be locked")
	}
}

func TestOnlyAStarIsAWildcard(t *testing.T) {
	for _, entry := range []string{"!delete_?", "!send[A-Z]*", `get\_task`} {
		_, err := policy.Parse("policy.yaml", []byte("{version: 1, roles: {editor: {tools: ['"+entry+"']}}}"))

		if err == nil || !strings.Contains(err.Error(), "POLICY_PATTERN") {
			t.Errorf("%s: got %v", entry, err)
		}
	}
}
