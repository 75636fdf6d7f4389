version: 1
name: petstore
sources:
  - openapi: {file: petstore.yaml}
tools:
  adopt_pet:
    description: Order an available pet for yourself.
    effect: write
    input:
      type: object
      required: [petId]
      properties:
        petId: {type: integer, format: int64}
    output:
      type: object
      properties:
        orderId: {type: integer, format: int64}
        petName: {type: string}
