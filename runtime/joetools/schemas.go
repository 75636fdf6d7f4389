package joetools

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/joinery-mcp/joinery/internal/joe"
	"github.com/joinery-mcp/joinery/internal/resource"
	"github.com/joinery-mcp/joinery/runtime/internal/joeaccess"
	"github.com/joinery-mcp/joinery/runtime/internal/redact"
	"github.com/joinery-mcp/joinery/runtime/records"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

// The itemtypes that classify other records.
const (
	tagType    = "tag"
	statusType = "status"
)

func (c *call) listSchemas(context.Context) (object, error) {
	return object{"schemas": list(c.records.Itemtypes())}, nil
}

func (c *call) getSchema(context.Context) (object, error) { return c.summary(c.Name) }

func (c *call) getSchemas(context.Context) (object, error) {
	if len(c.Names) == 0 {
		c.Names = c.records.Itemtypes()
	}
	summaries, err := c.summaries(c.Names)
	return object{"schemas": summaries}, err
}

func (c *call) summaries(itemtypes []string) (object, error) {
	summaries := object{}
	for _, name := range itemtypes {
		if summaries[name] != nil {
			continue
		}
		summary, err := c.summary(name)
		if err != nil {
			return nil, err
		}
		summaries[name] = summary
	}
	return summaries, nil
}

func (c *call) summary(itemtype string) (object, error) {
	r, err := c.records.Schema(itemtype)
	if err != nil {
		return nil, err
	}
	described := struct {
		*joe.Summary
		// Allowed spares an agent the write that would be refused.
		Allowed    []spec.Action   `json:"allowed"`
		JSONSchema json.RawMessage `json:"jsonSchema,omitempty"`
	}{Summary: joe.Describe(r)}
	for _, action := range []spec.Action{spec.ActRead, spec.ActCreate, spec.ActUpdate, spec.ActDelete} {
		if c.records.Can(itemtype, action) {
			described.Allowed = append(described.Allowed, action)
		}
	}
	if c.SummaryOnly != nil && !*c.SummaryOnly {
		if described.JSONSchema, err = r.Schema.Bundle(r.Defs); err != nil {
			return nil, err
		}
	}
	v, err := jsonvalue.From(described)
	summary, _ := v.(object)
	return summary, err
}

func (c *call) hydrate(ctx context.Context) (object, error) {
	summaries, err := c.summaries(c.Itemtypes)
	if err != nil {
		return nil, err
	}
	if len(c.Itemtypes) == 0 {
		for _, name := range c.records.Itemtypes() {
			line := object{"name": name}
			if sentence, _, _ := strings.Cut(c.records.Source(name).Description, ". "); sentence != "" {
				line["description"] = sentence
			}
			summaries[name] = line
		}
	}
	now := time.Now()
	result := object{"today": now.Format(time.DateOnly), "now": now.Format(time.RFC3339), "schemaSummary": summaries}
	if c.caller.User != "" {
		result["user"] = c.caller.User
	}
	if result["statuses"], err = c.classifiers(ctx, statusType); err != nil {
		return nil, err
	}
	result["tags"], err = c.classifiers(ctx, tagType)
	return result, err
}

// classifiers lists the tags or statuses that the chosen itemtypes may use.
func (c *call) classifiers(ctx context.Context, itemtype string) ([]any, error) {
	const most = 40
	links := []any{}
	if c.records.Source(itemtype) == nil {
		return links, nil
	}
	page, err := c.records.Find(ctx, records.Query{Itemtype: itemtype, Limit: c.caller.Limits.PageSize})
	if err != nil {
		return nil, err
	}
	for _, r := range page.Items {
		if c.applies(r) {
			links = append(links, c.link(r))
		}
	}
	if page.More || len(links) > most {
		c.caller.Warn("not every %s is listed; find others with fuzzySearch and itemtype %q", itemtype, itemtype)
	}
	return links[:min(len(links), most)], nil
}

// applies is false only for a tag or status whose datasets all name other
// itemtypes. A dataset may also be an id, which could mean any of them.
func (c *call) applies(classifier records.Record) bool {
	datasets, _ := classifier["datasets"].([]any)
	return len(c.Itemtypes) == 0 || len(datasets) == 0 || slices.ContainsFunc(datasets, func(v any) bool {
		name, _ := v.(string)
		return slices.Contains(c.Itemtypes, name) || c.records.Source(name) == nil
	})
}

// listApps gives a store without apps one that holds every itemtype.
func (c *call) listApps(ctx context.Context) (object, error) {
	if len(c.records.Apps()) == 0 {
		return object{"apps": object{"joe": object{"title": "JOE", "description": "Every itemtype.", "collections": list(c.records.Itemtypes())}}}, nil
	}
	access, err := joeaccess.Of(ctx, c.caller.Identity)
	if err != nil {
		return nil, err
	}
	apps := object{}
	for name, whole := range c.records.Apps() {
		if !access.HasApp(name) {
			continue
		}
		apps[name], _ = redact.Value(jsonvalue.Clone(whole), nil)
		app, _ := apps[name].(object)
		if collections, ok := app["collections"].([]any); ok {
			app["collections"] = slices.DeleteFunc(collections, func(member any) bool {
				itemtype, _ := member.(string)
				return !c.records.Can(itemtype, spec.ActRead)
			})
		}
	}
	return object{"apps": apps}, nil
}

// link names a record.
func (c *call) link(r records.Record) object {
	link := object{resource.ID: r[resource.ID], resource.Itemtype: r[resource.Itemtype]}
	if name := c.records.Label(r); name != "" {
		link["name"] = name
	}
	return link
}
