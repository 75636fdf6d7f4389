package generator_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/joinery-mcp/joinery/generator"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/config"
)

func TestANoteNamesTheFieldsThatTheirNamesHide(t *testing.T) {
	file := filepath.Join(t.TempDir(), "joinery.yaml")
	err := os.WriteFile(file, []byte(`version: 1
name: work
resources:
  mailer:
    schema: {type: object, properties: {host: {}, apiKey: {}, login: {properties: {user: {}, pass: {}}}, secrets: {properties: {token: {}}}}}
    hideFields: [apiKey]
`), 0o600)
	if err != nil {
		t.Fatal(err)
	}
	var diags spec.Diagnostics

	generator.Load(config.Load(file, &diags), &diags)

	if len(diags) != 1 || diags[0].Severity != spec.Note || !strings.Contains(diags[0].Message, `mailer lacks login.pass, secrets; to give a role one, write "records: {mailer: {show: [login.pass]}}"`) {
		t.Errorf("got %v", diags)
	}
}

func TestHideFieldsMayNameAnUndeclaredField(t *testing.T) {
	server, err := loadResources(t, "resources:\n  person: {"+personSchema+", hideFields: [salary]}")

	if err != nil || !slices.Equal(server.Resources[0].Hidden, []string{"salary"}) {
		t.Errorf("got %v", err)
	}
}
