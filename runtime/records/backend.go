package records

import (
	"cmp"
	"context"
	"encoding/json"
	"math"
	"slices"
	"strings"

	"github.com/joinery-mcp/joinery/internal/resource"
	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/stores"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

// serveTyped is the backend of the typed tools.
func serveTyped(ctx context.Context, tool *spec.Tool, args map[string]any) (any, error) {
	s, err := Open(ctx)
	if err != nil {
		return nil, err
	}
	s.typed = true
	itemtype := tool.Binding.Itemtype
	switch op := resource.Operation(tool.Binding.Operation); op {
	case resource.List:
		return s.serveList(ctx, itemtype, args)
	case resource.Get:
		return s.Get(ctx, stores.Ref{Itemtype: itemtype, ID: text(args, "id")})
	case resource.Create:
		return s.writeOne(ctx, Step{Action: Create, Itemtype: itemtype, ID: text(args, resource.ID), Set: without(args, resource.ID)})
	case resource.Update:
		step := Step{Action: Update, Itemtype: itemtype}
		if err := cmp.Or(restoreNulls(args, s.caller.Nulls), jsonvalue.Into(args, &step)); err != nil {
			return nil, err
		}
		return s.writeOne(ctx, step)
	default:
		if itemtype != "" {
			args = replaceFields(args, nil, map[string]any{resource.Itemtype: itemtype})
		}
		return s.Serve(ctx, op, args)
	}
}

func text(args map[string]any, name string) string {
	value, _ := args[name].(string)
	return value
}

// limit reads a valid page size. One too large for an int is refused like any
// other that is too large.
func limit(args map[string]any) int {
	n, _ := args["limit"].(json.Number)
	f, _ := cmp.Or(n, "0").Float64()
	return int(min(f, math.MaxInt32))
}

// restoreNulls puts back the nulls that tidying took out of a set, so that the patch can
// say which of them met a value. One in a where is refused: without its condition, each
// would change more members than were meant.
func restoreNulls(args map[string]any, nulls [][]string) error {
	for _, path := range nulls {
		part := path
		for len(part) > 2 && part[0] == "each" {
			part = part[2:]
		}
		if len(part) > 1 && part[0] == "where" {
			return invalid(strings.Join(path, "."), `is null; leave it out, or write {"exists": false} for members without a value`)
		}
		object := args
		for _, name := range path[:len(path)-1] {
			object, _ = object[name].(map[string]any)
		}
		if len(part) > 1 && part[0] == "set" && object != nil {
			object[path[len(path)-1]] = nil
		}
	}
	return nil
}

func (s *Session) writeOne(ctx context.Context, step Step) (Record, error) {
	records, err := s.Write(ctx, step)
	if err != nil {
		return nil, err
	}
	return records[0], nil
}

func (s *Session) serveList(ctx context.Context, itemtype string, args map[string]any) (any, error) {
	filter, _ := args["filter"].(map[string]any)
	fields, _ := args["fields"].([]any)
	if slices.ContainsFunc(s.caller.Nulls, func(path []string) bool { return len(path) > 1 && path[0] == "filter" }) {
		s.caller.Warn(`a null in the filter tests nothing; to find records without a value, write {"exists": false}`)
	}
	sort := cmp.Or(text(args, "sort"), resource.Created)
	found, next, err := s.list(ctx, Query{
		Itemtype: itemtype, Filter: filter, Search: text(args, "search"), Sort: []string{sort},
		Fields: texts(fields), Limit: limit(args), Cursor: text(args, "cursor"),
	}, s.room())
	result := map[string]any{"items": anys(found)}
	if next != "" {
		result["nextCursor"] = next
	}
	return result, err
}

// Serve answers a tool that works on any itemtype from its valid arguments, with open
// JSON. Op is "delete", "restore", "history", "preview" or "apply".
func (s *Session) Serve(ctx context.Context, op resource.Operation, args map[string]any) (any, error) {
	ref := stores.Ref{Itemtype: text(args, resource.Itemtype), ID: cmp.Or(text(args, "id"), text(args, resource.ID))}
	var steps []Step
	if err := jsonvalue.Into(args["steps"], &steps); err != nil {
		return nil, err
	}
	switch op {
	case resource.Delete, resource.Restore:
		r, err := s.writeOne(ctx, Step{Action: Action(op), Itemtype: ref.Itemtype, ID: ref.ID, Revision: text(args, "expected_revision")})
		return map[string]any{resource.ID: r[resource.ID], resource.Itemtype: r[resource.Itemtype], resource.Rev: r[resource.Rev], resource.Deleted: op == resource.Delete}, err
	case resource.History:
		return asJSON(s.History(ctx, ref, limit(args), text(args, "cursor")))
	case resource.Preview:
		return asJSON(s.Preview(ctx, steps))
	case resource.Apply:
		return asJSON(s.Apply(ctx, steps, text(args, "digest")))
	}
	return nil, runtime.Errorf(runtime.Unsupported, "this server's runtime does not know the operation %q", op)
}

func asJSON[T any](result T, err error) (any, error) {
	if err != nil {
		return nil, err
	}
	return jsonvalue.From(result)
}
