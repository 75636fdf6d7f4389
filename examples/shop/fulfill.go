package main

import (
	"context"
	"slices"
	"time"

	"github.com/joinery-mcp/joinery/examples/shop/generated/shop"
	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/records"
)

// The codes of fulfill_order's own refusals.
const (
	notPaid    runtime.Code = "not_paid"
	outOfStock runtime.Code = "out_of_stock"
)

type handlers struct{}

// FulfillOrder ships an order and lowers the stock in one transaction. It checks
// no role and no tenant: the tables act as the caller.
func (handlers) FulfillOrder(ctx context.Context, in shop.FulfillOrderInput) (shop.Order, error) {
	var shipped records.TxTable[shop.Order]
	err := records.Transact(ctx, func(tx *records.Tx) error {
		shipped = shop.OrderTable().In(tx)
		return shipped.Update(in.ID, func(order *shop.Order) error {
			if order.Status == nil || *order.Status != shop.OrderStatusPaid {
				return runtime.Errorf(notPaid, "only a paid order can be shipped")
			}
			order.Status, order.TrackingNumber = new(shop.OrderStatusShipped), &in.TrackingNumber
			order.ShippedAt = new(time.Now().UTC().Format(time.RFC3339))
			return takeFromStock(tx, order.Lines)
		})
	})
	if err != nil {
		return shop.Order{}, err
	}
	return shipped.Get(in.ID)
}

func takeFromStock(tx *records.Tx, lines []shop.OrderLinesItem) error {
	// An import stores records unchecked, and what one lacks is zero here.
	if len(lines) == 0 || slices.ContainsFunc(lines, func(line shop.OrderLinesItem) bool { return line.Product == "" || line.Quantity < 1 }) {
		return runtime.Errorf(runtime.InvalidArguments, "the order needs lines, each with a product and a quantity of at least 1; correct it first")
	}
	for _, line := range lines {
		err := shop.ProductTable().In(tx).Update(line.Product, func(product *shop.Product) error {
			if product.Stock == nil || *product.Stock < line.Quantity {
				return runtime.Errorf(outOfStock, "there is not enough of product %q in stock", line.Product)
			}
			*product.Stock -= line.Quantity
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// guardShipping runs for every tool that writes, plans included, so that no order
// becomes shipped, or stops being so, past the stock.
func guardShipping(ctx context.Context, w *records.Write) error {
	const shipped = string(shop.OrderStatusShipped)
	changes := (w.Before["status"] == shipped) != (w.After["status"] == shipped)
	if w.Itemtype == "order" && changes && runtime.CallerFrom(ctx).ToolName() != shop.FulfillOrderTool.Name {
		return runtime.Errorf(runtime.InvalidArguments, "only fulfill_order ships an order, and it stays shipped")
	}
	return nil
}
