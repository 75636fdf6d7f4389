package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/joinery-mcp/joinery/examples/helpdesk/generated/helpdesk"
	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/spec"
)

func newConfig() *runtime.Config {
	tickets := []helpdesk.Ticket{{ID: 1, Subject: "The printer is on fire"}, {ID: 2, Subject: "No coffee"}}
	return helpdesk.New(&desk{tickets: tickets}, signedIn, staffOnly, subjectTool, replyPrompt)
}

var signedIn = runtime.GuardAll(runtime.SignedIn(), runtime.HasTenant())

var staffOnly = runtime.GuardTool(helpdesk.CloseTicketTool,
	runtime.Any(
		runtime.AnyRole("admin"),
		runtime.All(runtime.InTenant("support"), runtime.AnyTenantRole("editor")),
	),
	runtime.Require("bots may not close tickets", func(_ context.Context, id runtime.Identity) bool {
		return !strings.HasSuffix(id.User, "-bot")
	}),
)

type ticketID struct {
	ID int64 `json:"id" jsonschema:"The ticket's number."`
}

type subject struct {
	Subject string `json:"subject"`
}

var subjectTool = runtime.AddTool(
	spec.Tool{Name: "get_subject", Description: "Reads a ticket's subject.", Effect: spec.Read},
	func(ctx context.Context, in ticketID) (subject, error) {
		ticket, err := runtime.Call(ctx, helpdesk.GetTicketTool, helpdesk.GetTicketInput{ID: in.ID})
		return subject{ticket.Subject}, err
	})

var replyPrompt = runtime.AddPrompt(
	spec.Prompt{Name: "reply", Description: "Draft a reply to a ticket."},
	func(ctx context.Context, in ticketID) ([]*mcp.PromptMessage, error) {
		text := fmt.Sprintf("Draft a reply to ticket %d, signed %s.", in.ID, runtime.CallerFrom(ctx).User)
		return []*mcp.PromptMessage{{Role: "user", Content: &mcp.TextContent{Text: text}}}, nil
	})
