package runtime_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/joinery-mcp/joinery/examples/helpdesk/generated/helpdesk"
	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/spec"
)

// desk has the handlers of a generated server.
type desk struct{}

func (desk) GetTicket(_ context.Context, in helpdesk.GetTicketInput) (helpdesk.Ticket, error) {
	if in.ID != 1 {
		return helpdesk.Ticket{}, runtime.Errorf(runtime.NotFound, "there is no ticket %d", in.ID)
	}
	return helpdesk.Ticket{ID: 1, Subject: "No coffee"}, nil
}

func (desk) CloseTicket(ctx context.Context, in helpdesk.CloseTicketInput) (helpdesk.Ticket, error) {
	return helpdesk.Ticket{ID: in.ID, Subject: "No coffee", ClosedBy: &runtime.CallerFrom(ctx).User}, nil
}

func (desk) ChartTickets(context.Context, helpdesk.ChartTicketsInput) (helpdesk.ChartTicketsOutput, error) {
	return helpdesk.ChartTicketsOutput{Open: 1}, nil
}

// A generated server, mounted in a program that has its own tokens.
func Example() {
	config := helpdesk.New(desk{})
	config.Authenticate = func(r *http.Request) (runtime.Identity, error) {
		if runtime.BearerToken(r) != "anns-token" {
			return runtime.Identity{}, runtime.ErrUnauthenticated
		}
		return runtime.Identity{User: "ann", Roles: []string{"viewer"}}, nil
	}
	server, err := runtime.New(config)
	if err != nil {
		log.Fatal(err)
	}
	web := httptest.NewServer(server)
	defer web.Close()

	request, _ := http.NewRequest(http.MethodPost, web.URL+"/mcp",
		strings.NewReader(`{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "chart_tickets"}}`))
	request.Header = http.Header{
		"Authorization": {"Bearer anns-token"}, "Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"},
	}
	response, err := web.Client().Do(request)
	if err != nil {
		log.Panic(err)
	}
	defer response.Body.Close()
	reply, _ := io.ReadAll(response.Body)
	fmt.Println(string(reply))
	// Output: {"jsonrpc":"2.0","id":1,"result":{"content":[{"type":"text","text":"{\"open\":1}"}],"structuredContent":{"open":1}}}
}

// as starts the server, and returns a context for calls by one of its editors.
func as(user string, config *runtime.Config) context.Context {
	config.Authenticate = runtime.Anonymous(runtime.Identity{})
	server, err := runtime.New(config)
	if err != nil {
		log.Fatal(err)
	}
	return server.As(context.Background(), runtime.Identity{User: user, Roles: []string{"editor"}})
}

func ExampleCall() {
	ctx := as("ann", helpdesk.New(desk{}))

	ticket, _ := runtime.Call(ctx, helpdesk.GetTicketTool, helpdesk.GetTicketInput{ID: 1})
	_, err := runtime.Call(ctx, helpdesk.GetTicketTool, helpdesk.GetTicketInput{ID: 2})

	fmt.Println(ticket.Subject)
	fmt.Println(err)
	// Output:
	// No coffee
	// not_found: there is no ticket 2
}

func ExampleWrap() {
	shout := runtime.Wrap(helpdesk.GetTicketTool,
		func(ctx context.Context, in helpdesk.GetTicketInput, next runtime.Handler[helpdesk.GetTicketInput, helpdesk.Ticket]) (helpdesk.Ticket, error) {
			ticket, err := next(ctx, in)
			ticket.Subject = strings.ToUpper(ticket.Subject)
			return ticket, err
		})

	ticket, _ := runtime.Call(as("ann", helpdesk.New(desk{}, shout)), helpdesk.GetTicketTool, helpdesk.GetTicketInput{ID: 1})

	fmt.Println(ticket.Subject)
	// Output: NO COFFEE
}

func ExampleGuardTool() {
	noBots := runtime.GuardTool(helpdesk.CloseTicketTool, runtime.Require("bots may not close tickets",
		func(_ context.Context, id runtime.Identity) bool { return !strings.HasSuffix(id.User, "-bot") }))
	ctx := as("ci-bot", helpdesk.New(desk{}, noBots))

	_, err := runtime.Call(ctx, helpdesk.CloseTicketTool, helpdesk.CloseTicketInput{ID: 1, Reason: helpdesk.ReasonFixed})

	fmt.Println(err)
	// Output: forbidden: bots may not close tickets
}

func ExampleAddTool() {
	type me struct {
		User string `json:"user"`
	}
	whoAmI := runtime.AddTool(spec.Tool{Name: "who_am_i", Description: "Names the caller.", Effect: spec.Read},
		func(ctx context.Context, _ struct{}) (me, error) { return me{runtime.CallerFrom(ctx).User}, nil })

	answer, _ := runtime.Call(as("ann", helpdesk.New(desk{}, whoAmI)), runtime.Tool[struct{}, me]{Name: "who_am_i"}, struct{}{})

	fmt.Println(answer.User)
	// Output: ann
}

func ExampleErrorf() {
	err := runtime.Errorf(runtime.InvalidArguments, "the period is empty").At("until", "must be after %s", "since")

	fmt.Println(err)
	// Output: invalid_arguments: the period is empty; until must be after since
}
