version: 1
name: reused
resources:
  crate:
    schema:
      type: object
      properties:
        name: {type: string}
        state: {type: string, default: new}
        margin: {type: number, default: 0.37}
        slots: {type: array, items: {type: object, properties: {size: {type: integer, default: 1}}}}
tools:
  relay:
    description: Returns its arguments.
    effect: read
    input:
      type: object
      properties:
        create: {$ref: "resource:crate/create"}
        update: {$ref: "resource:crate/update"}
        filter: {$ref: "resource:crate/filter"}
        record: {$ref: "resource:crate"}
    output: {type: object, additionalProperties: true}
