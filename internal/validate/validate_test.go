package validate_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/joinery-mcp/joinery/internal/validate"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
	"github.com/joinery-mcp/joinery/spec/schema"
)

// Going down both branches at each of these levels would take 2^60 steps.
func TestARecursiveTaggedUnionIsCheckedInLinearTime(t *testing.T) {
	const levels = 60
	var defs schema.Defs
	if err := json.Unmarshal([]byte(`{
		"Node": {"oneOf": [{"$ref": "../defs/Not.json"}, {"properties": {"op": {"enum": ["all"]}, "of": {"$ref": "../defs/Node.json"}}}]},
		"Not": {"properties": {"op": {"const": "not"}, "of": {"$ref": "../defs/Node.json"}}}}`), &defs); err != nil {
		t.Fatal(err)
	}
	validator, err := validate.Compile(&schema.Schema{Ref: "Node"}, defs.Get)
	if err != nil {
		t.Fatal(err)
	}
	for last, want := range map[string]string{
		"all": "[]",
		"nit": "[" + strings.Repeat("of.", levels) + `op: is not an allowed value; did you mean "not"?]`,
	} {
		value, _ := jsonvalue.Decode([]byte(strings.Repeat(`{"op": "not", "of": `, levels) + `{"op": "` + last + `"}` + strings.Repeat("}", levels)))

		if got := fmt.Sprint(validator.Check(value)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
