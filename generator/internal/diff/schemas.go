package diff

import (
	"cmp"
	"errors"
	"strconv"

	"github.com/joinery-mcp/joinery/internal/sample"
	"github.com/joinery-mcp/joinery/internal/validate"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
	"github.com/joinery-mcp/joinery/spec/schema"
)

// schemas compares the schemas of every tool and prompt that both versions have.
func (c *comparison) schemas() error {
	defs := newDefinitions(c.before.Defs, c.after.Defs)
	if err := errors.Join(defs.check(old, roots(c.before)), defs.check(next, roots(c.after))); err != nil {
		return err
	}
	w := &walker{definitions: defs, finder: sample.Smallest(defs.lookupUnannotated), shared: map[[2]any]*subject{}}
	own := func(o owner, file string, keys ...string) {
		o.written = o.written.each(orTrue)
		if schemas := (pair{defs.mark(o.written[old]), o.written[next]}); !schemas.same() {
			w.add(&subject{owner: &o, file: file}, schemas, keys...)
		}
	}
	pairs(toolsOf(c.before), toolsOf(c.after), func(name string, was, is *spec.Tool) {
		if was != nil && is != nil {
			own(owner{name, name + " input", Input, pair{was.Input, is.Input}}, toolFile(name), "inputSchema")
			own(owner{name, name + " output", Output, pair{was.Output, is.Output}}, toolFile(name), "outputSchema")
		}
	})
	prompts := promptsOf(c.before)
	for i, is := range c.after.Prompts {
		if was, ok := prompts[is.Name]; ok {
			own(owner{"", "prompt " + is.Name, Input, pair{arguments(was), arguments(is)}}, serverFile, "prompts", strconv.Itoa(i), "arguments")
		}
	}
	walked := 0
	walk := func() {
		for ; walked < len(w.subjects); walked++ {
			w.compare(w.subjects[walked].root)
		}
	}
	walk()
	// What remains are definitions, such as itemtypes, that no tool's schema names.
	used := [2][]string{allOf(roots(c.before)...).Reaches(c.before.Defs.Get), allOf(roots(c.after)...).Reaches(c.after.Defs.Get)}
	unused := without(without(jsonvalue.Keys(defs.touched), used[old]), used[next])
	for _, name := range unused {
		if c.after.Defs[name] != nil {
			w.reference(&place{pair: pair{{Ref: oldMark + name}, {Ref: name}}, subject: new(subject)})
		}
	}
	walk()
	j := judge{c, w, [2]map[*owner]*validate.Validator{{}, {}}}
	for _, s := range w.subjects {
		if len(s.differences) > 0 {
			j.subject(s)
		}
		delete(j.validators[old], s.owner)
		delete(j.validators[next], s.owner)
	}
	return nil
}

func arguments(p spec.Prompt) *schema.Schema {
	return cmp.Or(p.Arguments, &schema.Schema{Type: schema.Object, AdditionalProperties: schema.False()})
}

func roots(s *spec.Server) []*schema.Schema {
	var list []*schema.Schema
	for _, tool := range s.Tools {
		list = append(list, orTrue(tool.Input), orTrue(tool.Output))
	}
	for _, prompt := range s.Prompts {
		list = append(list, arguments(prompt))
	}
	return list
}
