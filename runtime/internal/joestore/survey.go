package joestore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/joinery-mcp/joinery/internal/joe"
	"github.com/joinery-mcp/joinery/internal/joe/joeclient"
	"github.com/joinery-mcp/joinery/runtime/stores/query"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

// A Verdict is how one check ended.
type Verdict string

// The verdicts.
const (
	Holds Verdict = "ok"
	// Differs is something that the gateway works with, but worth knowing.
	Differs Verdict = "differs"
	Fails   Verdict = "FAILS"
	// Unchecked is what reading alone cannot show.
	Unchecked Verdict = "unknown"
)

// A Finding is one check: what is assumed and, unless it holds, what was seen and
// what to do.
type Finding struct {
	Verdict        Verdict
	Claim, Remarks string
}

// A Survey is what reading an instance shows about each assumption.
type Survey struct {
	Findings []Finding
	// Manifest and Summaries are nil when they could not be read.
	Manifest  *joe.Manifest
	Summaries map[string]*joe.Summary
}

func (s *Survey) add(verdict Verdict, claim, format string, args ...any) {
	s.Findings = append(s.Findings, Finding{verdict, claim, fmt.Sprintf(format, args...)})
}

// check records a claim that the gateway needs, and reports whether it holds.
func (s *Survey) check(claim string, err error) bool {
	if err != nil {
		s.add(Fails, claim, "%s", joeclient.Advice(err))
	} else {
		s.add(Holds, claim, "")
	}
	return err == nil
}

// prefer records a claim that the gateway can do without.
func (s *Survey) prefer(claim string, holds bool, otherwise string) {
	if holds {
		s.add(Holds, claim, "")
	} else {
		s.add(Differs, claim, "%s", otherwise)
	}
}

// Survey checks the assumptions of this package against the instance. It writes nothing.
func (c Client) Survey(ctx context.Context) *Survey {
	s := new(Survey)
	_, err := c.SchemaNames(ctx)
	if !s.check(c.Route()+" takes the credential and lists the schemas", err) {
		return s
	}
	s.check("a wrong credential is refused", c.CheckGuarded(ctx))
	c.surveyTools(ctx, s)

	var diags spec.Diagnostics
	s.Summaries, err = c.Summaries(ctx, &diags)
	s.check("getSchemas describes every schema", cmp.Or(err, messages(diags)))
	_, err = c.Apps(ctx)
	s.prefer("listApps answers", err == nil, "no app is served, and a user whom JOE limits to apps reaches nothing")

	users, _, err := c.search(ctx, search{itemtype: "user", filter: live, limit: safeLimit})
	if err == nil && len(users) == 0 {
		err = errors.New("no user was found; without their records nobody can be given a role")
	}
	if s.check("search reads users from storage", err) {
		c.surveyUsers(ctx, s, users)
		c.surveySearch(ctx, s, users[0])
	}
	s.add(Unchecked, `saveObject replaces the whole record, and "_deleted": true deletes it`, "change and delete a spare record through the gateway, and look at it in JOE")
	s.add(Unchecked, "a user's apps, schemas and items limit what they reach", "the gateway applies them so; compare with what such a user sees in JOE")
	return s
}

func messages(diags spec.Diagnostics) error {
	var errs []error
	for _, d := range diags.Sorted() {
		if d.Severity == spec.Error {
			errs = append(errs, errors.New(d.Message))
		}
	}
	return errors.Join(errs...)
}

// requiredTools holds the tools that this package calls, and the parameters that it sends.
var requiredTools = map[string]string{
	"listSchemas": "",
	"getSchemas":  "names summaryOnly",
	"search":      "query ids source limit offset sortBy sortDir withCount countOnly",
	"saveObject":  "object",
}

func (c Client) surveyTools(ctx context.Context, s *Survey) {
	var diags spec.Diagnostics
	var err error
	s.Manifest, err = c.Manifest(ctx, &diags)
	s.check("the manifest can be read", cmp.Or(err, messages(diags)))
	if s.Manifest == nil {
		return
	}
	var lacking, undeclared []string
	for _, name := range jsonvalue.Keys(requiredTools) {
		i := slices.IndexFunc(s.Manifest.Tools, func(tool joe.Declared) bool { return tool.Name == name })
		if i < 0 {
			lacking = append(lacking, name)
			continue
		}
		for param := range strings.FieldsSeq(requiredTools[name]) {
			if s.Manifest.Tools[i].Params.Get("properties", param) == nil {
				undeclared = append(undeclared, name+"."+param)
			}
		}
	}
	var missing error
	if len(lacking) > 0 {
		missing = fmt.Errorf("it lacks %s; upgrade JOE, or use a credential that has these tools", strings.Join(lacking, ", "))
	}
	s.check("JOE has the tools that the gateway calls", missing)
	s.prefer("they declare the parameters that it sends", len(undeclared) == 0,
		"not "+strings.Join(undeclared, ", ")+"; if JOE ignores \"source\", reads may lag and a write may overwrite a recent edit")
}

func (c Client) surveyUsers(ctx context.Context, s *Survey, users []object) {
	_, err := c.Account(ctx, cmp.Or(c.User, text(users[0]["name"])))
	s.check("a user is found by name", err)
	s.prefer("roles are super, admin, editor or viewer",
		!slices.ContainsFunc(users, func(user object) bool { return !slices.Contains(spec.Read.Roles(), text(user["role"])) }),
		"some user has another role, or none; they get nothing until a policy names it")
	s.prefer("passwords and tokens are null in results",
		!slices.ContainsFunc(users, func(user object) bool { return user["password"] != nil || user["token"] != nil }),
		"JOE gives them out; the gateway hides them, but JOE's own routes do not")
}

func (c Client) surveySearch(ctx context.Context, s *Survey, record object) {
	reader := &scan{store: NewRecords(nil, nil), client: c}
	s.check("search evaluates the operators that the gateway sends", c.checkOperators(ctx, record))
	s.check("search obeys limit, offset and countOnly", c.checkPaging(ctx))

	spans, err := reader.spansItemtypes(ctx)
	s.prefer("one search of storage spans itemtypes", spans && err == nil, "a read that names no itemtype makes one call for each")
	ordered, err := c.count(ctx, search{itemtype: "user", filter: and(on("_id", "$eq", record["_id"]), on("_id", "$gt", ""))})
	s.prefer("ids compare as text", ordered == 1 && err == nil, "filters on _id may miss ObjectIds, and long lists of such records may be refused")
	deleted, _, err := reader.sample(ctx, search{filter: on("_deleted", "$eq", true), limit: 1})
	if claim := "search finds deleted records"; len(deleted) > 0 && err == nil {
		s.add(Holds, claim, "")
	} else {
		s.add(Unchecked, claim, "none was found; if JOE hides them, they cannot be restored through the gateway")
	}
}

// checkOperators asks questions about one record whose answers are known.
func (c Client) checkOperators(ctx context.Context, record object) error {
	const absent, other = "joineryAbsentField", "joinery-other"
	name := text(record["name"])
	this := query.Field{Path: "name", Kind: query.Text}
	tests := map[string]struct{ yes, no filter }{
		"$eq":     {on("name", "$eq", name), on("name", "$eq", other)},
		"$in":     {oneOf("name", []any{other, name}), oneOf("name", []any{other})},
		"$nin":    {noneOf(absent, []any{other}), noneOf("name", []any{name})},
		"$exists": {on(absent, "$exists", false), on(absent, "$exists", true)},
		"$regex":  {on("name", "$regex", anyCase(name)), on("name", "$regex", "^"+regexp.QuoteMeta(name)+".")},
		"$gt":     {on("name", "$gt", ""), on("name", "$gt", name)},
		"$gte":    {on("name", "$gte", name), on("name", "$gte", name+"~")},
		"$lt":     {on("name", "$lt", name+"~"), on("name", "$lt", name)},
		"$lte":    {on("name", "$lte", name), on("name", "$lte", "")},
		"$or":     {or(on("name", "$eq", other), equalsAny(this, []any{name}, false).superset), or(on("name", "$eq", other), on(absent, "$eq", other))},
	}
	for field, value := range record {
		if list, _ := value.([]any); len(list) > 0 && text(list[0]) != "" && plainPath.MatchString(field) {
			tests["members of lists"] = struct{ yes, no filter }{oneOf(field, list[:1]), noneOf(field, list[:1])}
		}
	}
	if text(record["joeUpdated"]) != "" {
		tests["dates as text"] = struct{ yes, no filter }{on("joeUpdated", "$gte", record["joeUpdated"]), on("joeUpdated", "$gt", record["joeUpdated"])}
	}
	var wrong []string
	for _, operator := range jsonvalue.Keys(tests) {
		for i, f := range []filter{tests[operator].yes, tests[operator].no} {
			found, _, err := c.search(ctx, search{itemtype: "user", filter: and(on("name", "$eq", name), f), limit: safeLimit})
			if err != nil && joeclient.ProblemIn(err) != joeclient.Refused {
				return err
			}
			if has := slices.ContainsFunc(found, func(r object) bool { return idOf(r) == idOf(record) }); err != nil || has != (i == 0) {
				wrong = append(wrong, operator)
				break
			}
		}
	}
	if len(wrong) > 0 {
		return fmt.Errorf("it is wrong about %s; filters would miss records, so do not serve this instance", strings.Join(wrong, ", "))
	}
	return nil
}

func (c Client) checkPaging(ctx context.Context) error {
	users := search{itemtype: "user", by: byID, limit: 1}
	total, err := c.count(ctx, users)
	if err != nil {
		return err
	}
	for offset, want := range map[int]int{0: 1, total - 1: 1, total: 0} {
		users.offset = offset
		found, counted, err := c.search(ctx, users)
		if err != nil {
			return err
		}
		if len(found) != want || counted != uncounted && counted != total {
			return fmt.Errorf("of %d users, limit 1 at offset %d gave %d; pages would be wrong, so do not serve this instance", total, offset, len(found))
		}
	}
	return nil
}
