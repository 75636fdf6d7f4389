package plan_test

import (
	"context"

	"github.com/joinery-mcp/joinery/runtime/plan"
)

// A Mailer is the outside world of a pair of tools.
type Mailer interface {
	Subscribers(context.Context) ([]string, error)
	Send(ctx context.Context, text string, to []string) error
}

func mailing(m Mailer, text string) plan.Plan[int] {
	return plan.Plan[int]{Name: "mailing", Request: text, Draft: func(ctx context.Context, _ plan.Nonce) (*plan.Work[int], error) {
		to, err := m.Subscribers(ctx)
		send := func(ctx context.Context) error { return m.Send(ctx, text, to) }
		return &plan.Work[int]{Summary: "mail every subscriber", Basis: to, Result: len(to), Run: send}, err
	}}
}

func ExamplePlan() {
	preview := func(ctx context.Context, m Mailer, text string) (digest string, err error) {
		_, digest, err = mailing(m, text).Preview(ctx)
		return digest, err
	}
	apply := func(ctx context.Context, m Mailer, text, digest string) (sent int, err error) {
		return mailing(m, text).Apply(ctx, digest)
	}
	_, _ = preview, apply
}
