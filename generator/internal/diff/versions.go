package diff

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/joinery-mcp/joinery/spec/jsonvalue"
	"github.com/joinery-mcp/joinery/spec/schema"
)

// A version indexes a pair.
type version int

const (
	old version = iota
	next
)

func (v version) other() version { return 1 - v }

// A pair holds both versions of a schema.
type pair [2]*schema.Schema

// oldMark starts the name of a definition's old version. No file name holds it.
const oldMark = "old/"

// definitions puts both versions' definitions in one name space. One that is
// the same at every depth keeps one name, so that schemas which read alike mean
// the same, and only what changed costs any work.
type definitions struct {
	defs [2]schema.Defs
	// touched holds those that changed in any way, at any depth, and changed
	// those where more than annotations did.
	touched, changed map[string]bool
	marked           schema.Defs
}

func newDefinitions(before, after schema.Defs) *definitions {
	d := &definitions{defs: [2]schema.Defs{before, after}, touched: map[string]bool{}, changed: map[string]bool{}, marked: schema.Defs{}}
	users := map[string][]string{}
	for name, def := range before {
		def.Walk(func(s *schema.Schema) {
			if s.Ref != "" {
				users[s.Ref] = append(users[s.Ref], name)
			}
		})
	}
	var spread func(set map[string]bool, name string)
	spread = func(set map[string]bool, name string) {
		if !set[name] {
			set[name] = true
			for _, user := range users[name] {
				spread(set, user)
			}
		}
	}
	for name, def := range before {
		if reflect.DeepEqual(def, after[name]) {
			continue
		}
		spread(d.touched, name)
		if after[name] == nil || !reflect.DeepEqual(unannotated(def), unannotated(after[name])) {
			spread(d.changed, name)
		}
	}
	return d
}

// check reports a reference to a definition that a version lacks.
func (d *definitions) check(v version, roots []*schema.Schema) (err error) {
	for _, name := range jsonvalue.Keys(d.defs[v]) {
		roots = append(roots, d.defs[v][name])
	}
	for _, root := range roots {
		root.Walk(func(s *schema.Schema) {
			if s.Ref != "" && d.defs[v][s.Ref] == nil {
				err = fmt.Errorf("the %s contracts refer to defs/%s.json, which they lack", [...]string{"old", "new"}[v], s.Ref)
			}
		})
	}
	return err
}

// mark returns an old schema with its references in the shared name space.
func (d *definitions) mark(s *schema.Schema) *schema.Schema {
	marked := s.Map(func(_ schema.Step, child *schema.Schema) *schema.Schema { return d.mark(child) })
	if d.touched[s.Ref] {
		marked.Ref = oldMark + s.Ref
	}
	return marked
}

func unmarked(ref string) string { return strings.TrimPrefix(ref, oldMark) }

// written is the Lookup of definitions as their versions have them.
func (d *definitions) written(ref string) *schema.Schema {
	name, isOld := strings.CutPrefix(ref, oldMark)
	if !isOld {
		return d.defs[next][name]
	}
	if d.marked[name] == nil {
		d.marked[name] = d.mark(d.defs[old][name])
	}
	return d.marked[name]
}

// lookupUnannotated is the Lookup for proofs, to which annotations are nothing.
func (d *definitions) lookupUnannotated(ref string) *schema.Schema {
	if name, isOld := strings.CutPrefix(ref, oldMark); isOld && !d.changed[name] {
		return &schema.Schema{Ref: name}
	}
	return d.written(ref)
}

// annotations are the keywords that admit and refuse nothing.
var annotations = []string{
	"title", "description", "examples", "readOnly", "writeOnly", "contentEncoding", "contentMediaType",
	"default", "deprecated", "x-reads", "x-writes", "x-within",
}

func field(s *schema.Schema, keyword string) reflect.Value {
	return reflect.ValueOf(s.Field(keyword)).Elem()
}

// valueOf returns a keyword's value, or nil when s lacks it.
func valueOf(s *schema.Schema, keyword string) any {
	if f := field(s, keyword); !f.IsZero() {
		return f.Interface()
	}
	return nil
}

// only returns the given keywords of s, as a schema.
func only(s *schema.Schema, keywords ...string) *schema.Schema {
	part := new(schema.Schema)
	for _, keyword := range keywords {
		field(part, keyword).Set(field(s, keyword))
	}
	return part
}

// except returns s without the given keywords: s itself, if it has none of them.
func except(s *schema.Schema, keywords ...string) *schema.Schema {
	rest := s
	for _, keyword := range keywords {
		if !field(s, keyword).IsZero() {
			rest = rest.Copy()
			field(rest, keyword).SetZero()
		}
	}
	return rest
}

// holdsOnly reports whether s constrains through no other keywords than these.
func holdsOnly(s *schema.Schema, keywords ...string) bool {
	return except(except(s, annotations...), keywords...).IsTrue()
}

// unannotated returns s without annotations, at any depth.
func unannotated(s *schema.Schema) *schema.Schema {
	return except(s, annotations...).Map(func(_ schema.Step, child *schema.Schema) *schema.Schema { return unannotated(child) })
}

func orTrue(s *schema.Schema) *schema.Schema {
	if s == nil {
		return new(schema.Schema)
	}
	return s
}

func allOf(parts ...*schema.Schema) *schema.Schema { return &schema.Schema{AllOf: parts} }
func anyOf(parts ...*schema.Schema) *schema.Schema { return &schema.Schema{AnyOf: parts} }
func not(s *schema.Schema) *schema.Schema          { return &schema.Schema{Not: s} }

// each applies f to both versions.
func (p pair) each(f func(*schema.Schema) *schema.Schema) pair { return pair{f(p[old]), f(p[next])} }

func (p pair) only(keywords ...string) pair {
	return pair{only(p[old], keywords...), only(p[next], keywords...)}
}

func (p pair) same() bool { return reflect.DeepEqual(p[old], p[next]) }
