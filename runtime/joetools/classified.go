package joetools

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/joinery-mcp/joinery/internal/resource"
	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/records"
)

func (c *call) findObjectsByTag(ctx context.Context) (object, error) {
	return c.classified(ctx, "tags", tagType, c.Tags)
}

func (c *call) findObjectsByStatus(ctx context.Context) (object, error) {
	return c.classified(ctx, "status", statusType, []string{c.Status})
}

// classified finds the records whose field holds each wanted tag or status. The
// argument has the field's name. A value also stands for itself, since some
// itemtypes keep plain words there.
func (c *call) classified(ctx context.Context, field, itemtype string, wanted []string) (object, error) {
	known, err := c.named(ctx, itemtype, wanted)
	if err != nil {
		return nil, err
	}
	var all []any
	for _, value := range wanted {
		values := []any{value}
		for _, r := range known {
			if text(r, resource.ID) == value || strings.EqualFold(c.records.Label(r), value) {
				values = append(values, r[resource.ID])
			}
		}
		test := object{field: object{"$in": values}}
		if len(values) == 1 {
			if err := c.requireUse(ctx, test, field, itemtype, value); err != nil {
				return nil, err
			}
		}
		all = append(all, test)
	}
	return c.page(ctx, object{"$and": all})
}

// named reads the records of an itemtype that have one of these ids or names.
func (c *call) named(ctx context.Context, itemtype string, wanted []string) ([]records.Record, error) {
	if c.records.Source(itemtype) == nil {
		return nil, nil
	}
	r, err := c.records.Schema(itemtype)
	if err != nil {
		return nil, err
	}
	either := []any{object{resource.ID: object{"$in": list(wanted)}}}
	if r.Schema.Properties[r.Label] != nil || r.Label != "" && r.Schema.AdditionalProperties != nil {
		for _, name := range wanted {
			either = append(either, object{r.Label: object{"$regex": "^" + regexp.QuoteMeta(name) + "$", "$options": "i"}})
		}
	}
	page, err := c.records.Find(ctx, records.Query{
		Itemtype: itemtype, Filter: object{"$or": either}, Limit: c.caller.Limits.PageSize, Storage: c.Source == "storage",
	})
	if page.More {
		return nil, runtime.Errorf(runtime.ResourceLimit, "more %s records have these names than the page size limit of %d; give ids", itemtype, len(page.Items))
	}
	return page.Items, err
}

// requireUse refuses a value that names no record and that no record holds: an
// empty result would pass a misspelling off as an answer.
func (c *call) requireUse(ctx context.Context, test object, field, itemtype, value string) error {
	uses, err := c.records.Find(ctx, records.Query{Itemtype: c.Itemtype, Filter: test, Limit: 1, Storage: c.Source == "storage"})
	if err != nil || len(uses.Items) > 0 || c.isChoice(field, value) {
		return err
	}
	advice := "hydrate lists them"
	if c.records.Source(itemtype) != nil {
		// A suggestion is a courtesy, so failing to find one is no error.
		if hits, _ := c.records.Fuzzy(ctx, records.Query{Itemtype: itemtype, Search: value, Limit: 1}); len(hits) > 0 && c.records.Label(hits[0].Record) != "" {
			advice = fmt.Sprintf("did you mean %q?", c.records.Label(hits[0].Record))
		}
	}
	return runtime.Errorf(runtime.NotFound, "there is no such %s", itemtype).At(field, "no %s has the id or name %.80q; %s", itemtype, value, advice)
}

// isChoice reports whether a schema lists the value for the field.
func (c *call) isChoice(field, value string) bool {
	return slices.ContainsFunc(c.records.Itemtypes(), func(itemtype string) bool {
		r, err := c.records.Schema(itemtype)
		if err != nil || c.Itemtype != "" && c.Itemtype != itemtype {
			return false
		}
		shape := resource.ShapeOf(r).At(field)
		return shape != nil && slices.Contains(shape.Element().Enum, any(value))
	})
}
