package joe

import (
	"context"
	"encoding/json"
	"maps"
	"strconv"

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
	// most, unless zero, is how many records can match.
	most int
}

func (s search) arguments(more object) object {
	args := object{"source": "storage"}
	if s.cached {
		args["source"] = "cache"
	}
	if s.itemtype != "" {
		args["itemtype"] = s.itemtype
	}
	if s.filter.query != nil {
		args["query"] = s.filter.query
	}
	if s.ids != nil {
		args["ids"] = s.ids
	}
	maps.Copy(args, more)
	return args
}

// uncounted is the total of a reply that gives none.
const uncounted = -1

// search returns whole records as they are stored, and how many match in all. It
// assumes {items, count}, or a bare list.
func (c Client) search(ctx context.Context, s search) (records []object, total int, err error) {
	if s.filter.never {
		return nil, 0, nil
	}
	args := s.arguments(object{"limit": s.limit, "offset": s.offset, "withCount": true, "slim": false, "flatten": false})
	if s.by.Field.Path != "" {
		args["sortBy"], args["sortDir"] = s.by.Field.Path, map[bool]string{false: "asc", true: "desc"}[s.by.Descending]
	}
	reply, err := c.call(ctx, "search", args)
	if err != nil {
		return nil, 0, err
	}
	items, ok := unwrap(reply, "items").([]any)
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
	}
	return records, countIn(reply), nil
}

// count assumes {count}, or a bare number.
func (c Client) count(ctx context.Context, s search) (int, error) {
	if s.filter.never {
		return 0, nil
	}
	reply, err := c.call(ctx, "search", s.arguments(object{"countOnly": true}))
	if err != nil {
		return 0, err
	}
	if n := countIn(reply); n != uncounted {
		return n, nil
	}
	return 0, unexpected("search", "with countOnly it is neither a number nor {count}")
}

func countIn(reply any) int {
	number, _ := unwrap(reply, "count").(json.Number)
	if n, err := strconv.Atoi(string(number)); err == nil && n >= 0 {
		return n
	}
	return uncounted
}

// unwrap returns what a reply holds under the first of keys that it has, or else
// the reply. Structured content must be an object, so "result" may wrap anything.
func unwrap(reply any, keys ...string) any {
	members, _ := reply.(object)
	if inner, ok := members["result"]; ok && len(members) == 1 {
		return unwrap(inner, keys...)
	}
	for _, key := range keys {
		if inner, ok := members[key]; ok {
			return inner
		}
	}
	return reply
}

func idOf(record object) string { return text(record["_id"]) }
