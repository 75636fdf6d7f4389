package skills_test

import (
	"context"
	"fmt"
	"net/http/httptest"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/joinery-mcp/joinery/examples/helpdesk/generated/helpdesk"
	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/skills"
)

func ExampleServe() {
	ctx, cfg := context.Background(), helpdesk.New(nil)
	cfg.Authenticate = runtime.Anonymous(runtime.Identity{Roles: []string{"viewer"}})
	if err := skills.Serve(cfg); err != nil {
		panic(err)
	}
	server, err := runtime.New(cfg)
	if err != nil {
		panic(err)
	}
	site := httptest.NewServer(server)
	defer site.Close()

	session, err := mcp.NewClient(&mcp.Implementation{Name: "assistant"}, nil).Connect(ctx, &mcp.StreamableClientTransport{Endpoint: site.URL + "/mcp"}, nil)
	if err != nil {
		panic(err)
	}
	defer session.Close()
	skill, err := session.ReadResource(ctx, &mcp.ReadResourceParams{URI: "skill://helpdesk/SKILL.md"})
	if err != nil {
		panic(err)
	}
	fmt.Println(skill.Contents[0].MIMEType)
	fmt.Println(strings.Split(skill.Contents[0].Text, "\n")[1])
	// Output:
	// text/markdown
	// name: helpdesk
}
