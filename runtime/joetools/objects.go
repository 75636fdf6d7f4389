package joetools

import (
	"context"

	"github.com/joinery-mcp/joinery/internal/resource"
	"github.com/joinery-mcp/joinery/runtime/records"
	"github.com/joinery-mcp/joinery/runtime/stores"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

func (c *call) getObject(ctx context.Context) (object, error) {
	depth, err := c.depth(false)
	if err != nil {
		return nil, err
	}
	r, err := c.records.Get(ctx, stores.Ref{Itemtype: c.Itemtype, ID: c.ID})
	if err != nil {
		return nil, err
	}
	_, err = c.expand(ctx, []records.Record{r}, depth)
	return r, err
}

func (c *call) understandObject(ctx context.Context) (object, error) {
	depth, err := c.depth(true)
	if err != nil {
		return nil, err
	}
	r, err := c.records.Get(ctx, stores.Ref{Itemtype: c.Itemtype, ID: c.ID})
	if err != nil {
		return nil, err
	}
	stored := jsonvalue.Clone(r)
	met, err := c.expand(ctx, []records.Record{r}, depth)
	if err != nil {
		return nil, err
	}
	itemtypes := []string{text(r, resource.Itemtype)}
	var related, tags, statuses []object
	for _, m := range met {
		switch link, itemtype := c.link(m.record), text(m.record, resource.Itemtype); itemtype {
		case tagType:
			tags = append(tags, link)
		case statusType:
			statuses = append(statuses, link)
		default:
			link["field"] = m.field
			related, itemtypes = append(related, link), append(itemtypes, itemtype)
		}
	}
	summaries, err := c.summaries(itemtypes)
	return object{
		"object": stored, "flattened": r, "schemas": summaries,
		"related": list(related), "tags": list(tags), "statuses": list(statuses),
	}, err
}

func text(r records.Record, field string) string {
	s, _ := r[field].(string)
	return s
}
