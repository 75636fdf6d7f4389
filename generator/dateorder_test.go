package generator_test

import (
	"maps"
	"testing"

	"github.com/joinery-mcp/joinery/internal/resource"
	"github.com/joinery-mcp/joinery/spec"
)

func TestTheDateOrderHoldsOverALiveJOE(t *testing.T) {
	server, err := loadResources(t, joeSource+"resources:\n  \"*\": {dateOrder: dmy, operations: []}\n  tag: {dateOrder: mdy}")
	if err != nil {
		t.Fatal(err)
	}
	live := []*spec.Resource{{Name: "note", JOE: true}, {Name: "tag", JOE: true}, {Name: "later", JOE: true}}

	got := map[string]spec.DateOrder{}
	for _, r := range resource.Configured(live, server.Resources) {
		got[r.Name] = r.DateOrder
	}

	if want := (map[string]spec.DateOrder{"note": spec.DayFirst, "tag": spec.MonthFirst, "later": spec.DayFirst}); !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	for _, tool := range server.Tools {
		if tool.Binding.Kind == spec.BindResource && tool.Binding.Itemtype != "" {
			t.Errorf("the order added the tool %s", tool.Name)
		}
	}
}
