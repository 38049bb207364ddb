name: when
description: A tool.
class: write
scopes: [REFUND]
input: { $ref: _shared.yaml#/Refund }
bind: { org: caller.org }
offer: [amount, currency, customer, lines]
confirm:
  when:
    required: [amont]
    anyOf:
      - properties: { currency: { const: USD } }
      - properties: { amount: { type: string } }
      - not: { properties: { customer: { required: [nmae] } } }
      - properties: { lines: { contains: { properties: { skew: {} } } } }
      - properties: { org: { const: acme }, memo: {} }
