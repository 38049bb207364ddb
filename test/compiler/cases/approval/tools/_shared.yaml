Refund:
  type: object
  properties:
    amount: { type: integer }
    currency: { enum: [usd, eur] }
    customer: { type: object, properties: { name: { type: string } } }
    lines: { type: array, items: { type: object, properties: { sku: { type: string } } } }
    org: { type: string }
    memo: { type: string }
