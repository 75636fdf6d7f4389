package cli

import (
	"strings"
	"testing"

	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/policy"
	"github.com/joinery-mcp/joinery/spec/schema"
)

func TestExplainSaysWhoSeesUndeclaredFields(t *testing.T) {
	task := &spec.Resource{Name: "task", Defs: schema.Defs{}.Get, Schema: &schema.Schema{
		Properties: map[string]*schema.Schema{"cost": {Type: schema.Number}, "extra": {Type: schema.Object}},
	}}
	for rule, want := range map[string]string{
		"{}":                            "",
		"{hide: [cost], show: [color]}": "cost, every field that the schema does not declare except color\n",
		"{hide: [extra.fee, wage]}":     "extra.fee, every field that the schema does not declare\n",
	} {
		p, err := policy.Parse("policy.yaml", []byte("{version: 1, roles: {clerk: {records: {task: "+rule+"}}}}"))
		if err != nil {
			t.Fatal(err)
		}
		var out strings.Builder

		explainRecords(&out, task, p.Grants([]string{"clerk"}).Records(task))

		if _, got, _ := strings.Cut(out.String(), "hidden: "); got != want {
			t.Errorf("%s: got %q, want %q", rule, got, want)
		}
	}
}
