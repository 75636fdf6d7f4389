package joetools

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/joinery-mcp/joinery/internal/resource"
	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/records"
	"github.com/joinery-mcp/joinery/runtime/stores"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

// maxReferences bounds the records that one call reads to expand references.
const maxReferences = 2000

// depth returns the levels of references to expand. Giving a depth asks for them.
func (c *call) depth(always bool) (int, error) {
	wanted := always || c.Depth != ""
	if c.Flatten != nil {
		wanted = *c.Flatten
	}
	if !wanted {
		return 0, nil
	}
	depth := c.number("depth", c.Depth, 1)
	if most := c.caller.Limits.ReferenceDepth; depth > most {
		return 0, runtime.Errorf(runtime.ResourceLimit, "the reference depth limit is %d; ask for less, and read on from a record's id", most).
			At("depth", "must be at most %d", most)
	}
	return depth, nil
}

// A branch is a record that has a place in a result.
type branch struct {
	record records.Record
	// field leads to it from the root.
	field string
	// shown holds the ids that appear in full under the same root.
	shown map[string]bool
}

type expansion struct {
	*call
	// read holds every id that was asked for, with nil where nothing is visible.
	read  map[string]records.Record
	bytes int
}

// expand replaces, in place, the ids in the roots' reference fields with their
// records, in one read per level, and returns those records nearest first. Under
// each root a record appears in full once and after that by name, which ends
// cycles. An id that leads to nothing visible stays an id.
func (c *call) expand(ctx context.Context, roots []records.Record, depth int) ([]branch, error) {
	if depth == 0 {
		return nil, nil
	}
	e := expansion{call: c, read: map[string]records.Record{}}
	var level, all []branch
	for _, root := range roots {
		level = append(level, branch{root, "", map[string]bool{text(root, resource.ID): true}})
		e.read[text(root, resource.ID)], _ = jsonvalue.Clone(root).(object)
	}
	for ; depth > 0 && len(level) > 0; depth-- {
		links := make([][]records.Link, len(level))
		for i, b := range level {
			links[i] = c.records.Links(b.record)
		}
		if err := e.fetch(ctx, slices.Concat(links...)); err != nil {
			return nil, err
		}
		var next []branch
		for i, b := range level {
			for _, link := range slices.CompactFunc(links[i], func(a, b records.Link) bool { return a.Field == b.Field }) {
				replace(b.record, strings.Split(link.Field, "."), func(id string) any { return e.place(id, b, link.Field, &next) })
			}
		}
		if e.full() {
			return nil, runtime.Errorf(runtime.ResourceLimit,
				"the expanded records pass the result size limit of %d bytes; lower depth or limit, or choose fields", c.caller.Limits.ResultBytes)
		}
		level, all = next, append(all, next...)
	}
	return all, nil
}

func (e *expansion) fetch(ctx context.Context, links []records.Link) error {
	var refs []stores.Ref
	asked := map[stores.Ref]bool{}
	for _, link := range links {
		if _, known := e.read[link.ID]; !known && !asked[link.Ref] {
			refs, asked[link.Ref] = append(refs, link.Ref), true
		}
	}
	if len(refs) == 0 {
		return nil
	}
	for _, ref := range refs {
		e.read[ref.ID] = nil
	}
	if len(e.read) > maxReferences {
		return runtime.Errorf(runtime.ResourceLimit, "the limit on expanded references is %d records; lower depth or limit", maxReferences)
	}
	found, err := e.records.GetMany(ctx, refs)
	maps.Copy(e.read, found)
	return err
}

func (e *expansion) full() bool { return e.bytes > e.caller.Limits.ResultBytes }

// place returns what stands for an id in a field of parent.
func (e *expansion) place(id string, parent branch, field string, next *[]branch) any {
	r := e.read[id]
	if r == nil || e.full() {
		return id
	}
	if parent.shown[id] {
		r = e.link(r)
	} else {
		r, _ = jsonvalue.Clone(r).(object)
		parent.shown[id] = true
		*next = append(*next, branch{r, resource.Join(parent.field, field), parent.shown})
	}
	encoded, _ := jsonvalue.Encode(r) // open JSON always encodes
	e.bytes += len(encoded)
	return r
}

// replace applies f to each string at a path, which goes through lists.
func replace(v any, path []string, f func(string) any) any {
	switch v := v.(type) {
	case string:
		if len(path) == 0 {
			return f(v)
		}
	case []any:
		for i, item := range v {
			v[i] = replace(item, path, f)
		}
	case object:
		if len(path) > 0 && v[path[0]] != nil {
			v[path[0]] = replace(v[path[0]], path[1:], f)
		}
	}
	return v
}
