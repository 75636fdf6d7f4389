package records

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/joinery-mcp/joinery/runtime/internal/history"
	"github.com/joinery-mcp/joinery/runtime/internal/table"
	"github.com/joinery-mcp/joinery/runtime/stores"
)

// An Event is one write to a record.
type Event struct {
	Time time.Time `json:"time"`
	// User and Client are empty when they are another tenant's.
	User   string `json:"user,omitempty"`
	Client string `json:"client,omitempty"`
	Tool   string `json:"tool,omitempty"`
	Action Action `json:"action"`
	// Before and After hold the outer fields that changed. Of a large value they hold
	// the part that changed, with "…" for the rest.
	Before map[string]any `json:"before,omitempty"`
	After  map[string]any `json:"after,omitempty"`
}

func (d *draft) historyEntry(e *edit) (stores.Entry, error) {
	return d.history().Entry(table.Row[history.Entry]{Key: history.Key(e.id, e.time), Value: history.Entry{
		Time: e.time, User: d.caller.User, Tenant: &d.caller.Tenant, Client: d.caller.Client, Tool: d.caller.ToolName(),
		Action: string(e.action), Itemtype: e.Name, Owners: history.Owners(e.Resource, e.after), Change: history.Diff(e.before.Fields, e.after),
	}})
}

func (svc *service) history() table.Table[history.Entry] { return history.Table(svc.state) }

// History is a page of a record's writes, newest first.
type History struct {
	Items      []Event `json:"items"`
	NextCursor string  `json:"nextCursor,omitempty"`
}

// History lists the writes that this server made to a record, live or deleted,
// as far as the caller may see them.
func (s *Session) History(ctx context.Context, ref stores.Ref, limit int, cursor string) (*History, error) {
	limit, err := s.pageSize(limit)
	if err != nil {
		return nil, err
	}
	v, _, err := s.fetch(ctx, ref)
	if err != nil {
		return nil, err
	}
	span := stores.Range{Prefix: history.Prefix(ref.ID), Descending: true, Limit: limit + 1}
	if strings.Trim(cursor, "0123456789") != "" {
		return nil, invalid("cursor", "is not from this history; start again without it")
	} else if cursor != "" {
		span.After = span.Prefix + cursor
	}
	page, room := &History{Items: []Event{}}, s.room()
	for row, err := range s.history().All(ctx, span) {
		if err != nil {
			return nil, explain(err)
		}
		entry, visible, err := s.disclose(ctx, v, ref.ID, row.Value)
		if err != nil {
			return nil, explain(err)
		}
		if !visible {
			continue
		}
		event, warning := s.event(v, entry)
		room -= size(event) + 1
		if len(page.Items) == limit || room < 0 && len(page.Items) > 0 {
			page.NextCursor = cursor
			break
		}
		if warning != "" {
			s.caller.Warn("%s", warning)
		}
		page.Items, cursor = append(page.Items, event), strings.TrimPrefix(row.Key, span.Prefix)
	}
	return page, nil
}

// event returns the fields of an entry that the caller may see, and any warning
// that they need to read them.
func (s *Session) event(v *view, entry history.Entry) (e Event, warning string) {
	e = Event{Time: entry.Time, User: entry.User, Client: entry.Client, Tool: entry.Tool, Action: Action(entry.Action)}
	if e.Action == Create {
		// What an import displaced was another tenant's, or of another itemtype.
		entry.Before = nil
	}
	e.Before, e.After = v.change(entry.Before, entry.After)
	before, after, partial := entry.Excerpts(v.content)
	maps.Copy(e.Before, before)
	maps.Copy(e.After, after)
	switch {
	case size(e) > s.room():
		e.Before, e.After = abridge(e.Before), abridge(e.After)
		warning = "a change that passes the result size limit has its long values cut short"
	case partial:
		warning = `of a long list, object or text, before and after show only what changed, and "…" stands for the rest; do not write such a value back`
	}
	return e, warning
}

// asOf returns a record as it was at a time, or as it was created if that is later.
func (s *Session) asOf(ctx context.Context, r stores.Record, t time.Time) (map[string]any, error) {
	var since []history.Change
	for row, err := range s.history().All(ctx, stores.Range{Prefix: history.Prefix(r.ID()), After: history.Key(r.ID(), t)}) {
		if err != nil {
			return nil, explain(err)
		}
		if Action(row.Value.Action) == Create {
			since = nil
		} else {
			since = append(since, row.Value.Change)
		}
	}
	fields := r.Fields
	for _, change := range slices.Backward(since) {
		// A field that cannot be put back keeps the place that it has now.
		fields, _ = change.Revert(fields)
	}
	return fields, nil
}
