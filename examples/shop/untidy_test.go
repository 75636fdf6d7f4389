package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/joinery-mcp/joinery/runtime"
)

func TestAnOrderWithAnOddLineIsNotShipped(t *testing.T) {
	f, file := start(t), filepath.Join(t.TempDir(), "odd.jsonl")
	for lines, want := range map[string]string{
		`{"product":"kettle","quantity":1.5}`: "lines.quantity", `{"product":"kettle","quantity":-2}`: "at least 1",
		`{"product":"kettle"}`: "at least 1", ``: "needs lines",
	} {
		order := `{"_id":"odd","itemtype":"order","storeId":"north","status":"paid","lines":[` + lines + `]}`
		if err := os.WriteFile(file, []byte(order), 0o600); err != nil {
			t.Fatal(err)
		}
		mustRun(t, "import", "--replace", "--store", f.store, file)

		result := f.as("warehouse", "north").Call("fulfill_order", `{"id":"odd","trackingNumber":"T1"}`)

		if result.Code() != runtime.InvalidArguments || !strings.Contains(result.Texts[0], want) {
			t.Errorf("%s gives %v", lines, result.Texts)
		}
		if stored := f.as("admin", "north").Call("get_order", `{"id":"odd"}`); stored.Value["status"] != "paid" {
			t.Errorf("the order is %v", stored.Value)
		}
	}
}
