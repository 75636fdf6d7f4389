package generator_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/joinery-mcp/joinery/generator"
	"github.com/joinery-mcp/joinery/internal/source"
	"github.com/joinery-mcp/joinery/internal/testenv"
	"github.com/joinery-mcp/joinery/internal/validate"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/config"
	"github.com/joinery-mcp/joinery/spec/schema"
)

func TestTheConfigSchemaFitsRealConfigs(t *testing.T) {
	data, err := generator.ConfigSchema()
	s := new(schema.Schema)
	if err != nil || s.UnmarshalJSON(data) != nil {
		t.Fatal(err)
	}
	v, err := validate.Compile(s, schema.Defs{}.Get)
	if err != nil {
		t.Fatal(err)
	}
	files, _ := filepath.Glob(filepath.Join(testenv.Checkout(t), "*", "*", config.FileName))

	for _, file := range files {
		if faults := v.Check(source.ReadFile(file, spec.Pos{}, new(spec.Diagnostics)).Value()); faults != nil {
			t.Errorf("%s: %v", file, faults)
		}
	}
	for _, wrong := range []string{"lisitng: auto", "listing: all", "sources: [tools: {fiel: a}]", "tools: {a: {effect: none}}"} {
		if v.Valid(source.Parse("", []byte("version: 1\nname: a\n"+wrong), new(spec.Diagnostics)).Value()) {
			t.Errorf("%s is admitted", wrong)
		}
	}
	if len(files) == 0 || !strings.Contains(string(data), schema.Dialect) {
		t.Errorf("found %d configs", len(files))
	}
}
