package source_test

import (
	"fmt"
	"testing"

	"github.com/joinery-mcp/joinery/internal/source"
	"github.com/joinery-mcp/joinery/spec"
)

func TestDecodeReadsAnUnquotedValueByItsPlace(t *testing.T) {
	root, _ := read(t, "a.yaml", "names: [0100, 09, 1_000, 0x1F, 1.10]\none: 011\ncounts: [0100, 09, 1_000, 0x1F]\n")
	var target struct {
		Names  []string `json:"names"`
		One    []string `json:"one"`
		Counts []int    `json:"counts"`
	}
	var diags spec.Diagnostics

	source.Decode(root, &target, &diags)

	if got := fmt.Sprint(target, diags.Err()); got != "{[0100 09 1_000 0x1F 1.10] [011] [100 9 1000 31]} <nil>" {
		t.Errorf("got %s", got)
	}
}
