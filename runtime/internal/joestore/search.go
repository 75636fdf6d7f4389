package joestore

import (
	"context"
	"encoding/json"
	"maps"
	"strconv"

	"github.com/joinery-mcp/joinery/internal/joe/joeclient"
	"github.com/joinery-mcp/joinery/runtime/stores/query"
)

// A search is one use of JOE's search tool.
type search struct {
	// itemtype is empty for every itemtype.
	itemtype string
	filter   filter
	ids      []any
	// cached reads JOE's cache, which may lag, in place of its storage.
	cached bool
	// by is only a wish: how JOE orders drifted values is unknown.
	by            query.Order
	limit, offset int
	// maxMatches, unless zero, is how many records can match.
	maxMatches int
}

// ask calls search with the arguments of s, and more.
func (c Client) ask(ctx context.Context, s search, more object) (any, error) {
	args := object{"source": "storage"}
	if s.cached {
		args["source"] = "cache"
	}
	if s.itemtype != "" {
		older, err := c.SearchesBySchema(ctx)
		if err != nil {
			return nil, Explain(err)
		}
		args[map[bool]string{false: "itemtype", true: "schema"}[older]] = s.itemtype
	}
	if s.filter.query != nil {
		args["query"] = s.filter.query
	}
	if s.ids != nil {
		args["ids"] = s.ids
	}
	maps.Copy(args, more)
	return c.call(ctx, "search", args)
}

// uncounted is the total of a reply that gives none.
const uncounted = -1

// search returns whole records as they are stored, and how many match in all. It
// assumes {items, count}, or a bare list.
func (c Client) search(ctx context.Context, s search) (records []object, total int, err error) {
	if s.filter.never {
		return nil, 0, nil
	}
	args := object{"limit": s.limit, "offset": s.offset, "withCount": true, "slim": false, "flatten": false}
	if s.by.Field.Path != "" {
		args["sortBy"], args["sortDir"] = s.by.Field.Path, map[bool]string{false: "asc", true: "desc"}[s.by.Descending]
	}
	reply, err := c.ask(ctx, s, args)
	if err != nil {
		return nil, 0, err
	}
	items, ok := joeclient.Unwrap(reply, "items").([]any)
	if !ok {
		return nil, 0, unexpected("search", "it is neither a list nor {items}")
	}
	records = make([]object, len(items))
	for i, item := range items {
		records[i], _ = item.(object)
		if idOf(records[i]) != "" && records[i]["itemtype"] == nil && s.itemtype != "" {
			records[i]["itemtype"] = s.itemtype // its collection tells
		}
		if idOf(records[i]) == "" || text(records[i]["itemtype"]) == "" {
			return nil, 0, unexpected("search", "an item is not a record with an _id and an itemtype")
		}
		if s.itemtype != "" && s.ids == nil && records[i]["itemtype"] != s.itemtype {
			return nil, 0, unexpected("search", "it holds records of other itemtypes than %q", s.itemtype)
		}
	}
	return records, countIn(reply), nil
}

// count assumes {count}, or a bare number.
func (c Client) count(ctx context.Context, s search) (int, error) {
	if s.filter.never {
		return 0, nil
	}
	reply, err := c.ask(ctx, s, object{"countOnly": true})
	if err != nil {
		return 0, err
	}
	if n := countIn(reply); n != uncounted {
		return n, nil
	}
	return 0, unexpected("search", "with countOnly it is neither a number nor {count}")
}

func countIn(reply any) int {
	number, _ := joeclient.Unwrap(reply, "count").(json.Number)
	if n, err := strconv.Atoi(string(number)); err == nil && n >= 0 {
		return n
	}
	return uncounted
}

func idOf(record object) string { return text(record["_id"]) }
