package plan_test

import (
	"context"

	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/joinery-mcp/joinery/examples/helpdesk/generated/helpdesk"
	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/plan"
	"github.com/joinery-mcp/joinery/runtime/stores/sqlite"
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

type printer struct{}

func (printer) Subscribers(context.Context) ([]string, error) { return []string{"bob", "eve"}, nil }

func (printer) Send(_ context.Context, text string, to []string) error {
	fmt.Println("sending", text, "to", to)
	return nil
}

func ExamplePlan() {
	ctx := context.Background()
	dir, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(dir)
	db, err := sqlite.Open(ctx, filepath.Join(dir, "plans.db"))
	if err != nil {
		log.Panic(err)
	}
	defer db.Close()
	cfg := helpdesk.New(nil)
	cfg.Authenticate = runtime.Anonymous(runtime.Identity{})
	plan.Install(cfg, db.State())
	server, err := runtime.New(cfg)
	if err != nil {
		log.Panic(err)
	}
	ctx = server.As(ctx, runtime.Identity{User: "ann", Roles: []string{"editor"}}) // as a handler's is

	work, digest, err := mailing(printer{}, "Hello").Preview(ctx)
	if err != nil {
		log.Panic(err)
	}
	fmt.Println(work.Summary)
	for range 2 { // the repeat sends nothing
		fmt.Println(mailing(printer{}, "Hello").Apply(ctx, digest))
	}
	// Output:
	// mail every subscriber
	// sending Hello to [bob eve]
	// 2 <nil>
	// 2 <nil>
}
