package records

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/joinery-mcp/joinery/runtime/internal/table"
	"github.com/joinery-mcp/joinery/runtime/stores"
)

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

func (svc *service) history() table.Table[event] {
	return table.Table[event]{State: svc.state, Kind: "history"}
}

func historyPrefix(id string) string { return url.PathEscape(id) + "/" }

func historyKey(id string, t time.Time) string {
	return fmt.Sprintf("%s%020d", historyPrefix(id), t.UnixNano())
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
	page := stores.Range{Prefix: historyPrefix(ref.ID), Descending: true, Limit: limit + 1}
	if strings.Trim(cursor, "0123456789") != "" {
		return nil, invalid("cursor", "is not from this history; start again without it")
	} else if cursor != "" {
		page.After = page.Prefix + cursor
	}
	rows, err := s.history().Page(ctx, page)
	if err != nil {
		return nil, explain(err)
	}
	history, room, taken := &History{Items: []Event{}}, s.room(), 0
	for _, row := range rows[:min(limit, len(rows))] {
		e := row.Value
		// An import can have given the id to a record of another itemtype.
		if e.Itemtype == v.Name {
			e.Before, e.After = v.change(e.Before, e.After)
			if size(e.Event) > s.room() {
				e.Before, e.After = abridge(e.Before), abridge(e.After)
				s.caller.Warn("a change that passes the result size limit has its long values cut short")
			}
			room -= size(e.Event) + 1
			if room < 0 && taken > 0 {
				break
			}
			history.Items = append(history.Items, e.Event)
		}
		taken++
	}
	if taken < len(rows) {
		history.NextCursor = strings.TrimPrefix(rows[taken-1].Key, page.Prefix)
	}
	return history, nil
}

// asOf returns a record as it was at a time, or as it was created if that is later.
func (s *Session) asOf(ctx context.Context, r stores.Record, t time.Time) (map[string]any, error) {
	var since []event
	for row, err := range s.history().All(ctx, stores.Range{Prefix: historyPrefix(r.ID()), After: historyKey(r.ID(), t)}) {
		if err != nil {
			return nil, explain(err)
		}
		since = append(since, row.Value)
	}
	fields := r.Fields
	for _, e := range slices.Backward(since) {
		if e.Action != Create {
			fields = replaceFields(fields, e.After, e.Before)
		}
	}
	return fields, nil
}
