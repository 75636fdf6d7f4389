# Names, text and shapes that are hard to turn into Go.
version: 1
name: awkward
tools:
  new:
    description: "Ends a comment */ and starts others /* //\n+build ignore\n\n//go:build ignore\n\0 \uFEFF `\"\\"
    input:
      properties:
        id: {type: string, description: "+build ignore"}
        _id: {type: string}
        ID: {type: integer}
        Extra: {type: boolean}
        MarshalJSON: {type: number}
        "-": {type: string}
        "StartTime<": {type: string}
        "StartTime>": {type: string}
      required: ["-", "StartTime<"]
      oneOf: [{required: [id]}, {required: ["StartTime>"]}]
    output:
      type: object
      required: ["a,b"]
      properties:
        "": {type: string}
        "a,b": {type: [integer, "null"]}
        "`\"\\\n": {type: [string, "null"]}
        größe: {type: integer, minimum: 0, maximum: 18446744073709551615}
        注文: {type: integer, minimum: -100000000000000000000000}
        "+1": {enum: ["", " ", "-a", "a", "A", "*", "/", "\n", null]}
        "-1": {enum: [1, -1, 9007199254740993]}
        mixed: {enum: [1.5, a, true, [1], {a: 1}]}
        Name: {type: string}
      additionalProperties: {type: string}
  Handlers:
    description: Shapes.
    input: {$ref: shapes.yaml#/$defs/Shapes}
    output: {$ref: shapes.yaml#/$defs/Shapes}
  handlers:
    description: Differs from another tool only by case.
    input: {oneOf: [{$ref: shapes.yaml#/$defs/Cat}, {$ref: shapes.yaml#/$defs/Dog}]}
    output: {oneOf: [{$ref: shapes.yaml#/$defs/Cat}, {$ref: shapes.yaml#/$defs/Dog}]}
  aux: {description: Named like a device., input: {}, output: {type: [array, "null"], items: {type: integer}}}
  найти: {description: Another script., input: {}, output: {type: object, additionalProperties: {type: [number, "null"]}}}
  find_tools: {description: A reserved name., input: {additionalProperties: true}}
