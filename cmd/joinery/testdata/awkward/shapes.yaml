$defs:
  Shapes:
    type: object
    required: [tree, maybe]
    properties:
      tree: {$ref: "#/$defs/Tree"}
      forest: {$ref: "#/$defs/Forest"}
      chain: {$ref: "#/$defs/New"}
      never: {$ref: "#/$defs/NewInput"}
      json: {$ref: "#/$defs/json"}
      maybe: {anyOf: [{$ref: "#/$defs/Cat"}, {type: "null"}]}
      refined: {allOf: [{$ref: "#/$defs/Cat"}, {required: [lives]}]}
      pet: {oneOf: [{$ref: "#/$defs/Cat"}, {$ref: "#/$defs/Dog"}, {type: string}, {type: "null"}]}
      id: {type: [string, integer]}
      amount: {anyOf: [{type: number}, {type: string, pattern: "^[0-9]+$"}]}
      lists: {anyOf: [{type: array, items: {type: string}}, {type: array, items: {$ref: "#/$defs/Dog"}}]}
      tuple: {type: array, prefixItems: [{type: string}, {type: integer}]}
      untyped: {properties: {a: {type: integer}}}
      anything: {}
      open: {type: object}
      labels: {type: object, patternProperties: {"^x": {type: integer}}, additionalProperties: false}
      sealed: {type: object, anyOf: [{properties: {a: {type: string}}}, {properties: {b: {}}}], unevaluatedProperties: false}
  Tree: {type: array, maxItems: 2, items: {$ref: "#/$defs/Tree"}}
  Forest: {type: [object, "null"], maxProperties: 2, additionalProperties: {$ref: "#/$defs/Forest"}}
  New: {type: [object, "null"], properties: {next: {$ref: "#/$defs/New"}}}
  NewInput: {type: [object, "null"], required: [loop], properties: {loop: {$ref: "#/$defs/Loop"}}}
  Loop: {type: object, required: [loop], properties: {loop: {$ref: "#/$defs/Loop"}}}
  json: {anyOf: [{type: [string, number]}, {type: array, maxItems: 2, items: {$ref: "#/$defs/json"}}]}
  Cat: {type: object, required: [kind], properties: {kind: {const: cat}, lives: {type: integer}}}
  Dog: {type: object, required: [kind], properties: {kind: {const: dog}, bark: {type: [string, "null"]}}}
