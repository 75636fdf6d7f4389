package records

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"time"

	"github.com/joinery-mcp/joinery/internal/resource"
	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/internal/history"
	"github.com/joinery-mcp/joinery/runtime/stores"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

// An intent is one write of a plan on a store without transactions. The plan's
// receipt holds them all before the first is made.
type intent struct {
	ID string `json:"id"`
	// Revision is empty for a create.
	Revision string `json:"revision,omitempty"`
	Itemtype string `json:"itemtype"`
	// Event holds whole values, whoever may see them, so that a write can be
	// recognised in a record. The journal goes when the plan is done.
	Event
}

func (d *draft) journal() []intent {
	var intents []intent
	for _, e := range d.ordered() {
		next := intent{ID: e.id, Itemtype: e.Name, Event: Event{Time: e.time, Action: e.action}}
		next.Before, next.After = difference(e.before.Fields, e.after)
		if e.action != Create {
			next.Revision = d.revision(e.before.Fields)
		}
		intents = append(intents, next)
	}
	return intents
}

// resume makes the writes of a journal that are still to be made. A write is done
// when it has its history entry or, after a crash, when the record shows it.
func (s *Session) resume(ctx context.Context, journal json.RawMessage) error {
	var intents []intent
	if err := jsonvalue.Into(journal, &intents); err != nil {
		return err
	}
	refs := make([]stores.Ref, len(intents))
	for i, next := range intents {
		refs[i] = stores.Ref{Itemtype: next.Itemtype, ID: next.ID}
	}
	stored, err := s.read(ctx, refs)
	if err != nil {
		return err
	}
	d := s.newDraft(applying)
	var unrecorded, changed []*edit
	for _, next := range intents {
		v, err := s.named(next.Itemtype, next.Action.permission())
		if err != nil {
			return err
		}
		current := stored[next.ID]
		e := &edit{view: v, id: next.ID, action: next.Action, time: next.Time, before: current, after: replaceFields(current.Fields, next.Before, next.After)}
		switch _, err := s.history().Get(ctx, history.Key(next.ID, next.Time)); {
		case err == nil:
			d.earlier = append(d.earlier, e)
		case !errors.Is(err, stores.ErrNotFound):
			return err
		case current.Fields == nil && next.Action == Create || current.Fields != nil && s.revision(current.Fields) == next.Revision:
			if err := d.authorize(e, e.action, current.Fields); err != nil {
				return err
			}
			e.after[resource.Updated(v.Resource)] = stamp(time.Now().UTC())
			d.edits[e.id], d.writes = e, append(d.writes, e)
		case next.shows(v, current.Fields):
			e.before.Fields = replaceFields(e.after, next.After, next.Before)
			d.earlier, unrecorded = append(d.earlier, e), append(unrecorded, e)
		default:
			changed = append(changed, e)
		}
	}
	d.keepHistory(ctx, unrecorded, nil)
	if changed != nil {
		mismatch := runtime.Errorf(runtime.PlanMismatch, "records have changed since the preview; %d of %d writes were made and stay (see details); preview again for the rest", len(d.earlier), len(intents))
		mismatch.Details = map[string]any{"applied": ids(d.earlier), "changed": ids(changed), "pending": ids(d.writes)}
		return mismatch
	}
	if err := d.checkLinks(ctx); err != nil {
		return err
	}
	return d.commitInOrder(ctx)
}

// shows reports whether a record holds what the write would have put there. Some
// stores do not return deleted records.
func (next intent) shows(v *view, fields map[string]any) bool {
	if fields == nil {
		return next.Action == Delete
	}
	updated := resource.Updated(v.Resource)
	return jsonvalue.Equal(without(fields, updated), without(replaceFields(fields, next.Before, next.After), updated))
}

// replaceFields returns a document with the fields of was replaced by those of is.
func replaceFields(fields, was, is map[string]any) map[string]any {
	out := map[string]any{}
	for name, value := range fields {
		if _, replaced := was[name]; !replaced {
			out[name] = value
		}
	}
	maps.Copy(out, is)
	return out
}
