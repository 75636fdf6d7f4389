package records_test

import (
	"context"
	"testing"

	"github.com/joinery-mcp/joinery/runtime"
)

func TestOnlyAReusedCreateGainsDefaults(t *testing.T) {
	relay := runtime.Handle(runtime.Tool[object, object]{Name: "relay"}, func(_ context.Context, in object) (object, error) { return in, nil })
	f := start(t, model("reused.yaml"), relay, underRoles(t, `  packer: {tools: ["*"], records: {crate: {allow: [read, create, update], hide: [margin]}}}`))
	const others = `"update":{"id":"c","expected_revision":"r","set":{"slots":[{}]},"add":{"slots":[{}]}},"filter":{},"record":{"_id":"c","_rev":"r","slots":[{}]}`

	got := f.as("packer").must("relay", `{"create":{"slots":[{}]},%s}`, others)

	holds(t, got, `{"create":{"state":"new","slots":[{"size":1}]},`+others+`}`)
}
