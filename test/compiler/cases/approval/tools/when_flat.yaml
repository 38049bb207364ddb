name: when_flat
description: A tool.
class: write
scopes: [REFUND]
input: { $ref: _shared.yaml#/Refund }
confirm: { when: { amount: { minimum: 100 } } }
rate: 10/31d
