package records

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/joinery-mcp/joinery/internal/text/clip"
	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/plan"
	"github.com/joinery-mcp/joinery/runtime/stores"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
	"github.com/joinery-mcp/joinery/spec/policy"
)

// Write commits a few steps at once, without a preview, and returns each one's
// record. On a store that is not atomic, an error's details say what was written.
func (s *Session) Write(ctx context.Context, steps ...Step) ([]Record, error) {
	if most := s.caller.Limits.BatchSize; len(steps) > most {
		return nil, runtime.Errorf(runtime.ResourceLimit, "the batch size limit is %d records; preview and apply a plan for more", most)
	}
	return s.write(ctx, steps)
}

func (s *Session) write(ctx context.Context, steps []Step) ([]Record, error) {
	s.auditTargets(steps)
	// A race lost over a record that a step only refers to is no conflict of the
	// caller's. A real one shows in the next draft.
	nonce := plan.NewNonce()
	for try := 1; ; try++ {
		d, err := s.draft(ctx, steps, nonce, direct)
		if err == nil {
			err = d.approve(ctx, steps)
		}
		if err == nil {
			err = d.commit(ctx)
		}
		if _, worded := errors.AsType[*runtime.Error](err); errors.Is(err, stores.ErrConflict) && !worded && backOff(try) {
			continue
		}
		if err != nil {
			return nil, explain(err)
		}
		records := make([]Record, len(steps))
		for i, step := range d.steps {
			records[i] = s.present(d.edits[step.ID].view, d.edits[step.ID].after)
		}
		return records, nil
	}
}

// backOff waits a moment after a lost race, and reports whether to try once more.
func backOff(try int) bool {
	const tries = 50
	time.Sleep(rand.N(time.Duration(try-1)*time.Millisecond + 1))
	return try < tries
}

// auditTargets names the steps' targets, for the audit entry of a call that fails.
func (s *Session) auditTargets(steps []Step) {
	const named = 25
	for _, step := range steps[:min(len(steps), named)] {
		s.caller.Target(target(step.Itemtype, step.ID))
	}
}

// approve holds a direct write for a person where a plan would be held, so that
// leaving out the preview does not get round the policy.
func (d *draft) approve(ctx context.Context, steps []Step) error {
	var kinds []policy.Approval
	if d.counts().Delete > 0 {
		kinds = append(kinds, policy.ApproveDelete)
	}
	if len(d.writes) > 1 && !d.key.handwritten {
		kinds = append(kinds, policy.ApprovePlan)
	}
	if !slices.ContainsFunc(kinds, d.caller.Grants.NeedsApproval) {
		return nil
	}
	data, err := jsonvalue.Encode([]any{d.caller.User, d.caller.Tenant, steps, d.basis()})
	if err != nil {
		return err
	}
	d.mac.Reset()
	d.mac.Write(data)
	digest := base64.RawURLEncoding.EncodeToString(d.mac.Sum(nil))
	return d.caller.Approve(ctx, runtime.ApprovalRequest{Digest: digest, Summary: d.counts().String(), Changes: d.changes()}, kinds...)
}

// Counts tells how many records a plan touches, and how.
type Counts struct {
	Create    int `json:"create"`
	Update    int `json:"update"`
	Delete    int `json:"delete"`
	Restore   int `json:"restore"`
	Unchanged int `json:"unchanged"`
}

func (c Counts) String() string {
	var parts []string
	for i, n := range []int{c.Create, c.Update, c.Delete, c.Restore} {
		if n > 0 {
			parts = append(parts, fmt.Sprintf("%s %d", []Action{Create, Update, Delete, Restore}[i], n))
		}
	}
	if parts == nil {
		return "change nothing"
	}
	if strings.HasSuffix(parts[len(parts)-1], " 1") {
		return strings.Join(parts, ", ") + " record"
	}
	return strings.Join(parts, ", ") + " records"
}

func (d *draft) counts() Counts {
	n := map[Action]int{}
	for _, e := range d.touched {
		n[e.action]++
	}
	return Counts{n[Create], n[Update], n[Delete], n[Restore], n[""]}
}

// basis lists the ids that the steps' labels and defaults gave, and the revision of each
// existing record that they name or match.
func (d *draft) basis() []string {
	revisions := append([]string{}, jsonvalue.Keys(d.resolved)...)
	for _, e := range d.touched {
		if e.before.Fields != nil {
			revisions = append(revisions, d.revision(e.before.Fields))
		}
	}
	return revisions
}

// changes is the diff as the caller may see it, the rarest kinds of change first.
func (d *draft) changes() []runtime.Change {
	changes := make([]runtime.Change, len(d.writes))
	for i, e := range d.writes {
		before, after := e.change(e.before.Fields, e.after)
		changes[i] = runtime.Change{Action: string(e.action), Itemtype: e.Name, ID: e.id, Label: d.Label(e.after), Before: before, After: after}
	}
	order := []Action{Delete, Restore, Create, Update}
	slices.SortStableFunc(changes, func(a, b runtime.Change) int {
		return slices.Index(order, Action(a.Action)) - slices.Index(order, Action(b.Action))
	})
	return changes
}

// A Preview is what a plan would do.
type Preview struct {
	Digest  string `json:"digest"`
	Summary string `json:"summary"`
	Counts  Counts `json:"counts"`
	// Changes holds the first few, with long values cut short.
	Changes []runtime.Change `json:"changes"`
	Omitted int              `json:"omitted"`
}

// Applied is what a plan did.
type Applied struct {
	Summary string    `json:"summary"`
	Counts  Counts    `json:"counts"`
	Created []Created `json:"created"`
}

// Created names a record that a plan made.
type Created struct {
	ID       string `json:"_id"`
	Itemtype string `json:"itemtype"`
	Label    string `json:"label,omitempty"`
}

func (s *Session) plan(steps []Step, m mode) plan.Plan[*Applied] {
	s.auditTargets(steps)
	return plan.Plan[*Applied]{Name: "records", Request: steps, Resume: s.resume,
		Draft: func(ctx context.Context, nonce plan.Nonce) (*plan.Work[*Applied], error) {
			d, err := s.draft(ctx, steps, nonce, m)
			if refusal, ok := errors.AsType[*runtime.Error](err); ok && m == applying && refusal.Code == runtime.NotFound {
				return nil, runtime.Errorf(runtime.PlanMismatch, "the records have changed since the preview: %s; preview again", refusal.Message)
			}
			if err != nil {
				return nil, err
			}
			return d.work(), nil
		}}
}

func (d *draft) work() *plan.Work[*Applied] {
	counts := d.counts()
	result := &Applied{Summary: counts.String(), Counts: counts, Created: []Created{}}
	for _, e := range d.writes {
		if e.action == Create {
			result.Created = append(result.Created, Created{e.id, e.Name, e.label})
		}
	}
	work := &plan.Work[*Applied]{Summary: result.Summary, Changes: d.changes(), Deletes: counts.Delete > 0, Basis: d.basis(), Result: result}
	if d.records.Atomic() {
		work.Commit = func(ctx context.Context, receipt stores.Entry) error { return d.commitAll(ctx, receipt) }
	} else {
		work.Run, work.Journal = d.commitInOrder, d.journal()
	}
	return work
}

// Preview checks a plan, and says what it would change. It stores nothing.
func (s *Session) Preview(ctx context.Context, steps []Step) (*Preview, error) {
	const shownBytes, shownChanges = 4000, 20
	work, digest, err := s.plan(steps, previewing).Preview(ctx)
	if err != nil {
		return nil, explain(err)
	}
	p := &Preview{Digest: digest, Summary: work.Summary, Counts: work.Result.Counts, Changes: []runtime.Change{}}
	for _, change := range work.Changes[:min(len(work.Changes), shownChanges)] {
		change.Label, change.Before, change.After = clip.Text(change.Label, maxID), abridge(change.Before), abridge(change.After)
		p.Changes = append(p.Changes, change)
	}
	p.Changes = p.Changes[:fitting(p.Changes, shownBytes)]
	p.Omitted = len(work.Changes) - len(p.Changes)
	return p, nil
}

// abridge cuts long values short, as text that ends in "…".
func abridge(fields map[string]any) map[string]any {
	const longest = 400
	short := make(map[string]any, len(fields))
	for name, value := range fields {
		text, ok := value.(string)
		if !ok {
			data, _ := jsonvalue.Encode(value)
			text = string(data)
		}
		short[name] = value
		if clipped := clip.Text(text, longest); clipped != text {
			short[name] = clipped
		}
	}
	return short
}

// Apply carries out the plan that a preview gave this digest, once.
func (s *Session) Apply(ctx context.Context, steps []Step, digest string) (*Applied, error) {
	applied, err := s.plan(steps, applying).Apply(ctx, digest)
	return applied, explain(err)
}
