package console

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/internal/table"
	"github.com/joinery-mcp/joinery/runtime/stores"
)

const (
	defaultApprovalTime = 15 * time.Minute
	// maxPending keeps an agent from burying a person, or the store, in requests.
	maxPending = 20
	// maxDiffBytes fits one entry of every store.
	maxDiffBytes = 8 << 20
)

type verdict string

const (
	pending  verdict = "pending"
	approved verdict = "approved"
	declined verdict = "declined"
)

// An approval is work that waits for the person in whose name it was asked.
// Nobody else sees it: its diff shows what that person may read. Its key comes
// from the person and the digest, so a verdict covers exactly that work.
type approval struct {
	Summary string    `json:"summary"`
	Tool    string    `json:"tool"`
	Client  string    `json:"client"`
	Asked   time.Time `json:"asked"`
	Verdict verdict   `json:"verdict"`
}

type approvals struct {
	table table.Table[approval]
	// diffs stand apart, since every page counts the approvals that wait.
	diffs table.Table[[]runtime.Change]
	url   string
	ttl   time.Duration
}

func newApprovals(state stores.State, origin string, ttl time.Duration) *approvals {
	return &approvals{
		table: table.Table[approval]{State: state, Kind: "approval"},
		diffs: table.Table[[]runtime.Change]{State: state, Kind: "approval-diff"},
		url:   origin + approvalsPath, ttl: cmp.Or(ttl, defaultApprovalTime),
	}
}

// require is the runtime.Approver.
func (a *approvals) require(ctx context.Context, request runtime.ApprovalRequest) error {
	caller := runtime.CallerFrom(ctx)
	if caller.User == "" {
		return runtime.Errorf(runtime.ApprovalRequired, "the policy requires a person's approval, which nobody can give for an anonymous caller")
	}
	row, err := a.table.Get(ctx, table.Owner(caller.User, caller.Tenant)+table.Hash(request.Digest)[:32])
	if errors.Is(err, stores.ErrNotFound) {
		row.Value = approval{Summary: request.Summary, Tool: caller.ToolName(), Client: caller.Client, Asked: time.Now().UTC(), Verdict: pending}
		row.Expires = row.Value.Asked.Add(a.ttl)
		err = a.ask(ctx, caller.Identity, row, request.Changes)
	}
	switch {
	case err != nil || row.Value.Verdict == approved:
		return err
	case row.Value.Verdict == declined:
		return runtime.Errorf(runtime.Forbidden, "%s declined this change; do not ask again unless they tell you to", caller.User)
	}
	link := a.url + "/" + row.Key
	failure := runtime.Errorf(runtime.ApprovalRequired, "nothing was changed: ask %s to approve it at %s and then repeat this same call", caller.User, link)
	failure.Retryable, failure.Details = true, map[string]any{"url": link, "expires": row.Expires.UTC().Format(time.RFC3339)}
	return failure
}

func (a *approvals) ask(ctx context.Context, person runtime.Identity, row table.Row[approval], changes []runtime.Change) error {
	waiting, err := a.countPending(ctx, person)
	if err != nil {
		return err
	}
	if waiting >= maxPending {
		return runtime.Errorf(runtime.ResourceLimit, "%d changes already wait for approval at %s; have those decided first", waiting, a.url)
	}
	if text, _ := json.Marshal(changes); len(text) > maxDiffBytes { // storing reports any other fault
		return runtime.Errorf(runtime.ResourceLimit, "the diff is too large for a person to review, at more than %d MiB; split the work", maxDiffBytes>>20)
	}
	err = a.diffs.Update(ctx, row.Key, func(diff *table.Row[[]runtime.Change]) error {
		diff.Value, diff.Expires = changes, row.Expires.Add(a.ttl)
		return nil
	})
	if err != nil {
		return err
	}
	// On a conflict, the same call has just asked.
	if err := a.table.Put(ctx, row); !errors.Is(err, stores.ErrConflict) {
		return err
	}
	return nil
}

// of lists a person's approvals, newest first.
func (a *approvals) of(ctx context.Context, person runtime.Identity) ([]table.Row[approval], error) {
	rows, err := a.table.List(ctx, table.Owner(person.User, person.Tenant))
	slices.SortFunc(rows, func(a, b table.Row[approval]) int { return b.Value.Asked.Compare(a.Value.Asked) })
	return rows, err
}

func (a *approvals) countPending(ctx context.Context, person runtime.Identity) (int, error) {
	rows, err := a.of(ctx, person)
	return len(slices.DeleteFunc(rows, func(row table.Row[approval]) bool { return row.Value.Verdict != pending })), err
}

func (a *approvals) get(ctx context.Context, person runtime.Identity, key string) (table.Row[approval], error) {
	if !strings.HasPrefix(key, table.Owner(person.User, person.Tenant)) {
		return table.Row[approval]{}, stores.ErrNotFound
	}
	return a.table.Get(ctx, key)
}

// decide gives the verdict, which is final, on a request that waits.
func (a *approvals) decide(ctx context.Context, row table.Row[approval], v verdict) error {
	if row.Value.Verdict != pending {
		return stores.ErrConflict
	}
	row.Value.Verdict, row.Expires = v, time.Now().Add(a.ttl)
	return a.table.Put(ctx, row)
}
