version: 1
name: shop
instructions: >-
  Products, customers and orders. Products are shared by every store; customers and orders belong to yours.
  Prices are in cents.
resources:
  product:
    schema: schemas/product.json
    hideFields: [supplierNote]
  customer:
    schema: schemas/customer.json
    tenantField: storeId
  order:
    schema: schemas/order.json
    tenantField: storeId
    references: {customer: customer, lines.product: product}
    readOnlyFields: [trackingNumber, shippedAt]
tools:
  fulfill_order:
    description: Ship a paid order, and take its products out of stock.
    input: schemas/fulfill.json
    output: resource:order
    effect: write
    roles: [admin]
    annotations: {openWorldHint: false}
