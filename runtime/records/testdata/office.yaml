version: 1
name: office
sources:
  - joe: {schemas: office.json, builtinTools: true}
resources:
  "*": {}
