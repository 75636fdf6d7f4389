package records

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/joinery-mcp/joinery/internal/resource"
	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/plan"
	"github.com/joinery-mcp/joinery/runtime/stores"
	"github.com/joinery-mcp/joinery/runtime/stores/query"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

// Limits on one plan.
const (
	maxSteps   = 1000
	maxRecords = 5000
	// maxPlanBytes bounds the sum, over the records that filters match, of the
	// size of their patches.
	maxPlanBytes = 16 << 20
)

// An edit is all that a draft does to one record.
type edit struct {
	*view
	id, label string
	// step is the last one that touched the record.
	step int
	// action is empty when nothing changes.
	action Action
	// updated says that a step patched the record, whatever others did to it.
	updated bool
	before  stores.Record
	after   map[string]any
	// time orders the record's history.
	time time.Time
}

func (e *edit) ref() stores.Ref { return stores.Ref{Itemtype: e.Name, ID: e.id} }

func (e *edit) date(now time.Time) {
	e.time, e.after[resource.Updated(e.Resource)] = now, stamp(now)
	if e.action == Create {
		e.after[resource.Created] = stamp(now)
	}
}

type mode uint8

const (
	// direct is a write without a preview, whose steps bring their own revisions.
	direct mode = iota
	previewing
	applying
)

// A draft is steps worked out against the stored records, and checked.
type draft struct {
	*Session
	naming
	mode  mode
	steps []Step
	// labels holds the ids of new records, by "$label".
	labels map[string]string

	edits map[string]*edit
	// touched holds the edits in order, and writes those that change something.
	touched, writes []*edit
	// unchanged and empty are what the checks relied on.
	unchanged map[string]stores.Record
	empty     []query.Query
	// earlier holds the writes that were made before a plan was resumed.
	earlier []*edit
	// spent estimates, in bytes, what the filter steps have asked for.
	spent int
}

func (s *Session) newDraft(m mode) *draft {
	return &draft{Session: s, naming: s.newNaming(), mode: m, labels: map[string]string{}, edits: map[string]*edit{}, unchanged: map[string]stores.Record{}}
}

func (s *Session) draft(ctx context.Context, steps []Step, nonce plan.Nonce, m mode) (*draft, error) {
	if len(steps) > maxSteps {
		return nil, runtime.Errorf(runtime.ResourceLimit, "a plan may hold at most %d steps; split it", maxSteps)
	}
	d := s.newDraft(m)
	d.steps = slices.Clone(steps)
	refs, err := d.identify(nonce)
	if err != nil {
		return nil, err
	}
	for id, read := range s.relied {
		refs = append(refs, stores.Ref{Itemtype: read.Itemtype(), ID: id})
	}
	stored, err := s.read(ctx, refs)
	if err = cmp.Or(err, d.checkRelied(stored)); err != nil {
		return nil, err
	}
	if err := d.loadMentions(stored); err != nil {
		return nil, err
	}
	for i, step := range d.steps {
		if err := d.applyStep(ctx, i, stored[step.ID]); err != nil {
			return nil, d.blameStep(i, err)
		}
		if len(d.edits) > maxRecords {
			return nil, tooManyRecords()
		}
	}
	now := time.Now().UTC()
	for _, e := range d.touched {
		if err := d.finish(ctx, e, now); err != nil {
			return nil, d.blame(e, err)
		}
	}
	return d, d.checkLinks(ctx)
}

func (d *draft) checkLinks(ctx context.Context) error {
	if err := d.checkReferences(); err != nil {
		return err
	}
	return d.checkDeletes(ctx)
}

func tooManyRecords() error {
	return runtime.Errorf(runtime.ResourceLimit, "a plan may touch at most %d records; narrow its filters, and make several plans", maxRecords)
}

// identify gives every step its record's id, and returns those to read.
func (d *draft) identify(nonce plan.Nonce) (refs []stores.Ref, err error) {
	for i := range d.steps {
		step := &d.steps[i]
		step.tidy()
		if err := step.check(); err != nil {
			return nil, d.blameStep(i, err)
		}
		if step.Action == Save && step.Revision != "" {
			step.Action = Update
		}
		switch {
		case step.Action != Create && step.Action != Save:
			step.ID = cmp.Or(d.labels[step.ID], step.ID)
			refs = append(refs, step.ref())
		case step.ID == "":
			step.ID = nonce.ID(i)
		default:
			// Ids are unique across itemtypes.
			refs = append(refs, stores.Ref{ID: step.ID})
		}
		if label := "$" + strings.TrimPrefix(step.Label, "$"); d.labels[label] != "" {
			return nil, d.blameStep(i, invalid("label", "is also that of an earlier step"))
		} else if label != "$" {
			d.labels[label] = step.ID
		}
	}
	return refs, nil
}

func (d *draft) blameStep(i int, err error) error {
	if _, worded := errors.AsType[*runtime.Error](err); !worded || len(d.steps) < 2 {
		return err
	}
	return amend(err, fmt.Sprintf("step %d of %d: ", i+1, len(d.steps)), map[string]any{"index": i})
}

// blame says which step, and which of a filter's records, an error is about.
func (d *draft) blame(e *edit, err error) error {
	if d.steps == nil || d.steps[e.step].Filter != nil {
		err = e.about(err)
	}
	return d.blameStep(e.step, err)
}

func (e *edit) about(err error) error {
	if _, worded := errors.AsType[*runtime.Error](err); !worded {
		return err
	}
	return amend(err, fmt.Sprintf("%s %s: ", e.Name, quote(e.id)), map[string]any{"id": e.id})
}

// finish settles what an edit does, runs the hooks, and checks the outcome.
func (d *draft) finish(ctx context.Context, e *edit, now time.Time) error {
	switch was, is := query.Deleted(e.before.Fields), query.Deleted(e.after); {
	case e.before.Fields == nil:
		e.action = Create
	case jsonvalue.Equal(e.before.Fields, e.after):
		d.unchanged[e.id] = e.before
		return nil
	case is:
		e.action = Delete
	case was:
		e.action = Restore
	default:
		e.action = Update
	}
	e.date(now)
	d.writes = append(d.writes, e)
	delete(d.unchanged, e.id)
	if err := d.runBefore(ctx, e); err != nil {
		return err
	}
	if err := e.checkSize(); err != nil {
		return err
	}
	if e.action != Delete || e.updated {
		if err := d.validate(e); err != nil {
			return err
		}
	}
	outside := func(action Action) error {
		return runtime.Errorf(runtime.Forbidden, "this would put the %s outside the records that you may %s; see that it stays yours, as its owner or a member, or ask someone with wider rights", e.Name, action)
	}
	switch {
	case !d.scope(e.view, e.action.permission()).match(e.after), e.action != Create && d.readableView(e.after) == nil:
		return outside(e.action)
	case e.updated && !d.scope(e.view, Update.permission()).match(e.after):
		return outside(Update)
	}
	return nil
}

func (d *draft) runBefore(ctx context.Context, e *edit) error {
	if len(d.before) == 0 {
		return nil
	}
	w := e.write()
	w.Preview = d.mode == previewing
	for _, hook := range d.before {
		if err := hook(ctx, &w); err != nil {
			return err
		}
	}
	// A hook may have put Go values in.
	after, err := jsonvalue.From(w.After)
	fields, ok := after.(map[string]any)
	if !ok || fields[resource.ID] != e.id || fields[resource.Itemtype] != e.Name || query.Deleted(fields) != query.Deleted(e.after) {
		return errors.Join(err, errors.New("a hook changed a record's _id, itemtype or _deleted"))
	}
	e.after = fields
	return nil
}

// write returns the edit for hooks, which may keep or change it.
func (e *edit) write() Write {
	w := Write{Action: e.action, Itemtype: e.Name, ID: e.id, After: jsonvalue.Clone(e.after).(map[string]any)}
	if e.before.Fields != nil {
		w.Before = jsonvalue.Clone(e.before.Fields).(map[string]any)
	}
	return w
}

func stamp(t time.Time) string { return t.Format("2006-01-02T15:04:05.000Z") }
