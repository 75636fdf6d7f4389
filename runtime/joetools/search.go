package joetools

import (
	"context"
	"encoding/json"
	"math"
	"strconv"
	"strings"

	"github.com/joinery-mcp/joinery/internal/text/clip"
	"github.com/joinery-mcp/joinery/runtime/records"
	"github.com/joinery-mcp/joinery/runtime/stores"
)

func (c *call) search(ctx context.Context) (object, error) {
	if _, asked := c.Query["_deleted"]; asked {
		return nil, invalid("query._deleted", `is not needed: only live records are searched, or with "deleted": true only deleted ones`)
	}
	result, err := c.page(ctx, c.Query)
	if items, _ := result["items"].([]any); err == nil && len(items) == 0 && (!c.CountOnly || result["count"] == integer(0)) {
		c.warnOfNames(ctx)
	}
	return result, err
}

// warnOfNames explains a search that found nothing because it gave a reference
// field a record's name, as in {"status": "Open"}.
func (c *call) warnOfNames(ctx context.Context) {
	if c.records.Source(c.Itemtype) == nil {
		return
	}
	r, err := c.records.Schema(c.Itemtype)
	if err != nil {
		return
	}
	for _, ref := range r.References {
		if value, _ := c.Query[ref.Field].(string); value != "" && (ref.Targets[0] == "*" || c.records.Source(ref.Targets[0]) != nil) {
			if found, err := c.records.GetMany(ctx, []stores.Ref{{ID: value}}); err == nil && len(found) == 0 {
				c.caller.Warn("%s holds ids, and %.80q is not the id of a record that you can read; find the id with fuzzySearch", ref.Field, value)
			}
		}
	}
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

func (c *call) page(ctx context.Context, filter object) (object, error) {
	q := c.query()
	q.Filter, q.IDs, q.Deleted, q.Storage = filter, c.IDs, c.Deleted, c.Source == "storage"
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
		result["nextOffset"] = integer(q.Offset + len(page.Items))
	}
	if c.CountOnly || c.WithCount {
		// The last page tells the count by itself.
		count := q.Offset + len(page.Items)
		if page.More || len(page.Items) == 0 {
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
