package diff

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/joinery-mcp/joinery/spec"
)

func toolFile(name string) string { return "tools/" + name + ".json" }

func toolsOf(s *spec.Server) map[string]*spec.Tool {
	return byName(s.Tools, func(t *spec.Tool) string { return t.Name })
}

var effects = []spec.Effect{spec.Read, spec.Write, spec.Destructive}

func (c *comparison) tools() {
	pairs(toolsOf(c.before), toolsOf(c.after), func(name string, was, is *spec.Tool) {
		add := func(rule Rule, key, message string, detail ...any) {
			c.add(Change{Tool: name, Path: key, Rule: rule, Message: message, File: toolFile(name), Keys: []string{key}, where: name, detail: encode(detail)})
		}
		switch {
		case was == nil:
			add(toolAdded, "", fmt.Sprintf("is a new %s tool, for %s", is.Effect, rolesText(is.Roles)))
			return
		case is == nil:
			add(toolRemoved, "", "the tool is gone")
			return
		}
		if was.Title != is.Title {
			add(docsChanged, "title", "its title changed")
		}
		if was.Description != is.Description {
			add(docsChanged, "description", "its description changed")
		}
		if by := slices.Index(effects, is.Effect) - slices.Index(effects, was.Effect); by > 0 {
			add(effectRaised, "effect", describeSetting("the effect", was.Effect, is.Effect))
		} else if by < 0 {
			add(effectLowered, "effect", describeSetting("the effect", was.Effect, is.Effect)+", so a weaker scope may call it")
		}
		hints(was, is, func(rule Rule, message string) { add(rule, "annotations", message) })
		if gained := without(is.Roles, was.Roles); len(gained) > 0 {
			add(roleAdded, "roles", "is now open to "+rolesText(gained))
		}
		if lost := without(was.Roles, is.Roles); len(lost) > 0 {
			add(roleRemoved, "roles", "is no longer open to "+rolesText(lost))
		}
		if !reflect.DeepEqual(was.Binding, is.Binding) {
			if changed := settings(was.Binding, is.Binding); len(changed) > 0 {
				add(bindingChanged, "binding", "its binding changed: "+some(changed), was.Binding, is.Binding)
			}
		}
	})
}

func rolesText(roles []string) string {
	if len(roles) == 0 {
		return "no role"
	}
	return strings.Join(slices.Sorted(slices.Values(roles)), ", ")
}

// hints reports the hints that changed, but for those that only follow a new effect.
func hints(was, is *spec.Tool, report func(Rule, string)) {
	for _, hint := range []struct {
		name string
		rule Rule
		of   func(spec.Annotations) bool
	}{
		{"readOnlyHint", safetyHintChanged, func(a spec.Annotations) bool { return a.ReadOnly }},
		{"destructiveHint", safetyHintChanged, func(a spec.Annotations) bool { return a.Destructive && !a.ReadOnly }},
		{"idempotentHint", hintChanged, func(a spec.Annotations) bool { return a.Idempotent || a.ReadOnly }},
		{"openWorldHint", hintChanged, func(a spec.Annotations) bool { return a.OpenWorld }},
	} {
		before, after := hint.of(was.Annotations), hint.of(is.Annotations)
		if before != after && (before != hint.of(was.Effect.Annotations()) || after != hint.of(is.Effect.Annotations())) {
			report(hint.rule, describeSetting(hint.name, before, after))
		}
	}
}
