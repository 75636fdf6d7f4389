version: 1
name: helpdesk
serverVersion: 1.0.0
instructions: Read a ticket before you close it.
sources:
  - contracts: {dir: contracts}
tools:
  get_ticket: {description: Reads one ticket., effect: read}
  close_ticket: {description: Closes a ticket and records why., effect: write}
  chart_tickets:
    description: Draws how many tickets are open.
    effect: read
    input: {type: object}
    output: {type: object, properties: {open: {type: integer}}, required: [open]}
prompts:
  triage:
    description: Decide what to do with a ticket.
    arguments: {type: object, properties: {id: {type: integer}}, required: [id]}
    text: Read ticket {{id}}, and propose the next step.
toolsets:
  reading: ["get_*", chart_tickets]
endpoints:
  - path: /mcp
  - {path: /mcp/read, toolsets: [reading]}
