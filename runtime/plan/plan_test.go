package plan_test

import (
	"context"
	"errors"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/google/uuid"

	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/plan"
	"github.com/joinery-mcp/joinery/runtime/servertest"
	"github.com/joinery-mcp/joinery/runtime/stores/sqlite"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/policy"
)

// mailer is a hand-written tool's outside world.
type mailer struct {
	server     *servertest.Server
	recipients int
	sent       atomic.Int32
	failure    error
}

func newMailer(t *testing.T, options ...runtime.Option) *mailer {
	db, err := sqlite.Open(t.Context(), filepath.Join(t.TempDir(), "state.db"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	cfg := servertest.Config(t, &spec.Server{Name: "mail"}).With(options...)
	plan.Install(cfg, db.State())
	return &mailer{server: servertest.New(t, cfg), recipients: 3}
}

func (m *mailer) as(t *testing.T, user string) context.Context {
	return m.server.As(t.Context(), runtime.Identity{User: user, Roles: []string{"editor"}})
}

func (m *mailer) plan(subject string) plan.Plan[string] {
	return plan.Plan[string]{Name: "mail", Request: subject, Draft: func(_ context.Context, nonce plan.Nonce) (*plan.Work[string], error) {
		return &plan.Work[string]{Summary: "send " + subject, Basis: m.recipients, Result: nonce.ID(0), Run: func(context.Context) error {
			m.sent.Add(1)
			return m.failure
		}}, nil
	}}
}

func (m *mailer) preview(t *testing.T) (id, digest string) {
	work, digest, err := m.plan("hello").Preview(m.as(t, "ann"))
	if err != nil {
		t.Fatal(err)
	}
	return work.Result, digest
}

func code(err error) runtime.Code {
	if e, ok := errors.AsType[*runtime.Error](err); ok {
		return e.Code
	}
	return ""
}

func TestConcurrentAppliesRunOnce(t *testing.T) {
	m := newMailer(t)
	id, digest := m.preview(t)

	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			if got, err := m.plan("hello").Apply(m.as(t, "ann"), digest); got != id || err != nil {
				t.Errorf("got %q, %v; want %q", got, err, id)
			}
		})
	}
	group.Wait()

	if m.sent.Load() != 1 || uuid.MustParse(id).Version() != 4 {
		t.Errorf("sent %d times, under the id %s", m.sent.Load(), id)
	}
}

func TestEachPreviewIsItsOwnPlan(t *testing.T) {
	m := newMailer(t)

	id1, digest1 := m.preview(t)
	id2, digest2 := m.preview(t)

	if id1 == id2 || digest1 == digest2 || m.sent.Load() != 0 {
		t.Errorf("two previews gave %s and %s, and sent %d", digest1, digest2, m.sent.Load())
	}
}

func TestDigestBindsCallerRequestAndBasis(t *testing.T) {
	m := newMailer(t)
	_, digest := m.preview(t)

	_, otherCaller := m.plan("hello").Apply(m.as(t, "bob"), digest)
	_, otherRequest := m.plan("goodbye").Apply(m.as(t, "ann"), digest)
	_, cutShort := m.plan("hello").Apply(m.as(t, "ann"), digest[:20])
	m.recipients++
	_, otherBasis := m.plan("hello").Apply(m.as(t, "ann"), digest)

	for i, err := range []error{otherCaller, otherRequest, cutShort, otherBasis} {
		if code(err) != runtime.PlanMismatch || m.sent.Load() != 0 {
			t.Errorf("apply %d gave %v, and sent %d", i, err, m.sent.Load())
		}
	}
}

func TestFailedWorkIsNotStartedAgain(t *testing.T) {
	m := newMailer(t)
	m.failure = errors.New("the line went dead")
	_, digest := m.preview(t)

	_, first := m.plan("hello").Apply(m.as(t, "ann"), digest)
	_, second := m.plan("hello").Apply(m.as(t, "ann"), digest)

	if !errors.Is(first, m.failure) || code(second) != runtime.OutcomeUnknown || m.sent.Load() != 1 {
		t.Errorf("got %v, then %v, and sent %d", first, second, m.sent.Load())
	}
}

func TestApprovalHoldsTheWork(t *testing.T) {
	approved := map[string]bool{}
	m := newMailer(t, func(c *runtime.Config) {
		c.Policy = &policy.Policy{Roles: map[string]*policy.Role{"editor": {Approval: []policy.Approval{policy.ApprovePlan}}}}
		c.Approver = func(_ context.Context, r runtime.ApprovalRequest) error {
			if !approved[r.Digest] {
				return runtime.Errorf(runtime.ApprovalRequired, "%s", r.Summary)
			}
			return nil
		}
	})
	_, digest := m.preview(t)

	_, held := m.plan("hello").Apply(m.as(t, "ann"), digest)
	sentEarly := m.sent.Load()
	approved[digest] = true
	_, err := m.plan("hello").Apply(m.as(t, "ann"), digest)

	if code(held) != runtime.ApprovalRequired || sentEarly != 0 || err != nil || m.sent.Load() != 1 {
		t.Errorf("got %v with %d sent, then %v with %d", held, sentEarly, err, m.sent.Load())
	}
}
