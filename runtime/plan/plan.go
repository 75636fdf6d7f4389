// Package plan gives a pair of tools preview and apply. Describe the request as a [Plan];
// one tool calls [Plan.Preview] on it, and the other [Plan.Apply]. The server needs the
// records service, or else [Install].
//
// A preview stores nothing, and returns a digest that binds the caller, the request and
// what the work rests on. An apply works the request out again, checks the digest, waits
// for approval where the policy asks for it, and does the work once.
//
// It may import runtime, its stores and state, and policy.
package plan

import (
	"context"
	"crypto/hmac"
	"encoding/base64"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/internal/partapi"
	"github.com/joinery-mcp/joinery/runtime/internal/table"
	"github.com/joinery-mcp/joinery/runtime/state"
	"github.com/joinery-mcp/joinery/runtime/stores"
	"github.com/joinery-mcp/joinery/spec/policy"
)

// ReceiptTime is how long a repeated apply returns its first result.
const ReceiptTime = 30 * 24 * time.Hour

// A Plan is one request for work whose result is an R.
type Plan[R any] struct {
	// Name tells this kind of plan from the server's others.
	Name string
	// Request is the arguments that the preview and the apply share.
	Request any
	// Draft works out what the request would do now. It changes nothing.
	Draft func(context.Context, Nonce) (*Work[R], error)
	// Resume finishes Work whose Run failed, from its Journal. Without it, a
	// repeat of such an apply answers outcome_unknown.
	Resume func(ctx context.Context, journal json.RawMessage) error
}

// Work is what a request would do. It has either Commit or Run.
type Work[R any] struct {
	// Summary and Changes are for the caller, and for the person who approves.
	Summary string
	Changes []runtime.Change
	// Deletes says that a policy's approval of deletes applies too.
	Deletes bool
	// Basis holds the revisions, or any values, that must not change between
	// the preview and the apply.
	Basis any
	// Result is what the apply returns, the first time and on every repeat.
	Result R

	// Commit does the work and stores the receipt in one transaction. After
	// stores.ErrConflict the work is drafted again.
	Commit func(ctx context.Context, receipt stores.Entry) error
	// Run does work that no transaction covers. It is started at most once.
	Run     func(context.Context) error
	Journal any
}

// A digest is a nonce, a seal on the caller and the request, and one on the basis.
const partSize = 16

var encoding = base64.RawURLEncoding

func (p Plan[R]) seal(ctx context.Context, nonce Nonce, basis ...any) ([]byte, error) {
	secret, err := Secret(ctx)
	if err != nil {
		return nil, err
	}
	c := runtime.CallerFrom(ctx)
	sum, err := sign(secret, p.Name, c.User, c.Tenant, c.AllRoles(), p.Request, nonce, basis)
	return sum[:partSize], err
}

// Preview drafts the work, and returns it with the digest that applies it.
func (p Plan[R]) Preview(ctx context.Context) (*Work[R], string, error) {
	nonce := NewNonce()
	request, err := p.seal(ctx, nonce)
	if err != nil {
		return nil, "", err
	}
	work, err := p.Draft(ctx, nonce)
	if err != nil {
		return nil, "", err
	}
	basis, err := p.seal(ctx, nonce, work.Basis)
	return work, encoding.EncodeToString(slices.Concat(nonce[:], request, basis)), err
}

// An attempt is one call of Apply.
type attempt[R any] struct {
	Plan[R]
	state    stores.State
	digest   string
	nonce    Nonce
	basis    []byte
	approved bool
}

// A receipt says that work was done, or at least begun.
type receipt[R any] struct {
	Done    bool            `json:"done"`
	Result  R               `json:"result"`
	Journal json.RawMessage `json:"journal,omitempty"`

	version int64
}

// Apply does the work that [Plan.Preview] of the same request showed this caller. A repeat
// within [ReceiptTime] returns the first result.
func (p Plan[R]) Apply(ctx context.Context, digest string) (result R, err error) {
	k, err := keeperOf(ctx)
	if err != nil {
		return result, err
	}
	parts, err := encoding.DecodeString(digest)
	if err != nil || len(parts) != 3*partSize || encoding.EncodeToString(parts) != digest {
		return result, runtime.Errorf(runtime.PlanMismatch, "this is not a digest; preview first, and send its digest unchanged")
	}
	a := &attempt[R]{Plan: p, state: k.state, digest: digest, nonce: Nonce(parts), basis: parts[2*partSize:]}
	request, err := p.seal(ctx, a.nonce)
	if err != nil {
		return result, err
	}
	if !hmac.Equal(request, parts[partSize:2*partSize]) {
		return result, runtime.Errorf(runtime.PlanMismatch, "the digest is from another request or another caller; send exactly what you previewed, or preview again")
	}
	const tries = 10
	for range tries {
		if result, err = a.try(ctx); !errors.Is(err, errAgain) {
			return result, err
		}
	}
	return result, runtime.Errorf(runtime.RevisionConflict, "others keep changing what the plan rests on; apply it again")
}

var errAgain = errors.New("lost a race")

func (a *attempt[R]) try(ctx context.Context) (result R, err error) {
	switch r, err := a.receipt(ctx); {
	case err != nil:
		return result, err
	case r != nil && r.Done:
		return r.Result, nil
	case r != nil:
		return a.run(ctx, nil)
	}
	work, err := a.draft(ctx)
	if err != nil {
		// What changed the records may have been this very plan, sent twice.
		if r, _ := a.receipt(ctx); r != nil {
			return result, errAgain
		}
		return result, err
	}
	if work.Commit == nil {
		return a.run(ctx, work)
	}
	entry, err := a.entry(&receipt[R]{Done: true, Result: work.Result})
	if err == nil {
		err = work.Commit(ctx, entry)
	}
	if errors.Is(err, stores.ErrConflict) {
		err = errAgain
	}
	return work.Result, err
}

func (a *attempt[R]) draft(ctx context.Context) (*Work[R], error) {
	work, err := a.Draft(ctx, a.nonce)
	if err != nil {
		return nil, err
	}
	basis, err := a.seal(ctx, a.nonce, work.Basis)
	if err != nil {
		return nil, err
	}
	if !hmac.Equal(basis, a.basis) {
		return nil, runtime.Errorf(runtime.PlanMismatch, "what the plan rests on has changed since its preview, and nothing was written; preview again")
	}
	if !a.approved {
		kinds := []policy.Approval{policy.ApprovePlan}
		if work.Deletes {
			kinds = append(kinds, policy.ApproveDelete)
		}
		request := runtime.ApprovalRequest{Digest: a.digest, Summary: work.Summary, Changes: work.Changes}
		if err := partapi.CallFrom(ctx).Approve(ctx, request, kinds...); err != nil {
			return nil, err
		}
		a.approved = true
	}
	return work, ctx.Err()
}

// Grace is how long after its call a write outside a transaction may still land.
const Grace = 30 * time.Second

// run starts work that no transaction covers, or without work resumes it. The
// receipt is stored first, so that a crash cannot lead to a second start.
func (a *attempt[R]) run(ctx context.Context, work *Work[R]) (result R, err error) {
	caller := partapi.CallFrom(ctx)
	release, err := state.Lease(ctx, a.state, caller.Limits.CallTime+Grace, "plan/"+a.digest)
	if err != nil {
		return result, err
	}
	defer release()
	r, err := a.receipt(ctx)
	switch {
	case err != nil:
	case r != nil && r.Done:
		return r.Result, nil
	case r != nil && a.Resume == nil:
		err = runtime.Errorf(runtime.OutcomeUnknown, "an earlier apply of this plan did not finish; check what it did, and preview again for the rest")
	case r != nil:
		err = a.Resume(ctx, r.Journal)
	case work == nil:
		err = errAgain
	default:
		r = &receipt[R]{Result: work.Result}
		if r.Journal, err = json.Marshal(work.Journal); err == nil {
			err = a.put(ctx, r)
		}
		if err == nil {
			err = work.Run(ctx)
		}
	}
	if err != nil {
		return result, err
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), Grace)
	defer cancel()
	r.Done, r.Journal = true, nil
	if a.put(ctx, r) != nil {
		caller.Warn("the plan was applied, but its receipt could not be stored")
	}
	return r.Result, nil
}

func (a *attempt[R]) receipts() table.Table[receipt[R]] {
	return table.Table[receipt[R]]{State: a.state, Kind: "receipts"}
}

// receipt returns nil when there is none.
func (a *attempt[R]) receipt(ctx context.Context) (*receipt[R], error) {
	row, err := a.receipts().Get(ctx, a.digest)
	if errors.Is(err, stores.ErrNotFound) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	row.Value.version = row.Version
	return &row.Value, nil
}

func (a *attempt[R]) entry(r *receipt[R]) (stores.Entry, error) {
	return a.receipts().Entry(table.Row[receipt[R]]{Key: a.digest, Value: *r, Version: r.version, Expires: time.Now().Add(ReceiptTime)})
}

func (a *attempt[R]) put(ctx context.Context, r *receipt[R]) error {
	entry, err := a.entry(r)
	if err != nil {
		return err
	}
	r.version++
	return a.state.Put(ctx, entry)
}
