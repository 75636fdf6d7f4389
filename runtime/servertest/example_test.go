package servertest_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"testing"

	"github.com/joinery-mcp/joinery/examples/helpdesk/generated/helpdesk"
	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/servertest"
)

func Example() {
	var t testing.TB = outsideATest{} // in a test, its own t
	getTicket := runtime.Handle(helpdesk.GetTicketTool, func(_ context.Context, in helpdesk.GetTicketInput) (helpdesk.Ticket, error) {
		return helpdesk.Ticket{ID: in.ID, Subject: "No coffee"}, nil
	})
	ann := servertest.New(t, helpdesk.New(nil, getTicket)).User("ann", "viewer")

	ticket, err := servertest.Call(ann, helpdesk.GetTicketTool, helpdesk.GetTicketInput{ID: 1})
	mistyped := ann.Call("get_ticket", `{"id": "one"}`)
	denied := ann.Call("close_ticket", `{"id": 1, "reason": "fixed"}`)

	fmt.Println(ticket.Subject, err)
	fmt.Println(mistyped.Code(), denied.Code())
	// Output:
	// No coffee <nil>
	// invalid_arguments forbidden
}

// outsideATest has as much of a testing.TB as servertest uses.
type outsideATest struct{ testing.TB }

func (outsideATest) Helper()                  {}
func (outsideATest) Context() context.Context { return context.Background() }
func (outsideATest) Output() io.Writer        { return io.Discard }
func (outsideATest) Fatal(args ...any)        { log.Panic(args...) }
