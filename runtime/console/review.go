package console

import (
	"errors"
	"maps"

	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/internal/page"
	"github.com/joinery-mcp/joinery/runtime/internal/table"
	"github.com/joinery-mcp/joinery/runtime/stores"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

var (
	approvalsPage = page.Parse[[]table.Row[approval]](pages, "pages/approvals.html")
	reviewPage    = page.Parse[reviewData](pages, "pages/review.html")
)

type reviewData struct {
	table.Row[approval]
	Changes []change
}

type change struct {
	runtime.Change
	Fields []fieldChange
}

// A fieldChange holds JSON, so that "1" and 1 look different. Absent is empty.
type fieldChange struct{ Name, Before, After string }

func (c *Console) listApprovals(v *visit) error {
	rows, err := c.approvals.of(v.r.Context(), v.Identity)
	if err != nil {
		return err
	}
	return show(v, approvalsPage, "Approvals", rows)
}

func (c *Console) review(v *visit) error {
	ctx := v.r.Context()
	row, err := c.approvals.get(ctx, v.Identity, v.r.PathValue("id"))
	if err != nil {
		return err
	}
	if verdict, ok := map[string]verdict{"approve": approved, "decline": declined}[v.action()]; ok {
		if err := c.approvals.decide(ctx, row, verdict); err == nil {
			c.server.Record(ctx, v.AuditEntry(v.action(), row.Value.Tool, row.Value.Summary))
		} else if !errors.Is(err, stores.ErrConflict) {
			return err
		}
		return v.reload()
	}
	diff, err := c.approvals.diffs.Get(ctx, row.Key)
	if err != nil {
		return err
	}
	data := reviewData{Row: row}
	for _, one := range diff.Value {
		data.Changes = append(data.Changes, change{one, fieldChanges(one)})
	}
	return show(v, reviewPage, "Review a change", data)
}

func fieldChanges(c runtime.Change) (fields []fieldChange) {
	text := func(side map[string]any, name string) string {
		value, ok := side[name]
		if !ok {
			return ""
		}
		data, _ := jsonvalue.Encode(value) // it was just decoded from JSON
		return string(data)
	}
	names := map[string]any{}
	maps.Copy(names, c.Before)
	maps.Copy(names, c.After)
	for _, name := range jsonvalue.Keys(names) {
		fields = append(fields, fieldChange{name, text(c.Before, name), text(c.After, name)})
	}
	return fields
}
