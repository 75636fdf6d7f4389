package runtime_test

import (
	"context"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/servertest"
	"github.com/joinery-mcp/joinery/runtime/skills"
	"github.com/joinery-mcp/joinery/spec"
)

func TestGuardsAndThePolicyCoverAllThatIsRead(t *testing.T) {
	const marker = "handbook"
	cfg := threeTools(t, func(m *spec.Server) {
		m.Instructions, m.Prompts = marker, []spec.Prompt{{Name: "brief", Description: marker, Text: marker}}
	}).With(runtime.GuardAll(runtime.Require("you are suspended", func(ctx context.Context, id runtime.Identity) bool {
		return id.User != "sam" && runtime.CallerFrom(ctx).ToolName() != "purge"
	})))
	cfg.Policy = parsePolicy(t, "{version: 1, extends: defaults, roles: {idle: {}, granted: {}}}")
	cfg.Decide = func(_ context.Context, q runtime.Question) runtime.Decision {
		return runtime.Decision{Grant: q.Identity.User == "gus" && q.Tool == "save"}
	}
	cfg.Skill = fstest.MapFS{"skills/work/SKILL.md": {Data: []byte("---\nname: work\ndescription: " + marker + "\n---\n")}}
	cfg.Extend = append(cfg.Extend, func(s *mcp.Server) {
		s.AddResourceTemplate(&mcp.ResourceTemplate{URITemplate: "doc://{name}", Name: marker}, func(context.Context, *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
			return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{{URI: "doc://a", Text: marker}}}, nil
		})
	})
	if err := skills.Serve(cfg); err != nil {
		t.Fatal(err)
	}
	server := servertest.New(t, cfg)
	requests := map[string]object{
		"initialize":   {"protocolVersion": "2025-11-25", "capabilities": object{}, "clientInfo": object{"name": "test", "version": "1"}},
		"prompts/list": {}, "resources/list": {}, "resources/templates/list": {}, "skills/list": {},
		"prompts/get": {"name": "brief"}, "resources/read": {"uri": "doc://a"}, "skills/get": {"uri": "skill://work/SKILL.md"},
	}

	for _, c := range []struct{ user, role, refusal string }{
		{"ann", "viewer", ""}, {"gus", "granted", ""},
		{"sam", "admin", "you are suspended"}, {"ida", "idle", "your roles allow nothing"}, {"una", "unknown", "your roles allow nothing"},
	} {
		for method, params := range requests {
			t.Run(c.user+" "+method, func(t *testing.T) {
				var result object

				err := server.User(c.user, c.role).Request(method, params, &result)

				equal(t, strings.Contains(encode(result), marker), c.refusal == "")
				connecting := method == "initialize" || strings.HasSuffix(method, "/list") && method != "skills/list"
				equal(t, err == nil, c.refusal == "" || connecting)
				if err != nil {
					contains(t, err.Error(), c.refusal)
				}
			})
		}
	}
}

func TestAServerWithoutToolsServesItsPrompts(t *testing.T) {
	server := servertest.New(t, servertest.Config(t, &spec.Server{Name: "test", Prompts: []spec.Prompt{{Name: "brief", Text: "Hello"}}}))
	var result object

	err := server.User("ann", "viewer").Request("prompts/get", object{"name": "brief"}, &result)

	equal(t, err, nil)
	contains(t, encode(result), "Hello")
}
