package records_test

import (
	"context"
	"log/slog"

	"github.com/joinery-mcp/joinery/examples/shop/generated/shop"
	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/cli"
	"github.com/joinery-mcp/joinery/runtime/records"
	"github.com/joinery-mcp/joinery/runtime/stores/sqlite"
	"github.com/joinery-mcp/joinery/spec"
)

func ExamplePart() {
	decide := func(_ context.Context, q runtime.Question) runtime.Decision {
		if q.Itemtype == "order" && q.Action == spec.ActDelete {
			return runtime.Decision{Where: map[string]any{"status": "cancelled"}}
		}
		return runtime.Decision{}
	}
	stockUp := func(_ context.Context, w *records.Write) error {
		if w.Itemtype == "product" && w.After["stock"] == nil {
			w.After["stock"] = 0
		}
		return nil
	}
	announce := func(ctx context.Context, w records.Write) { slog.InfoContext(ctx, "written", "id", w.ID) }

	cfg := shop.New(nil, records.Before(stockUp), records.After(announce))
	cfg.Decide = decide
	cli.Main(cfg, sqlite.Part, records.Part)
}

func ExampleTable() {
	orders := shop.OrderTable()
	takeOver := func(ctx context.Context, id string) (shop.Order, error) {
		return orders.Update(ctx, id, func(order *shop.Order) error {
			order.Clerk = &runtime.CallerFrom(ctx).User
			return nil
		})
	}
	_ = takeOver
}
