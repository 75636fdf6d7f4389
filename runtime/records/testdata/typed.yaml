version: 1
name: work
resources:
  project:
    schema:
      type: object
      properties: {name: {type: string}, org: {type: string}, lead: {type: string}, budget: {type: integer}}
    tenantField: org
    references: {lead: task}
  tag:
    schema:
      type: object
      properties: {name: {type: string}}
    operations: [list, get]
  task:
    schema:
      type: object
      required: [name, slug]
      properties:
        name: {type: string, minLength: 1}
        org: {type: string}
        owner: {type: string}
        status: {enum: [open, done]}
        count: {type: integer, minimum: 0}
        due: {type: string, format: date}
        note: {type: [string, "null"]}
        cost: {type: number}
        memo: {type: string}
        score: {type: number}
        slug: {type: string}
        apiKey: {type: string}
        project: {type: string}
        sponsor: {type: string}
        tags: {type: array, items: {type: string}}
        site:
          type: object
          properties: {city: {type: string}, street: {type: string}, alarm: {type: string}}
        parts:
          type: array
          items:
            type: object
            required: [label]
            properties: {label: {type: string}, size: {type: integer}, price: {type: number}}
        extra: {type: object}
        code: {type: [string, number]}
    tenantField: org
    references: {project: project, sponsor: project, tags: tag}
    hideFields: [score]
    readOnlyFields: [slug]
