package openapi

import (
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/joinery-mcp/joinery/internal/names"
	"github.com/joinery-mcp/joinery/internal/source"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/schema"
)

// A library holds the schemas that references point at. Each has up to two
// variants, one for each direction, which get their names once all are known.
type library struct {
	ordered     []*definition
	definitions map[string]*definition
	byNode      map[*source.Node]*definition
	names       names.Table
	// shaped holds the variants by key, and references each schema that refers to one.
	shaped     schema.Defs
	references []*schema.Schema
	// unions holds the branches of each union in a reply, and tags the schemas
	// there that had an enum of one.
	unions [][]*schema.Schema
	tags   map[*schema.Schema]bool
	// discriminators holds each by the first raw branch of its oneOf.
	discriminators map[*schema.Schema]*source.Node
	// pending shapes the variants that have only a key so far.
	pending []func()
	// use belongs to the operation or variant that is being read.
	use *usage
}

func newLibrary() library {
	return library{
		definitions: map[string]*definition{}, byNode: map[*source.Node]*definition{},
		shaped: schema.Defs{}, tags: map[*schema.Schema]bool{}, discriminators: map[*schema.Schema]*source.Node{},
	}
}

type definition struct {
	name     string
	node     *source.Node
	raw      *schema.Schema
	reading  usage
	variants [2]*variant
}

type variant struct {
	key string
	usage
}

// A usage is what was weakened in one place, and the other places that it rests on.
type usage struct {
	// prefix names the definition, if the place is one.
	prefix  string
	reasons []string
	uses    []*usage
}

// Keys that no definition's name can equal.
const rawReplyKey, inboundMark = "\x00reply", "\x00in"

func (r *reader) weaken(format string, args ...any) {
	r.use.reasons = append(r.use.reasons, r.use.prefix+fmt.Sprintf(format, args...))
}

// weaknesses returns the reasons of u and of all that it rests on.
func (u *usage) weaknesses() []string {
	var reasons []string
	seen := map[*usage]bool{u: true}
	for queue := []*usage{u}; len(queue) > 0; queue = queue[1:] {
		reasons = append(reasons, queue[0].reasons...)
		for _, next := range queue[0].uses {
			if !seen[next] {
				seen[next], queue = true, append(queue, next)
			}
		}
	}
	slices.Sort(reasons)
	return slices.Compact(reasons)
}

// within runs f on behalf of u.
func (r *reader) within(u *usage, f func()) {
	outer := r.use
	r.use = u
	f()
	r.use = outer
}

// define returns the definition for the target of a reference.
func (r *reader) define(target *source.Node) *definition {
	d := r.byNode[target]
	if d == nil {
		name := target.Key
		if name == "" || name == "schema" || name == "items" {
			name = strings.TrimSuffix(filepath.Base(target.Pos.File), filepath.Ext(target.Pos.File)) + " " + name
		}
		d = &definition{name: r.names.Claim(strings.TrimSpace(strings.ReplaceAll(name, "\x00", ""))), node: target}
		d.reading.prefix = "in " + d.name + ", "
		r.byNode[target], r.definitions[d.name], r.ordered = d, d, append(r.ordered, d)
	}
	return d
}

// raw is the schema.Lookup over raw definitions, which it reads on first use.
func (r *reader) raw(name string) *schema.Schema {
	d := r.definitions[name]
	if d.raw == nil {
		r.within(&d.reading, func() { d.raw = r.read(d.node) })
	}
	if d.reading.reasons != nil {
		r.use.uses = append(r.use.uses, &d.reading)
	}
	return d.raw
}

func (r *reader) variant(d *definition, dir direction) *variant {
	if d.variants[dir] == nil {
		v := &variant{key: d.name, usage: usage{prefix: d.reading.prefix}}
		d.variants[dir] = v
		if dir == inbound {
			v.key += inboundMark
		}
		// Only the outermost call shapes, so that a long chain of references costs no stack.
		r.pending = append(r.pending, func() { r.within(&v.usage, func() { r.shaped[v.key] = r.shapeDefinition(d, dir) }) })
		if len(r.pending) == 1 {
			for ; len(r.pending) > 0; r.pending = r.pending[1:] {
				r.pending[0]()
			}
		}
	}
	r.use.uses = append(r.use.uses, &d.variants[dir].usage)
	return d.variants[dir]
}

func (r *reader) shapeDefinition(d *definition, dir direction) *schema.Schema {
	s := r.shape(r.raw(d.name), dir, [][]string{{d.name}})
	// A discriminator without a union: the value has the members of some heir.
	if d.node.Get("discriminator") != nil && s.AnyOf == nil && s.AdditionalProperties == nil {
		s.AdditionalProperties = new(schema.Schema)
	}
	return s
}

func (r *reader) refer(key string) *schema.Schema {
	s := &schema.Schema{Ref: key}
	r.references = append(r.references, s)
	return s
}

// present returns what a shaped schema says of a value that is not null.
func (r *reader) present(s *schema.Schema) *schema.Schema {
	s = s.Resolve(r.shaped.Get)
	if len(s.AnyOf) == 2 && s.AnyOf[1].Type == schema.Null && s.Properties == nil {
		return s.AnyOf[0].Resolve(r.shaped.Get)
	}
	return s
}

// publish names the variants, and gives them to the server. The two variants of
// a definition are one where they are equal; otherwise the inbound one is
// <Name>Input.
func (r *reader) publish(server *spec.Server) {
	r.cutLoops()
	r.restoreTags()
	final := map[string]string{rawReplyKey: r.names.Claim("Reply")}
	for _, d := range r.ordered {
		final[d.name], final[d.name+inboundMark] = d.name, d.name
	}
	keys := make([]string, len(r.references))
	for i, s := range r.references {
		keys[i] = s.Ref
	}
	// Telling two variants apart changes those that refer to them, so repeat.
	for changed := true; changed; {
		changed = false
		for i, s := range r.references {
			s.Ref = final[keys[i]]
		}
		for _, d := range r.ordered {
			in, out := r.shaped[d.name+inboundMark], r.shaped[d.name]
			if in != nil && out != nil && final[d.name+inboundMark] == d.name && !reflect.DeepEqual(in, out) {
				final[d.name+inboundMark], changed = r.names.Claim(d.name+"Input"), true
			}
		}
	}
	if server.Defs == nil {
		server.Defs = schema.Defs{}
	}
	for key, s := range r.shaped {
		server.Defs[final[key]] = s
	}
}

// cutLoops opens each reference by which a definition reaches itself without
// going into the value: checking it would never end.
func (r *reader) cutLoops() {
	const open, done = 1, 2
	state := map[string]int{}
	var visit func(s *schema.Schema)
	visit = func(s *schema.Schema) {
		for _, inner := range slices.Concat(s.AllOf, s.AnyOf, s.OneOf, []*schema.Schema{s.Not, s.If, s.Then, s.Else}) {
			if inner != nil {
				visit(inner)
			}
		}
		switch key := s.Ref; {
		case state[key] == open:
			d := r.definitions[strings.TrimSuffix(key, inboundMark)]
			r.diags.Warnf(d.node.Pos, "OPENAPI_INVALID", "%s is defined as itself, so any value passes there; mend the description", d.name)
			s.Ref = ""
		case key != "" && state[key] == 0 && r.shaped[key] != nil:
			state[key] = open
			visit(r.shaped[key])
			state[key] = done
		}
	}
	for _, d := range r.ordered {
		visit(&schema.Schema{Ref: d.name})
		visit(&schema.Schema{Ref: d.name + inboundMark})
	}
}
