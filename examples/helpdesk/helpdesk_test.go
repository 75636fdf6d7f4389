package main

import (
	"crypto/sha256"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/joinery-mcp/joinery/examples/helpdesk/generated/helpdesk"
	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/servertest"
)

func TestCloseTicket(t *testing.T) {
	server := servertest.New(t, newConfig())
	ann := server.Client(runtime.Identity{User: "ann", Tenant: "support", TenantRoles: []string{"editor"}})

	ticket, err := servertest.Call(ann, helpdesk.CloseTicketTool, helpdesk.CloseTicketInput{ID: 1, Reason: helpdesk.ReasonFixed})

	if err != nil || *ticket.ClosedBy != "ann" {
		t.Fatalf("got %+v, %v", ticket, err)
	}
}

func TestRefusals(t *testing.T) {
	server := servertest.New(t, newConfig())
	admin := runtime.Identity{User: "ann", Roles: []string{"admin"}, Tenant: "sales"}
	server.Client(admin).Call("close_ticket", `{"id": 2, "reason": "fixed"}`)
	for name, c := range map[string]struct {
		id        runtime.Identity
		arguments string
		want      runtime.Code
	}{
		"a duplicate needs its original": {admin, `{"id": 1, "reason": "duplicate"}`, runtime.InvalidArguments},
		"a closed ticket":                {admin, `{"id": 2, "reason": "fixed"}`, "already_closed"},
		"another tenant's editor":        {runtime.Identity{User: "bob", Tenant: "sales", TenantRoles: []string{"editor"}}, `{"id": 1, "reason": "fixed"}`, runtime.Forbidden},
		"a bot":                          {runtime.Identity{User: "ci-bot", Roles: admin.Roles, Tenant: "sales"}, `{"id": 1, "reason": "fixed"}`, runtime.Forbidden},
	} {
		if got := server.Client(c.id).Call("close_ticket", c.arguments).Code(); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestAToolFromGoCallsAGeneratedOne(t *testing.T) {
	ann := servertest.New(t, newConfig()).Client(runtime.Identity{User: "ann", Roles: []string{"viewer"}, Tenant: "sales"})

	result := ann.Call("get_subject", `{"id": 2}`)

	if len(result.Texts) != 1 || result.Texts[0] != `{"subject":"No coffee"}` {
		t.Errorf("got %q", result.Texts)
	}
}

type apiKey string

func (k apiKey) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("X-Api-Key", string(k))
	return http.DefaultTransport.RoundTrip(r)
}

func TestTheMountedServerTakesTheApplicationsKeys(t *testing.T) {
	handler, err := application(keys{sha256.Sum256([]byte("k")): {User: "ann", Roles: []string{"admin"}, Tenant: "support"}})
	if err != nil {
		t.Fatal(err)
	}
	web := httptest.NewServer(handler)
	defer web.Close()
	connect := func(key apiKey) (*mcp.ClientSession, error) {
		transport := &mcp.StreamableClientTransport{Endpoint: web.URL + "/agents/read", HTTPClient: &http.Client{Transport: key}}
		return mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), transport, nil)
	}

	_, refused := connect("wrong")
	session, err := connect("k")

	if refused == nil || err != nil {
		t.Fatalf("got %v with a wrong key, and %v with the right one", refused, err)
	}
	defer session.Close()
	if listed, err := session.ListTools(t.Context(), nil); err != nil || len(listed.Tools) != 2 {
		t.Errorf("got %+v, %v", listed, err)
	}
	chart, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "chart_tickets"})
	if err != nil || len(chart.Content) != 2 {
		t.Errorf("got %+v, %v", chart, err)
	}
	for prompt, want := range map[string]string{"triage": "Read ticket 2, and propose the next step.", "reply": "Draft a reply to ticket 2, signed ann."} {
		got, err := session.GetPrompt(t.Context(), &mcp.GetPromptParams{Name: prompt, Arguments: map[string]string{"id": "2"}})
		if err != nil || got.Messages[0].Content.(*mcp.TextContent).Text != want {
			t.Errorf("%s: got %+v, %v", prompt, got, err)
		}
	}
}
