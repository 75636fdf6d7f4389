openapi: 3.1.0
info: {title: Petstore, version: "1"}
security: [{apiKey: []}]
paths:
  /pets:
    get:
      operationId: listPets
      summary: List pets, oldest first.
      tags: [pets]
      parameters:
        - {name: status, in: query, schema: {$ref: "#/components/schemas/Status"}}
        - {name: page, in: query, description: Counts from 1., schema: {type: integer, minimum: 1}}
      responses:
        200:
          description: One page. A Link header leads to the next.
          content:
            application/json:
              schema: {type: array, items: {$ref: "#/components/schemas/Pet"}}
    post:
      operationId: createPet
      summary: Add a pet to the store.
      tags: [pets]
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Pet"}
      responses:
        201: {$ref: "#/components/responses/Pet"}
  /pets/{id}:
    parameters:
      - {name: id, in: path, required: true, schema: {type: integer, format: int64}}
    get:
      operationId: getPet
      summary: Read one pet.
      tags: [pets]
      responses:
        200: {$ref: "#/components/responses/Pet"}
    delete:
      operationId: deletePet
      summary: Remove a pet from the store.
      tags: [pets]
      responses:
        204: {description: It is gone.}
  /orders:
    post:
      operationId: createOrder
      summary: Order a pet for a customer.
      tags: [orders]
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Order"}
      responses:
        201:
          description: The order.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Order"}
components:
  securitySchemes:
    apiKey: {type: apiKey, in: header, name: X-API-Key}
  responses:
    Pet:
      description: The pet.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Pet"}
  schemas:
    Status: {type: string, enum: [available, sold]}
    Pet:
      type: object
      required: [id, name]
      properties:
        id: {type: integer, format: int64, readOnly: true}
        name: {type: string, minLength: 1}
        status: {$ref: "#/components/schemas/Status"}
    Order:
      type: object
      required: [id, petId, customer]
      properties:
        id: {type: integer, format: int64, readOnly: true}
        petId: {type: integer, format: int64}
        customer: {type: string}
