# In each itemtype the schema speaks of a field in another way. tangled-policy.yaml hides the field.
version: 1
name: tangled
sources:
  - joe: {manifest: ../../../cmd/joe-mcp/export/manifest.json, schemas: schemas.json}
resources:
  dependent:
    schema:
      properties:
        note: {type: string}
        box:
          properties: {a: {type: string}, b: {type: string}, netCost: {type: integer}}
          dependentRequired: {a: [b], netCost: [a]}
  undeclared:
    schema:
      properties:
        note: {type: string}
        box:
          additionalProperties: true
          properties: {a: {type: string}}
          dependentRequired: {a: [netCost]}
          dependentSchemas: {netCost: {required: [a]}}
          propertyNames: {enum: [a, netCost]}
          default: {a: x, netCost: 4242}
          examples: [{netCost: 4242}]
  counted:
    schema:
      properties:
        note: {type: string}
        box:
          properties: {a: {type: string}, netCost: {type: integer}}
          allOf: [{minProperties: 2}]
  quoted:
    schema:
      properties:
        note: {type: string}
        box: {enum: [{a: x, netCost: 4242}, {a: y, netCost: 4242}]}
        boxes: {type: array, items: {const: {a: x, netCost: 4242}}}
  negated:
    schema:
      properties:
        note: {type: string}
        box:
          properties: {a: {type: string}, netCost: {type: integer}}
          not: {required: [a, netCost], properties: {netCost: {const: 0}}}
  conditional:
    schema:
      properties:
        note: {type: string}
        box:
          properties: {a: {type: string}, b: {type: string}, netCost: {type: integer}}
          if: {required: [netCost], properties: {netCost: {maximum: 0}}}
          then: {required: [b]}
  either:
    schema:
      properties:
        note: {type: string}
        box:
          properties: {a: {type: string}, netCost: {type: integer}, grossCost: {type: integer}}
          oneOf: [{required: [netCost]}, {required: [grossCost]}]
  unique:
    schema:
      properties:
        note: {type: string}
        boxes: {type: array, uniqueItems: true, items: {properties: {a: {type: string}, netCost: {type: integer}}}}
  keyed:
    schema:
      properties:
        note: {type: string}
        byName:
          additionalProperties: {$ref: "#/$defs/Entry"}
      $defs:
        Entry: {required: [a, rate], properties: {a: {type: string}, rate: {type: integer}}}
  recursive:
    schema:
      properties:
        note: {type: string}
        box: {$ref: "#/$defs/Node"}
      $defs:
        Node:
          required: [a, rate]
          properties: {a: {type: string}, rate: {type: integer}, password: {type: string}, next: {$ref: "#/$defs/Node"}}
  configured:
    schema:
      properties:
        note: {type: string}
        box:
          properties: {a: {type: string}, netCost: {type: integer}}
          minProperties: 2
          not: {required: [netCost], properties: {netCost: {const: 0}}}
        preset: {enum: [{a: x, netCost: 4242}]}
        loose: {type: object, default: {netCost: 4242}}
    hideFields: [box.netCost, preset.netCost, loose.netCost]
