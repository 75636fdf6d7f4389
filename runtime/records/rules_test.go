package records_test

import (
	"testing"

	"github.com/joinery-mcp/joinery/runtime"
)

func TestRowRules(t *testing.T) {
	for _, test := range []struct{ name, where, user, want string }{
		{"$user is the caller's record", "{assignee: $user}", "ann", "t1"},
		{"$user in a list's items", "{subtasks.assignee: $user}", "bo", "t1"},
		{"$user may be an id", "{assignee: $user}", "u2", "t2"},
		{"not $user", "{assignee: {ne: $user}, rank: null}", "ann", "t2 t3"},
		{"a caller without a record", "{assignee: {ne: $user}}", "cy", ""},
		{"a name that two users have", "{assignee: $user}", "twin", ""},
		{"an attribute's values", "{dept: $attributes.dept}", "ann", "r1 r2"},
		{"all of an attribute's values", "{dept: {all: [$attributes.dept]}}", "ann", ""},
		{"an attribute as a bound", "{rank: {lte: $attributes.level}}", "ann", "r1 r2"},
		{"an attribute as a label", "{project: $attributes.project}", "ann", "t1 t2"},
		{"an attribute that the caller lacks", "{dept: {ne: $attributes.site}}", "ann", ""},
		{"an attribute that the field cannot hold", "{rank: {ne: $attributes.project}}", "ann", ""},
		{"an attribute is only text", "{assignee: $attributes.odd}", "ann", ""},
		{"a label", "{status: {ne: Done}, rank: null}", "ann", "t1 t3"},
		{"a label that names nothing", "{status: {ne: Closed}}", "ann", ""},
		{"a label that names two", "{assignee: {ne: Bo Chen}}", "ann", ""},
		{"an id that is not there yet", "{project: {in: [p1, p7]}}", "ann", "t1 t2"},
		{"ne of an unreadable value", "{confidential: {ne: true}, rank: {gt: 0}}", "ann", "r1"},
		{"absence of an unreadable value", "{due: {exists: false}, rank: {gt: 0}}", "ann", "r1 r3 r4"},
		{"null for an unreadable value", "{due: null, rank: {gt: 0}}", "ann", "r1 r3 r4"},
		{"a field without a type", "{loose: {ne: true}, rank: {gt: 0}}", "ann", "r1"},
		{"a value outside an enum", "{size: {ne: large}, rank: {gt: 0}}", "ann", "r1 r4"},
		{"text in place of an object", "{subtasks.title: {ne: x}, rank: {gt: 0}}", "ann", "r1 r3 r4"},
		{"a label in place of an id", "{project: {ne: p2}, rank: {gt: 0}}", "ann", "r1 r2 r4"},
		{"another branch still holds", "{or: [{dept: b}, {confidential: {ne: true}}], rank: {gt: 0}}", "ann", "r1 r2"},
	} {
		t.Run(test.name, func(t *testing.T) {
			f := office(t, "task: {where: "+test.where+"}").seed(
				`user/u4 {"name":"twin"}`, `user/u5 {"name":"twin"}`,
				`task/r1 {"rank":1,"dept":"a","confidential":"False","loose":false,"size":"Small"}`,
				`task/r2 {"rank":2,"dept":"b","confidential":"on","loose":"on","due":"soon","size":"large ","subtasks":"x"}`,
				`task/r3 {"rank":3,"dept":"c","confidential":[false,"?"],"loose":"true","assignee":"u4","size":"XL","project":"merger"}`,
				`task/r4 {"rank":4,"confidential":{"value":true},"loose":1}`,
			)
			attributes := map[string][]string{"dept": {"a", "b"}, "level": {"2"}, "project": {"website"}, "odd": {"$user"}}
			clerk := client{f.Client(runtime.Identity{User: test.user, Roles: []string{"clerk"}, Attributes: attributes}), t}

			got := clerk.found(`{}`)

			if got != test.want {
				t.Errorf("%s shows %q, want %q", test.where, got, test.want)
			}
		})
	}
}

func TestAProtectedRecordIsForItsMembers(t *testing.T) {
	viewer := office(t, "").seed(
		`project/q1 {"_protected":1}`, `project/q2 {"_protected":"on"}`, `project/q3 {"_protected":"yes","members":["u1"]}`,
		`project/q4 {"_protected":"false"}`, `project/q5 {"_protected":""}`, `project/q6 {"_protected":true,"members":["u2"]}`,
	).as("viewer")

	got := ids(viewer.must("search", `{"itemtype":"project"}`))

	if want := "p1 p2 q3 q4 q5"; got != want {
		t.Errorf("ann sees %q, want %q", got, want)
	}
	expect(t, viewer.call("getObject", `{"_id":"q2"}`), runtime.NotFound)
}

func TestUnreadableValuesAreCounted(t *testing.T) {
	f := office(t, "task: {where: {dept: a}}").seed(
		`task/r1 {"dept":"a","rank":1,"due":"soon"}`, `task/r2 {"dept":"a","rank":"high","due":"Q3"}`,
		`task/r3 {"dept":"b","rank":2,"due":"never"}`, `task/r4 {"dept":"a","rank":3,"due":""}`,
	)
	clerk, admin := f.as("clerk"), f.as("admin")

	expect(t, admin.call("search", `{"query":{"due":{"$lt":"2030-01-01"}},"countOnly":true}`), runtime.OK, "3 records have a value in due")
	expect(t, clerk.call("list_tasks", `{"filter":{"due":{"lt":"2030-01-01"}}}`), runtime.OK, "2 records have a value in due")
	expect(t, admin.call("list_tasks", `{"filter":{"dept":"b"},"sort":"due"}`), runtime.OK, "1 record has a value in due")
	expect(t, clerk.call("search", `{"query":{"due":{"$lt":"2030-01-01"},"rank":{"$gt":1}}}`), runtime.OK, "1 record has a value in due", "1 record has a value in rank")
	if got := admin.call("list_tasks", `{"filter":{"dept":"c"},"sort":"due"}`); len(got.Texts) > 1 {
		t.Errorf("no record of the list has such a value, but it warns %q", got.Texts[1:])
	}
}
