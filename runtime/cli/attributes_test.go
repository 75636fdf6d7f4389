package cli_test

import (
	"context"
	"strings"
	"testing"

	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/spec"
)

func TestATokenCarriesAttributes(t *testing.T) {
	t.Chdir(t.TempDir())
	token := command(t, "token create --user ann --role viewer --attribute dept=a=b --attribute dept=c,d")
	server := startServing(t, "", runtime.AddTool(spec.Tool{Name: "depts", Effect: spec.Read}, func(ctx context.Context, _ struct{}) (who, error) {
		return who{strings.Join(runtime.CallerFrom(ctx).Attributes["dept"], " and ")}, nil
	}))

	reply := server.call(t, token, "depts")

	expect(t, reply, `^200 .*"a=b and c,d"`)
	expect(t, command(t, "token create --user ann --role viewer --attribute dept"), "write NAME=VALUE")
	expect(t, command(t, "token create --user ann --role viewer --attribute account=7"), "keeps that attribute")
}
