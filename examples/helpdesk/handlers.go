package main

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/png"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/joinery-mcp/joinery/examples/helpdesk/generated/helpdesk"
	"github.com/joinery-mcp/joinery/runtime"
)

// desk keeps its tickets in memory. A ticket's id is its place in the list, from 1.
type desk struct {
	mu      sync.Mutex
	tickets []helpdesk.Ticket
}

func (d *desk) find(id int64) (*helpdesk.Ticket, error) {
	if id > int64(len(d.tickets)) {
		return nil, runtime.Errorf(runtime.NotFound, "there is no ticket %d", id)
	}
	return &d.tickets[id-1], nil
}

func (d *desk) CloseTicket(ctx context.Context, in helpdesk.CloseTicketInput) (helpdesk.Ticket, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	ticket, err := d.find(in.ID)
	if err != nil {
		return helpdesk.Ticket{}, err
	}
	if ticket.ClosedBy != nil {
		return helpdesk.Ticket{}, runtime.Errorf("already_closed", "%s closed it first", *ticket.ClosedBy)
	}
	caller := runtime.CallerFrom(ctx)
	caller.Target(fmt.Sprint("ticket/", in.ID))
	ticket.ClosedBy, ticket.Reason = new(caller.User), &in.Reason
	return *ticket, nil
}

func (d *desk) GetTicket(ctx context.Context, in helpdesk.GetTicketInput) (helpdesk.Ticket, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	ticket, err := d.find(in.ID)
	if err != nil {
		return helpdesk.Ticket{}, err
	}
	caller := runtime.CallerFrom(ctx)
	caller.SetText(fmt.Sprintf("#%d: %s", ticket.ID, ticket.Subject))
	caller.Attach(&mcp.ResourceLink{Name: ticket.Subject, URI: fmt.Sprint("https://helpdesk.example/tickets/", ticket.ID)})
	return *ticket, nil
}

func (d *desk) ChartTickets(ctx context.Context, _ helpdesk.ChartTicketsInput) (out helpdesk.ChartTicketsOutput, err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	caller := runtime.CallerFrom(ctx)
	for i, ticket := range d.tickets {
		if ctx.Err() != nil {
			return out, ctx.Err()
		}
		caller.Progress(ctx, float64(i), float64(len(d.tickets)), "counting")
		if ticket.ClosedBy == nil {
			out.Open++
		}
	}
	var bar bytes.Buffer
	err = png.Encode(&bar, image.NewGray(image.Rect(0, 0, 1+10*int(out.Open), 10)))
	caller.Attach(&mcp.ImageContent{MIMEType: "image/png", Data: bar.Bytes()})
	return out, err
}
