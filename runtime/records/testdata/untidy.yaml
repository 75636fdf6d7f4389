# A job has every kind of place that a write can reach. untidy-policy.yaml goes with it.
version: 1
name: untidy
sources:
  - joe: {manifest: ../../../cmd/joe-mcp/export/manifest.json, schemas: schemas.json}
resources:
  task:
    references: {parts.maker: project, site.keeper: project}
  job:
    schema:
      type: object
      properties:
        name: {type: string}
        count: {type: integer}
        due: {type: string, format: date}
        cost: {type: number}
        v1.0: {type: string}
        sizes: {type: array, items: {type: integer, maximum: 100}}
        moods: {type: array, items: {enum: [calm, busy, late]}}
        few: {type: array, maxItems: 2, items: {type: integer}}
        hosts: {type: object, additionalProperties: {type: string}}
        site:
          type: object
          properties:
            city: {type: string}
            alarm: {type: string}
            rooms: {type: array, items: {properties: {label: {type: string}, size: {type: integer}}}}
        parts:
          type: array
          items:
            type: object
            required: [label]
            properties:
              label: {type: string}
              size: {type: integer}
              note: {type: string}
              price: {type: number}
              grade: {type: string}
              bolts: {type: array, items: {properties: {label: {type: string}, size: {type: integer}, torque: {type: integer}}}}
  form:
    schema:
      type: object
      required: [name, state]
      properties:
        name: {type: string}
        state: {$ref: "#/$defs/State"}
        note: {type: [string, "null"], default: none}
        risk: {type: integer, default: 3}
        stamp: {type: string, default: new, readOnly: true}
        box: {properties: {width: {type: integer, default: 10}, height: {type: integer}}}
        lid: {anyOf: [{type: "null"}, {type: object, properties: {shut: {type: boolean, default: true}}}]}
        pay:
          oneOf:
            - {type: object, required: [iban], properties: {iban: {type: string}}}
            - {type: object, required: [card], properties: {card: {type: string}, months: {type: integer, default: 1}}}
        lines:
          type: array
          items: {properties: {sku: {type: string}, qty: {type: integer, default: 1}, margin: {type: integer, default: 5}}}
      $defs:
        State: {enum: [draft, sent], default: draft}
