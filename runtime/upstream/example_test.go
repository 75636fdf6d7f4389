package upstream_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/joinery-mcp/joinery/examples/petstore/generated/petstore"
	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/cli"
	"github.com/joinery-mcp/joinery/runtime/stores/sqlite"
	"github.com/joinery-mcp/joinery/runtime/upstream"
	"github.com/joinery-mcp/joinery/spec"
)

// vault stands for wherever your users' keys are kept.
var vault interface {
	KeyOf(ctx context.Context, user string) (string, error)
}

func ExamplePartWith() {
	part := upstream.PartWith(upstream.API{
		Credentials: func(ctx context.Context, id runtime.Identity, scheme spec.Scheme) (string, error) {
			if scheme.Name != "apiKey" {
				return "", nil
			}
			return vault.KeyOf(ctx, id.User)
		},
	})
	cli.Main(petstore.New(nil), sqlite.Part, part)
}

// The tool get_pet needs no code: its call becomes a request to the API.
func ExampleUse() {
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Println("the API gets", r.Method, r.URL, "with the key", r.Header.Get("X-API-Key"))
		fmt.Fprint(w, `{"id": 7, "name": "Rex"}`)
	}))
	defer api.Close()

	option, err := upstream.Use(upstream.API{
		URL: api.URL + "/v1",
		Credentials: func(_ context.Context, _ runtime.Identity, scheme spec.Scheme) (string, error) {
			return map[string]string{"apiKey": "s3cret"}[scheme.Name], nil
		},
	})
	if err != nil {
		panic(err)
	}
	ctx, cfg := context.Background(), petstore.New(nil, option)
	cfg.Authenticate = runtime.Anonymous(runtime.Identity{Roles: []string{"admin"}})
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
	result, err := session.CallTool(ctx, &mcp.CallToolParams{Name: "get_pet", Arguments: petstore.GetPetInput{ID: 7}})
	if err != nil {
		panic(err)
	}
	fmt.Println("the assistant gets", result.Content[0].(*mcp.TextContent).Text)
	// Output:
	// the API gets GET /v1/pets/7 with the key s3cret
	// the assistant gets {"id":7,"name":"Rex"}
}
