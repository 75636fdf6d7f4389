package joetools

import (
	"context"
	"encoding/json"
	"math"
	"strconv"
	"strings"

	"github.com/joinery-mcp/joinery/internal/text/clip"
	"github.com/joinery-mcp/joinery/runtime/records"
)

func (c *call) search(ctx context.Context) (object, error) {
	if _, asked := c.Query["_deleted"]; asked {
		return nil, invalid("query._deleted", `is not needed: only live records are searched, or with "deleted": true only deleted ones`)
	}
	return c.page(ctx, c.Query, false)
}

// query holds the arguments that every search shares.
func (c *call) query() records.Query {
	const usualLimit = 20
	limit := c.number("limit", c.Limit, usualLimit)
	if c.Limit == "" {
		limit = min(limit, c.caller.Limits.PageSize)
	}
	return records.Query{Itemtype: c.Itemtype, Fields: c.Fields, Limit: limit, Offset: c.number("offset", c.Offset, 0)}
}

func (c *call) findObjectsByStatus(ctx context.Context) (object, error) {
	return c.page(ctx, object{"status": c.Status}, true)
}

func (c *call) findObjectsByTag(ctx context.Context) (object, error) {
	return c.page(ctx, object{"tags": object{"$all": list(c.Tags)}}, true)
}

func (c *call) page(ctx context.Context, filter object, strict bool) (object, error) {
	q := c.query()
	q.Filter, q.IDs, q.Deleted, q.Storage = filter, c.IDs, c.Deleted, c.Source == "storage"
	q.Cursor, q.Strict, q.Fit = c.Cursor, strict, !c.Slim || len(c.Fields) > 0
	if c.Limit == "" && len(c.IDs) > q.Limit {
		q.Limit = min(len(c.IDs), c.caller.Limits.PageSize)
	}
	depth, err := c.depth(false)
	if err != nil {
		return nil, err
	}
	if q.Sort, err = c.order(); err != nil {
		return nil, err
	}
	var page records.Page
	if !c.CountOnly {
		if page, err = c.records.Find(ctx, q); err != nil {
			return nil, err
		}
	}
	result := object{}
	if page.More {
		result["nextCursor"] = page.Next
	}
	if page.More && c.Cursor == "" {
		result["nextOffset"] = integer(q.Offset + len(page.Items))
	}
	if c.CountOnly || c.WithCount {
		// The last page by offset tells the count by itself.
		count := q.Offset + len(page.Items)
		if page.More || len(page.Items) == 0 || c.Cursor != "" {
			if count, err = c.records.Count(ctx, q); err != nil {
				return nil, err
			}
		}
		result["count"] = integer(count)
	}
	if c.Slim && len(c.Fields) == 0 {
		for i, r := range page.Items {
			page.Items[i] = c.slim(r)
		}
	} else if _, err := c.expand(ctx, page.Items, depth); err != nil {
		return nil, err
	}
	result["items"] = list(page.Items)
	return result, nil
}

func (c *call) order() ([]string, error) {
	field := c.SortBy
	if field == "" && c.SortDir != "" {
		if c.Itemtype != "" {
			r, err := c.records.Schema(c.Itemtype)
			if err != nil {
				return nil, err
			}
			field = r.Sort
		}
		if field == "" {
			return nil, invalid("sortBy", "is needed with sortDir")
		}
	}
	switch {
	case field == "":
		return nil, nil
	case c.SortDir == "desc":
		field = "-" + strings.TrimPrefix(field, "-")
	case c.SortDir == "asc":
		field = strings.TrimPrefix(field, "-")
	}
	return []string{field}, nil
}

func (c *call) fuzzySearch(ctx context.Context) (object, error) {
	q := c.query()
	q.Search = c.Q
	hits, err := c.records.Fuzzy(ctx, q)
	items := make([]any, len(hits))
	for i, hit := range hits {
		item := hit.Record
		if len(c.Fields) == 0 {
			item = c.slim(item)
			item["_score"] = json.Number(strconv.FormatFloat(math.Round(hit.Score*100)/100, 'f', -1, 64))
		}
		items[i] = item
	}
	return object{"items": items}, err
}

// slim keeps what tells one record from another in a list.
func (c *call) slim(r records.Record) object {
	const longestInfo = 160
	slim := c.link(r)
	if info := text(r, "info"); info != "" {
		slim["info"] = clip.Text(info, longestInfo)
	}
	if updated := text(r, "joeUpdated"); updated != "" {
		slim["joeUpdated"] = updated
	}
	return slim
}

func integer(n int) json.Number { return json.Number(strconv.Itoa(n)) }
