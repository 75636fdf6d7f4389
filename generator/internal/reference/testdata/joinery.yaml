version: 1
name: desk
instructions: Tickets of the help desk.
toolsets: {core: [close_ticket]}
endpoints: [{path: /mcp}, {path: /core, toolsets: [core]}]
prompts:
  triage: {description: Sort new tickets., text: "Triage {{queue}}.", arguments: {properties: {queue: {type: string}}}}
tools:
  ping: {description: Says whether the desk is up., effect: read}
  close_ticket:
    title: Close a ticket
    description: Closes a ticket. Its reporter gets *one* mail.
    effect: write
    input:
      required: [id]
      properties:
        id: {type: string, format: uuid, description: The ticket.}
        reason: {enum: [fixed, duplicate], default: fixed}
        notify: {type: array, maxItems: 3, items: {type: string, pattern: "^(ann|bob)$"}}
        refund:
          oneOf:
            - {type: object, required: [kind], properties: {kind: {const: card}, cents: {type: integer, minimum: 1}}}
            - {type: object, required: [kind], properties: {kind: {const: voucher}}}
    output:
      properties:
        ticket: {$ref: "#/$defs/Ticket"}
      $defs:
        Ticket:
          description: A request for help.
          type: object
          properties:
            closed: {type: [string, "null"], format: date-time}
            labels: {type: object, additionalProperties: {type: string}}
            duplicates: {type: array, items: {$ref: "#/$defs/Ticket"}}
