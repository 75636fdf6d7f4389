package diff

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/joinery-mcp/joinery/internal/resource"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/schema"
)

func resourceFile(r *spec.Resource) string { return "resources/" + r.Def + ".json" }

func resourcesOf(s *spec.Server) map[string]*spec.Resource {
	return byName(s.Resources, func(r *spec.Resource) string { return r.Name })
}

func (c *comparison) resources() {
	pairs(resourcesOf(c.before), resourcesOf(c.after), func(name string, was, is *spec.Resource) {
		switch change := (Change{Path: name, where: "itemtype " + name}); {
		case was == nil:
			change.Rule, change.Message, change.File = itemtypeAdded, "is new", resourceFile(is)
			c.add(change)
		case is == nil:
			change.Rule, change.Message, change.File = itemtypeRemoved, "is gone", resourceFile(was)
			c.add(change)
		default:
			c.resource(was, is)
		}
	})
}

func (c *comparison) resource(was, is *spec.Resource) {
	add := func(rule Rule, key, field, message string) {
		path := strings.TrimSuffix(is.Name+"."+field, ".")
		c.add(Change{Path: path, Rule: rule, Message: message, File: resourceFile(is), Keys: []string{key}, where: "itemtype " + path})
	}
	// A limit that comes with a new field takes nothing from callers.
	existed := func(path string) bool { return hasField(was.Schema, c.before.Defs, path) }
	for _, limit := range []struct {
		key, state      string
		before, after   []string
		lifted, imposed Rule
	}{
		{"hideFields", "hidden", was.Hidden, is.Hidden, fieldExposed, fieldHidden},
		{"readOnlyFields", "read-only", slices.Concat(was.ReadOnly, was.Hidden), slices.Concat(is.ReadOnly, is.Hidden), fieldUnlocked, fieldLocked},
	} {
		repeats := func(path string) bool {
			return limit.lifted == fieldUnlocked && resource.Within(path, slices.Concat(was.Hidden, is.Hidden)...)
		}
		for _, path := range limit.before {
			if !resource.Within(path, limit.after...) && !repeats(path) {
				add(limit.lifted, limit.key, path, "is no longer "+limit.state)
			}
		}
		for _, path := range limit.after {
			if !resource.Within(path, limit.before...) && !repeats(path) && existed(path) {
				add(limit.imposed, limit.key, path, "is now "+limit.state)
			}
		}
	}
	if was.TenantField != is.TenantField {
		add(tenancyChanged, "tenantField", "", describeSetting("the tenant field", orNil(was.TenantField), orNil(is.TenantField)))
	}
	if was.DateOrder != is.DateOrder {
		add(dateOrderChanged, "dateOrder", "", describeSetting("the order of stored dates", orNil(string(was.DateOrder)), orNil(string(is.DateOrder))))
	}
	for _, action := range slices.Concat(without(was.Withheld, is.Withheld), without(is.Withheld, was.Withheld)) {
		add(writesChanged, "withheld", "", fmt.Sprintf("%s %s offered, in plans too", action, nowOrNoLonger(slices.Contains(was.Withheld, action))))
	}
	if was.JOE != is.JOE {
		add(bindingChanged, "joe", "", nowOrNoLonger(is.JOE)+" defined by JOE, whose itemtypes have their own default access")
	}
	fieldOf := func(r spec.Reference) string { return r.Field }
	pairs(byName(was.References, fieldOf), byName(is.References, fieldOf), func(path string, before, after spec.Reference) {
		message := describeSetting("what it refers to", orNil(strings.Join(before.Targets, ", ")), orNil(strings.Join(after.Targets, ", ")))
		lost := before.Field == "" || len(without(before.Targets, after.Targets)) > 0 && !slices.Contains(after.Targets, "*")
		switch {
		case !existed(path) || !hasField(is.Schema, c.after.Defs, path):
		case after.Field != "" && lost:
			add(referenceNarrowed, "references", path, message)
		case lost || len(without(after.Targets, before.Targets)) > 0:
			add(referenceWidened, "references", path, message)
		}
	})
	x, y := *was, *is
	x.Schema, y.Schema, x.Defs, y.Defs = nil, nil, nil, nil
	if reflect.DeepEqual(x, y) {
		return
	}
	for _, message := range settings(x, y, "def", "joe", "references", "tenantField", "dateOrder", "hideFields", "readOnlyFields", "withheld") {
		add(docsChanged, "", "", message)
	}
}

func orNil(text string) any {
	if text == "" {
		return nil
	}
	return text
}

// hasField reports whether a record may have the field at a dotted path. Only the
// first name is looked up, so a doubt counts as yes.
func hasField(record *schema.Schema, defs schema.Defs, path string) bool {
	name, _, _ := strings.Cut(path, ".")
	record = orTrue(record.Resolve(defs.Get))
	return record.Properties[name] != nil || len(inPlace(record)) > 0
}
