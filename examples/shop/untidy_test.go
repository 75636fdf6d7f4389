package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/joinery-mcp/joinery/runtime"
)

func TestAnOrderWithAnUnreadableLineIsNotShipped(t *testing.T) {
	f, file := start(t), filepath.Join(t.TempDir(), "odd.jsonl")
	const order = `{"_id":"odd","itemtype":"order","storeId":"north","status":"paid","lines":[{"product":"kettle","quantity":1.5}]}`
	if err := os.WriteFile(file, []byte(order), 0o600); err != nil {
		t.Fatal(err)
	}
	mustRun(t, "import", "--store", f.store, file)

	result := f.as("warehouse", "north").Call("fulfill_order", `{"id":"odd","trackingNumber":"T1"}`)

	if result.Code() != runtime.InvalidArguments || !strings.Contains(result.Texts[0], "lines.quantity") {
		t.Errorf("got %v", result.Texts)
	}
	if stored := f.as("admin", "north").Call("get_order", `{"id":"odd"}`); stored.Value["status"] != "paid" {
		t.Errorf("the order is %v", stored.Value)
	}
}
