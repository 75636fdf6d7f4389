package records

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/joinery-mcp/joinery/runtime/stores"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

const historyKind = "history"

// An Event is one write to a record.
type Event struct {
	Time   time.Time `json:"time"`
	User   string    `json:"user,omitempty"`
	Client string    `json:"client,omitempty"`
	Tool   string    `json:"tool,omitempty"`
	Action Action    `json:"action"`
	// Before and After hold the outer fields that changed.
	Before map[string]any `json:"before,omitempty"`
	After  map[string]any `json:"after,omitempty"`
}

// An event is an Event as it is stored: with every field, whoever may see it.
type event struct {
	Event
	Itemtype string `json:"itemtype"`
}

func (d *draft) event(e *edit) event {
	before, after := difference(e.before.Fields, e.after)
	return event{Event{e.time, d.caller.User, d.caller.Client, d.caller.ToolName(), e.action, before, after}, e.Name}
}

func historyPrefix(id string) string { return url.PathEscape(id) + "/" }

func (e event) key(id string) string {
	return fmt.Sprintf("%s%020d", historyPrefix(id), e.Time.UnixNano())
}

func (e event) entry(id string) (stores.Entry, error) {
	value, err := json.Marshal(e)
	return stores.Entry{Kind: historyKind, Key: e.key(id), Value: value}, err
}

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
	page := stores.Range{Kind: historyKind, Prefix: historyPrefix(ref.ID), Descending: true, Limit: limit + 1}
	if strings.Trim(cursor, "0123456789") != "" {
		return nil, invalid("cursor", "is not from this history; start again without it")
	} else if cursor != "" {
		page.After = page.Prefix + cursor
	}
	entries, err := s.state.List(ctx, page)
	if err != nil {
		return nil, explain(err)
	}
	history := &History{Items: []Event{}}
	if len(entries) > limit {
		entries, history.NextCursor = entries[:limit], strings.TrimPrefix(entries[limit-1].Key, page.Prefix)
	}
	for _, entry := range entries {
		var e event
		if err := jsonvalue.Into(entry.Value, &e); err != nil {
			return nil, err
		}
		// An import can have given the id to a record of another itemtype.
		if e.Itemtype == v.Name {
			e.Before, e.After = v.change(e.Before, e.After)
			history.Items = append(history.Items, e.Event)
		}
	}
	return history, nil
}
